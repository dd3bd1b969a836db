package crdt

import (
	"slices"
	"testing"

	"example.com/dsx/pkg/crdt"
)

func TestAVectorKeepsTheOrderOfTheScriptAndNotOfTheNames(t *testing.T) {
	var c crdt.GCounter
	for name, amount := range map[string]uint64{"n2": 2, "n10": 10, "b": 7} {
		if err := c.Increment(name, amount); err != nil {
			t.Fatal(err)
		}
	}
	got := counterVector([]uint64{9, 9, 9, 9, 9}, newReplicaList([]string{"n2", "a", "n10", "c", "b"}), &c)
	if want := []uint64{2, 0, 10, 0, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
