package crdt

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"example.com/dsx/internal/format/script"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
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
	out.MainTable = "steps"
	if r.builtIn {
		r.answerExercise(out)
		out.Suggest("dsx crdt --bug sum-merge", "see what a wrong merge does")
		course.SuggestSolving(out)
		return out
	}
	r.explainEnd(out, "")
	r.explainDropped(out)
	if r.Search != nil {
		r.explainSearch(out)
	}
	r.addSteps(out, "A <-> B means that each merges the other's state, and A <- B that only A does.")
	r.addReplicas(out)
	r.reportMerges(out, "")
	if r.Flaw.On() && out.Verdict() == report.Holds {
		out.Notef("Nothing broke: this script does not expose the bug %s.", r.Flaw.Name)
	}
	r.Flaw.Explain(out)
	if r.Flaw.On() {
		out.Suggest("dsx crdt --type "+r.kind.name, "see the correct "+r.kind.noun)
		out.Suggest("dsx crdt --list-bugs", "choose another bug")
	}
	return out
}

func (r Result) answerExercise(out *report.Report) {
	out.Notef("Exercise 4: let replicas update concurrently (part 1) and sync in pairs (2). Check that they converge (3), " +
		"and show that the order of merges does not matter (4).")
	syncsFrom := slices.IndexFunc(r.Script.Steps, func(step script.Step) bool { return !step.IsUpdate() })
	r.addSteps(out, fmt.Sprintf("Parts 1 and 2: Up to step %s each replica updates its own copy. Then they sync: "+
		"A <-> B means that each merges the other's state.", report.Count(syncsFrom)))
	r.explainEnd(out, "Part 3: ")
	r.explainDropped(out)
	r.addReplicas(out)
	r.reportMerges(out, "Part 4: ")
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

// shownRows is how many states a terminal shows. It is fewer as vectors and dots grow long enough to wrap.
func (r Result) shownRows() int {
	const entriesPerLine, dotsPerLine = 8, 3
	lines, linesPerRow := 120, 1+len(r.Replicas)/entriesPerLine
	if r.builtIn {
		lines = 14 // what the exercise's answer leaves of 60
		linesPerRow = max(linesPerRow, (len(r.Replicas[0].Dots)+dotsPerLine-1)/dotsPerLine)
	}
	return 2 * max(2, lines/2/linesPerRow) // a sync has two rows
}

// addSteps shows people only the replicas that each step changes. Programs also get the others, if they are few.
func (r Result) addSteps(out *report.Report, lead string) {
	var columns report.Columns[*stepRow]
	columns.Add("step", "step", func(s *stepRow) report.Cell { return blankIf(s.repeated, report.Int(s.Step+1)) })
	columns.Add("action", "action", func(s *stepRow) report.Cell { return blankIf(s.repeated, report.Text(s.action)) })
	columns.Add("replica", "replica", func(s *stepRow) report.Cell { return report.Text(r.Script.Replicas[s.Replica]) })
	addStateColumns(&columns, r.kind, func(s *stepRow) *State { return &s.State })
	shown := &report.Table{
		Name: "steps", Title: "The state of each replica that a step updates or merges into", For: report.People,
		Data: columns.Stream(r.stepRows(true)), Shown: r.shownRows(),
	}
	var room [2]int
	for _, step := range r.Script.Steps {
		shown.Total += int64(len(written(room[:0], step)))
	}
	if r.builtIn { // the last steps are the syncs, in which the replicas converge
		shown.ShowLast()
	}
	out.Add(report.Note(lead+" "+strings.Replace(r.legend, "NAMES", r.nameList(), 1)), shown, r.valuesFigure(),
		&report.Table{Name: "steps", For: report.Programs, Data: columns.Stream(r.stepRows(false))})
}

// stepRow is a row of the table of steps.
type stepRow struct {
	Snapshot
	action   string
	repeated bool // the row above has the same step
}

func (r Result) stepRows(onlyWritten bool) iter.Seq2[*stepRow, error] {
	return func(yield func(*stepRow, error) bool) {
		row := stepRow{Snapshot: Snapshot{Step: -1}}
		var room [2]int
		for snapshot, err := range r.Trace {
			step := r.Script.Steps[snapshot.Step]
			if onlyWritten && err == nil && !slices.Contains(written(room[:0], step), snapshot.Replica) {
				continue
			}
			row.repeated = snapshot.Step == row.Step
			row.Snapshot = snapshot
			if !row.repeated {
				row.action = r.Script.Format(step)
			}
			if !yield(&row, err) {
				return
			}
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

// addReplicas puts the final states in the details if they are all alike.
func (r Result) addReplicas(out *report.Report) {
	var columns report.Columns[Replica]
	columns.Add("replica", "replica", func(replica Replica) report.Cell { return report.Text(replica.Name) })
	addStateColumns(&columns, r.kind, func(replica Replica) *State { return &replica.State })
	columns.Add("missing_updates", "updates not received", func(replica Replica) report.Cell { return report.Int(replica.Missing) })
	table := &report.Table{
		Name: "replicas", Title: "Each replica at the end",
		Data: columns.Rows(r.Replicas), Shown: r.shownRows() / 2, Total: int64(len(r.Replicas)),
	}
	out.Add(course.DetailUnless(!r.Converged, table))
}

// explainEnd says whether the replicas converged. Part names the part of the exercise that this answers, if any.
func (r Result) explainEnd(out *report.Report, part string) {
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
		out.Notef("%sThe replicas converge by step %s: all hold the same state, and so all show %s, the %s after %s.",
			part, report.Count(r.SyncedAfter), truth, r.kind.truth, report.Plural(r.Updates, "update"))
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
