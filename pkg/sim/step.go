package sim

import (
	"errors"
	"fmt"
	"time"
)

// ErrImpossible is wrapped by the error for a step that cannot be taken now,
// such as delivering a message that is not in flight. Such a step changes
// nothing, so a replay may skip it and go on.
var ErrImpossible = errors.New("impossible step")

// Kind says what a step does.
type Kind uint8

// The kinds of step.
const (
	Start     Kind = iota + 1 // boot a node that is not running
	Crash                     // halt a node and its timers; what it has sent stays in flight
	Timeout                   // fire a running timer, whether or not it is due
	Deliver                   // hand a message in flight to its node
	Drop                      // lose a message in flight
	Duplicate                 // put a second copy of a message in flight, under the same name
	Submit                    // hand a node a request from Outside; see [Move]
	Restart                   // boot a node afresh, whether or not it is running: Crash and Start in one
	Pause                     // freeze a node: its timers and the messages to it wait
	Resume                    // let a paused node go on, with all that fell due meanwhile
	Cut                       // break the link between Node and Peer
	Mend                      // undo a Cut
	Partition                 // let messages pass only within Groups, in place of any earlier Partition
	Heal                      // undo every Cut and the Partition
)

var kindNames = [...]string{
	"start", "crash", "timeout", "deliver", "drop", "duplicate", "submit",
	"restart", "pause", "resume", "cut", "mend", "partition", "heal",
}

// String is the kind's name in lower case.
func (k Kind) String() string {
	if k < Start || k > Heal {
		return fmt.Sprintf("kind %d", uint8(k))
	}
	return kindNames[k-Start]
}

// RunsNode reports whether a step of this kind calls one of its node's handlers.
func (k Kind) RunsNode() bool {
	return k == Deliver || k == Timeout || k == Submit || k == Start || k == Restart
}

// ChangesLinks reports whether a step of this kind happens to the network, not to a node.
func (k Kind) ChangesLinks() bool { return k >= Cut && k <= Heal }

// StepID labels a step. It is not a position: a recorded step keeps its label
// when others are cut from the record.
type StepID uint64

// MessageID names a message, among those to one node, by the step that sent it.
// The name therefore survives the removal of unrelated steps from a run.
type MessageID struct {
	Cause StepID
	Nth   uint32 // among what Cause sent to that node, from 0
}

// Step is one thing that happens at one node, or to the network.
type Step struct {
	// ID must be unique in a run. For zero, Apply takes one above all so far.
	ID StepID
	// At is when it happens. Time never goes back: an earlier At means now.
	At      time.Duration
	Message MessageID // for Deliver, Drop and Duplicate
	Groups  *Groups   // for Partition
	// Node is where it happens, which for a message is its destination.
	// Partition and Heal ignore it.
	Node   NodeID
	Peer   NodeID // for Cut and Mend, the other end of the link
	Timer  Timer  // for Timeout
	Kind   Kind
	OneWay bool // for Cut and Mend: only what Node sends to Peer
}

// String says when and where the step happens, such as "1.5s: crash at node 2".
func (s Step) String() string { return fmt.Sprintf("%v: %s", s.At, s.action()) }

func (s Step) action() string {
	switch {
	case s.Kind == Partition && s.Groups != nil:
		return fmt.Sprintf("%v into %v", s.Kind, *s.Groups)
	case s.Kind == Partition, s.Kind == Heal:
		return s.Kind.String()
	case s.Kind.ChangesLinks() && s.OneWay:
		return fmt.Sprintf("%v from node %d to node %d", s.Kind, s.Node, s.Peer)
	case s.Kind.ChangesLinks():
		return fmt.Sprintf("%v between nodes %d and %d", s.Kind, s.Node, s.Peer)
	case s.Kind == Timeout:
		return fmt.Sprintf("%v of timer %d at node %d", s.Kind, s.Timer, s.Node)
	}
	return fmt.Sprintf("%v at node %d", s.Kind, s.Node)
}

// Move is a step with all that is needed to take it.
type Move[M any] struct {
	Step
	Request M // for Submit
}

// String is the step, and the request of a Submit.
func (m Move[M]) String() string {
	if m.Kind == Submit {
		return fmt.Sprintf("%v: %+v", m.Step, m.Request)
	}
	return m.Step.String()
}

// Packet is a message that has been sent.
type Packet[M any] struct {
	ID       MessageID
	From, To NodeID
	SentAt   time.Duration
	Body     M
}

// Step returns the step that delivers, drops or duplicates p now.
func (p Packet[M]) Step(kind Kind) Step {
	return Step{Kind: kind, Node: p.To, Message: p.ID}
}

// ImpossibleError says why a step cannot be taken. It wraps [ErrImpossible].
type ImpossibleError struct {
	Step   Step
	Reason string // such as "the timer is not set"
}

func (e *ImpossibleError) Error() string {
	return fmt.Sprintf("%v: %s: %s", ErrImpossible, e.Step.action(), e.Reason)
}

// Unwrap returns ErrImpossible.
func (e *ImpossibleError) Unwrap() error { return ErrImpossible }
