package testkit

import (
	"fmt"
	"testing"
)

// Sizes is the sizes at which a package's benchmarks run, and what they count, such as "nodes".
type Sizes struct {
	Of     string
	Values []int
}

// Bench times, at each size, the work that prepare returns.
func (s Sizes) Bench(b *testing.B, name string, prepare func(size int) (work func())) {
	b.Helper()
	for _, size := range s.Values {
		b.Run(fmt.Sprintf("%s/%s=%d", name, s.Of, size), func(b *testing.B) {
			work := prepare(size)
			b.ReportAllocs()
			for b.Loop() {
				work()
			}
		})
	}
}
