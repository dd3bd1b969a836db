package sim

import (
	"math"
	"math/bits"
	"time"
)

// slot is the index at which a queue stores an item for as long as it is queued.
type slot int32

const noSlot slot = -1

// due places a slot in time. Equal times go in the order they were scheduled.
type due struct {
	at uint64 // a time, which may be marked as parked
	// order counts what has been scheduled, above a byte for a message's fate.
	order uint64
}

const (
	// parked marks what waits for a paused node. It sorts after every time, so
	// that choosing a step never has to skip.
	parked = 1 << 63

	orderStep = 1 << 8
)

// vacant is the due of a slot that is not in use. It comes last, and names the next such slot.
func vacant(next slot) due { return due{at: math.MaxUint64, order: uint64(next) * orderStep} }

func (d due) nextVacant() slot { return slot(d.order / orderStep) }

// inFlight reports whether a slot holds a message.
func (d due) inFlight() bool { return d.fate() != 0 }

func (d due) time() time.Duration { return time.Duration(d.at &^ parked) }

// fate is the kind of step that the network proposes for a message. One that it
// has doomed stays in flight until its Drop, so that another chooser may still deliver it.
func (d due) fate() Kind { return Kind(d.order) }

// precedes is 1 if d comes before other, and otherwise 0. Most comparisons are
// toss-ups, and computing with the answer spares a branch that is often guessed wrong.
func (d due) precedes(other due) uint64 {
	_, borrow := bits.Sub64(d.order, other.order, 0)
	_, borrow = bits.Sub64(d.at, other.at, borrow)
	return borrow
}

// agenda is a tournament tree of slots, any of which can be moved or removed:
// timers are reset far more often than they fire. Unlike in a heap, the matches
// that a change replays are known in advance, so a processor fetches them all at once.
type agenda struct {
	dues []due // by slot; their number is even
	// winners has the earliest slot under each match. The final is match 1, the
	// matches 2i and 2i+1 lead to match i, and slot s enters as len(dues)+s.
	winners []slot
	vacancy slot  // the first vacant slot; len(dues) if there is none
	count   int32 // of slots in use
}

// queue stores items by when they are due.
type queue[T any] struct {
	agenda
	items []T // by slot
}

// clear leaves a number of vacant slots, for which it must have the memory already.
func (a *agenda) clear(size int) {
	a.dues, a.winners, a.vacancy, a.count = a.dues[:size], a.winners[:size], 0, 0
	dues, winners := a.dues, a.winners
	for i := size - 1; i >= 0; i-- {
		dues[i] = vacant(slot(i + 1))
		if 2*i >= size {
			winners[i] = slot(2*i - size)
		} else {
			winners[i] = winners[2*i]
		}
	}
}

// first returns the earliest slot, which is vacant if all are.
func (a *agenda) first() (slot, due) {
	s := a.winners[1]
	return s, a.dues[s]
}

// add queues an item, which the caller must fill in whole.
func (q *queue[T]) add(d due) (slot, *T) {
	s := q.vacancy
	if int(s) == len(q.dues) {
		q.grow()
	}
	dues, winners := q.dues, q.winners
	q.vacancy, dues[s] = dues[s].nextVacant(), d
	q.count++
	for match := uint(len(dues)+int(s)) / 2; match > 0 && dues[winners[match]].precedes(d) == 0; match /= 2 {
		winners[match] = s
	}
	return s, &q.items[s]
}

// grow doubles a full queue, and plays every match again.
func (q *queue[T]) grow() {
	full := len(q.dues)
	size := 2 * full
	q.dues, q.winners, q.items = resized(q.dues, size), resized(q.winners, size), resized(q.items, size)
	for s := full; s < size; s++ {
		q.dues[s] = vacant(slot(s + 1))
	}
	for match := size - 1; match > 0; match-- {
		sides := [2]slot{slot(2*match - size), slot(2*match - size + 1)}
		if match < full {
			sides = [2]slot(q.winners[2*match:])
		}
		q.winners[match] = sides[q.dues[sides[1]].precedes(q.dues[sides[0]])]
	}
}

func resized[T any](old []T, size int) []T {
	if size <= cap(old) {
		return old[:size]
	}
	grown := make([]T, size)
	copy(grown, old)
	return grown
}

// remove vacates a slot. Its item stays intact until the next add.
func (a *agenda) remove(s slot) {
	next := a.vacancy
	a.vacancy = s
	a.count--
	a.move(s, vacant(next))
}

// move gives a slot a new time, and replays its matches.
func (a *agenda) move(s slot, d due) {
	dues, winners := a.dues, a.winners
	dues[s] = d
	rival := s ^ 1
	for match := uint(len(dues)+int(s)) / 2; match > 0; match /= 2 {
		its := dues[rival]
		loses := -its.precedes(d) // all ones or none
		s ^= (s ^ rival) & slot(loses)
		d.at ^= (d.at ^ its.at) & loses
		d.order ^= (d.order ^ its.order) & loses
		winners[match], rival = s, winners[match^1]
	}
}
