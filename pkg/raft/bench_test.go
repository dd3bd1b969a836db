package raft_test

import (
	"context"
	"fmt"
	"testing"

	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

func atSizes(b *testing.B, work func(b *testing.B, size int)) {
	b.Helper()
	for _, size := range []int{5, 50, 500} {
		b.Run(fmt.Sprint("nodes=", size), func(b *testing.B) {
			b.ReportAllocs()
			work(b, size)
		})
	}
}

// elect builds a cluster, and runs it until a node wins. A short delay keeps competing candidates rare at any size.
func elect(ctx context.Context, size int, seed uint64) (s *sim.Sim[raft.Message], nodes []*raft.Node, leader sim.NodeID, err error) {
	if nodes, err = raft.NewCluster(size, timed(raft.Config{})); err == nil {
		s, err = sim.New(sim.Config{Seed: seed, Network: sim.Network{Delay: sim.Fixed(ms / 100)}}, nodes)
	}
	if err == nil {
		err = s.Run(ctx, sim.Forever, func(step sim.Step) bool {
			leader, _ = nodes[step.Node].Leader()
			return leader != step.Node
		})
	}
	return s, nodes, leader, err
}

func BenchmarkColdElection(b *testing.B) {
	atSizes(b, func(b *testing.B, size int) {
		b.Helper()
		for seed := uint64(0); b.Loop(); seed++ {
			if _, _, _, err := elect(b.Context(), size, seed); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkCommit(b *testing.B)        { commands(b, raft.Put, false) }
func BenchmarkCheckedCommit(b *testing.B) { commands(b, raft.Put, true) }
func BenchmarkRead(b *testing.B)          { commands(b, raft.Get, false) }

func commands(b *testing.B, op raft.Op, checked bool) {
	b.Helper()
	atSizes(b, func(b *testing.B, size int) {
		b.Helper()
		s, nodes, leader, err := elect(b.Context(), size, 1)
		must(b, err)
		var safety raft.Safety
		waiting := func(step sim.Step) bool {
			if checked && safety.Observe(step.At, step.Node, nodes[step.Node].View()) != nil {
				b.Fatal("a property broke")
			}
			return len(s.Replies()) == 0
		}
		for seq := uint32(1); b.Loop(); seq++ {
			if s.Submit(0, leader, raft.ClientRequest{Command: raft.Command{Op: op, Seq: seq}}) != nil || s.Run(b.Context(), sim.Forever, waiting) != nil {
				b.Fatal("a step failed")
			}
		}
	})
}
