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

// addStateColumns adds a column for each field of a row's state, and one for its value.
func addStateColumns[T any](columns *report.Columns[T], kind *dataType, state func(T) *State) {
	for _, field := range kind.fields {
		var entries []report.Cell // reused, since a table can have millions of rows
		columns.Add(field.key, field.title, func(row T) report.Cell {
			if field.vector == nil {
				return field.cell(state(row))
			}
			entries = entries[:0]
			for _, count := range field.vector(state(row)) {
				entries = append(entries, report.Int(count))
			}
			return report.List(entries...)
		})
	}
	columns.Add("value", "value", func(row T) report.Cell { return kind.cell(state(row).Value) })
}

// shownRows returns fewer rows as vectors grow long enough to wrap. With up to five replicas, the table is cut
// between two steps.
func (r Result) shownRows() int {
	return max(4, 120/(1+len(r.Replicas)/6))
}

func (r Result) stepsTable() *report.Table {
	var columns report.Columns[*stepRow]
	columns.Add("step", "step", func(s *stepRow) report.Cell { return blankIf(s.repeated, report.Int(s.Step+1)) })
	columns.Add("action", "action", func(s *stepRow) report.Cell { return blankIf(s.repeated, report.Text(s.action)) })
	columns.Add("replica", "replica", func(s *stepRow) report.Cell { return report.Text(r.Script.Replicas[s.Replica]) })
	addStateColumns(&columns, r.kind, func(s *stepRow) *State { return &s.State })
	table := &report.Table{Name: "steps", Title: "Each replica after each step", Data: columns.Stream(r.stepRows), Shown: r.shownRows()}
	if len(r.Replicas) > maxReplicasTraced {
		table.Title = "The replicas that each step updates or merges into"
	}
	var room [maxReplicasTraced]int
	for _, step := range r.Script.Steps {
		table.Total += int64(len(traced(room[:0], r.Script, step)))
	}
	return table
}

// stepRow is a row of the table of steps.
type stepRow struct {
	Snapshot
	action   string
	repeated bool // the row above has the same step
}

func (r Result) stepRows(yield func(*stepRow, error) bool) {
	row := stepRow{Snapshot: Snapshot{Step: -1}}
	for snapshot, err := range r.Trace {
		row.repeated = snapshot.Step == row.Step
		row.Snapshot = snapshot
		if !row.repeated {
			row.action = r.Script.Format(r.Script.Steps[row.Step])
		}
		if !yield(&row, err) {
			return
		}
	}
}

// blankIf shows people an empty cell in place of one that repeats the row above.
func blankIf(repeated bool, cell report.Cell) report.Cell {
	if repeated {
		return cell.ShownAs(" ")
	}
	return cell
}

func (r Result) replicasTable() *report.Table {
	var columns report.Columns[Replica]
	columns.Add("replica", "replica", func(replica Replica) report.Cell { return report.Text(replica.Name) })
	addStateColumns(&columns, r.kind, func(replica Replica) *State { return &replica.State })
	columns.Add("missing_updates", "updates not received", func(replica Replica) report.Cell { return report.Int(replica.Missing) })
	return &report.Table{
		Name: "replicas", Title: "Each replica at the end",
		Data: columns.Rows(r.Replicas), Shown: r.shownRows() / 2, Total: int64(len(r.Replicas)),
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
	// Convergence is guaranteed only after a full sync.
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
