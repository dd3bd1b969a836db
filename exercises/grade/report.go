package grade

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/text"
)

// shownSteps is the most steps of a case that people see. Programs get them all.
const shownSteps = 60

const resultsTitle = "Results, from basic checks to edge cases"

// Report describes every check, and then each failure.
func (r Result) Report() *report.Report {
	out := report.New("grade", "Grading "+text.Shorten(shellescape.QuoteCommand(r.Command), 80))
	out.Summarize("checks", report.Int(len(r.Marks)))
	for _, outcome := range outcomes {
		out.Summarize(outcome.key(), report.Int(count(r.Marks, outcome)))
	}
	out.Add(describe(r.Marks)...)
	for _, marks := range byExercise(r.Marks) {
		out.Check(marks[0].Exercise, count(marks, Passed) == len(marks), tally(marks))
	}
	return out
}

// describe is the account of one program.
func describe(marks []Mark) []report.Block {
	var columns report.Columns[Mark]
	addMarkColumns(&columns, func(m Mark) *Mark { return &m })
	blocks := []report.Block{&report.Table{Name: "checks", Title: resultsTitle, Data: columns.Rows(marks)}}
	if count(marks, Passed) == len(marks) {
		return append(blocks, report.Note("Every check passed. Another --seed tries other cases."))
	}
	var unwritten []string
	for _, mark := range marks {
		if op, _, _ := strings.Cut(mark.Problem, " "); mark.Outcome == NotAttempted && !slices.Contains(unwritten, op) {
			unwritten = append(unwritten, op)
		}
	}
	if len(unwritten) > 0 {
		blocks = append(blocks, report.Note("To go on with what is not attempted, write "+report.And(unwritten)+"."))
	}
	for _, alike := range failures(marks) {
		blocks = append(blocks, alike[0].explain(len(alike)-1)...)
	}
	return blocks
}

func addMarkColumns[T any](columns *report.Columns[T], mark func(T) *Mark) {
	columns.Add("exercise", "exercise", func(row T) report.Cell { return report.Text(mark(row).Exercise) })
	columns.Add("check", "check", func(row T) report.Cell { return report.Text(mark(row).Check) })
	columns.Add("result", "result", func(row T) report.Cell { return report.Text(string(mark(row).Outcome)) })
	columns.Add("problem", "", func(row T) report.Cell { return report.TextOrNull(mark(row).Problem) })
	columns.Add("case", "", func(row T) report.Cell { return report.ListOf(mark(row).Case, report.Text) })
	columns.Add("expected", "", func(row T) report.Cell { return report.TextOrNull(mark(row).Expected) })
	columns.Add("received", "", func(row T) report.Cell { return report.TextOrNull(mark(row).Received) })
	columns.Add("hint", "", func(row T) report.Cell { return report.TextOrNull(mark(row).Hint) })
	columns.Add("stderr", "", func(row T) report.Cell { return report.TextOrNull(mark(row).Log) })
	columns.Add("replay", "", func(row T) report.Cell { return report.TextOrNull(mark(row).Replay) })
}

// failures returns the marks that need explaining, with those that met the same problem together.
func failures(marks []Mark) [][]Mark {
	var groups [][]Mark
	for _, mark := range marks {
		if mark.Outcome == Passed || mark.Outcome == NotAttempted {
			continue
		}
		at := slices.IndexFunc(groups, func(group []Mark) bool { return mark.Problem != "" && group[0].Problem == mark.Problem })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], mark)
	}
	return groups
}

// explain shows a failure that so many others share.
func (m Mark) explain(others int) []report.Block {
	blocks := []report.Block{report.Heading(fmt.Sprintf("%s: %s (%s)", m.Exercise, m.Check, m.Outcome))}
	if len(m.Case) > 0 {
		blocks = append(blocks, &report.Listing{Title: "The case", Lines: numbered(m.Case)})
	}
	var verdict []string
	for _, field := range [][2]string{{"problem", m.Problem}, {"expected", m.Expected}, {"received", m.Received}, {"hint", m.Hint}} {
		if field[1] != "" {
			verdict = append(verdict, hanging(text.Pad(field[0], len("expected  ")), field[1])...)
		}
	}
	title := "What went wrong"
	if others > 0 {
		title += ", here and in " + report.Plural(others, "other check")
	}
	blocks = append(blocks, &report.Listing{Title: title, Lines: verdict})
	if m.Log != "" {
		blocks = append(blocks, &report.Listing{Title: "The end of its standard error", Lines: strings.Split(m.Log, "\n")})
	}
	return append(blocks, &report.Listing{Title: "To replay this check", Lines: []string{m.Replay}})
}

// numbered lists a case's steps, without the middle of a long one.
func numbered(steps []string) (lines []string) {
	const half = shownSteps / 2
	width := len(fmt.Sprint(len(steps)))
	for i, step := range steps {
		switch {
		case i < half || i >= len(steps)-half:
			lines = append(lines, hanging(fmt.Sprintf("%*d  ", width, i+1), step)...)
		case i == half:
			lines = append(lines, fmt.Sprintf("(%s more; --format json has them all)", report.Count(len(steps)-shownSteps)))
		}
	}
	return lines
}

// hanging wraps a sentence to the page, to the right of its label.
func hanging(label, sentence string) []string {
	const longest, margin = 1000, 2
	lines := text.Wrap(text.Printable(text.Shorten(sentence, longest)), report.PageWidth-margin-len(label), text.Columns)
	for i := range lines {
		lines[i], label = label+lines[i], strings.Repeat(" ", len(label))
	}
	return lines
}

func count(marks []Mark, outcome Outcome) (n int) {
	for _, mark := range marks {
		if mark.Outcome == outcome {
			n++
		}
	}
	return n
}

// tally is such as "3 of 5 checks passed, 1 wrong, 1 crashed".
func tally(marks []Mark) string {
	parts := []string{fmt.Sprintf("%d of %s passed", count(marks, Passed), report.Plural(len(marks), "check"))}
	for _, outcome := range outcomes[1:] {
		if n := count(marks, outcome); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, outcome))
		}
	}
	return strings.Join(parts, ", ")
}

func byExercise(marks []Mark) (groups [][]Mark) {
	for i, mark := range marks {
		if i == 0 || mark.Exercise != marks[i-1].Exercise {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], mark)
	}
	return groups
}
