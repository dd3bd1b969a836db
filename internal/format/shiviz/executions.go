package shiviz

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/clock"
)

// executions decides to which execution each event belongs.
//
// In ShiViz each section is an execution. But GoVector's AppendLog writes a marker with the date
// into each process's own file whenever that process starts, so in joined files an execution is
// the k-th run of every host. A log is read as ShiViz reads it if its first section has two hosts.
type executions struct {
	source input.Source
	wanted string // a name, a number, or empty for the first

	all           []*execution
	chosen        *execution
	firstLine     int // of the first section that has an event
	onePerSection bool
	series        map[string]*series // by the name of their markers; dated ones all have ""
	roles         map[hostIn]role
}

type execution struct {
	name   string
	number int               // from 1
	line   int               // of its first marker
	starts map[string]marker // by host, if the markers have dates
	draft  *draft            // nil unless it is the chosen one
}

// series is the executions whose sections have markers alike.
type series struct {
	executions []*execution
	runs       map[string]int // by host
}

type hostIn struct {
	execution int
	host      string
}

// role is what an execution shows of a host: its first event, or only a clock that names it.
type role struct {
	started bool
	line    int
}

// marker is what announces a section. That of the text above the first is zero.
type marker struct {
	name  string
	line  int
	dated bool
	date  time.Time
}

// newMarker reads GoVector's "Execution #Sat Jan  2 14:13:07 UTC 2027" without the zone, whose name is ambiguous.
func newMarker(name string, line int) marker {
	m := marker{name: name, line: line}
	if fields := strings.Fields(name); len(fields) == 7 {
		date, err := time.Parse("Execution #Mon Jan 2 15:04:05 2006", strings.Join(slices.Delete(fields, 5, 6), " "))
		m.date, m.dated = date, err == nil
	}
	return m
}

// place returns the execution of an event in a section.
func (e *executions) place(s *section, line int, host string, entries []clock.Entry) (*execution, error) {
	isFirst := slices.Contains(entries, clock.Entry{Process: host, Count: 1})
	x := s.hosts[host]
	if x == nil {
		if x = e.executionOf(s, host, isFirst); x.number > maxExecutions {
			return nil, e.source.Errorf(s.line, "more executions than the limit of %d", maxExecutions)
		}
		s.hosts[host] = x
		e.note(x, host, line)
	}
	if isFirst {
		e.roles[hostIn{x.number, host}] = role{started: true}
	}
	if x.draft != nil {
		return x, nil
	}
	// The rest of another execution matters only until it has shown that it is separate from the first.
	if e.wanted != "" || isFirst && e.roles[hostIn{1, host}].started {
		s.ignored = e.onePerSection
	}
	for _, entry := range entries {
		if entry.Count > 0 && e.wanted == "" {
			e.note(x, entry.Process, line)
		}
	}
	return x, nil
}

func (e *executions) note(x *execution, host string, line int) {
	if _, known := e.roles[hostIn{x.number, host}]; !known {
		e.roles[hostIn{x.number, host}] = role{line: line}
	}
}

// executionOf places a host's first event in a section.
func (e *executions) executionOf(s *section, host string, isFirst bool) *execution {
	if s.hosts == nil {
		s.hosts = map[string]*execution{}
		if len(e.all) == 0 {
			e.firstLine = s.line
		}
	} else if s.line > 0 && s.line == e.firstLine {
		e.onePerSection = true
	}
	if unnamed := s.line > 0 && s.name == ""; unnamed || e.onePerSection {
		if s.whole == nil {
			s.whole = e.add(s.marker)
		}
		return s.whole
	}
	key := s.name
	if s.dated {
		key = ""
	}
	if e.series[key] == nil {
		e.series[key] = &series{runs: map[string]int{}}
	}
	series := e.series[key]
	if isFirst || series.runs[host] == 0 { // a process may restart with the clock that it had
		series.runs[host]++
	}
	if series.runs[host] > len(series.executions) {
		series.executions = append(series.executions, e.add(s.marker))
	}
	x := series.executions[series.runs[host]-1]
	if _, known := x.starts[host]; s.dated && !known {
		x.starts[host] = s.marker
	}
	s.whole = x // should a second host show that the section is a whole execution
	return x
}

// add starts an execution, and chooses it if it may be the wanted one.
// A number can be outdone by a later execution that has it as its name.
func (e *executions) add(m marker) *execution {
	number := len(e.all) + 1
	x := &execution{name: cmp.Or(m.name, strconv.Itoa(number)), number: number, line: m.line, starts: map[string]marker{}}
	wantedNumber, _ := strconv.Atoi(cmp.Or(e.wanted, "1"))
	if (x.name == e.wanted || number == wantedNumber) && (e.chosen == nil || e.chosen.name != e.wanted) {
		if e.chosen != nil {
			e.chosen.draft = nil
		}
		e.chosen, x.draft = x, &draft{}
	}
	e.all = append(e.all, x)
	return x
}

func (e *executions) names() []string {
	names := make([]string, len(e.all))
	for i, x := range e.all {
		names[i] = x.name
	}
	return names
}
