package ring_test

import (
	"slices"
	"testing"

	"example.com/dsx/pkg/ring"
)

// With 100,000 points each, a few of any two nodes' points collide, and the shares show who holds those.
func TestAChangedRingIsTheRingBuiltAfresh(t *testing.T) {
	must := func(r *ring.Ring, err error) *ring.Ring {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	for _, virtualNodes := range []int{1, 100_000} {
		grown := must(must(ring.New(ring.Config{Nodes: ring.Named("c", "a"), Hash: ring.XXHash, VirtualNodes: virtualNodes})).With(ring.Named("b")[0]))
		for _, changed := range []*ring.Ring{grown, must(grown.Without("a")), must(grown.Without("c"))} {
			if fresh := must(ring.New(ring.Config{Nodes: changed.Nodes(), Hash: ring.XXHash, VirtualNodes: virtualNodes})); !slices.Equal(changed.Shares(), fresh.Shares()) {
				t.Errorf("%v: shares %v, want %v", changed.Nodes(), changed.Shares(), fresh.Shares())
			}
		}
	}
}
