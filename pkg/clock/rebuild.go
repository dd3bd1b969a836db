package clock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// rebuild is the work of turning a Log into an Execution.
type rebuild struct {
	*Log
	processes []Process
	places    [][]int32 // places[p][i-1] is the record of p's i-th event
	pasts     []int64   // by record: how many events its clock says happened before it
}

func (r *rebuild) run(ctx context.Context) (*Execution, error) {
	if err := r.place(); err != nil {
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
			return nil, r.forgetful(x, i)
		}
	}
	return x, nil
}

func (r *rebuild) recordOf(e point) int { return int(r.places[e.process][e.index-1]) }

func (r *rebuild) name(e point) string { return eventName(r.names[e.process], int(e.index)) }

func (r *rebuild) impossible(record int, reason string) error {
	return &EventError{Event: r.Event(record), Record: record, Reason: "impossible clock: " + reason}
}

// place orders each process's events, and checks that they count 1, 2, 3... and
// that clocks know only of events that exist.
func (r *rebuild) place() error {
	counts := make([]int, len(r.names))
	for _, rec := range r.records {
		counts[rec.process]++
	}
	for _, count := range counts {
		r.places = append(r.places, make([]int32, 0, count))
	}
	for i, rec := range r.records {
		r.places[rec.process] = append(r.places[rec.process], int32(i))
	}
	for p, places := range r.places {
		slices.SortFunc(places, func(i, j int32) int {
			return cmp.Or(cmp.Compare(r.records[i].index, r.records[j].index), cmp.Compare(i, j))
		})
		for before, i := range places {
			switch e, want := r.records[i].point, int32(before+1); {
			case e.index < want:
				return r.impossible(int(i), r.name(e)+" is logged twice, but a process counts its events 1, 2, 3...")
			case e.index > want:
				return r.impossible(int(i), fmt.Sprintf("the log has %s but not %s", r.name(e), r.name(point{e.process, want})))
			}
		}
		r.processes = append(r.processes, Process{Name: r.names[p], Events: len(places)})
	}
	r.pasts = make([]int64, len(r.records))
	for i, rec := range r.records {
		r.pasts[i] = int64(rec.index - 1)
		for _, known := range r.clocks[rec.clock] {
			if int(known.index) > len(r.places[known.process]) {
				return r.impossible(i, fmt.Sprintf("%s knows of %s, which is not in the log; is part of the log missing?",
					r.name(rec.point), r.name(known)))
			}
			r.pasts[i] += int64(known.index)
		}
	}
	return nil
}

// inferMessages explains each rise in a clock by a message. Of the events newly
// known, the one with the largest past cannot be known through another, so it is
// a sender; whatever it does not know needs a further one.
func (r *rebuild) inferMessages(ctx context.Context) ([]Message, error) {
	messages := make([]Message, 0, len(r.clocks))
	var news []point
	explained := make([]int32, len(r.names))
	for _, places := range r.places {
		clear(explained)
		for before, i := range places {
			if before%checkEvery == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			rec := r.records[i]
			if before > 0 && rec.clock == r.records[places[before-1]].clock {
				continue
			}
			news = append(news[:0], r.clocks[rec.clock]...)
			for {
				news = slices.DeleteFunc(news, func(e point) bool { return e.index <= explained[e.process] })
				if len(news) == 0 {
					break
				}
				send := slices.MaxFunc(news, func(a, b point) int {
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

// forgetful describes a record whose clock knows less than an event just before it.
func (r *rebuild) forgetful(x *Execution, record int) error {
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
