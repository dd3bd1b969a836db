package test

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/class"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
)

// classReports match the report on a class, in each format.
var classReports = class.ReportsOnAClass("test", `Testing [\d,]+ submissions?`, `submission,verdict,clock,`, `\{"submission":".*","verdict":".*","clock":`)

// notRun is the verdict of a submission that cannot start.
const notRun = "not run"

func (s Submission) verdict() string {
	switch {
	case errors.Is(s.Err, errTooSlow):
		return string(report.Unknown)
	case s.Err != nil:
		return notRun
	}
	return string(s.Shown.Verdict())
}

func (s Submission) passes() bool { return s.verdict() == string(report.Holds) }

func (s Submission) lacksGoModule() bool { return strings.Contains(s.Problem+s.Log, "go: downloading") }

// Report has a row for each submission. In HTML, the account of each failure follows.
func (c Class) Report() *report.Report {
	size, counts := len(c.Submissions), map[string]int{}
	var denied []string
	for _, s := range c.Submissions {
		if counts[s.verdict()]++; class.ShowsDenial(s.Problem + s.Log) {
			denied = append(denied, s.Path)
		}
	}
	passed := counts[string(report.Holds)]
	out := report.New("test", "Testing "+report.Plural(size, "submission"))
	out.Summarize("submissions", report.Int(size))
	out.Summarize("workload", report.Text(c.config.Workload))
	out.Summarize("passed", report.Int(passed))
	out.Summarize("failed", report.Int(counts[string(report.Fails)]))
	out.Summarize("undecided", report.Int(counts[string(report.Unknown)]))
	out.Summarize("not_run", report.Int(counts[notRun]))
	out.Summarize("passed_over", report.Int(len(c.found.PassedOver)))
	out.Summarize("sandbox", report.Bool(!c.config.Class.NoSandbox))
	out.Add(c.table())
	c.found.Warn(out, denied)
	if !c.config.Class.NoSandbox && slices.ContainsFunc(c.Submissions, Submission.lacksGoModule) {
		out.Warnf(`Go cannot download modules in the sandbox. Download them yourself, and add --allow "$(go env GOMODCACHE)".`)
	}
	if size == 1 {
		out.Add(c.account(c.Submissions[0])...)
	} else {
		c.addNotes(out)
		out.Add(c.failures()...)
	}
	out.Check("every submission passes", passed == size, fmt.Sprintf("%s of %s", report.Count(passed), report.Count(size)))
	if counts[notRun] == size { // then the command is at fault, not the class
		out.BadInputs = append(out.BadInputs, c.found.NothingRan(c.Submissions[0].Err))
	}
	return out
}

func (c Class) table() *report.Table {
	var columns report.Columns[Submission]
	ran := func(s Submission) bool { return s.Err == nil }
	columns.Add("submission", "submission", func(s Submission) report.Cell { return report.Text(s.Path) })
	columns.Add("verdict", "verdict", func(s Submission) report.Cell { return report.Text(s.verdict()) })
	columns.Add("clock", "clock", func(s Submission) report.Cell { return report.TextOrNull(s.Clock) })
	for _, figure := range figures {
		title := figure.title
		if figure.key == "operations" { // the row needs its room for the problem
			title = ""
		}
		columns.Add(figure.key, title, func(s Submission) report.Cell { return figure.cell(s.Shown) }).
			NullUnless(func(s Submission) bool { return ran(s) && !s.nodeFailed })
	}
	columns.Add("problem", "problem", func(s Submission) report.Cell {
		if s.Problem == "" {
			return report.Null()
		}
		return report.LongText(s.Problem, 60)
	}).ShownIf(slices.ContainsFunc(c.Submissions, func(s Submission) bool { return !s.passes() }))
	columns.Add("stderr", "", func(s Submission) report.Cell { return report.TextOrNull(s.Log) })
	columns.Add("clock_reason", "", func(s Submission) report.Cell { return report.TextOrNull(s.Why) })
	columns.Add("runs", "", func(s Submission) report.Cell { return report.Int(s.Runs) })
	columns.Add("failed_runs", "", func(s Submission) report.Cell { return report.Int(s.FailedRuns) })
	columns.Add("seed", "", func(s Submission) report.Cell { return report.Text(fmt.Sprint(s.Shown.Seed)) }).NullUnless(ran)
	columns.Add("stricter_than_maelstrom", "", func(s Submission) report.Cell { return report.Bool(s.Stricter) }).NullUnless(ran)
	columns.Add("replay", "", func(s Submission) report.Cell { return report.TextOrNull(c.config.replay(s)) })
	return &report.Table{Name: "submissions", Title: c.config.title(), Data: columns.Rows(c.Submissions), Shown: class.MaxSubmissions}
}

// addNotes says for a whole class what the report on one program would.
func (c Class) addNotes(out *report.Report) {
	those := func(holds func(Submission) bool) (paths []string) {
		for _, s := range c.Submissions {
			if holds(s) {
				paths = append(paths, s.Path)
			}
		}
		return paths
	}
	if those(func(s Submission) bool { return s.Runs > 1 }) != nil {
		out.Notef("A submission must pass every run. Its row is that of the first run that fails, or else the first of all.")
	}
	if those(func(s Submission) bool { return s.passes() && s.Clock == Virtual }) != nil {
		out.Notef("Virtual time hides data races and slow code; --clock real can show them.")
	}
	if stricter := those(func(s Submission) bool { return s.Stricter }); stricter != nil {
		out.Notef("dsx is stricter than Maelstrom in failing %s.", input.QuoteSome(stricter))
	}
	if those(func(s Submission) bool { return !s.passes() }) != nil {
		out.Notef("The details show each failure, and a command that replays it alone and shrinks it.")
	}
}

// failures describes each submission that does not pass, folded.
func (c Class) failures() (blocks []report.Block) {
	var accounts []*report.Details
	for i, s := range c.Submissions {
		if s.passes() {
			continue
		}
		account := &report.Details{Title: s.Path + ": " + s.verdict(), Blocks: c.account(s)}
		for at, block := range account.Blocks {
			if figure, isFigure := block.(*report.Figure); isFigure {
				renamed := *figure
				renamed.Name = fmt.Sprintf("%d_%s", i+1, figure.Name)
				account.Blocks[at] = &renamed
			}
		}
		accounts, blocks = append(accounts, account), append(blocks, account)
	}
	class.LimitDiagrams(accounts, "test")
	return blocks
}

func (c Class) account(s Submission) []report.Block {
	blocks := slices.Clone(s.account)
	if s.Err != nil {
		blocks = append(blocks, report.Note("There is no result: "+s.Problem))
	}
	if replay := c.config.replay(s); replay != "" && len(c.Submissions) > 1 {
		blocks = append(blocks, &report.Listing{Title: "To replay this submission alone", Lines: []string{replay}})
	}
	return blocks
}
