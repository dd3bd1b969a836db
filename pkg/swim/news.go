package swim

import (
	"slices"

	"example.com/dsx/pkg/sim"
)

// newsQueue holds the members whose status is still to be passed on, in two stacks with the
// least sent on top. An entry that is taken belongs below those that have been sent less,
// so it rests until they have had their turn. An entry that is replaced stays, stale, until
// it is met or swept. So each operation takes constant time on average, and reads memory in order.
type newsQueue struct {
	ready, resting []newsEntry
	waiting, stale int32
	room           [2]newsEntry // where the stacks begin
}

// newsEntry is stale once its member has a later ticket.
type newsEntry struct {
	node   sim.NodeID
	ticket uint32
	sent   int32
}

func (q *newsQueue) clear() {
	if q.ready == nil {
		q.ready, q.resting = q.room[0:0:1], q.room[1:1:2]
	}
	q.ready, q.resting, q.waiting, q.stale = q.ready[:0], q.resting[:0], 0, 0
}

// put queues a member of v as never sent, in place of any earlier entry.
func (q *newsQueue) put(v *view, m *member) {
	if m.queued {
		q.stale++
	} else {
		q.waiting++
	}
	m.queued = true
	m.ticket++
	if q.stale >= q.waiting {
		isStale := func(e newsEntry) bool { return e.ticket != v.find(e.node).ticket }
		q.ready, q.resting, q.stale = slices.DeleteFunc(q.ready, isStale), slices.DeleteFunc(q.resting, isStale), 0
	}
	q.ready = append(q.ready, newsEntry{node: m.node, ticket: m.ticket})
}

// take returns up to count updates, the least sent and then the last queued first, and
// drops those that have now been sent limit times.
func (q *newsQueue) take(v *view, count, limit int) []Update {
	if q.waiting == 0 {
		return nil
	}
	updates := make([]Update, 0, min(count, int(q.waiting)))
	taken := make([]newsEntry, 0, usualMaxUpdates)
	for len(updates) < cap(updates) {
		entries := q.pop(cap(updates) - len(updates))
		for _, e := range entries {
			v.fetch(e.node)
		}
		for _, e := range slices.Backward(entries) {
			m := v.find(e.node)
			if m.ticket != e.ticket {
				q.stale--
				continue
			}
			updates = append(updates, m.update())
			if e.sent++; int(e.sent) < limit {
				taken = append(taken, e)
			} else {
				m.queued = false
				q.waiting--
			}
		}
	}
	slices.Reverse(taken)
	q.resting = append(q.resting, taken...)
	return updates
}

// pop removes from 1 to most entries, and returns them with the first last. All that
// it leaves resting have been sent more often than these.
func (q *newsQueue) pop(most int) []newsEntry {
	due := len(q.resting)
	for due > 0 && (len(q.ready) == 0 || q.resting[due-1].sent <= q.ready[len(q.ready)-1].sent) {
		due--
	}
	q.ready, q.resting = append(q.ready, q.resting[due:]...), q.resting[:due]
	left := max(0, len(q.ready)-most)
	for due > 0 && q.ready[left].sent >= q.resting[due-1].sent {
		left++
	}
	popped := q.ready[left:]
	q.ready = q.ready[:left]
	return popped
}
