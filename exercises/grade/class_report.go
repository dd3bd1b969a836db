package grade

import (
	"fmt"
	"slices"

	"example.com/dsx/internal/class"
	"example.com/dsx/internal/report"
)

// Report is the gradebook. In HTML, each submission's own account follows it.
func (c Class) Report() *report.Report {
	size := len(c.Submissions)
	flawless, ungraded, sum := 0, 0, 0.0
	var denied []string
	for _, s := range c.Submissions {
		sum += c.plan.weights.total(s.Marks)
		if count(s.Marks, Passed) == len(s.Marks) {
			flawless++
		} else if s.Err != nil {
			ungraded++
		}
		if s.wasDenied() {
			denied = append(denied, s.Path)
		}
	}
	mean := sum / float64(size)
	out := report.New("grade", "Grading "+report.Plural(size, "submission"))
	out.Summarize("submissions", report.Int(size))
	out.Summarize("score", report.Float(mean))
	out.Summarize("passed_every_check", report.Int(flawless))
	out.Summarize("not_run", report.Int(ungraded))
	out.Summarize("passed_over", report.Int(len(c.found.PassedOver)))
	out.Summarize("seeds", report.Int(c.plan.Seeds))
	out.Summarize("sandbox", report.Bool(!c.plan.NoSandbox))
	out.Tests = func() report.Tests { return c.plan.tests(c.Submissions...) }
	if size > 1 {
		out.Notef("Mean score: %s.%s", report.Percent(mean), c.plan.seedsSentence())
	}
	out.Add(c.gradebook(), c.everyMark())
	c.found.Warn(out, denied)
	if flawless < size {
		out.Add(c.hardestChecks())
	}
	if flawless < size && size > 1 {
		out.Notef("The details show each failure's case, and how to replay it.")
	}
	out.Add(c.accounts()...)
	out.Check("every submission passes", flawless == size, fmt.Sprintf("%s of %s", report.Count(flawless), report.Count(size)))
	if ungraded == size { // then the command is at fault, not the class
		out.BadInputs = append(out.BadInputs, c.found.NothingRan(c.Submissions[0].Err))
	}
	return out
}

// wasDenied reports whether a failure may be the sandbox's doing.
func (s Submission) wasDenied() bool {
	return slices.ContainsFunc(s.Marks, func(m Mark) bool { return class.ShowsDenial(m.Problem + m.Log) })
}

// accounts describes each submission, folded. A lone one, as a replay command grades, is shown in every format for people.
func (c Class) accounts() (blocks []report.Block) {
	if len(c.Submissions) == 1 {
		return class.ForPeople(c.plan.describe(c.Submissions[0].Marks, ""))
	}
	var accounts []*report.Details
	for i, s := range c.Submissions {
		title := fmt.Sprintf("%s: %s, %s", s.Path, report.Percent(c.plan.weights.total(s.Marks)), tally(s.Marks))
		figurePrefix := snakeCase(fmt.Sprint(i+1, " ", s.Path)) + "_"
		accounts = append(accounts, &report.Details{Title: title, Blocks: c.plan.describe(s.Marks, figurePrefix)})
		blocks = append(blocks, accounts[i])
	}
	class.LimitDiagrams(accounts, "grade")
	return blocks
}

func (c Class) gradebook() *report.Table {
	exercises := byExercise(c.Submissions[0].Marks)
	var columns report.Columns[Submission]
	addScores := func(name func(exercise string) (key, title string)) {
		for i, marks := range exercises {
			key, title := name(marks[0].Exercise)
			columns.Add(key, title, func(s Submission) report.Cell { return report.Float(score(byExercise(s.Marks)[i])) }).Format(report.Percent)
		}
	}
	columns.Add("submission", "submission", func(s Submission) report.Cell { return report.Text(s.Path) })
	columns.Add("score", "score", func(s Submission) report.Cell { return report.Float(c.plan.weights.total(s.Marks)) }).Format(report.Percent)
	if len(exercises) > 1 { // a single exercise's column says the same
		addScores(func(exercise string) (string, string) { return "", exercise })
	}
	columns.Add("checks", "", func(s Submission) report.Cell { return report.Int(len(s.Marks)) })
	for _, outcome := range outcomes {
		columns.Add(outcome.key(), "", func(s Submission) report.Cell { return report.Int(count(s.Marks, outcome)) })
	}
	for i, marks := range exercises {
		columns.Add(snakeCase(marks[0].Exercise)+"_passed", "", func(s Submission) report.Cell { return report.Int(count(byExercise(s.Marks)[i], Passed)) })
	}
	columns.Add("first_failure", "first failure", Submission.firstFailure)
	addScores(func(exercise string) (string, string) { return snakeCase(exercise) + "_score", "" })
	return &report.Table{Name: "gradebook", Title: "Gradebook", Data: columns.Rows(c.Submissions), Shown: class.MaxSubmissions}
}

// firstFailure is in full for programs, and short enough for a row for people.
func (s Submission) firstFailure() report.Cell {
	if s.Err != nil {
		return report.LongText(s.Err.Error(), 60)
	}
	at := slices.IndexFunc(s.Marks, func(m Mark) bool { return m.Outcome != Passed })
	if at < 0 {
		return report.Null()
	}
	m := s.Marks[at]
	full := m.headline()
	if m.Problem != "" {
		full += ": " + m.Problem
	}
	return report.Text(full).ShownAs(m.Exercise + ": " + string(m.Outcome))
}

// everyMark has a row for each check of each submission.
func (c Class) everyMark() *report.Table {
	type row struct {
		path string
		mark *Mark
	}
	var rows []row
	for _, s := range c.Submissions {
		for i := range s.Marks {
			rows = append(rows, row{s.Path, &s.Marks[i]})
		}
	}
	var columns report.Columns[row]
	columns.Add("submission", "", func(r row) report.Cell { return report.Text(r.path) })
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
	table := &report.Table{
		Name: "hardest", Title: "The hardest checks (submissions with each result)",
		Data: columns.Rows(checks), Shown: 5, Total: int64(len(checks)),
	}
	if len(c.Submissions) == 1 { // its own account says the same
		table.For = report.Programs
	}
	return table
}
