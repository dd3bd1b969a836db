// Package trace reads executions that people type, one line per process:
//
//	A: local send(m1) recv(m2)
//	B: recv(m1) send(m2)
package trace

import (
	"context"
	"errors"
	"iter"
	"strconv"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/clock"
)

const maxLineMiB, maxNamesMiB = 256, 256

// Kind is what an event does.
type Kind uint8

// The kinds of event.
const (
	Local Kind = iota
	Send
	Receive
)

func (k Kind) String() string { return [...]string{"local", "send", "recv"}[k] }

// Trace is an execution and what each of its events does.
type Trace struct {
	Execution *clock.Execution
	// Unreceived are the sends whose message reaches nobody.
	Unreceived []clock.Event
	// Titles counts the lines above the first process, which were passed over.
	Titles int

	steps [][]step // by process
	// labels are what stands in the events' brackets: messages, and names of local
	// events. A trace that has none calls its messages m1, m2 and so on.
	labels input.Texts
}

// step is an event, in 8 bytes since there may be millions.
type step struct {
	packed int32 // its label's number or NoLabel, and its kind in the last two bits
	line   int32
}

// NoLabel is the label of an event with nothing in brackets.
const NoLabel = -1

func (s step) kind() Kind   { return Kind(s.packed & 3) }
func (s step) label() int32 { return s.packed >> 2 }

// Text spells an event as a trace does, such as "send(m1)".
func (t *Trace) Text(e clock.Event) string {
	s := t.step(e)
	if s.label() == NoLabel {
		return s.kind().String()
	}
	return s.kind().String() + "(" + t.label(s.label()) + ")"
}

func (t *Trace) label(number int32) string {
	if t.labels.Len() == 0 {
		return "m" + strconv.Itoa(int(number)+1)
	}
	return t.labels.At(number)
}

// Line returns the line that gave an event, or 0 if no file did.
func (t *Trace) Line(e clock.Event) int { return int(t.step(e).line) }

func (t *Trace) step(e clock.Event) step { return t.steps[e.Process][e.Index-1] }

// Builder collects the events of a trace.
type Builder struct {
	source           input.Source
	trace            Trace
	processes        input.Names
	labels           input.Names
	sends            []send // by label
	events, receives int
}

// send is the event that sends a message. Its index is 0 while there is none.
type send struct{ process, index int32 }

func (s send) event() clock.Event { return clock.Event{Process: int(s.process), Index: int(s.index)} }

// NewBuilder starts a trace whose errors name source.
func NewBuilder(source input.Source) *Builder { return &Builder{source: source} }

// Process returns the number of the process with this name, adding it if it is new.
func (b *Builder) Process(name []byte) int {
	p := int(b.processes.Number(name))
	if p == len(b.trace.steps) {
		b.trace.steps = append(b.trace.steps, nil)
	}
	return p
}

// Add appends an event to a process. Labels are numbered from 0 as they first appear,
// and a local event needs none. A receive may be added before its send.
func (b *Builder) Add(process int, kind Kind, label int32, line int) error {
	b.events++
	if err := b.checkSize(line); err != nil {
		return err
	}
	if int(label) == len(b.sends) {
		b.sends = input.Append(b.sends, send{})
	}
	steps := &b.trace.steps[process]
	*steps = input.Append(*steps, step{packed: label<<2 | int32(kind), line: int32(line)})
	switch kind {
	case Send:
		if first := b.sends[label]; first.index > 0 {
			b.trace.labels = b.labels.Texts
			return b.source.Errorf(line, "message %s is sent twice, first on line %d (one send can reach several processes)",
				input.Quote(b.trace.label(label)), b.trace.Line(first.event()))
		}
		b.sends[label] = send{int32(process), int32(len(*steps))}
	case Receive:
		b.receives++
	}
	return nil
}

func (b *Builder) checkSize(line int) error {
	if err := clock.CheckSize(b.processes.Len(), b.events, b.receives); err != nil {
		return b.source.Errorf(line, "%w", err)
	}
	if b.labels.Bytes()+b.processes.Bytes() > maxNamesMiB<<20 {
		return b.source.Errorf(line, "the distinct names take more than the limit of %d MiB", maxNamesMiB)
	}
	return nil
}

// Build matches receives with sends and stamps the events. Nothing may be added after it.
func (b *Builder) Build(ctx context.Context) (*Trace, error) {
	t := b.trace
	t.labels, b.labels = b.labels.Texts, input.Names{}
	messages, err := b.messages(&t)
	if err != nil {
		return nil, err
	}
	processes := make([]clock.Process, len(t.steps))
	for p, steps := range t.steps {
		processes[p] = clock.Process{Name: b.processes.At(int32(p)), Events: len(steps)}
	}
	if t.Execution, err = clock.NewExecution(ctx, processes, messages); err != nil {
		line := 0
		if cycle, ok := errors.AsType[*clock.EventError](err); ok {
			line = t.Line(cycle.Event)
		}
		return nil, b.source.Errorf(line, "%w", err)
	}
	return &t, nil
}

// messages also sets t.Unreceived.
func (b *Builder) messages(t *Trace) ([]clock.Message, error) {
	messages, received := make([]clock.Message, 0, b.receives), make([]bool, len(b.sends))
	for e, s := range t.ofKind(Receive) {
		from := b.sends[s.label()]
		if from.index == 0 {
			return nil, b.source.Errorf(t.Line(e), "%s:%d receives %s, which no process sends",
				b.processes.At(int32(e.Process)), e.Index, input.Quote(t.label(s.label())))
		}
		messages, received[s.label()] = append(messages, clock.Message{From: from.event(), To: e}), true
	}
	for e, s := range t.ofKind(Send) {
		if !received[s.label()] {
			t.Unreceived = append(t.Unreceived, e)
		}
	}
	return messages, nil
}

func (t *Trace) ofKind(kind Kind) iter.Seq2[clock.Event, step] {
	return func(yield func(clock.Event, step) bool) {
		for p, steps := range t.steps {
			for i, s := range steps {
				if s.kind() == kind && !yield(clock.Event{Process: p, Index: i + 1}, s) {
					return
				}
			}
		}
	}
}
