package sim

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
)

func TestQueueAgreesWithASortedList(t *testing.T) {
	type entry struct {
		due
		slot slot
	}
	testkit.Check(t, func(t *rapid.T) {
		q := queue[int]{agenda: agenda{dues: make([]due, 6), winners: make([]slot, 6)}, items: make([]int, 6)}
		for range 2 { // the second time in used memory
			q.clear(6)
			var list []entry
			for order := range uint64(100) {
				d := due{at: rapid.Uint64Range(0, 9).Draw(t, "at"), order: order}
				action := rapid.IntRange(0, 3).Draw(t, "action")
				if action < 2 || len(list) == 0 {
					added, _ := q.add(d)
					list = append(list, entry{d, added})
				} else if i := rapid.IntRange(0, len(list)-1).Draw(t, "index"); action == 2 {
					q.move(list[i].slot, d)
					list[i].due = d
				} else {
					q.remove(list[i].slot)
					list = slices.Delete(list, i, i+1)
				}
				slices.SortFunc(list, func(a, b entry) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.order, b.order)) })
				if s, d := q.first(); int(q.count) != len(list) || len(list) > 0 && (entry{d, s}) != list[0] || len(list) == 0 && d.at < parked {
					t.Fatalf("first of %d is slot %d, due %v; want the first of %v", q.count, s, d, list)
				}
			}
		}
	})
}
