package sim

import (
	"iter"

	"example.com/dsx/pkg/random"
)

// host is what the simulator keeps for one node.
type host[M any] struct {
	node    Node[M]
	stream  random.Stream
	drift   float64
	timers  []*event[M] // by Timer; nil where it is not running
	inbox   inbox[M]
	sentNow uint32 // messages to this node from the step in progress

	status, initialStatus status
}

type status uint8

const (
	waiting status = iota // for its first start
	up
	down
	paused // its events are out of the queues until it resumes
)

// timer returns the event of a running timer, or nil.
func (h *host[M]) timer(timer Timer) *event[M] {
	if int(timer) < len(h.timers) {
		return h.timers[timer]
	}
	return nil
}

// events yields the node's running timers and the messages in flight to it.
func (h *host[M]) events(yield func(*event[M]) bool) {
	for _, e := range h.timers {
		if e != nil && !yield(e) {
			return
		}
	}
	h.inbox.all(yield)
}

// Up reports whether a node is running, and not paused.
func (s *Sim[M]) Up(id NodeID) bool { return s.exists(id) && s.hosts[id].status == up }

// Paused reports whether a node is between a Pause and a Resume.
func (s *Sim[M]) Paused(id NodeID) bool { return s.exists(id) && s.hosts[id].status == paused }

// Down reports whether a node has crashed and not restarted, or has yet to start.
func (s *Sim[M]) Down(id NodeID) bool { return !s.Up(id) && !s.Paused(id) }

// TimerSet reports whether one of a node's timers is running.
func (s *Sim[M]) TimerSet(id NodeID, timer Timer) bool {
	return s.exists(id) && s.hosts[id].timer(timer) != nil
}

// RunningTimers yields those of a node's timers that are running, in order.
func (s *Sim[M]) RunningTimers(id NodeID) iter.Seq[Timer] {
	return func(yield func(Timer) bool) {
		for timer := 0; s.exists(id) && timer < len(s.hosts[id].timers); timer++ {
			if s.hosts[id].timers[timer] != nil && !yield(Timer(timer)) {
				return
			}
		}
	}
}

func (s *Sim[M]) exists(id NodeID) bool { return id >= 0 && int(id) < len(s.hosts) }

func (s *Sim[M]) pause(h *host[M]) {
	h.status = paused
	for e := range h.events {
		s.queueOf(e).remove(e)
	}
}

func (s *Sim[M]) resume(h *host[M]) {
	h.status = up
	for e := range h.events {
		s.queueOf(e).push(e)
	}
}

// crash stops a node's timers. The messages to it stay in flight, and are dropped if it is still down when they are due.
func (s *Sim[M]) crash(h *host[M]) {
	if h.status == paused {
		s.resume(h)
	}
	h.status = down
	for timer := range h.timers {
		s.stopTimer(h, Timer(timer))
	}
}
