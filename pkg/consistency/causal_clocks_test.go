package consistency

import (
	"slices"
	"testing"

	"example.com/dsx/pkg/random"
)

// plainClocks visits each read with its causal past as an ordinary vector clock.
func plainClocks(g *causalOrder, visit func(read int32, clock []int32)) {
	column, width := g.columns()
	clocks, users := make([][]int32, len(g.op)), make([]int32, len(g.op))
	g.countLinks(users, 0, int32(len(g.op)-1))
	for v := range int32(len(g.op)) {
		clock := make([]int32, width)
		for _, u := range []int32{g.prev[v], g.source[v]} {
			if u < 0 {
				continue
			}
			for n, entry := range clocks[u] {
				clock[n] = max(clock[n], entry)
			}
			if users[u]--; users[u] == 0 {
				clocks[u] = nil
			}
		}
		if g.isRead(v) {
			visit(v, clock)
		} else {
			clock[column[v]] = v + 1
		}
		if users[v] > 0 {
			clocks[v] = clock
		}
	}
}

func jepsenRun(ops int) *causalOrder {
	return newCausalOrder(LaggingStore{Ops: ops, Clients: 50, Keys: 10, Lag: 100, Sticky: true, Crashes: 0.05, Renumber: true}.Generate(random.New(6)))
}

func TestSharedClocksEqualPlainVectorClocks(t *testing.T) {
	g, want := jepsenRun(10_000), map[int32][]int32{}
	plainClocks(g, func(read int32, clock []int32) { want[read] = clock })
	p := newCausalPasts(g)
	stopped := p.sweep(newMeter(t.Context(), 0), func(read int32) bool {
		got := make([]int32, p.width)
		for column := range p.width {
			got[column] = p.clocks.get(p.clock[read], column)
		}
		if !slices.Equal(got, want[read]) {
			t.Fatalf("node %d has the clock %v, want %v", read, got, want[read])
		}
		delete(want, read)
		return true
	})
	if stopped != NoReason || len(want) > 0 {
		t.Errorf("%d reads were not visited: %v", len(want), stopped)
	}
}

// BenchmarkSharedClocks computes the causal pasts of a run in which each crash starts a new process.
func BenchmarkSharedClocks(b *testing.B) {
	g := jepsenRun(200_000)
	b.Run("with", func(b *testing.B) {
		for b.Loop() {
			newCausalPasts(g).sweep(newMeter(b.Context(), 0), func(int32) bool { return true })
		}
	})
	b.Run("without", func(b *testing.B) {
		for b.Loop() {
			plainClocks(g, func(int32, []int32) {})
		}
	})
}
