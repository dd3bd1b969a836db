package clock

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"
)

// The limits of an [Execution]. Only an event that receives stores a vector, so
// memory grows with receives × processes, and time with messages × processes.
const (
	MaxProcesses = 10_000
	MaxEvents    = 4_000_000
	MaxEntries   = 1_000_000_000 // events × processes
	MaxMerged    = 100_000_000   // messages × processes
)

// Process is a named sequence of events.
type Process struct {
	Name   string
	Events int
}

// Event names the Index-th event of a process. Process is a position in
// [Execution.Processes]; Index counts from 1, like the event's own vector entry.
type Event struct{ Process, Index int }

// Message leads from the event that sent it to one that received it. An event
// may send and receive any number of messages.
type Message struct{ From, To Event }

// Execution is a finished run and its happened-before order. It never changes,
// so many goroutines may query it. Methods panic on an event that it lacks.
// The zero value has no events.
type Execution struct {
	processes []Process
	events    int
	first     []int // first[p] is the slot of p's first event; one more entry ends the last

	senders    []point // the senders of every event, grouped by the receiver's slot
	sendersEnd []int32 // slot s owns senders[sendersEnd[s]:sendersEnd[s+1]]

	lamport []uint32
	// Between receives only an event's own entry changes, and that is its index.
	// So events share rows, in which the owner's entry is 0. Row 0 is all zeros.
	row     []int32
	rows    []uint32
	rowSums []int32

	order []point // by Lamport time, then process
}

// point is an Event in half the space.
type point struct{ process, index int32 }

func (e Event) point() point { return point{int32(e.Process), int32(e.Index)} }
func (p point) event() Event { return Event{int(p.process), int(p.index)} }

// CheckSize returns an error if an execution of this size would pass a limit.
func CheckSize(processes, events, messages int) error {
	switch {
	case processes > MaxProcesses:
		return fmt.Errorf("%d processes are more than the limit of %d", processes, MaxProcesses)
	case events > MaxEvents:
		return fmt.Errorf("%d events are more than the limit of %d", events, MaxEvents)
	case int64(events)*int64(processes) > MaxEntries:
		return fmt.Errorf("%d events × %d processes is more than the limit of %d", events, processes, MaxEntries)
	case int64(messages)*int64(processes) > MaxMerged:
		return fmt.Errorf("%d messages × %d processes is more than the limit of %d", messages, processes, MaxMerged)
	}
	return nil
}

// NewExecution stamps every event with both clocks. If the messages make an
// event happen before itself, the error is an [*EventError] that shows the cycle.
func NewExecution(ctx context.Context, processes []Process, messages []Message) (*Execution, error) {
	x := &Execution{processes: slices.Clone(processes), first: make([]int, len(processes)+1)}
	named := make(map[string]bool, len(processes))
	for p, process := range processes {
		if named[process.Name] {
			return nil, fmt.Errorf("two processes are named %q", process.Name)
		}
		named[process.Name] = true
		if process.Events < 0 || process.Events > MaxEvents {
			return nil, fmt.Errorf("process %q has %d events (0 to %d)", process.Name, process.Events, MaxEvents)
		}
		x.events = min(x.events+process.Events, math.MaxInt32-MaxEvents)
		x.first[p+1] = x.events
	}
	if err := CheckSize(len(processes), x.Len(), len(messages)); err != nil {
		return nil, err
	}
	if err := x.index(messages); err != nil {
		return nil, err
	}
	if err := x.stampAll(ctx); err != nil {
		return nil, err
	}
	x.sortByLamport()
	return x, nil
}

// Processes returns the processes, in the order by which events number them.
func (x *Execution) Processes() []Process { return slices.Clone(x.processes) }

// Len returns the number of events.
func (x *Execution) Len() int { return x.events }

// Has reports whether e is an event of the execution.
func (x *Execution) Has(e Event) bool {
	return 0 <= e.Process && e.Process < len(x.processes) && 1 <= e.Index && e.Index <= x.processes[e.Process].Events
}

// Name returns e as process:index, such as "A:2".
func (x *Execution) Name(e Event) string { return eventName(x.processes[e.Process].Name, e.Index) }

// Events yields the events in Lamport's total order: by Lamport time, with ties
// broken by process. Every event comes after all that happened before it.
func (x *Execution) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) { yieldEach(x.order, yield) }
}

// Senders yields the events whose messages e receives.
func (x *Execution) Senders(e Event) iter.Seq[Event] {
	return func(yield func(Event) bool) { yieldEach(x.sendersAt(x.slot(e)), yield) }
}

// Messages returns the number of messages received.
func (x *Execution) Messages() int { return len(x.senders) }

// Received yields the messages that [Execution.Messages] counts, ordered by the
// receiving process and then by event.
func (x *Execution) Received() iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for p, process := range x.processes {
			for i := range process.Events {
				for _, send := range x.sendersAt(x.first[p] + i) {
					if !yield(Message{From: send.event(), To: Event{p, i + 1}}) {
						return
					}
				}
			}
		}
	}
}

// Lamport returns e's Lamport time, the length of the longest causal chain that ends at e.
func (x *Execution) Lamport(e Event) Lamport { return Lamport(x.lamport[x.slot(e)]) }

// Entry returns one entry of e's vector clock: how many events of the process
// happened before e or are e.
func (x *Execution) Entry(e Event, process int) int {
	row := x.rowAt(x.slot(e))
	if process == e.Process {
		return e.Index
	}
	return int(row[process])
}

// Vector returns e's vector clock, without its zero entries.
func (x *Execution) Vector(e Event) Vector {
	v := Vector{}
	for p, process := range x.processes {
		if count := x.Entry(e, p); count > 0 {
			v[process.Name] = uint64(count)
		}
	}
	return v
}

// Past returns how many events happened before e: the sum of its vector, less e itself.
func (x *Execution) Past(e Event) int { return int(x.rowSums[x.row[x.slot(e)]]) + e.Index - 1 }

// Compare returns how a is related to b, in constant time.
func (x *Execution) Compare(a, b Event) Relation {
	switch {
	case x.slot(a) == x.slot(b):
		return Same
	case x.hasInPast(b, a):
		return Before
	case x.hasInPast(a, b):
		return After
	}
	return Concurrent
}

// hasInPast reports whether earlier is e or happened before it.
func (x *Execution) hasInPast(e, earlier Event) bool {
	return x.Entry(e, earlier.Process) >= earlier.Index
}

// firstSuccessor returns the index of the process's first event that is e or happened after it, or
// one past its last if none does.
func (x *Execution) firstSuccessor(process int, e Event) int {
	return 1 + sort.Search(x.processes[process].Events, func(i int) bool { return x.hasInPast(Event{process, i + 1}, e) })
}

func (x *Execution) slot(e Event) int {
	if !x.Has(e) {
		panic("clock: the execution has no such event")
	}
	return x.first[e.Process] + e.Index - 1
}

func (x *Execution) sendersAt(slot int) []point {
	return x.senders[x.sendersEnd[slot]:x.sendersEnd[slot+1]]
}

func (x *Execution) rowAt(slot int) []uint32 {
	width := len(x.processes)
	return x.rows[int(x.row[slot])*width:][:width]
}

func yieldEach(points []point, yield func(Event) bool) {
	for _, p := range points {
		if !yield(p.event()) {
			return
		}
	}
}
