package ring_test

import (
	"testing"

	"example.com/dsx/pkg/ring"
)

func TestEachPointIsListedInOrderWithItsOwner(t *testing.T) {
	r, err := ring.New(ring.Config{Nodes: ring.Named("c", "a", "b"), Hash: ring.MD5, VirtualNodes: 20})
	if err != nil {
		t.Fatal(err)
	}
	count, previous := 0, uint32(0)
	for position, node := range r.Points() {
		if position < previous || r.At(position) != node {
			t.Errorf("point %d of node %d follows %d, and belongs to node %d", position, node, previous, r.At(position))
		}
		count, previous = count+1, position
	}
	if count != 60 {
		t.Errorf("%d points, want 60", count)
	}
}
