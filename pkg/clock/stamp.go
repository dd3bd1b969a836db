package clock

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// checkEvery is how many events a long loop handles between checks of its context.
const checkEvery = 1024

// EventError says why an event cannot have happened as described.
type EventError struct {
	Event  Event
	Record int // from [Log.Execution] only: which call of Add gave the event, from 0
	Reason string
}

func (e *EventError) Error() string { return e.Reason }

func eventName(process string, index int) string { return process + ":" + strconv.Itoa(index) }

// index groups the messages by receiver and allocates the clocks.
func (x *Execution) index(messages []Message) error {
	x.sendersEnd = make([]int32, x.Len()+1)
	for _, m := range messages {
		if !x.Has(m.From) || !x.Has(m.To) {
			return fmt.Errorf("message %+v names an event that does not exist", m)
		}
		x.sendersEnd[x.slot(m.To)+1]++
	}
	rows, start := 1, int32(0)
	for s, count := range x.sendersEnd {
		if count > 0 {
			rows++
		}
		x.sendersEnd[s] = start // a slot's start for now; placing its senders moves it to the end
		start += count
	}
	x.senders = make([]point, len(messages))
	for _, m := range messages {
		next := &x.sendersEnd[x.slot(m.To)+1]
		x.senders[*next] = m.From.point()
		*next++
	}
	x.lamport = make([]uint32, x.Len())
	x.row = make([]int32, x.Len())
	x.rows = make([]uint32, rows*len(x.processes))
	x.rowSums = make([]int32, 1, rows)
	return nil
}

// replayFrame is a process that must be stamped up to an event.
type replayFrame struct {
	until  Event
	waited int // how many senders of the process's next event are known to be stamped
}

// stampAll replays each process in order. At a receive whose send has no stamp
// yet it turns to the sender, so the stack is a chain of waiting processes, and
// a process that appears on it twice closes a causal cycle.
func (x *Execution) stampAll(ctx context.Context) error {
	stamped := make([]int, len(x.processes))
	waiting := make([]bool, len(x.processes))
	var stack []replayFrame
	for p, process := range x.processes {
		stack, waiting[p] = append(stack, replayFrame{until: Event{p, process.Events}}), true
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			next := Event{top.until.Process, stamped[top.until.Process] + 1}
			if next.Index > top.until.Index {
				stack, waiting[next.Process] = stack[:len(stack)-1], false
				continue
			}
			if senders := x.sendersAt(x.slot(next)); top.waited < len(senders) {
				send := senders[top.waited].event()
				top.waited++
				if send.Index <= stamped[send.Process] {
					continue
				}
				if waiting[send.Process] {
					return x.cycleError(stack, stamped, send)
				}
				stack, waiting[send.Process] = append(stack, replayFrame{until: send}), true
				continue
			}
			if next.Index%checkEvery == 1 && ctx.Err() != nil {
				return ctx.Err()
			}
			x.stamp(next)
			stamped[next.Process]++
			top.waited = 0
		}
	}
	return nil
}

// stamp sets e's clocks from those of its predecessor and its senders.
func (x *Execution) stamp(e Event) {
	s := x.slot(e)
	var now Lamport
	if e.Index > 1 {
		now, x.row[s] = Lamport(x.lamport[s-1]), x.row[s-1]
	}
	var sent Lamport
	senders := x.sendersAt(s)
	for _, send := range senders {
		sent = max(sent, x.Lamport(send.event()))
	}
	x.lamport[s] = uint32(now.Receive(sent))
	if len(senders) == 0 {
		return
	}

	previous := x.rowAt(s)
	x.row[s] = int32(len(x.rowSums))
	row := x.rowAt(s)
	copy(row, previous)
	for _, send := range senders {
		for p, count := range x.rowAt(x.slot(send.event())) {
			row[p] = max(row[p], count)
		}
		row[send.process] = max(row[send.process], uint32(send.index))
	}
	row[e.Process] = 0
	var sum uint32
	for _, count := range row {
		sum += count
	}
	x.rowSums = append(x.rowSums, int32(sum))
}

// cycleError describes the cycle that closes when the process on top of the
// stack waits for send, an event of a process that is itself waiting.
func (x *Execution) cycleError(stack []replayFrame, stamped []int, send Event) error {
	const shown = 8
	start := Event{send.Process, stamped[send.Process] + 1}
	cycle := []Event{start, send}
	for _, g := range slices.Backward(stack) {
		if g.until.Process == send.Process {
			break
		}
		cycle = append(cycle, Event{g.until.Process, stamped[g.until.Process] + 1}, g.until)
	}
	cycle = slices.Compact(cycle)
	var names []string
	for _, e := range cycle[:min(len(cycle), shown)] {
		names = append(names, x.Name(e))
	}
	if len(cycle) > shown {
		names = append(names, "...")
	}
	path := strings.Join(append(names, x.Name(start)), " → ")
	return &EventError{Event: start, Reason: fmt.Sprintf("causal cycle: %s would happen before itself (%s)", x.Name(start), path)}
}
