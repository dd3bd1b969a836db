package paxos_test

import (
	"fmt"
	"testing"
	"time"

	"example.com/dsx/pkg/paxos"
	"example.com/dsx/pkg/sim"
)

func BenchmarkSingleDecree(b *testing.B) { decisions(b, false) }
func BenchmarkMultiPaxos(b *testing.B)   { decisions(b, true) }

// decisions times one checked decision, as far as the proposer.
func decisions(b *testing.B, multi bool) {
	b.Helper()
	for _, size := range []int{5, 15, paxos.MaxNodes} {
		b.Run(fmt.Sprint("nodes=", size), func(b *testing.B) {
			nodes, err := paxos.NewCluster(size, paxos.Config{Multi: multi, Retry: sim.Uniform{Min: time.Second, Max: 2 * time.Second}})
			must(err)
			world, err := sim.New(sim.Config{Network: sim.Network{Delay: sim.Fixed(time.Millisecond)}}, nodes)
			must(err)
			checker := paxos.NewChecker(nodes[0])
			var known paxos.Slot
			undecided := func(step sim.Step) bool {
				if v := checker.Observe(step.Node, nodes[step.Node].Events()); v != nil {
					b.Fatal(v)
				}
				_, learned := nodes[0].Learned(known)
				return !learned
			}
			b.ReportAllocs()
			for ; b.Loop(); known++ {
				if !multi || known == 10_000 {
					world.Reset(1)
					checker.Reset()
					known = 0
				}
				must(world.Submit(0, 0, paxos.Request{Value: "v"}))
				must(world.Run(b.Context(), sim.Forever, undecided))
			}
		})
	}
}
