package shrink_test

import (
	"fmt"
	"slices"
	"testing"

	"example.com/dsx/pkg/shrink"
)

// Three items of the list make it fail.
func BenchmarkList(b *testing.B) {
	for _, size := range []int{100, 10_000, 100_000} {
		b.Run(fmt.Sprint("items=", size), func(b *testing.B) {
			items := make([]int, size)
			items[size/7], items[size/2], items[size-3] = 1, 2, 3
			fails := shrink.While(func(list []int) bool {
				return slices.Contains(list, 1) && slices.Contains(list, 2) && slices.Contains(list, 3)
			})
			b.ReportAllocs()
			for b.Loop() {
				if result, err := shrink.List(b.Context(), items, 10_000, fails); err != nil || len(result.Items) != 3 {
					b.Fatal(result, err)
				}
			}
		})
	}
}
