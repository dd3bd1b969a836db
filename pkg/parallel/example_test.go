package parallel_test

import (
	"context"
	"fmt"

	"example.com/dsx/pkg/parallel"
)

func ExampleInOrder() {
	square := func(job int) (int, error) { return job * job, nil }
	err := parallel.InOrder(context.Background(), 1000, 8, square, func(result int) error {
		if fmt.Print(result, " "); result > 20 {
			return parallel.ErrEnough
		}
		return nil
	})
	fmt.Println(err)
	// Output: 0 1 4 9 16 25 <nil>
}
