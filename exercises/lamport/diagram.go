package lamport

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/clock"
)

// drawing is the part of a run that fits in a diagram.
type drawing struct {
	tables
	out       *diagram.SpaceTime
	marked    []clock.Event // the compared events, or the chain between them
	processes []int         // by lane
	events    []clock.Event // by place in out.Events
	places    map[clock.Event]int
}

func (t tables) figure() *report.Figure {
	d := drawing{tables: t, places: map[clock.Event]int{}, out: &diagram.SpaceTime{
		Axis: diagram.Axis{Title: "Lamport time L"}, Noun: "process", Key: []string{"2 a process's second event", "→ sends", "← receives"},
	}}
	if c := t.Comparison; c != nil {
		d.marked, d.out.Marked = []clock.Event{c.A, c.B}, "compared"
		if len(c.Chain) > 0 {
			d.marked, d.out.Marked = c.Chain, "the causal chain"
		}
	}
	d.chooseProcesses()
	d.chooseEvents()
	d.addMessages()
	d.addSymbols()
	return &report.Figure{
		Name: "run", Title: "The run, process by process", Picture: d.out, InTerminal: true,
		Caption: "One event happened before another exactly when a path of the run leads from the first to the second, along lanes and arrows.",
	}
}

func (d *drawing) chooseProcesses() {
	choose := func(p int) {
		if len(d.processes) < diagram.MaxLanes && !slices.Contains(d.processes, p) {
			d.processes = append(d.processes, p)
		}
	}
	for _, e := range d.marked {
		choose(e.Process)
	}
	for p := range d.names {
		choose(p)
	}
	slices.Sort(d.processes)
	d.out.MoreLanes = len(d.names) - len(d.processes)
}

// chooseEvents takes the Lamport times around the start, or the first marked event. The diagram makes the final cut.
func (d *drawing) chooseEvents() {
	focus := clock.Lamport(1)
	if len(d.marked) > 0 {
		focus = min(d.x.Lamport(d.marked[0]), d.x.Lamport(d.marked[1]))
	}
	from, until := max(focus, diagram.MaxColumns)-diagram.MaxColumns, focus+diagram.MaxColumns
	processes := d.x.Processes()
	for _, p := range d.processes {
		e := clock.Event{Process: p}
		e.Index = sort.Search(processes[p].Events, func(i int) bool { return d.x.Lamport(clock.Event{Process: p, Index: i + 1}) >= from })
		d.out.Lanes = append(d.out.Lanes, diagram.Lane{Name: d.names[p], Start: *d.state(e)})
		for e.Index++; d.x.Has(e) && d.x.Lamport(e) < until; e.Index++ {
			d.events = append(d.events, e)
		}
	}
	slices.SortStableFunc(d.events, func(a, b clock.Event) int { return cmp.Compare(d.x.Lamport(a), d.x.Lamport(b)) })
	for i, e := range d.events {
		d.places[e] = i
		d.out.Events = append(d.out.Events, d.event(e))
	}
	d.out.MoreEvents = d.x.Len() - len(d.events)
	for _, e := range d.marked {
		if _, drawn := d.places[e]; !drawn {
			d.out.MoreMarked++
		}
	}
}

func (d *drawing) lane(process int) int { return slices.Index(d.processes, process) } // diagram.None if it has none

func (d *drawing) event(e clock.Event) diagram.Event {
	name, index := d.x.Name(e), strconv.Itoa(e.Index)
	drawn := diagram.Event{
		Lane: d.lane(e.Process), Time: float64(d.x.Lamport(e)), Name: name, Text: cmp.Or(d.Text(e), "no text"),
		Labels: []string{index}, Symbol: index, State: d.state(e), Clock: d.clock(e), Marked: slices.Contains(d.marked, e),
	}
	if d.shortNames() {
		drawn.Labels = []string{name, index}
	}
	if len(d.names) <= compactProcesses {
		drawn.Labels = slices.Insert(drawn.Labels, 0, fmt.Sprint(drawn.Labels[0], " ", drawn.Clock))
	}
	return drawn
}

func (d *drawing) shortNames() bool {
	return !slices.ContainsFunc(d.processes, func(p int) bool { return len(d.names[p]) > compactName })
}

// clock is e's vector over the lanes. Index 0 stands for the time before a process's first event.
func (d *drawing) clock(e clock.Event) []int {
	entries := make([]int, len(d.processes))
	for lane, p := range d.processes {
		if e.Index > 0 {
			entries[lane] = d.x.Entry(e, p)
		}
	}
	return entries
}

func (d *drawing) state(e clock.Event) *diagram.State {
	time, vector := clock.Lamport(0), diagram.Field{Name: "vector"}
	if e.Index > 0 {
		time = d.x.Lamport(e)
	}
	if d.out.MoreLanes > 0 {
		vector.Name = "vector, for the processes shown"
	}
	vector.Value = fmt.Sprint(d.clock(e))
	return &diagram.State{Fields: []diagram.Field{{Name: "L", Value: report.Count(time)}, vector}}
}

func (d *drawing) end(e clock.Event) diagram.End {
	if place, drawn := d.places[e]; drawn {
		return diagram.End{Lane: d.lane(e.Process), Event: place}
	}
	return diagram.End{Lane: d.lane(e.Process), Event: diagram.None}
}

// addMessages looks at every receive of the run, since a message from the picture may arrive long after it.
func (d *drawing) addMessages() {
	lastDrawn := make([]int, len(d.names))
	for _, e := range d.events {
		lastDrawn[e.Process] = e.Index
	}
	for m := range d.x.Received() {
		if m.From.Index <= lastDrawn[m.From.Process] || m.To.Index <= lastDrawn[m.To.Process] {
			d.addMessage(m.From, m.To)
		}
	}
	if d.Trace == nil {
		return
	}
	for _, send := range d.Trace.Unreceived {
		if from := d.end(send); from.Event != diagram.None {
			d.out.Messages = append(d.out.Messages, diagram.Message{From: from, To: diagram.End{Lane: diagram.None, Event: diagram.None}})
		}
	}
}

func (d *drawing) addMessage(send, receive clock.Event) {
	if m := (diagram.Message{From: d.end(send), To: d.end(receive)}); m.From.Event != diagram.None || m.To.Event != diagram.None {
		link := slices.Index(d.marked, send) + 1
		m.Marked = link > 0 && link < len(d.Comparison.Chain) && d.marked[link] == receive
		d.out.Messages = append(d.out.Messages, m)
	}
}

// addSymbols spells a receive as "3←A:2" and a send as "2→", so that the text form can be followed without arrows.
func (d *drawing) addSymbols() {
	for i, e := range d.events {
		switch senders := slices.Collect(d.x.Senders(e)); {
		case len(senders) == 1 && d.shortNames():
			d.out.Events[i].Symbol += "←" + d.x.Name(senders[0])
		case len(senders) > 0:
			d.out.Events[i].Symbol += "←"
		}
	}
	sends := map[int]bool{diagram.None: true}
	for _, m := range d.out.Messages {
		if !sends[m.From.Event] {
			sends[m.From.Event] = true
			d.out.Events[m.From.Event].Symbol += "→"
		}
	}
}
