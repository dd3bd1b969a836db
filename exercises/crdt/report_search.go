package crdt

import (
	"example.com/dsx/internal/flaw"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/stats"
)

func (r Result) explainSearch(out *report.Report) {
	s := r.Search
	out.Summarize("trials", report.Int(s.Trials))
	out.Notef("The search ran %s. The script of seed %d showed a wrong value, and dsx cut it from %d steps to %d.",
		report.Plural(s.Trials, "random script"), s.Seed, searchSteps, len(r.Script.Steps))
	if s.SaveTo != "" {
		out.Notef("The script is saved in %s. Give it as FILE to run it again, with the bug or without.", s.SaveTo)
	}
}

func (r Result) reportPassedSearch() *report.Report {
	s := r.Search
	out := report.New("crdt", r.subject()+" under "+report.Plural(s.Trials, "random script"))
	out.Summarize("type", report.Text(r.kind.name))
	out.Summarize("trials", report.Int(s.Trials))
	out.Summarize("steps", report.Null())
	out.Notef("No replica showed a wrong value in any script.")
	var columns report.Columns[int]
	columns.Add("trials", "scripts", report.Int[int])
	columns.Add("events", "steps in all", func(trials int) report.Cell { return report.Int(trials * searchSteps) })
	columns.Add("failure_rate", "with a wrong value", func(trials int) report.Cell { return report.Rate(stats.Rate{Trials: trials}) })
	out.Add(&report.Table{Name: "search", Title: "What the search covered; " + course.Margins, Data: columns.Rows([]int{s.Trials})})
	if s.SaveTo != "" {
		out.Warnf("There is no failing script to save, so %s was not written.", s.SaveTo)
	}
	r.Flaw.Explain(out)
	if out.Check(valuesCheck, true, ""); r.Flaw.On() {
		r.Flaw.NotFound(out, flaw.NeedsMoreTrials(s.Trials))
	}
	return out
}
