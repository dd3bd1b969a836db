// Package sim runs distributed protocols in virtual time, repeatably.
//
// A protocol is a [Node]: a state machine with no goroutine, clock or randomness
// of its own, generic in the type of its messages. The simulator owns time, the
// network and the faults.
//
// A run is a sequence of [Step] values. Choosing a step is separate from taking
// it: [Sim.Next] proposes what the clock and the network would do, and
// [Sim.Apply] takes any step that is possible, whoever chose it. [Sim.Run] joins
// the two; a script, a replay or an adversary calls Apply alone.
//
// [Sim.Play] is Run with faults and requests at set times.
//
// A Sim is for one goroutine. [Sim.Reset] reuses its memory, so that after the
// first few runs it allocates nothing, unless a run is traced.
package sim

import (
	"math/rand/v2"
	"time"
)

// NodeID is a node's index, from 0.
type NodeID int32

// Nobody is the NodeID that means no node.
const Nobody NodeID = -1

// Outside is where clients are: the sender of a submitted request, and the
// address for a reply. What is sent there skips the network; see [Sim.Replies].
const Outside NodeID = -2

// Timer names one of a node's timers. Number them from 0: a node's table of
// timers is as long as the largest name that it uses.
type Timer uint16

// Node is one participant of a protocol with messages of type M. A message is
// copied by assignment, so it must not point at anything that may change later.
//
// Each handler changes only its own node, and asks for everything else through
// env, which it must not keep. An error ends the step and discards its outbox.
type Node[M any] interface {
	// Reset forgets everything, durable state too, before a new run.
	Reset()
	// Start boots the node, at first and after each crash. It must rebuild
	// whatever a real node would keep only in memory.
	Start(env *Env[M]) error
	// Receive handles a message, or a client's request from Outside.
	Receive(env *Env[M], from NodeID, message M) error
	// Timeout handles a timer that has run out.
	Timeout(env *Env[M], timer Timer) error
}

// Env is all that a node sees of the world during one step. The caller owns it,
// so a test or another runtime can drive a node with an Env of its own.
type Env[M any] struct {
	Self  NodeID
	Nodes int           // the size of the cluster, counting nodes that are down
	Now   time.Duration // since the run began, by this node's clock
	Rand  *rand.Rand    // this node's own stream
	Step  StepID        // labels this step, and stays the same when others are cut from the run
	Outbox[M]
}

// Broadcast sends message to every other node.
func (e *Env[M]) Broadcast(message M) {
	for to := range NodeID(e.Nodes) {
		if to != e.Self {
			e.Send(to, message)
		}
	}
}

// Outbox collects what a step asks for, which takes effect when the step ends.
type Outbox[M any] struct {
	Messages []Outgoing[M]
	Timers   []TimerChange
}

// Outgoing is a message that a node wants sent.
type Outgoing[M any] struct {
	To   NodeID
	Body M
}

// TimerChange starts a timer afresh, or stops it.
type TimerChange struct {
	Timer Timer
	Stop  bool
	After time.Duration
}

// Send sends a message. One to the sender itself crosses the network too.
func (o *Outbox[M]) Send(to NodeID, message M) {
	o.Messages = append(o.Messages, Outgoing[M]{To: to, Body: message})
}

// SetTimer makes timer run out once, after the given time, in place of any earlier setting.
func (o *Outbox[M]) SetTimer(timer Timer, after time.Duration) {
	o.Timers = append(o.Timers, TimerChange{Timer: timer, After: after})
}

// StopTimer stops timer if it is running.
func (o *Outbox[M]) StopTimer(timer Timer) {
	o.Timers = append(o.Timers, TimerChange{Timer: timer, Stop: true})
}

// Clear empties the outbox and keeps its memory.
func (o *Outbox[M]) Clear() {
	o.Messages, o.Timers = o.Messages[:0], o.Timers[:0]
}
