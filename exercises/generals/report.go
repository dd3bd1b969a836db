package generals

import (
	"fmt"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
)

// Report describes the result.
func (r Result) Report() *report.Report {
	out := report.New("generals", "Generals: agreement despite lost messages and faulty nodes")
	out.Summarize("trials", report.Int(r.Config.Trials))
	out.Notef("Can two generals agree over a channel that loses messages? Which kinds of failure can a protocol tolerate, " +
		"and how many generals does it take to tolerate traitors?")
	r.describeChannels(out)
	r.describeHierarchy(out)
	r.describeOral(out)
	if r.Config.Messages < 12 {
		out.Suggest("dsx generals --messages 12", "more messages lower the risk, but never to zero")
	}
	if more := r.Config.Traitors + 1; more <= maxTraitors {
		out.Suggest(fmt.Sprint("dsx generals --traitors ", more), "test the 3f + 1 bound with one more traitor")
	} else {
		out.Suggest("dsx quorum", "the quorum sizes that tolerate failures")
	}
	out.Suggest("dsx flp", "consensus when messages are only delayed")
	return out
}

func prediction(holds bool) report.Cell {
	if holds {
		return report.Text("holds")
	}
	return report.Text("breaks")
}

func (t Tally) violationsText() string { return fmt.Sprintf("%d of %d", t.Violations, t.Runs) }

// failureGrid has a row per kind of failure and a column per protocol.
func (r Result) failureGrid() *report.Table {
	var columns report.Columns[int]
	columns.Add("", "failure", func(kind int) report.Cell { return report.Text(failure(kind).String()) })
	for i, d := range designs() {
		columns.Add("", d.name, func(kind int) report.Cell {
			return report.Int(r.Hierarchy[kind][i].Violations).ShownAs(r.Hierarchy[kind][i].violationsText())
		})
	}
	columns.Add("", "first to tolerate it", func(kind int) report.Cell { return report.Text(designs()[kind].name) })
	return &report.Table{
		Name: "failure_grid", For: report.People, Data: columns.Rows(report.Indices(len(r.Hierarchy))),
		Title: fmt.Sprintf("Runs in which loyal generals disagree, out of all runs with 1 faulty general among %d", hierarchySize),
	}
}

// protocolResult is the tally of one protocol under one kind of failure.
type protocolResult struct {
	Tally
	design
	kind failure
}

func failuresTable(results []protocolResult) *report.Table {
	var columns report.Columns[protocolResult]
	columns.Add("failure", "", func(t protocolResult) report.Cell { return report.Text(t.kind.String()) })
	columns.Add("protocol", "", func(t protocolResult) report.Cell { return report.Text(t.name) })
	columns.Add("runs", "", func(t protocolResult) report.Cell { return report.Int(t.Runs) })
	columns.Add("broken_runs", "", func(t protocolResult) report.Cell { return report.Int(t.Violations) })
	columns.Add("predicted", "", func(t protocolResult) report.Cell { return prediction(t.kind <= t.tolerates) })
	return &report.Table{Name: "failures", For: report.Programs, Data: columns.Rows(results)}
}

func (r Result) describeHierarchy(out *report.Report) {
	grid := chart.Grid{ColumnLabel: "protocol", RowLabel: "failure", Kinds: []string{"agreement holds", "agreement can be violated"}}
	for _, d := range designs() {
		grid.Columns = append(grid.Columns, d.name)
	}
	var results []protocolResult
	holds := true
	for kind := range byzantine + 1 {
		var cells []chart.Cell
		for i, d := range designs() {
			t := r.Hierarchy[kind][i]
			results = append(results, protocolResult{t, d, kind})
			cells = append(cells, chart.Cell{Text: t.violationsText(), Kind: min(t.Violations, 1)})
			holds = holds && (t.Violations == 0 || kind > d.tolerates)
		}
		grid.Rows, grid.Cells = append(grid.Rows, kind.String()), append(grid.Cells, cells)
	}
	out.Notef("2. Each more severe failure needs a stronger protocol. A commander orders attack or retreat, and all loyal generals " +
		"must decide alike.")
	protocols := &report.Listing{Title: "The protocols"}
	for _, d := range designs() {
		protocols.Lines = append(protocols.Lines, fmt.Sprintf("%-10s %s", d.name, d.rule))
	}
	out.Add(r.failureGrid(), protocols, failuresTable(results), &report.Figure{
		Name: "hierarchy", Title: "Which protocol tolerates which failure", Picture: grid,
		Caption: "Runs in which loyal generals disagree, out of all runs with one faulty general.",
	})
	omitting := r.Hierarchy[receiveOmission][len(designs())-1]
	out.InDetails(func() {
		out.Notef("From crash down, each failure includes the behaviours of the one above it. A receive omission affects only the "+
			"faulty general here: even in oral, that general decided against the order in %d of %s.",
			omitting.FaultyDeviated, report.Plural(omitting.Runs, "run"))
	})
	out.Check("each protocol withstands the failures that it is built for", holds, "")
}

func (r Result) oralTable() *report.Table {
	var columns report.Columns[OralResult]
	columns.Add("traitors", "traitors", func(a OralResult) report.Cell { return report.Int(a.Traitors) })
	columns.Add("generals", "generals", func(a OralResult) report.Cell { return report.Int(a.Generals) })
	columns.Add("behaviours", "behaviours tried", func(a OralResult) report.Cell {
		if a.exhaustive() {
			return report.Text("all")
		}
		return report.Text("random")
	})
	columns.Add("runs", "runs", func(a OralResult) report.Cell { return report.Int(a.Violations.Trials) })
	columns.Add("broken_runs", "", func(a OralResult) report.Cell { return report.Int(a.Violations.Hits) })
	columns.Add("broken_rate", "runs that disagree", func(a OralResult) report.Cell {
		if a.exhaustive() {
			return report.Float(a.Violations.Value())
		}
		return report.Rate(a.Violations)
	}).Format(report.Percent)
	columns.Add("predicted", "predicted agreement", func(a OralResult) report.Cell { return prediction(a.safe()) })
	columns.Add("messages", "messages per run", func(a OralResult) report.Cell { return report.Int(a.Messages) })
	columns.Add("predicted_messages", "predicted messages", func(a OralResult) report.Cell { return report.Int(int64(a.oral().Messages(a.Generals))) })
	return &report.Table{Name: "oral", Title: "Oral messages with f traitors among 3f and 3f + 1 generals", Data: columns.Rows(r.Oral)}
}

func (r Result) describeOral(out *report.Report) {
	three, four := r.Oral[0].Violations, r.Oral[1].Violations
	answer := fmt.Sprintf("3. With unsigned messages, tolerating f traitors (Byzantine failures) takes 3f + 1 generals. With 1 traitor, "+
		"oral messages disagree in %d of the %d possible runs of 3 generals, and in %d of %d with 4.", three.Hits, three.Trials, four.Hits, four.Trials)
	if tooFew, enough := r.Oral[len(r.Oral)-2], r.Oral[len(r.Oral)-1]; !enough.exhaustive() {
		answer += fmt.Sprintf(" With %d traitors, %d generals disagreed in %s of %s, and %d generals in %s.", enough.Traitors,
			tooFew.Generals, report.Count(tooFew.Violations.Hits), report.Plural(tooFew.Violations.Trials, "random run"),
			enough.Generals, report.Count(enough.Violations.Hits))
	}
	out.Add(report.Note(answer))
	holds := true
	for _, a := range r.Oral {
		holds = holds && (a.Violations.Hits == 0 || !a.safe())
	}
	if holds {
		out.AddDetails(r.oralTable())
	} else {
		out.Add(r.oralTable())
	}
	out.AddDetails(report.Note("Among 3 generals, a lieutenant who receives attack from the commander and retreat from the other " +
		"lieutenant cannot tell which of them is the traitor. With a fourth general, the loyal ones are a majority of what each receives."))
	out.Check("oral messages keep agreement among 3f + 1 generals in every run", holds, "")
}
