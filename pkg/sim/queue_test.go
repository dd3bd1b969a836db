package sim

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
)

func TestQueueAgreesWithASortedList(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		var q queue[int]
		var list []*event[int]
		for sequence := range uint64(100) {
			at := time.Duration(rapid.IntRange(0, 9).Draw(t, "at"))
			action := rapid.IntRange(0, 3).Draw(t, "action")
			if action < 2 || len(list) == 0 {
				list = append(list, &event[int]{at: at, sequence: sequence})
				q.push(list[len(list)-1])
			} else if i := rapid.IntRange(0, len(list)-1).Draw(t, "index"); action == 2 {
				list[i].at = at
				q.fix(list[i])
			} else {
				q.remove(list[i])
				list = slices.Delete(list, i, i+1)
			}
		}
		slices.SortFunc(list, func(a, b *event[int]) int {
			return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.sequence, b.sequence))
		})
		for _, want := range list {
			if got := q.first(); got != want {
				t.Fatalf("first is %+v, want %+v", got, want)
			}
			q.remove(want)
		}
		if got := q.first(); got != nil {
			t.Fatalf("%+v is left over", got)
		}
	})
}
