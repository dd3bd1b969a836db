package shiviz

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/clock"
)

// renameMarkers is the edit that settles which sections belong together.
const renameMarkers = "give the markers of each execution one name of its own, such as === run 1 ==="

// choose returns the wanted execution, unless it is in doubt which events belong to it.
func (e *executions) choose() (*execution, error) {
	if !e.onePerSection {
		for _, name := range slices.Sorted(maps.Keys(e.series)) {
			if err := cmp.Or(e.checkRuns(e.series[name]), e.checkDates(e.series[name])); err != nil {
				return nil, err
			}
		}
	}
	switch {
	case e.wanted == "":
		return e.chosen, e.checkSeparate()
	case e.chosen == nil:
		return nil, e.source.Errorf(0, "--execution %s is neither the name of an execution (%s) nor a number from 1 to %d",
			input.Quote(e.wanted), input.QuoteSome(e.names()), len(e.all))
	case slices.Contains(e.names()[e.chosen.number:], e.wanted):
		return nil, e.source.Errorf(0, "several executions are named %s; give --execution a number from 1 to %d", input.Quote(e.wanted), len(e.all))
	}
	return e.chosen, nil
}

// checkSeparate refuses to pass over an execution that depends on the events of the first.
func (e *executions) checkSeparate() error {
	var culprit hostIn
	line := 0
	for in, role := range e.roles {
		if in.execution == 1 || role.started || !e.roles[hostIn{1, in.host}].started {
			continue
		}
		if line == 0 || cmp.Or(cmp.Compare(role.line, line), cmp.Compare(in.host, culprit.host)) < 0 {
			culprit, line = in, role.line
		}
	}
	if line == 0 {
		return nil
	}
	return e.source.Errorf(line, "execution %s knows of %s, whose first event is in %s: if they are one execution, delete the markers; if not, give --execution",
		input.Quote(e.all[culprit.execution-1].name), input.Quote(culprit.host), input.Quote(e.chosen.name))
}

// checkRuns wants every host in every execution: nothing says for sure which one a host has missed.
func (e *executions) checkRuns(s *series) error {
	hosts := slices.Sorted(maps.Keys(s.runs))
	byRuns := func(a, b string) int { return cmp.Compare(s.runs[a], s.runs[b]) }
	most, fewest := slices.MaxFunc(hosts, byRuns), slices.MinFunc(hosts, byRuns)
	if s.runs[most] == s.runs[fewest] {
		return nil
	}
	last := s.executions[len(s.executions)-1]
	return e.source.Errorf(last.line, "%s ran %d times but %s only %d, so their runs cannot be matched up: %s",
		input.Quote(most), s.runs[most], input.Quote(fewest), s.runs[fewest], renameMarkers)
}

// checkDates wants the hosts of an execution to start nearer to each other than to the next or the last.
func (e *executions) checkDates(s *series) error {
	const precision = time.Second
	for i := 1; i < len(s.executions); i++ {
		a, b := s.executions[i-1].startsInOrder(), s.executions[i].startsInOrder()
		if len(a) == 0 || len(b) == 0 {
			continue
		}
		pause := b[0].date.Sub(a[len(a)-1].date)
		for _, starts := range [][]marker{a, b} {
			first, last := starts[0], starts[len(starts)-1]
			if spread := last.date.Sub(first.date); spread > precision && spread >= pause {
				return e.source.Errorf(last.line, "by its date, this run may belong with that of line %d or with another: %s", first.line, renameMarkers)
			}
		}
	}
	return nil
}

// checkConnected wants a message across each long pause between the hosts' starts, as a sign that they ran together.
func (e *executions) checkConnected(x *clock.Execution) error {
	const longPause = time.Minute
	var dates []time.Time // by process
	for _, process := range x.Processes() {
		dates = append(dates, e.chosen.starts[process.Name].date)
	}
	starts := e.chosen.startsInOrder()
	for i := 1; i < len(starts); i++ {
		before, after := starts[i-1], starts[i]
		if pause := after.date.Sub(before.date); pause > longPause && !talksAcross(x, dates, after.date) {
			return e.source.Errorf(after.line, "this run starts %v after that of line %d, and no message shows that they ran together: %s",
				pause, before.line, renameMarkers)
		}
	}
	return nil
}

func talksAcross(x *clock.Execution, dates []time.Time, date time.Time) bool {
	for m := range x.Received() {
		if dates[m.From.Process].Before(date) != dates[m.To.Process].Before(date) {
			return true
		}
	}
	return false
}

func (x *execution) startsInOrder() []marker {
	return slices.SortedFunc(maps.Values(x.starts), func(a, b marker) int {
		return cmp.Or(a.date.Compare(b.date), cmp.Compare(a.line, b.line))
	})
}
