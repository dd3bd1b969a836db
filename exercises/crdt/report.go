package crdt

import (
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/report"
)

// The checks that are named in more than one place.
const (
	valuesCheck = "after each step, a value is what the updates received give"
	growsCheck  = "an update only adds to the state"
)

// Report describes the run.
func (r Result) Report() *report.Report {
	if r.Replication != nil {
		return r.reportReplication()
	}
	if r.Search != nil && !r.Search.Found {
		return r.reportPassedSearch()
	}
	out := report.New("crdt", r.subject()+" on "+report.Plural(len(r.Replicas), "replica"))
	r.summarize(out)
	if r.Search != nil {
		r.explainSearch(out)
	}
	out.Add(report.Note(strings.Replace(r.legend, "NAMES", r.nameList(), 1)))
	out.Add(r.stepsTable(), r.valuesFigure(), r.replicasTable())
	r.explainEnd(out)
	r.explainDropped(out)
	r.reportMerges(out)
	if r.Flaw.On() && out.Verdict() == report.Holds {
		out.Notef("Nothing broke: this script does not expose the bug %s.", r.Flaw.Name)
	}
	r.Flaw.Explain(out)
	return out
}

func (r Result) subject() string {
	if r.Flaw.On() {
		return "CRDT convergence: a " + r.kind.noun + " with the bug " + r.Flaw.Name
	}
	return "CRDT convergence: " + r.kind.title
}

func (r Result) summarize(out *report.Report) {
	value := report.Null()
	if r.Converged {
		value = r.kind.cell(r.Truth.Value)
	}
	out.Summarize("type", report.Text(r.kind.name))
	out.Summarize("converged", report.Bool(r.Converged))
	out.Summarize("value", value)
	out.Summarize(strings.ReplaceAll(r.kind.truth, " ", "_"), r.kind.cell(r.Truth.Value))
	out.Summarize("fully_synced", report.Bool(r.Synced))
	out.Summarize("replicas", report.Int(len(r.Replicas)))
	out.Summarize("steps", report.Int(len(r.Script.Steps)))
	out.Summarize("updates", report.Int(r.Updates))
	out.Summarize("merge_orders", report.Int(r.Merges.Orders.Cases))
	out.Summarize("merge_orders_with_duplicate", report.Int(r.Merges.Duplicated.Cases))
	out.Summarize("merge_orders_sampled", report.Bool(r.Merges.Sampled))
}

func (r Result) nameList() string {
	const most = 8
	names := r.Script.Replicas
	if len(names) > most {
		names = append(slices.Clone(names[:most-2]), "…", names[len(names)-1])
	}
	return fmt.Sprint(names)
}

func (t *dataType) stateColumns() []report.Column {
	return append(slices.Clone(t.columns), report.Column{Key: "value", Title: "value"})
}

// stateCells fills stateColumns. It reuses its cells from row to row, since the steps can be millions.
type stateCells struct {
	kind    *dataType
	scratch []report.Cell
}

func (c *stateCells) appendTo(row report.Row, s State) report.Row {
	c.scratch = c.scratch[:0]
	return append(c.kind.cells(row, s, &c.scratch), c.kind.cell(s.Value))
}

// shownRows falls as vectors grow long enough to wrap. Up to five replicas it cuts between steps.
func (r Result) shownRows() int {
	return max(4, 120/(1+len(r.Replicas)/6))
}

func (r Result) stepsTable() *report.Table {
	table := &report.Table{
		Name: "steps", Title: "Each replica after each step", Shown: r.shownRows(), Rows: r.stepRows,
		Columns: slices.Concat([]report.Column{
			{Key: "step", Title: "step"}, {Key: "action", Title: "action"}, {Key: "replica", Title: "replica"},
		}, r.kind.stateColumns()),
	}
	if len(r.Replicas) > maxReplicasTraced {
		table.Title = "The replicas that each step updates or merges into"
	}
	var room [maxReplicasTraced]int
	for _, step := range r.Script.Steps {
		table.Total += int64(len(traced(room[:0], r.Script, step)))
	}
	return table
}

func (r Result) stepRows(yield func(report.Row, error) bool) {
	var row report.Row
	cells := stateCells{kind: r.kind}
	var number, action report.Cell
	previous := -1
	for snapshot, err := range r.Trace {
		if snapshot.Step != previous {
			previous = snapshot.Step
			number, action = report.Int(previous+1), report.Text(r.Script.Format(r.Script.Steps[previous]))
		} else { // people see a step once, beside its first replica
			number, action = number.ShownAs(" "), action.ShownAs(" ")
		}
		row = append(row[:0], number, action, report.Text(r.Script.Replicas[snapshot.Replica]))
		row = cells.appendTo(row, snapshot.State)
		if !yield(row, err) {
			return
		}
	}
}

func (r Result) replicasTable() *report.Table {
	cells := stateCells{kind: r.kind}
	return &report.Table{
		Name: "replicas", Title: "Each replica at the end", Shown: r.shownRows() / 2, Total: int64(len(r.Replicas)),
		Columns: slices.Concat([]report.Column{{Key: "replica", Title: "replica"}}, r.kind.stateColumns(),
			[]report.Column{{Key: "missing_updates", Title: "updates not received"}}),
		Rows: report.RowsOf(r.Replicas, func(replica Replica) report.Row {
			return append(cells.appendTo(report.Row{report.Text(replica.Name)}, replica.State), report.Int(replica.Missing))
		}),
	}
}

func (r Result) explainEnd(out *report.Report) {
	truth := r.kind.text(r.Truth.Value)
	switch {
	case r.WrongValue != "":
		out.Notef("The %s goes wrong: %s.", r.kind.noun, r.WrongValue)
		if r.Synced && !r.sameValue() {
			out.Notef("Every update has reached every replica, and still they disagree.")
		}
	case !r.Synced:
		r.explainUnsynced(out)
	case !r.Converged:
		out.Notef("Every update reached every replica, yet not all hold the state that gives the %s, %s.", r.kind.truth, truth)
	case r.Updates == 0:
		out.Notef("No step changes the %s, so it stays empty everywhere.", r.kind.noun)
	case len(r.Replicas) == 1:
		out.Notef("With one replica there is nothing to sync. It shows the %s, %s.", r.kind.truth, truth)
	default:
		out.Notef("The replicas converge by step %s: all hold the same state, and so all show %s, the %s after %s.",
			report.Count(r.SyncedAfter), truth, r.kind.truth, report.Plural(r.Updates, "update"))
	}
	// Nothing promises convergence before a full sync.
	if r.Synced {
		out.Check("states converge to the "+r.kind.truth, r.Converged, "")
	}
	out.Check(valuesCheck, r.WrongValue == "", r.WrongValue)
	out.Check(growsCheck, r.LostState == "", r.LostState)
}

func (r Result) sameValue() bool {
	return !slices.ContainsFunc(r.Replicas, func(replica Replica) bool { return !replica.Value.equal(r.Replicas[0].Value) })
}

func (r Result) explainUnsynced(out *report.Report) {
	behind, sameState := 0, true
	for _, replica := range r.Replicas {
		if replica.Missing > 0 {
			behind++
		}
		sameState = sameState && replica.equal(r.Replicas[0].State)
	}
	out.Warnf("The script ends before a full sync: updates have yet to reach %s of the %s replicas. That is no failure. The %s is %s.",
		report.Count(behind), report.Count(len(r.Replicas)), r.kind.truth, r.kind.text(r.Truth.Value))
	if r.Converged {
		out.Notef("The replicas have converged all the same: the updates that they lack would change nothing.")
	} else if r.sameValue() && !sameState {
		out.Notef("Every replica shows %s, yet their states differ: equal values do not prove convergence.", r.kind.text(r.Replicas[0].Value))
	}
}

func (r Result) explainDropped(out *report.Report) {
	if r.Dropped == nil {
		return
	}
	out.Summarize("dropped_writes", report.Int(*r.Dropped))
	if *r.Dropped > 0 && r.WrongValue == "" {
		out.Notef("To converge, last-writer-wins drops %s of the %s writes in favour of a concurrent write. "+
			"Nobody overwrote what is dropped, and nobody is told.", report.Count(*r.Dropped), report.Count(r.Updates))
	}
}
