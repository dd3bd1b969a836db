package swim

import "slices"

// updateQueue holds the members whose updates are still to be disseminated.
// Those that have been sent the fewest times go first (SWIM §4.1).
type updateQueue struct {
	stacks [][]*member // by member.transmits, with the latest arrival on top
	len    int
}

func newUpdateQueue(retransmitLimit int) updateQueue {
	return updateQueue{stacks: make([][]*member, retransmitLimit)}
}

func (q *updateQueue) clear() {
	for i := range q.stacks {
		q.stacks[i] = q.stacks[i][:0]
	}
	q.len = 0
}

// put queues a member's update as never sent, in place of any earlier one.
func (q *updateQueue) put(m *member) {
	if m.queued {
		stack := q.stacks[m.transmits]
		i := slices.Index(stack, m)
		q.stacks[m.transmits] = slices.Delete(stack, i, i+1)
	} else {
		q.len++
	}
	m.queued, m.transmits = true, 0
	q.stacks[0] = append(q.stacks[0], m)
}

// take returns up to count updates for one message, and drops those that have now reached the retransmit limit.
func (q *updateQueue) take(count int) []Update {
	if q.len == 0 {
		return nil
	}
	count = min(count, q.len)
	taken := make([]*member, 0, defaultMaxUpdates)
	for transmits := 0; len(taken) < count; {
		if stack := q.stacks[transmits]; len(stack) > 0 {
			taken, q.stacks[transmits] = append(taken, stack[len(stack)-1]), stack[:len(stack)-1]
		} else {
			transmits++
		}
	}
	updates := make([]Update, count)
	for i, m := range slices.Backward(taken) { // backwards, so that they keep their order in the next stack
		updates[i] = m.Update
		if m.transmits++; m.transmits < len(q.stacks) {
			q.stacks[m.transmits] = append(q.stacks[m.transmits], m)
		} else {
			m.queued = false
			q.len--
		}
	}
	return updates
}
