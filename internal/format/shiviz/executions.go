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
	sectionHosts  int                // the hosts of all sections, added up

	firstHosts map[string]bool // the hosts of the first execution
	continued  error           // names a section that continues the first execution, if one does
}

type execution struct {
	name   string
	number int     // from 1
	line   int     // of its first marker
	starts []start // if the markers have dates
	draft  *draft  // nil unless it is the chosen one
}

// start is the dated marker above a host's first event.
type start struct {
	host string
	line int
	date time.Time
}

// series is the executions whose markers have the same name, or all have dates.
type series struct {
	executions []*execution
	runs       map[string]int // by host
}

// marker is the line that starts a section. The text above the first marker has the zero marker.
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
		if e.sectionHosts++; x.number == 1 {
			e.firstHosts[host] = true
		}
	}
	if x.draft == nil {
		e.compareWithFirst(s, x, line, isFirst && e.firstHosts[host], entries)
		s.ignored = s.separate && e.onePerSection
	}
	return x, nil
}

// compareWithFirst decides whether a section may be left unread. Without --execution, a section
// that names a host of the first execution must restart one, or it may continue that execution.
func (e *executions) compareWithFirst(s *section, x *execution, line int, restarts bool, entries []clock.Entry) {
	if restarts || e.wanted != "" {
		s.separate, s.continues = true, nil
	}
	if s.separate || s.continues != nil {
		return
	}
	for _, entry := range entries {
		if entry.Count > 0 && e.firstHosts[entry.Process] {
			s.continues = e.source.Errorf(line, "execution %s knows of %s, whose first event is in %s: if they are one execution, delete the markers; if not, give --execution",
				input.Quote(x.name), input.Quote(entry.Process), input.Quote(e.chosen.name))
			return
		}
	}
}

// executionOf places a host's first event in a section.
func (e *executions) executionOf(s *section, host string, isFirst bool) *execution {
	if len(e.all) == 0 {
		e.firstLine = s.line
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
	isNewRun := isFirst || series.runs[host] == 0 // a process may restart with the clock that it had
	if isNewRun {
		series.runs[host]++
	}
	if series.runs[host] > len(series.executions) {
		series.executions = append(series.executions, e.add(s.marker))
	}
	x := series.executions[series.runs[host]-1]
	if isNewRun && s.dated {
		x.starts = append(x.starts, start{host, s.line, s.date})
	}
	s.whole = x // should a second host show that the section is a whole execution
	return x
}

// add starts an execution, and chooses it if it may be the wanted one.
// An execution whose name is the wanted number replaces the one chosen by that number.
func (e *executions) add(m marker) *execution {
	number := len(e.all) + 1
	x := &execution{name: cmp.Or(m.name, strconv.Itoa(number)), number: number, line: m.line}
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
