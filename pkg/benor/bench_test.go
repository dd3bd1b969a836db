package benor_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"example.com/dsx/pkg/benor"
	"example.com/dsx/pkg/sim"
)

// The inputs agree, since otherwise the rounds grow exponentially with the nodes.
func BenchmarkUnanimousDecision(b *testing.B) {
	for _, size := range []int{5, 15, benor.MaxNodes} {
		b.Run(fmt.Sprint("nodes=", size), func(b *testing.B) {
			nodes, err := benor.NewCluster(size, benor.Config{Inputs: slices.Repeat([]benor.Value{benor.One}, size)})
			if err != nil {
				b.Fatal(err)
			}
			world, err := sim.New(sim.Config{Network: sim.Network{Delay: sim.Uniform{Max: time.Millisecond}}}, nodes)
			b.ReportAllocs()
			for seed := uint64(0); err == nil && b.Loop(); seed++ {
				world.Reset(seed)
				err = world.Run(b.Context(), sim.Forever, nil)
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
