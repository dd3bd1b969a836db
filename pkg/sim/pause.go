package sim

// Paused reports whether a node is between a Pause and a Resume.
func (s *Sim[M]) Paused(id NodeID) bool { return s.exists(id) && s.hosts[id].status == paused }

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
