package swim

import (
	"slices"
	"testing"

	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

func TestUpdateQueueAgreesWithASortedList(t *testing.T) {
	type entry struct{ node, sent int }
	const limit = 4
	var (
		queue   = newUpdateQueue(limit)
		members view
		list    []entry // the latest queued first
	)
	rng := random.New(1)
	for step := range 20_000 {
		if node := rng.IntN(50); rng.IntN(8) > step/3000 {
			queue.put(members.member(sim.NodeID(node)))
			list = slices.Insert(slices.DeleteFunc(list, func(e entry) bool { return e.node == node }), 0, entry{node: node})
			continue
		}
		slices.SortStableFunc(list, func(a, b entry) int { return a.sent - b.sent })
		count := 1 + rng.IntN(20)
		want := slices.Clone(list[:min(count, len(list))])
		if got := queue.take(count); !slices.EqualFunc(got, want, func(u Update, e entry) bool { return int(u.Node) == e.node }) {
			t.Fatalf("took %v, want %v", got, want)
		}
		list = list[len(want):]
		for _, e := range slices.Backward(want) {
			if e.sent++; e.sent < limit {
				list = slices.Insert(list, 0, e)
			}
		}
	}
}
