package grade

import (
	"fmt"
	"slices"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/text"
)

// Report is the gradebook. In HTML, each submission's own account follows it.
func (c Class) Report() *report.Report {
	size := len(c.Submissions)
	flawless, ungraded := 0, 0
	for _, s := range c.Submissions {
		if count(s.Marks, Passed) == len(s.Marks) {
			flawless++
		} else if s.Err != nil {
			ungraded++
		}
	}
	out := report.New("grade", "Grading "+report.Plural(size, "submission"))
	out.Summarize("submissions", report.Int(size))
	out.Summarize("passed_every_check", report.Int(flawless))
	out.Summarize("not_run", report.Int(ungraded))
	out.Summarize("passed_over", report.Int(len(c.PassedOver)))
	out.Add(c.gradebook(), c.everyMark())
	if len(c.PassedOver) > 0 {
		out.Warnf("Passed over %s, being hidden or not a folder: %s.", report.Plural(len(c.PassedOver), "match"), input.QuoteSome(c.PassedOver))
	}
	if flawless < size {
		out.Add(c.hardestChecks())
		out.Notef("The HTML report (--output class.html) shows each failure's case, and how to replay it.")
	}
	for _, s := range c.Submissions {
		out.Add(&report.Details{Title: s.Folder + ": " + tally(s.Marks), Blocks: describe(s.Marks)})
	}
	out.Check("every submission passes", flawless == size, fmt.Sprintf("%s of %s", report.Count(flawless), report.Count(size)))
	if ungraded == size { // then the command is at fault, not the class
		out.BadInputs = append(out.BadInputs, fmt.Errorf("no submission could be run; in %s: %w", c.Submissions[0].Folder, c.Submissions[0].Err))
	}
	return out
}

func (c Class) gradebook() *report.Table {
	exercises := byExercise(c.Submissions[0].Marks)
	var columns report.Columns[Submission]
	columns.Add("submission", "submission", func(s Submission) report.Cell { return report.Text(s.Folder) })
	columns.Add("score", "", func(s Submission) report.Cell {
		return report.Float(float64(count(s.Marks, Passed)) / float64(len(s.Marks)))
	})
	columns.Add("checks", "", func(s Submission) report.Cell { return report.Int(len(s.Marks)) })
	columns.Add(Passed.key(), "all", func(s Submission) report.Cell { return passedCell(s.Marks) }).
		ShownIf(len(exercises) > 1) // a single exercise's column says the same
	for _, outcome := range outcomes[1:] {
		columns.Add(outcome.key(), "", func(s Submission) report.Cell { return report.Int(count(s.Marks, outcome)) })
	}
	for i, marks := range exercises {
		columns.Add(marks[0].Exercise+"_passed", marks[0].Exercise, func(s Submission) report.Cell { return passedCell(byExercise(s.Marks)[i]) })
	}
	columns.Add("first_failure", "first failure", Submission.firstFailure)
	return &report.Table{Name: "gradebook", Title: "Checks passed", Data: columns.Rows(c.Submissions), Shown: maxSubmissions}
}

func passedCell(marks []Mark) report.Cell {
	n := count(marks, Passed)
	return report.Int(n).ShownAs(fmt.Sprintf("%d/%d", n, len(marks)))
}

// firstFailure is in full for programs, and short enough for a row for people.
func (s Submission) firstFailure() report.Cell {
	if s.Err != nil {
		return report.Text(s.Err.Error()).ShownAs(text.Shorten(s.Err.Error(), 60))
	}
	at := slices.IndexFunc(s.Marks, func(m Mark) bool { return m.Outcome != Passed })
	if at < 0 {
		return report.Null()
	}
	m := s.Marks[at]
	full := fmt.Sprintf("%s: %s (%s)", m.Exercise, m.Check, m.Outcome)
	if m.Problem != "" {
		full += ": " + m.Problem
	}
	return report.Text(full).ShownAs(m.Exercise + ": " + string(m.Outcome))
}

// everyMark has a row for each check of each submission.
func (c Class) everyMark() *report.Table {
	type row struct {
		folder string
		mark   *Mark
	}
	var rows []row
	for _, s := range c.Submissions {
		for i := range s.Marks {
			rows = append(rows, row{s.Folder, &s.Marks[i]})
		}
	}
	var columns report.Columns[row]
	columns.Add("submission", "", func(r row) report.Cell { return report.Text(r.folder) })
	addMarkColumns(&columns, func(r row) *Mark { return r.mark })
	return &report.Table{Name: "checks", For: report.Programs, Data: columns.Rows(rows)}
}

// hardestChecks shows an instructor what to go over again.
func (c Class) hardestChecks() *report.Table {
	checks := make([][]Mark, len(c.Submissions[0].Marks))
	for _, s := range c.Submissions {
		for i, mark := range s.Marks {
			checks[i] = append(checks[i], mark)
		}
	}
	checks = slices.DeleteFunc(checks, func(marks []Mark) bool { return count(marks, Passed) == len(marks) })
	slices.SortStableFunc(checks, func(a, b []Mark) int { return count(a, Passed) - count(b, Passed) })
	var columns report.Columns[[]Mark]
	columns.Add("exercise", "exercise", func(marks []Mark) report.Cell { return report.Text(marks[0].Exercise) })
	columns.Add("check", "check", func(marks []Mark) report.Cell { return report.Text(marks[0].Check) })
	for _, outcome := range outcomes {
		columns.Add(outcome.key(), string(outcome), func(marks []Mark) report.Cell { return report.Int(count(marks, outcome)) })
	}
	return &report.Table{
		Name: "hardest", Title: "The hardest checks (submissions with each result)",
		Data: columns.Rows(checks), Shown: 5, Total: int64(len(checks)),
	}
}
