package check

import (
	"fmt"
	"slices"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/consistency"
)

var verdicts = [...]report.Verdict{consistency.Unknown: report.Unknown, consistency.Holds: report.Holds, consistency.Fails: report.Fails}

// indent is visible, since Markdown drops the spaces that start a cell.
const indent = "· "

// hierarchy places each level under one that implies it, and says what it promises.
var hierarchy = [...]struct{ branch, promise string }{
	consistency.Linearizable:      {"", "one order of all operations, which agrees with real time"},
	consistency.Sequential:        {"└ ", "one order of all operations, which keeps each process's own"},
	consistency.Causal:            {indent + "├ ", "each process sees one order, with causes before effects"},
	consistency.CausalConvergence: {indent + "└ ", "causes come first, and all order concurrent writes alike"},
	consistency.WeakCausal:        {indent + indent + "├ ", "no read misses a write in its causal past"},
	consistency.ReadYourWrites:    {indent + indent + "├ ", "a process sees its own writes"},
	consistency.MonotonicReads:    {indent + indent + "├ ", "a process never goes back to an older value"},
	consistency.MonotonicWrites:   {indent + indent + "├ ", "a process's writes are seen in their order"},
	consistency.WritesFollowReads: {indent + indent + "└ ", "a write is seen only with what its writer had read"},
	consistency.Eventual:          {"", "final reads agree once writes have stopped"},
}

// Report describes the result.
func (r Result) Report() *report.Report {
	if len(r.Files) > 1 {
		return r.filesReport()
	}
	file := r.Files[0]
	out := report.New("check", "Consistency of "+file.Name)
	out.Summarize("file", report.Text(file.Name))
	out.Summarize("level", report.Text(r.Config.deciding().String()))
	out.Summarize("verdict", file.verdict())
	file.describe(out)
	out.Add(levelsTable(file.Levels))
	out.Notef("%s", headline(file.Levels))
	if file.ranOutOfSteps() {
		out.Add(r.budgetNote())
	}
	out.Add(file.Explanation...)
	files := r.filesTable()
	files.For = report.Programs
	out.Add(files)
	for i, finding := range file.Levels {
		out.Checks = append(out.Checks, report.Check{
			Name: finding.Level.String(), Verdict: verdicts[finding.Verdict], Detail: finding.Brief, Informative: i > 0,
		})
	}
	return out
}

func (f File) ranOutOfSteps() bool {
	return slices.ContainsFunc(f.Levels, func(l Finding) bool { return l.Reason == consistency.OutOfBudget })
}

func (f File) verdict() report.Cell {
	if f.Err != nil {
		return report.Text("error")
	}
	return report.Text(f.Levels[0].Verdict.String())
}

func levelsTable(findings []Finding) *report.Table {
	var columns report.Columns[Finding]
	columns.Add("level", "level", func(f Finding) report.Cell {
		return report.Text(f.Level.String()).ShownAs(hierarchy[f.Level].branch + f.Level.String())
	})
	columns.Add("verdict", "verdict", func(f Finding) report.Cell { return report.Text(f.Verdict.String()) })
	columns.Add("", "what it promises", func(f Finding) report.Cell { return report.Text(hierarchy[f.Level].promise) })
	columns.Add("settled_by", "", func(f Finding) report.Cell { return report.Text(f.DecidedBy.String()) })
	columns.Add("steps", "", func(f Finding) report.Cell { return report.Int(f.Steps) })
	columns.Add("detail", "", func(f Finding) report.Cell { return report.Text(f.Brief) })
	table := &report.Table{
		Name: "levels", Title: "Levels: each implies those indented under it; causal also implies the five innermost",
		Data: columns.Rows(findings),
	}
	if len(findings) == 1 {
		table.For = report.Programs
	}
	return table
}

// headline gives the deciding verdict, and the strongest levels that hold.
func headline(findings []Finding) string {
	deciding := findings[0]
	verb := [...]string{consistency.Unknown: "is undecided", consistency.Holds: "holds", consistency.Fails: "fails"}[deciding.Verdict]
	if len(findings) == 1 {
		return fmt.Sprintf("The level %s %s (%s).", deciding.Level, verb, hierarchy[deciding.Level].promise)
	}
	if deciding.Verdict == consistency.Holds {
		return "The history is linearizable, the strongest level."
	}
	sentence := "The history is not linearizable."
	if deciding.Verdict == consistency.Unknown {
		sentence = "Whether the history is linearizable is undecided."
	}
	var strongest []string
	for _, f := range findings[:consistency.Eventual] {
		implied := slices.ContainsFunc(findings, func(g Finding) bool { return g.Verdict == consistency.Holds && g.Level.Implies(f.Level) })
		if f.Verdict == consistency.Holds && !implied {
			strongest = append(strongest, f.Level.String())
		}
	}
	switch len(strongest) {
	case 0:
		return sentence
	case 1:
		return fmt.Sprintf("%s The strongest level shown to hold is %s.", sentence, strongest[0])
	}
	return fmt.Sprintf("%s The strongest levels shown to hold are %s.", sentence, report.And(strongest))
}
