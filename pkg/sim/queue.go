package sim

import "time"

// event is something that is due to happen: a timer runs out, or a message arrives.
type event[M any] struct {
	at       time.Duration
	sequence uint64 // counts the events scheduled in a run, and breaks ties in time
	index    int    // in the queue, or notQueued

	// kind is the step that Next proposes: Timeout, Deliver, Drop or Duplicate. A message that
	// the network will lose stays in flight until its Drop, so a caller may still deliver it.
	kind   Kind
	timer  Timer     // for Timeout
	packet Packet[M] // for Timeout only To is set, to the timer's node

	older, newer *event[M] // a message's neighbours in its inbox
}

const notQueued = -1

func (e *event[M]) before(other *event[M]) bool {
	return e.at < other.at || e.at == other.at && e.sequence < other.sequence
}

// queue is a priority queue of events: a binary heap, ordered by time and then by sequence
// number. Each event knows its index, so any of them can be moved or removed in O(log n).
type queue[M any] struct {
	heap []*event[M] // the children of i are 2i+1 and 2i+2, and neither is before i
}

// first returns the earliest event, or nil if there is none.
func (q *queue[M]) first() *event[M] {
	if len(q.heap) == 0 {
		return nil
	}
	return q.heap[0]
}

func (q *queue[M]) push(e *event[M]) {
	e.index = len(q.heap)
	q.heap = append(q.heap, e)
	q.siftUp(e)
}

// remove takes e out of the queue, if it is there.
func (q *queue[M]) remove(e *event[M]) {
	if e.index == notQueued {
		return
	}
	last := q.heap[len(q.heap)-1]
	q.heap = q.heap[:len(q.heap)-1]
	if last != e {
		q.place(last, e.index)
		q.fix(last)
	}
	e.index = notQueued
}

// fix restores the order after the time of e has changed, if e is in the queue.
func (q *queue[M]) fix(e *event[M]) {
	switch i := e.index; {
	case i == notQueued:
	case i > 0 && e.before(q.heap[(i-1)/2]):
		q.siftUp(e)
	default:
		q.siftDown(e)
	}
}

func (q *queue[M]) clear() { q.heap = q.heap[:0] }

func (q *queue[M]) siftUp(e *event[M]) {
	i := e.index
	for i > 0 {
		parent := (i - 1) / 2
		if !e.before(q.heap[parent]) {
			break
		}
		q.place(q.heap[parent], i)
		i = parent
	}
	q.place(e, i)
}

func (q *queue[M]) siftDown(e *event[M]) {
	i := e.index
	for child := 2*i + 1; child < len(q.heap); child = 2*i + 1 {
		if right := child + 1; right < len(q.heap) && q.heap[right].before(q.heap[child]) {
			child = right
		}
		if !q.heap[child].before(e) {
			break
		}
		q.place(q.heap[child], i)
		i = child
	}
	q.place(e, i)
}

func (q *queue[M]) place(e *event[M], index int) { q.heap[index], e.index = e, index }
