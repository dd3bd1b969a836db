package sim

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// Backlog is how many messages are in flight.
func (s *Sim[M]) Backlog() int { return s.backlog }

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
		var found []*event[M]
		for i := range s.hosts {
			for message := range s.hosts[i].inbox.all {
				if match(&message.packet) {
					found = append(found, message)
				}
			}
		}
		if len(found) == 0 {
			return
		}
		// Most callers want only the oldest, so the rest are sorted only if asked for.
		byAge := func(a, b *event[M]) int { return cmp.Compare(a.sequence, b.sequence) }
		if !yield(&slices.MinFunc(found, byAge).packet) {
			return
		}
		slices.SortFunc(found, byAge)
		for _, next := range found[1:] {
			if !yield(&next.packet) {
				return
			}
		}
	}
}

// Inbound is Matching for the messages to one node, oldest first. It allocates nothing,
// and does not look at the messages to other nodes.
func (s *Sim[M]) Inbound(to NodeID) iter.Seq[*Packet[M]] {
	return func(yield func(*Packet[M]) bool) {
		if !s.exists(to) {
			return
		}
		for message := range s.hosts[to].inbox.all {
			if !yield(&message.packet) {
				return
			}
		}
	}
}

// Sent is Matching for the messages that the latest step sent, in the order that it sent them.
func (s *Sim[M]) Sent() iter.Seq[*Packet[M]] { return slices.Values(s.sent) }

// Peek returns the message that a step would deliver, drop or duplicate, or nil if
// there is none in flight. It must not be changed, nor kept past the next step.
func (s *Sim[M]) Peek(step Step) *Packet[M] {
	if found := s.find(step.Node, step.Message); found != nil {
		return &found.packet
	}
	return nil
}

// Postpone makes a message in flight fall due no earlier than the given time, and
// reports whether there is such a message. It is not a step, since it changes
// only what Next proposes.
func (s *Sim[M]) Postpone(to NodeID, message MessageID, until time.Duration) bool {
	found := s.find(to, message)
	if found == nil {
		return false
	}
	found.at = max(found.at, until)
	s.messages.fix(found)
	return true
}

// find returns a message in flight, or nil. Of several copies it returns
// the one that Next proposes, and otherwise the oldest.
func (s *Sim[M]) find(to NodeID, id MessageID) *event[M] {
	if !s.exists(to) {
		return nil
	}
	if e := s.messages.first(); e != nil && e.packet.To == to && e.packet.ID == id {
		return e
	}
	for message := range s.hosts[to].inbox.all {
		if message.packet.ID == id {
			return message
		}
	}
	return nil
}
