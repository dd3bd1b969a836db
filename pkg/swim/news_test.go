package swim

import (
	"slices"
	"testing"

	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

func TestNewsQueueAgreesWithASortedList(t *testing.T) {
	type entry struct{ node, sent int }
	const limit = 4
	var (
		queue   newsQueue
		members view
		list    []entry // the latest queued first
	)
	queue.clear()
	members.clear()
	rng := random.New(1)
	for step := range 20_000 {
		if node := rng.IntN(50); rng.IntN(8) > step/3000 {
			if !members.find(sim.NodeID(node)).known() {
				members.add(sim.NodeID(node), 50).incarnation = 1
			}
			queue.put(&members, members.find(sim.NodeID(node)))
			list = slices.Insert(slices.DeleteFunc(list, func(e entry) bool { return e.node == node }), 0, entry{node: node})
			continue
		}
		slices.SortStableFunc(list, func(a, b entry) int { return a.sent - b.sent })
		count := 1 + rng.IntN(20)
		want := slices.Clone(list[:min(count, len(list))])
		if got := queue.take(&members, count, limit); !slices.EqualFunc(got, want, func(u Update, e entry) bool { return int(u.Node) == e.node }) {
			t.Fatalf("took %v, want %v", got, want)
		}
		if held := int32(len(queue.ready) + len(queue.resting)); held != queue.waiting+queue.stale || held > 2*50 {
			t.Fatalf("%d entries for %d waiting and %d stale", held, queue.waiting, queue.stale)
		}
		list = list[len(want):]
		for _, e := range slices.Backward(want) {
			if e.sent++; e.sent < limit {
				list = slices.Insert(list, 0, e)
			}
		}
	}
}
