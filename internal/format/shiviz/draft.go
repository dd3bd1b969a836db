package shiviz

import (
	"errors"
	"fmt"

	"example.com/dsx/pkg/clock"
)

// draft is an execution that is being read.
type draft struct {
	Log
	events  clock.Log
	skipped skips
}

// finish rebuilds the wanted execution, and refuses it if the log may hold more of its events.
func (r *reader) finish() (*Log, error) {
	switch {
	case len(r.executions.all) == 0 && r.layout != "":
		return nil, r.file.Errorf(0, "no event matches the regex")
	case len(r.executions.all) == 0:
		return nil, r.file.Errorf(0, `no event has a line such as 'A {"A":1}'; describe other layouts with --regex`)
	}
	chosen, err := r.executions.choose()
	if err != nil {
		return nil, err
	}
	d := chosen.draft
	d.skipped.add(r.outside)
	l := d.Log
	l.Executions, l.Chosen, l.texts = r.executions.names(), chosen.number-1, &r.texts
	l.Skipped, l.FirstSkipped = d.skipped.total, d.skipped.first
	if l.Execution, err = d.events.Execution(r.ctx); err != nil {
		return nil, r.explain(d, err)
	}
	for _, process := range l.Execution.Processes() {
		l.places = append(l.places, make([]int32, process.Events))
	}
	for i := range l.records {
		e := d.events.Event(i)
		l.places[e.Process][e.Index-1] = int32(i)
	}
	if err := r.findLostEvent(d, l.Execution.Processes()); err != nil {
		return nil, err
	}
	return &l, r.executions.checkConnected(l.Execution)
}

// explain gives the line of an impossible clock or, better, of the damaged event that made it so.
func (r *reader) explain(d *draft, err error) error {
	bad, ok := errors.AsType[*clock.EventError](err)
	if !ok {
		return r.file.Errorf(0, "%w", err)
	}
	if lost := r.findLostEvent(d, nil); lost != nil {
		return lost
	}
	if n := len(r.executions.all); n > 1 {
		err = fmt.Errorf("%w (markers divide the log into %d executions; if it is one, delete them)", err, n)
	}
	if d.skipped.total > 0 {
		err = fmt.Errorf("%w (lines passed over: %d, from line %d)", err, d.skipped.total, d.skipped.first)
	}
	return r.file.Errorf(int(d.records[bad.Record].line), "%w", err)
}
