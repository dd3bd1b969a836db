package clock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// rebuild holds the state for turning a Log into an Execution.
type rebuild struct {
	*Log
	processes []Process
	recordsOf [][]int32 // recordsOf[p][i-1] is the record of p's i-th event
	pasts     []int64   // by record: how many events its clock says happened before it
}

func (r *rebuild) run(ctx context.Context) (*Execution, error) {
	if err := r.orderRecords(); err != nil {
		return nil, err
	}
	messages, err := r.inferMessages(ctx)
	if err != nil {
		return nil, err
	}
	x, err := NewExecution(ctx, r.processes, messages)
	if cycle := (*EventError)(nil); errors.As(err, &cycle) {
		cycle.Record = r.recordOf(cycle.Event.point())
	}
	if err != nil {
		return nil, err
	}
	// While all earlier clocks are right, a replayed clock is at least the logged one
	// in every entry, so equal sums mean equal clocks.
	for e := range x.Events() {
		if i := r.recordOf(e.point()); int64(x.Past(e)) != r.pasts[i] {
			return nil, r.regressionError(x, i)
		}
	}
	return x, nil
}

func (r *rebuild) recordOf(e point) int { return int(r.recordsOf[e.process][e.index-1]) }

func (r *rebuild) name(e point) string { return eventName(r.names[e.process], int(e.index)) }

func (r *rebuild) impossible(record int, reason string) error {
	return &EventError{Event: r.Event(record), Record: record, Reason: "impossible clock: " + reason}
}

// orderRecords orders each process's events, and checks that they count 1, 2, 3... and
// that clocks know only of events that exist.
func (r *rebuild) orderRecords() error {
	counts := make([]int, len(r.names))
	for _, rec := range r.records {
		counts[rec.process]++
	}
	for _, count := range counts {
		r.recordsOf = append(r.recordsOf, make([]int32, 0, count))
	}
	for i, rec := range r.records {
		r.recordsOf[rec.process] = append(r.recordsOf[rec.process], int32(i))
	}
	for p, records := range r.recordsOf {
		slices.SortFunc(records, func(i, j int32) int {
			return cmp.Or(cmp.Compare(r.records[i].index, r.records[j].index), cmp.Compare(i, j))
		})
		for before, i := range records {
			switch e, want := r.records[i].point, int32(before+1); {
			case e.index < want:
				return r.impossible(int(i), r.name(e)+" is logged twice, but a process counts its events 1, 2, 3...")
			case e.index > want:
				return r.impossible(int(i), fmt.Sprintf("the log has %s but not %s", r.name(e), r.name(point{e.process, want})))
			}
		}
		r.processes = append(r.processes, Process{Name: r.names[p], Events: len(records)})
	}
	r.pasts = make([]int64, len(r.records))
	for i, rec := range r.records {
		r.pasts[i] = int64(rec.index - 1)
		for _, known := range r.clocks[rec.clock] {
			if int(known.index) > len(r.recordsOf[known.process]) {
				return r.impossible(i, fmt.Sprintf("%s knows of %s, which is not in the log; is part of the log missing?",
					r.name(rec.point), r.name(known)))
			}
			r.pasts[i] += int64(known.index)
		}
	}
	return nil
}

// inferMessages explains each increase in a clock by a message. Among the events that a clock
// newly includes, the one with the largest past precedes none of the others, so it is a sender.
// New events outside that sender's past need further messages.
func (r *rebuild) inferMessages(ctx context.Context) ([]Message, error) {
	messages := make([]Message, 0, len(r.clocks))
	var unexplained []point
	explained := make([]int32, len(r.names))
	for _, records := range r.recordsOf {
		clear(explained)
		for before, i := range records {
			if before%checkEvery == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			rec := r.records[i]
			if before > 0 && rec.clock == r.records[records[before-1]].clock {
				continue
			}
			unexplained = append(unexplained[:0], r.clocks[rec.clock]...)
			for {
				unexplained = slices.DeleteFunc(unexplained, func(e point) bool { return e.index <= explained[e.process] })
				if len(unexplained) == 0 {
					break
				}
				send := slices.MaxFunc(unexplained, func(a, b point) int {
					return cmp.Compare(r.pasts[r.recordOf(a)], r.pasts[r.recordOf(b)])
				})
				explained[send.process] = send.index
				for _, e := range r.clocks[r.records[r.recordOf(send)].clock] {
					explained[e.process] = max(explained[e.process], e.index)
				}
				messages = append(messages, Message{From: send.event(), To: rec.event()})
			}
			if err := CheckSize(len(r.names), len(r.records), len(messages)); err != nil {
				return nil, err
			}
		}
	}
	return messages, nil
}

// regressionError describes a record whose clock has a smaller entry than its predecessor or a sender.
func (r *rebuild) regressionError(x *Execution, record int) error {
	e := r.Event(record)
	logged := make([]int, len(r.names))
	logged[e.Process] = e.Index
	for _, known := range r.clocks[r.records[record].clock] {
		logged[known.process] = int(known.index)
	}
	causes := slices.Collect(x.Senders(e))
	if e.Index > 1 {
		causes = slices.Insert(causes, 0, Event{e.Process, e.Index - 1})
	}
	for _, cause := range causes {
		for p, name := range r.names {
			if had := x.Entry(cause, p); had > logged[p] {
				return r.impossible(record, fmt.Sprintf("%s has %q at %d, but it follows %s, which has it at %d",
					x.Name(e), name, logged[p], x.Name(cause), had))
			}
		}
	}
	panic("clock: a logged clock differs from its replay in no entry")
}
