package cluster

import (
	"context"
	"time"

	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// Script drives an execution from Go code. It stops at the first error or violation and
// takes no steps after that, so its caller needs to check only once, at the end.
type Script[M any] struct {
	ctx       context.Context
	execution *search.Execution[M]
	err       error
}

// NewScript returns a script that takes its steps on the given execution.
func NewScript[M any](ctx context.Context, execution *search.Execution[M]) *Script[M] {
	return &Script[M]{ctx: ctx, execution: execution}
}

// Err is the error that stopped the script: an impossible step, the end of its context, or
// the argument of Fail. A broken property is not an error; it is the execution's Violation.
func (s *Script[M]) Err() error { return s.err }

// Stopped reports whether there has been an error or a violation.
func (s *Script[M]) Stopped() bool { return s.err != nil || s.execution.Violation != nil }

// Fail stops the script with err, unless err is nil or the script has stopped already.
func (s *Script[M]) Fail(err error) {
	if !s.Stopped() {
		s.err = err
	}
}

// Do takes a step.
func (s *Script[M]) Do(step sim.Step) { s.take(sim.Move[M]{Step: step}) }

// Submit hands a node a client's request.
func (s *Script[M]) Submit(to sim.NodeID, request M) {
	s.take(sim.Move[M]{Step: sim.Step{Kind: sim.Submit, Node: to}, Request: request})
}

func (s *Script[M]) take(move sim.Move[M]) {
	if s.Fail(s.ctx.Err()); !s.Stopped() {
		s.err = s.execution.Take(move)
	}
}

// Await takes steps as they fall due, up to and including the deadline, and reports whether done
// became true. It calls done before the first step and after each one; done may take steps too.
func (s *Script[M]) Await(deadline time.Duration, done func() bool) bool {
	for !s.Stopped() && !done() {
		step, ok := s.execution.World.Next()
		if !ok || step.At > deadline {
			return false
		}
		s.Do(step)
	}
	return !s.Stopped()
}

// Deliver delivers the messages now in flight that match, oldest first.
func (s *Script[M]) Deliver(match func(sim.Packet[M]) bool) { s.DeliverCopies(1, match) }

// DeliverCopies is Deliver on a network that duplicates: each message arrives that many times in a row.
func (s *Script[M]) DeliverCopies(copies int, match func(sim.Packet[M]) bool) {
	for _, packet := range s.execution.World.InFlight() {
		if !match(packet) {
			continue
		}
		for range copies - 1 {
			s.Do(packet.Step(sim.Duplicate))
		}
		for range copies {
			s.Do(packet.Step(sim.Deliver))
		}
	}
}

// NodeIDs lists the nodes of a cluster of the given size.
func NodeIDs(size int) []sim.NodeID {
	ids := make([]sim.NodeID, size)
	for i := range ids {
		ids[i] = sim.NodeID(i)
	}
	return ids
}
