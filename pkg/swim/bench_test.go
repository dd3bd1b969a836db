package swim

import (
	"fmt"
	"testing"
	"time"

	"example.com/dsx/pkg/sim"
)

// benchmark times the first ten periods of clusters in which node 0 is down.
func benchmark[M any, N sim.Node[M]](b *testing.B, loss float64, build func(nodes int) ([]N, error), sizes ...int) {
	b.Helper()
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			nodes, err := build(size)
			must(b, err)
			world, err := sim.New[M](sim.Config{Network: sim.Network{Delay: sim.Fixed(time.Millisecond), Loss: loss}, Down: []sim.NodeID{0}}, nodes)
			must(b, err)
			messages := 0
			for seed := uint64(0); b.Loop(); seed++ {
				world.Reset(seed)
				must(b, world.Run(b.Context(), 10*time.Second, func(step sim.Step) bool {
					if step.Kind == sim.Deliver || step.Kind == sim.Drop {
						messages++
					}
					return true
				}))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(messages), "ns/message")
		})
	}
}

func lan(nodes int) ([]*Node, error) { return NewCluster(nodes, LAN()) }

func BenchmarkQuiet(b *testing.B) { benchmark[Message](b, 0, lan, 100, 1000, 10_000) }

// BenchmarkUnderLoss has updates about every node, so that in a large cluster each message carries 32 updates.
func BenchmarkUnderLoss(b *testing.B) { benchmark[Message](b, 0.3, lan, 10, 100, 1000) }

func BenchmarkHeartbeats(b *testing.B) {
	benchmark[Heartbeat](b, 0, func(nodes int) ([]*HeartbeatNode, error) {
		return NewHeartbeatCluster(nodes, HeartbeatConfig{Interval: time.Second, Misses: 5})
	}, 10, 100, 1000)
}
