package sim

import "time"

// Paused reports whether a node is between a Pause and a Resume.
func (s *Sim[M]) Paused(id NodeID) bool { return s.exists(id) && s.hosts[id].status == paused }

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

// hold parks a node's timers and the messages to it, or puts them back.
func (s *Sim[M]) hold(id NodeID, held bool) {
	timers := &s.hosts[id].timers
	for timer := range timers.len() {
		if running := timers.get(Timer(timer)); running != noSlot {
			s.timers.hold(running, held)
		}
	}
	for i, d := range s.messages.dues {
		if d.inFlight() && s.messages.items[i].To == id {
			s.messages.hold(slot(i), held)
		}
	}
}

func (a *agenda) hold(s slot, held bool) {
	d := a.dues[s]
	if d.at &^= parked; held {
		d.at |= parked
	}
	a.move(s, d)
}
