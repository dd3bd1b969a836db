package shiviz

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/clock"
)

// renameMarkers is the edit that shows which sections belong together.
const renameMarkers = "give the markers of each execution one name of its own, such as === run 1 ==="

// choose returns the wanted execution, unless it is ambiguous which events belong to it.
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
		return e.chosen, e.continued
	case e.chosen == nil:
		return nil, e.source.Errorf(0, "--execution %s is neither the name of an execution (%s) nor a number from 1 to %d",
			input.Quote(e.wanted), input.QuoteSome(e.names()), len(e.all))
	case slices.Contains(e.names()[e.chosen.number:], e.wanted):
		return nil, e.source.Errorf(0, "several executions are named %s; give --execution a number from 1 to %d", input.Quote(e.wanted), len(e.all))
	}
	return e.chosen, nil
}

// checkRuns refuses hosts with different numbers of runs: the log does not say which execution a host missed.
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

// checkDates refuses an execution whose hosts start no nearer to each other than to a neighbouring execution.
func (e *executions) checkDates(s *series) error {
	const precision = time.Second
	for i := 1; i < len(s.executions); i++ {
		a, b := s.executions[i-1].starts, s.executions[i].starts
		if len(a) == 0 || len(b) == 0 {
			continue
		}
		pause := slices.MinFunc(b, byDate).date.Sub(slices.MaxFunc(a, byDate).date)
		for _, starts := range [][]start{a, b} {
			first, last := slices.MinFunc(starts, byDate), slices.MaxFunc(starts, byDate)
			if spread := last.date.Sub(first.date); spread > precision && spread >= pause {
				return e.source.Errorf(last.line, "the dates do not show whether this run belongs with that of line %d: %s", first.line, renameMarkers)
			}
		}
	}
	return nil
}

// checkConnected refuses hosts that start long after the others, unless a message shows that they ran together.
func (e *executions) checkConnected(x *clock.Execution) error {
	const longPause = time.Minute
	starts, started := slices.SortedFunc(slices.Values(e.chosen.starts), byDate), map[string]bool{}
	for i := 1; i < len(starts); i++ {
		before, after := starts[i-1], starts[i]
		started[before.host] = true
		if pause := after.date.Sub(before.date); pause > longPause && !hasMessageAcross(x, started) {
			return e.source.Errorf(after.line, "this run starts %v after that of line %d, and no message shows that they ran together: %s",
				pause, before.line, renameMarkers)
		}
	}
	return nil
}

// hasMessageAcross reports whether a message passes between a host in the group and one outside it.
func hasMessageAcross(x *clock.Execution, group map[string]bool) bool {
	processes := x.Processes()
	for m := range x.Received() {
		if group[processes[m.From.Process].Name] != group[processes[m.To.Process].Name] {
			return true
		}
	}
	return false
}

func byDate(a, b start) int { return cmp.Or(a.date.Compare(b.date), cmp.Compare(a.line, b.line)) }
