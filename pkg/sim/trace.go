package sim

import (
	"fmt"
	"slices"
)

// Trace is the record of a run. Taking its moves after a Reset with the same
// seed repeats the run, whatever the network's settings.
type Trace[M any] []Event[M]

// Event is a step that was taken, with what went in and what came out.
type Event[M any] struct {
	Step
	Packet  Packet[M] // the message, for Deliver, Drop, Duplicate and Submit
	Sent    []Packet[M]
	Replies []M // sent to Outside
	Timers  []TimerChange
}

// String is the step, and its message if it has one.
func (e Event[M]) String() string {
	if e.Kind == Deliver || e.Kind == Drop || e.Kind == Duplicate {
		return fmt.Sprintf("%v from node %d: %+v", e.Step, e.Packet.From, e.Packet.Body)
	}
	return e.Move().String()
}

// Move returns what [Sim.Take] needs to repeat the event.
func (e Event[M]) Move() Move[M] {
	move := Move[M]{Step: e.Step}
	if e.Kind == Submit {
		move.Request = e.Packet.Body
	}
	return move
}

// Record makes s append each step to trace from now on, until the next Reset.
// A nil trace stops the recording.
func (s *Sim[M]) Record(trace *Trace[M]) {
	s.trace = trace
}

func (s *Sim[M]) record(step *Step, message *event[M], request *M) {
	entry := Event[M]{Step: *step}
	switch {
	case message != nil:
		entry.Packet = message.packet
	case step.Kind == Submit:
		entry.Packet = Packet[M]{From: Outside, To: step.Node, SentAt: s.now, Body: *request}
	case step.Kind == Partition:
		entry.Groups = step.Groups.clone()
	}
	*s.trace = append(*s.trace, entry)
}

func (s *Sim[M]) recordSent(p *Packet[M]) {
	entry := &(*s.trace)[len(*s.trace)-1]
	entry.Sent = append(entry.Sent, *p)
}

func (s *Sim[M]) recordOutcome() {
	entry := &(*s.trace)[len(*s.trace)-1]
	entry.Timers, entry.Replies = slices.Concat(s.env.Timers), slices.Concat(s.replies)
}
