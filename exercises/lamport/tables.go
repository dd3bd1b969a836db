package lamport

import (
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/clock"
)

// What fits a terminal.
const (
	shownEvents      = 40
	shownWideEvents  = 20 // when vectors and names are long, and rows wrap
	shownRunes       = 48 // of an event's text, or a list
	denseProcesses   = 10 // beyond this a vector is shown without its zeros
	compactProcesses = 6  // with more, or longer names, concurrent events are counted and not listed
	compactName      = 8
)

// tables makes the tables of a result.
type tables struct {
	Result
	x       *clock.Execution
	names   []string
	compact bool
}

func newTables(r Result) tables {
	names := processNames(r.Execution)
	hasLongName := slices.ContainsFunc(names, func(name string) bool { return len(name) > compactName })
	return tables{Result: r, x: r.Execution, names: names, compact: len(names) <= compactProcesses && !hasLongName}
}

func (t tables) events() *report.Table {
	table := &report.Table{Name: "events", Title: "Events in order of Lamport time L", Total: int64(t.x.Len()), Shown: shownEvents}
	if len(t.names) <= denseProcesses && !t.namesFitHeader() {
		table.Title += "; vector entries are " + report.And(t.names)
	}
	columns := t.eventColumns()
	if t.compact {
		columns.Add("", "concurrent with", t.listConcurrent)
	} else {
		columns.Add("", "concurrent events", t.countConcurrent)
		table.Shown = shownWideEvents
	}
	table.Data = columns.Stream(func(yield func(clock.Event, error) bool) {
		for e := range t.x.Events() {
			if !yield(e, nil) {
				return
			}
		}
	})
	return table
}

// some is a table of a few events.
func (t tables) some(name, title string, events ...clock.Event) *report.Table {
	return &report.Table{Name: name, Title: title, Data: t.eventColumns().Rows(events), Total: int64(len(events)), Shown: shownEvents}
}

// namesFitHeader reports whether the title of the vector column has room for the names of the processes.
func (t tables) namesFitHeader() bool {
	return t.compact || len(strings.Join(t.names, " ")) <= 2*denseProcesses
}

// eventColumns gives people their own columns for the text and the vector, so that bulk output does not pay for shortening them.
func (t tables) eventColumns() *report.Columns[clock.Event] {
	vectorTitle := "vector"
	switch {
	case len(t.names) > denseProcesses:
		vectorTitle = "vector, without zeros"
	case t.namesFitHeader():
		vectorTitle = "vector [" + strings.Join(t.names, " ") + "]"
	}
	origin := t.origin()
	entries := make([]report.Cell, len(t.names)) // reused from row to row, as senders is
	var senders []report.Cell
	vector := func(e clock.Event) report.Cell {
		for p := range entries {
			entries[p] = report.Int(t.x.Entry(e, p))
		}
		return report.List(entries...)
	}

	var columns report.Columns[clock.Event]
	columns.Add("event", "event", func(e clock.Event) report.Cell { return report.Text(t.x.Name(e)) })
	columns.Add("process", "", func(e clock.Event) report.Cell { return report.Text(t.names[e.Process]) })
	columns.Add("index", "", func(e clock.Event) report.Cell { return report.Int(e.Index) })
	columns.Add("text", "", func(e clock.Event) report.Cell { return report.Text(origin.Text(e)) })
	columns.Add("", "what happens", func(e clock.Event) report.Cell { return report.LongText(origin.Text(e), shownRunes) })
	columns.Add("lamport", "L", func(e clock.Event) report.Cell { return report.Int(t.x.Lamport(e)) })
	columns.Add("vector", "", vector)
	columns.Add("", vectorTitle, func(e clock.Event) report.Cell {
		if len(t.names) > denseProcesses {
			return report.LongText(t.sparseVector(e), 2*shownRunes)
		}
		return vector(e)
	})
	columns.Add("received_from", "", func(e clock.Event) report.Cell {
		senders = senders[:0]
		for send := range t.x.Senders(e) {
			senders = append(senders, report.Text(t.x.Name(send)))
		}
		return report.List(senders...)
	})
	columns.Add("line", "", func(e clock.Event) report.Cell { return report.Int(origin.Line(e)) }).
		NullUnless(func(e clock.Event) bool { return origin.Line(e) > 0 })
	return &columns
}

// sparseVector spells a long vector as "A=2 K=1".
func (t tables) sparseVector(e clock.Event) string {
	var entries []string
	for p, name := range t.names {
		if count := t.x.Entry(e, p); count > 0 {
			entries = append(entries, name+"="+strconv.Itoa(count))
		}
	}
	return strings.Join(entries, " ")
}

// listConcurrent lists the events concurrent with e, as "B:1-3, C:2".
func (t tables) listConcurrent(e clock.Event) report.Cell {
	var spans []string
	for p := range t.names {
		first, last := t.x.ConcurrentWith(e, p)
		if first > last {
			continue
		}
		span := t.x.Name(clock.Event{Process: p, Index: first})
		if last > first {
			span += "-" + strconv.Itoa(last)
		}
		spans = append(spans, span)
	}
	return report.ListOf(spans, report.Text)
}

func (t tables) countConcurrent(e clock.Event) report.Cell {
	count := 0
	for p := range t.names {
		first, last := t.x.ConcurrentWith(e, p)
		count += max(0, last-first+1)
	}
	return report.Int(count)
}

// processTable gives programs the order of a vector's entries.
func (t tables) processTable() *report.Table {
	var columns report.Columns[clock.Process]
	columns.Add("process", "", func(p clock.Process) report.Cell { return report.Text(p.Name) })
	columns.Add("events", "", func(p clock.Process) report.Cell { return report.Int(p.Events) })
	return &report.Table{Name: "processes", For: report.Programs, Data: columns.Rows(t.x.Processes())}
}

func (t tables) concurrentPairs() *report.Table {
	type pair struct{ a, b clock.Event }
	pairs := func(yield func(pair, error) bool) {
		left := t.Config.Pairs
		for a, b := range t.x.ConcurrentPairs() {
			if left--; !yield(pair{a, b}, nil) || left == 0 {
				return
			}
		}
	}
	var columns report.Columns[pair]
	columns.Add("a", "", func(p pair) report.Cell { return report.Text(t.x.Name(p.a)) })
	columns.Add("b", "", func(p pair) report.Cell { return report.Text(t.x.Name(p.b)) })
	columns.Add("lamport_a", "", func(p pair) report.Cell { return report.Int(t.x.Lamport(p.a)) })
	columns.Add("lamport_b", "", func(p pair) report.Cell { return report.Int(t.x.Lamport(p.b)) })
	return &report.Table{Name: "concurrent_pairs", For: report.Programs, Data: columns.Stream(pairs)}
}
