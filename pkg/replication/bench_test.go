package replication

import (
	"fmt"
	"testing"

	"example.com/dsx/pkg/sim"
)

var benchmarked = []struct {
	name string
	Design
}{
	{"async", SingleLeader{Fenced: true}}, {"sync", SingleLeader{Synchronous: true, Fenced: true}},
	{"lww", MultiLeader{}}, {"siblings", MultiLeader{Resolution: Siblings}}, {"set", MultiLeader{Resolution: GrowingSet}},
	{"sloppy", Leaderless{N: 3, W: 2, R: 2, ReadRepair: true, AntiEntropy: true, Sloppy: true}}, {"raft", Raft{}},
}

// benchmarkUpdates builds a cluster and has each of its clients read a key and then write it.
func benchmarkUpdates(b *testing.B, design Design, nodes, clients int) {
	b.Helper()
	const keys = 16
	steps := 0
	for b.Loop() {
		cluster := &bench{t: b}
		cluster.build(nodes, Config{Design: design, Keys: keys, MaxDelay: delay}, 1)
		var read Context
		listen := func(sim.Step) bool {
			steps++
			for i := range cluster.Replies() {
				read = cluster.Replies()[i].Reply().Context
			}
			return true
		}
		for i := range 2 * clients {
			client := i / 2
			request := Request{Client: uint16(client), ID: uint32(1 + i%2), Key: Key(client % keys), Value: Value(i % 2 * i), Context: read}
			cluster.must(cluster.Submit(0, sim.NodeID(client%nodes), ClientRequest(request)))
			listen(sim.Step{})
			cluster.must(cluster.Run(b.Context(), cluster.Now()+4*delay, listen))
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(steps), "ns/step")
}

func BenchmarkUpdates(b *testing.B) {
	for _, d := range benchmarked {
		for _, size := range [][2]int{{5, 100}, {5, 3000}, {5, 30_000}, {50, 100}, {500, 100}} {
			b.Run(fmt.Sprintf("%s/nodes=%d/updates=%d", d.name, size[0], size[1]), func(b *testing.B) {
				benchmarkUpdates(b, d.Design, size[0], size[1])
			})
		}
	}
}
