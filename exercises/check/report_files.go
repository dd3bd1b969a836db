package check

import (
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/explain"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/consistency"
)

// filesReport gives each of several files a row.
func (r Result) filesReport() *report.Report {
	level := r.Config.deciding().String()
	out := report.New("check", "Consistency of "+report.Plural(len(r.Files), "file"))
	var counts [consistency.Fails + 1]int
	for _, file := range r.Files {
		if file.Err != nil {
			out.BadInputs = append(out.BadInputs, file.Err)
		} else {
			counts[file.Levels[0].Verdict]++
		}
	}
	out.Summarize("level", report.Text(level))
	out.Summarize("files", report.Int(len(r.Files)))
	var tally []string
	for _, part := range []struct {
		key, words string
		count      int
	}{
		{"holds", "holds in", counts[consistency.Holds]}, {"fails", "fails in", counts[consistency.Fails]},
		{"unknown", "undecided in", counts[consistency.Unknown]}, {"errors", "could not read", len(out.BadInputs)},
	} {
		if out.Summarize(part.key, report.Int(part.count)); part.count > 0 {
			tally = append(tally, part.words+" "+report.Plural(part.count, "file"))
		}
	}
	out.Add(r.filesTable())
	for _, file := range r.Files {
		file.warn(out, file.Name+": ")
	}
	verdict := report.Holds
	if counts[consistency.Fails] > 0 {
		verdict = report.Fails
		out.Notef("Check a file by itself to see the operations that fail, and why.")
	} else if counts[consistency.Holds] < len(r.Files) {
		verdict = report.Unknown
	}
	if slices.ContainsFunc(r.Files, File.ranOutOfSteps) {
		out.Add(r.budgetNote())
	}
	out.Checks = []report.Check{{Name: level, Verdict: verdict, Detail: strings.Join(tally, "; ")}}
	return out
}

func (r Result) budgetNote() report.Note {
	return report.Note(fmt.Sprintf("A search stops after %s; a larger --budget may decide it.", report.Plural(r.Config.Budget, "step")))
}

func (r Result) filesTable() *report.Table {
	return &report.Table{
		Name: "files", Title: "Verdicts on the level " + r.Config.deciding().String(), Total: int64(len(r.Files)),
		Columns: []report.Column{
			{Key: "file", Title: "file"}, {Key: "verdict", Title: "verdict"}, {Key: "operations", Title: "operations"},
			{Key: "model", Title: "model"}, {Key: "line", Title: "fails at line"}, {Key: "detail", For: report.Programs},
			{Key: "order", Title: "ordered by"},
		},
		Rows: report.RowsOf(r.Files, func(f File) report.Row {
			if f.Err != nil {
				return report.Row{report.Text(f.Name), f.verdict(), report.Null(), report.Null(), report.Null(), report.Text(f.Err.Error()), report.Null()}
			}
			return report.Row{report.Text(f.Name), f.verdict(), report.Int(f.Operations), report.Text(string(f.Model)),
				explain.LineCell(f.Levels[0].Line), report.Text(f.Levels[0].Brief), f.orderCell()}
		}),
	}
}
