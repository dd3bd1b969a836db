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
	r.describeChannels(out)
	r.describeHierarchy(out)
	r.describeArmies(out)
	return out
}

func prediction(holds bool) report.Cell {
	if holds {
		return report.Text("holds")
	}
	return report.Text("breaks")
}

func (t Tally) brokenText() string { return fmt.Sprintf("%d of %d", t.Broken, t.Runs) }

// failureGrid has a row per kind of failure and a column per protocol.
func (r Result) failureGrid() *report.Table {
	var columns report.Columns[int]
	columns.Add("", "failure", func(kind int) report.Cell { return report.Text(failure(kind).String()) })
	for i, d := range designs() {
		columns.Add("", d.name, func(kind int) report.Cell {
			return report.Int(r.Hierarchy[kind][i].Broken).ShownAs(r.Hierarchy[kind][i].brokenText())
		})
	}
	columns.Add("", "predicted to hold", func(kind int) report.Cell {
		if failure(kind) == byzantine {
			return report.Text(designs()[kind].name)
		}
		return report.Text(designs()[kind].name + " onward")
	})
	return &report.Table{
		Name: "failure_grid", For: report.People, Data: columns.Rows(report.Indices(len(r.Hierarchy))),
		Title: fmt.Sprintf("Runs that break agreement, of all that 1 faulty general among %d can cause", hierarchySize),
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
	columns.Add("broken_runs", "", func(t protocolResult) report.Cell { return report.Int(t.Broken) })
	columns.Add("predicted", "", func(t protocolResult) report.Cell { return prediction(t.kind <= t.builtFor) })
	return &report.Table{Name: "failures", For: report.Programs, Data: columns.Rows(results)}
}

func (r Result) describeHierarchy(out *report.Report) {
	grid := chart.Grid{ColumnLabel: "protocol", RowLabel: "failure", Kinds: []string{"agreement holds", "it can break"}}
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
			cells = append(cells, chart.Cell{Text: t.brokenText(), Kind: min(t.Broken, 1)})
			holds = holds && (t.Broken == 0 || kind > d.builtFor)
		}
		grid.Rows, grid.Cells = append(grid.Rows, kind.String()), append(grid.Cells, cells)
	}
	out.Add(report.Heading("The failure hierarchy"))
	out.Notef("A commander orders attack or retreat, and the loyal generals must all decide alike. In direct it just tells " +
		"everyone. In deputy the first lieutenant passes the order on, and in flood all do. Deadline is flood that ignores " +
		"late orders. In oral all pass it on and take the majority.")
	out.Add(r.failureGrid(), failuresTable(results), &report.Figure{
		Name: "hierarchy", Title: "Each worse failure defeats one more protocol", Picture: grid,
		Caption: "Runs that break agreement, of all that one faulty general can cause.",
	})
	deaf := r.Hierarchy[receiveOmission][len(designs())-1]
	out.Notef("Below crash, each failure can do all that the one above can, and defeats one more protocol. A general that "+
		"fails to receive harms only itself here: even in oral it went against the order in %d of %s.",
		deaf.Misled, report.Plural(deaf.Runs, "run"))
	out.Check("each protocol withstands the failures that it is built for", holds, "")
}

func (r Result) oralTable() *report.Table {
	var columns report.Columns[Army]
	columns.Add("traitors", "traitors f", func(a Army) report.Cell { return report.Int(a.Traitors) })
	columns.Add("generals", "generals", func(a Army) report.Cell { return report.Int(a.Generals) })
	columns.Add("behaviours", "behaviours", func(a Army) report.Cell {
		if a.exhaustive() {
			return report.Text("all")
		}
		return report.Text("random")
	})
	columns.Add("runs", "runs", func(a Army) report.Cell { return report.Int(a.Broken.Trials) })
	columns.Add("broken_runs", "", func(a Army) report.Cell { return report.Int(a.Broken.Hits) })
	columns.Add("broken_rate", "broken", func(a Army) report.Cell {
		if a.exhaustive() {
			return report.Float(a.Broken.Value())
		}
		return report.Rate(a.Broken)
	}).Format(report.Percent)
	columns.Add("predicted", "predicted", func(a Army) report.Cell { return prediction(a.safe()) })
	columns.Add("messages", "messages", func(a Army) report.Cell { return report.Int(a.Messages) })
	columns.Add("predicted_messages", "predicted", func(a Army) report.Cell { return report.Int(int64(a.oral().Messages(a.Generals))) })
	return &report.Table{Name: "oral", Title: "Runs that break agreement, with 3f and 3f + 1 generals", Data: columns.Rows(r.Armies)}
}

func (r Result) describeArmies(out *report.Report) {
	out.Add(report.Heading("Oral messages"), r.oralTable())
	three, four := r.Armies[0].Broken, r.Armies[1].Broken
	out.Notef("One traitor breaks %d of the %d possible runs of 3 generals, and %d of the %d of 4. Among 3, a lieutenant who hears "+
		"attack from the commander and retreat from the other cannot tell which of them lies. A fourth general outvotes the lie.",
		three.Hits, three.Trials, four.Hits, four.Trials)
	holds := true
	for _, a := range r.Armies {
		holds = holds && (a.Broken.Hits == 0 || !a.safe())
	}
	out.Check("oral messages keep agreement among 3f + 1 generals in every run", holds, "")
}
