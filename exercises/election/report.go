package election

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/raft"
)

// Report describes the result.
func (r Result) Report() *report.Report {
	cfg := r.Config
	out := report.New("election", "Raft leader election")
	out.MainTable = "timeouts"
	r.summarize(out)
	out.Add(report.Note(cfg.describe()))
	if !cfg.hasMajority() {
		out.Warnf("No majority is alive: a leader needs %s, and %d of %s can vote. No timeout can help.",
			report.Plural(raft.Majority(cfg.Nodes), "vote"), cfg.up(), report.Plural(cfg.Nodes, "node"))
	}
	r.tellStory(out)
	out.Add(report.Heading("Many elections"), r.timeoutsTable(), r.timesFigure())
	if cfg.hasMajority() {
		r.explainSplits(out)
		r.explainTimes(out)
	}
	r.checkSafety(out)
	return out
}

func (c Config) describe() string {
	nodes := report.Plural(c.Nodes, "node")
	if c.Down > 0 {
		nodes += fmt.Sprintf(", %d of them down", c.Down)
	}
	loss := "no loss"
	if c.Loss > 0 {
		loss = report.Percent(c.Loss) + " of messages lost"
	}
	return fmt.Sprintf("A cold start of %s. Election timeout %v, one-way delay %v, %s. It takes %s to win.",
		nodes, c.Timeout, c.Delay, loss, report.Plural(raft.Majority(c.Nodes), "vote"))
}

func (r Result) summarize(out *report.Report) {
	m := r.Headline()
	out.Summarize("nodes", report.Int(r.Config.Nodes))
	out.Summarize("majority_alive", report.Bool(r.Config.hasMajority()))
	out.Summarize("trials", report.Int(m.Trials()))
	out.Summarize("split_rate", report.Rate(m.Split))
	out.Summarize("predicted_split_rate", report.Float(m.Predicted))
	out.Summarize("mean_terms", report.Float(m.Terms.Value()))
	out.Summarize("mean_ms", report.Float(m.TimeMs.Value()))
	out.Summarize("p50_ms", quantileCell(m, 0.5))
	out.Summarize("p99_ms", quantileCell(m, 0.99))
	out.Summarize("no_leader", report.Int(m.NoLeader()))
	out.Summarize("time_cap_ms", report.Millis(r.Config.TimeCap()))
}

func (r Result) timeoutsTable() *report.Table {
	unit, unitMs := r.Config.shownUnit()
	title := "Split votes and time to a leader (" + unit + ")"
	if len(r.Ranges) == 1 {
		// A single range can be of any length, so it goes in the title and not in a column.
		title = fmt.Sprintf("%s at %v", title, r.Config.Timeout)
	}
	var columns report.Columns[Measurement]
	columns.Add("timeout", "timeout", func(m Measurement) report.Cell { return report.Text(m.Timeout.String()) }).ShownIf(len(r.Ranges) != 1)
	columns.Add("timeout_min_ms", "", func(m Measurement) report.Cell { return report.Millis(m.Timeout.Min) })
	columns.Add("timeout_max_ms", "", func(m Measurement) report.Cell { return report.Millis(m.Timeout.Max) })
	columns.Add("trials", "trials", func(m Measurement) report.Cell { return report.Int(m.Trials()) })
	columns.AddRate("split_rate", "split", func(m Measurement) stats.Rate { return m.Split })
	columns.Add("predicted_split_rate", "formula", func(m Measurement) report.Cell { return report.Float(m.Predicted) }).Format(report.Percent)
	columns.Add("mean_terms", "terms", func(m Measurement) report.Cell { return meanCell(m.Terms, 1) })
	columns.Add("mean_terms_margin", "", func(m Measurement) report.Cell { return report.Float(m.Terms.Margin()) })
	columns.Add("mean_ms", "mean", func(m Measurement) report.Cell { return meanCell(m.TimeMs, unitMs) })
	columns.Add("mean_margin_ms", "", func(m Measurement) report.Cell { return report.Float(m.TimeMs.Margin()) })
	columns.Add("p50_ms", "p50", func(m Measurement) report.Cell { return quantileCell(m, 0.5) }).Format(inUnits(unitMs, report.Significant(3)))
	columns.Add("p99_ms", "p99", func(m Measurement) report.Cell { return quantileCell(m, 0.99) }).Format(inUnits(unitMs, report.Significant(3)))
	columns.Add("no_leader", "no leader", func(m Measurement) report.Cell { return report.Int(m.NoLeader()) })
	return &report.Table{Name: "timeouts", Title: title + ", with 95% margins", Data: columns.Rows(r.Ranges)}
}

// shownUnit is the unit of the times that people see, and its length in ms.
func (c Config) shownUnit() (string, float64) {
	if c.Timeout.Max >= 10*time.Second {
		return "s", 1000
	}
	return "ms", 1
}

func inUnits(unit float64, format func(float64) string) func(float64) string {
	return func(value float64) string { return format(value / unit) }
}

// meanCell shows a mean in some unit, down to the first digit of its margin, or to hundredths.
func meanCell(mean stats.Mean, unit float64) report.Cell {
	decimals := 0
	for margin := mean.Margin() / unit; margin < 1 && decimals < 2; margin *= 10 {
		decimals++
	}
	return report.Mean(mean, inUnits(unit, report.Fixed(decimals)))
}

func quantileCell(m Measurement, p float64) report.Cell {
	if ms := m.TimesMs.Quantile(p); !math.IsInf(ms, 1) {
		return report.Float(ms)
	}
	return report.Null().ShownAs("> cap")
}

func (r Result) explainSplits(out *report.Report) {
	cfg, m := r.Config, r.Headline()
	text := fmt.Sprintf("At %v the first term elected nobody (a split) in %s of %s.",
		cfg.Timeout, report.Count(m.Split.Hits), report.Plural(m.Trials(), "trial"))
	if needs := cfg.formulaNeeds(); needs != "" {
		text += " The formula needs " + needs + ", so it is left out."
	} else if cfg.Nodes > 1 {
		text += fmt.Sprintf(" The formula gives %s: the chance that at least %d nodes time out before the first request for votes arrives.",
			report.Percent(m.Predicted), cfg.competitorsForSplit()+1)
	}
	if cfg.roundTripOutlasts(cfg.Timeout) {
		text += fmt.Sprintf(" A round trip takes at least %s, so at that setting a candidate always gives up before a vote can reach it.",
			report.Duration(2*cfg.Delay.Min))
	}
	out.Add(report.Note(text))

	reliable := slices.DeleteFunc(slices.Clone(r.Ranges), func(m Measurement) bool { return math.IsInf(m.TimesMs.Quantile(0.99), 1) })
	if len(reliable) > 1 && cfg.Nodes > 1 {
		best := slices.MinFunc(reliable, func(a, b Measurement) int { return cmp.Compare(a.TimesMs.Quantile(0.99), b.TimesMs.Quantile(0.99)) })
		out.Notef("With a fixed timeout, all nodes become candidates together in every term. A wider range breaks the tie more often, but waits longer "+
			"for the first timeout; here %v had the lowest p99, %s ms.", best.Timeout, report.Significant(3)(best.TimesMs.Quantile(0.99)))
	}
}

func (r Result) explainTimes(out *report.Report) {
	out.Notef("Time runs to the victory of an established leader: one that every running node then accepts. "+
		"\"No leader\" counts the trials without one at the cap of %s; the means of terms and time leave those out, "+
		"but p50 and p99 do not.", report.Duration(r.Config.TimeCap()))
}

func (r Result) checkSafety(out *report.Report) {
	total, violation := 0, r.Story.Outcome.Violation
	for _, m := range r.Ranges {
		total += m.Trials()
		violation = cmp.Or(violation, m.Violation)
	}
	checkElectionSafety(out, violation, report.Plural(total, "trial"))
}

func checkElectionSafety(out *report.Report, violation error, checked string) {
	detail := "checked after every step of " + checked
	if violation != nil {
		detail = violation.Error()
	}
	out.Check("Election Safety: at most one leader per term", violation == nil, detail)
}
