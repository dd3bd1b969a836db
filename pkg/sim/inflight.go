package sim

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// Backlog is how many messages are in flight.
func (s *Sim[M]) Backlog() int { return int(s.messages.count) }

// InFlight lists the messages that can be delivered or dropped, oldest first.
func (s *Sim[M]) InFlight() []Packet[M] {
	packets := make([]Packet[M], 0, s.Backlog())
	for p := range s.Matching(func(*Packet[M]) bool { return true }) {
		packets = append(packets, *p)
	}
	return packets
}

// Matching visits the messages in flight that match accepts, oldest first and
// without copying them. They must not be changed, nor kept past the next step.
func (s *Sim[M]) Matching(match func(*Packet[M]) bool) iter.Seq[*Packet[M]] {
	return func(yield func(*Packet[M]) bool) {
		dues, packets := s.messages.dues, s.messages.items
		var found []slot
		for i, d := range dues {
			if d.inFlight() && match(&packets[i]) {
				found = append(found, slot(i))
			}
		}
		if len(found) == 0 {
			return
		}
		// Most callers want only the oldest, so the rest are sorted only if asked for.
		byAge := func(a, b slot) int { return cmp.Compare(dues[a].order, dues[b].order) }
		if !yield(&packets[slices.MinFunc(found, byAge)]) {
			return
		}
		slices.SortFunc(found, byAge)
		for _, next := range found[1:] {
			if !yield(&packets[next]) {
				return
			}
		}
	}
}

// Inbound is Matching for the messages to one node, in no particular order, and without allocating.
func (s *Sim[M]) Inbound(to NodeID) iter.Seq[*Packet[M]] {
	return func(yield func(*Packet[M]) bool) {
		for i, d := range s.messages.dues {
			if p := &s.messages.items[i]; d.inFlight() && p.To == to && !yield(p) {
				return
			}
		}
	}
}

// Peek returns the message that a step would deliver, drop or duplicate, or nil if
// there is none in flight. It must not be changed, nor kept past the next step.
func (s *Sim[M]) Peek(step Step) *Packet[M] {
	if found := s.find(step.Node, step.Message); found != noSlot {
		return &s.messages.items[found]
	}
	return nil
}

// Postpone makes a message in flight fall due no earlier than the given time, and
// reports whether there is such a message. It is not a step, since it changes
// only what Next proposes.
func (s *Sim[M]) Postpone(to NodeID, message MessageID, until time.Duration) bool {
	found := s.find(to, message)
	if found == noSlot {
		return false
	}
	d := s.messages.dues[found]
	d.at = d.at&parked | uint64(max(d.time(), until))
	s.messages.move(found, d)
	return true
}

// find returns the slot of a message in flight, or noSlot. Unless that is the first
// due, it looks outwards from the slot last vacated, where related messages lie.
func (s *Sim[M]) find(to NodeID, id MessageID) slot {
	q := &s.messages
	holds := func(i slot) bool {
		return uint(i) < uint(len(q.dues)) && q.items[i].ID == id && q.items[i].To == to && q.dues[i].inFlight()
	}
	if first, _ := q.first(); holds(first) {
		return first
	}
	for below, above := q.vacancy-1, q.vacancy; below >= 0 || int(above) < len(q.dues); below, above = below-1, above+1 {
		if holds(below) {
			return below
		} else if holds(above) {
			return above
		}
	}
	return noSlot
}
