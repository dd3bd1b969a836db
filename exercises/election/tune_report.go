package election

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/report/measured"
)

// negligible is the rate per day below which people see only that it is tiny.
const negligible = 1e-4

// Report describes the result.
func (t Tuning) Report() *report.Report {
	out := report.New("election", "An election timeout for etcd")
	out.MainTable = "candidates"
	t.summarize(out)
	t.recommend(out)
	out.Add(t.candidatesTable())
	out.Notef("Failover is the time from a leader's crash until a new leader commits an entry. An election is needless "+
		"when it replaces a leader that is still running. The rule: %s.", t.rule())
	t.describe(out)
	t.explainSilences(out)
	t.assumePauses(out)
	t.explainFloor(out)
	out.InDetails(func() {
		out.Add(t.causesTable())
		out.Notef("The first table adds up the causes, taking for each the higher of the measured and the predicted rate.")
		out.Add(t.tradeOffFigure())
		out.Notef("Every link is like the file's. Each message takes half of a round trip picked at random, and is lost independently " +
			"and not resent. An outage that the file missed is not counted: give it as a pause. Nodes count whole ticks, with PreVote and CheckQuorum. " +
			"The cluster is idle, and writing to disk takes no time.")
	})

	var violation error
	for _, candidate := range t.Candidates {
		violation = cmp.Or(violation, candidate.Violation)
	}
	checkElectionSafety(out, violation, "every trial")
	return out
}

func (t Tuning) summarize(out *report.Report) {
	best, found := t.Recommended()
	ifFound := func(key string, value report.Cell) {
		if !found {
			value = report.Null()
		}
		out.Summarize(key, value)
	}
	out.Summarize("nodes", report.Int(t.Nodes))
	out.Summarize("round_trip_mean_ms", report.Millis(t.MeanRoundTrip))
	out.Summarize("loss_rate", report.Float(t.Loss))
	out.Summarize("max_elections_per_day", report.Float(t.MaxPerDay))
	out.Summarize("recommended", report.Bool(found))
	ifFound("election_timeout_ms", report.Int(best.Timeout.Milliseconds()))
	ifFound("heartbeat_interval_ms", report.Int(best.Heartbeat.Milliseconds()))
	ifFound("pre_vote", report.Bool(true))
	ifFound("failover_p50_ms", report.Float(best.FailoverMs.Quantile(0.5)))
	ifFound("failover_p99_ms", report.Float(best.FailoverMs.Quantile(0.99)))
	ifFound("needless_per_day", report.Float(best.NeedlessPerDay()))
	out.Summarize("rule", report.Text(t.rule()))
}

func (t Tuning) describe(out *report.Report) {
	measured.Describe(out, t.Sample)
	loss := report.Percent(t.Loss) + " of messages are lost (--loss)."
	switch {
	case t.TuneConfig.Loss != nil:
	case t.Sample.OutageLost > 0:
		loss = "Outside outages, " + report.Percent(t.Loss) + " of messages are lost (--loss replaces that)."
	case t.Sample.Lost > 0:
		loss = "A round trip is two messages, so " + report.Percent(t.Loss) + " of messages are lost (--loss replaces that)."
	default:
		loss = "The file shows no loss, so none is assumed (--loss)."
	}
	out.Notef("The cluster has %d nodes. %s", t.Nodes, loss)
	t.describeSilences(out)
}

func (t Tuning) candidatesTable() *report.Table {
	var columns report.Columns[Candidate]
	columns.Add("timeout_ms", "timeout", func(c Candidate) report.Cell { return report.Int(c.Timeout.Milliseconds()) })
	columns.Add("heartbeat_ms", "heartbeat", func(c Candidate) report.Cell { return report.Int(c.Heartbeat.Milliseconds()) })
	columns.Add("crashes", "trials", func(c Candidate) report.Cell { return report.Int(c.FailoverMs.Count()) })
	columns.Add("failover_p50_ms", "median failover", func(c Candidate) report.Cell { return c.failoverCell(0.5) })
	columns.Add("failover_p50_margin_ms", "", func(c Candidate) report.Cell { return report.Float(c.FailoverMs.QuantileMargin(0.5)) })
	columns.Add("failover_p99_ms", "99% fail over within", func(c Candidate) report.Cell { return c.failoverCell(0.99) })
	columns.Add("failover_p99_margin_ms", "", func(c Candidate) report.Cell { return report.Float(c.FailoverMs.QuantileMargin(0.99)) })
	columns.Add("needless_per_day", "needless elections a day", func(c Candidate) report.Cell { return report.Float(c.NeedlessPerDay()) }).Format(perDay)
	columns.Add("qualifies", "qualifies", func(c Candidate) report.Cell {
		if o := t.objection(c); o != none {
			return report.Bool(false).ShownAs("no: " + o.reason())
		}
		return report.Bool(true)
	})
	columns.Add("objection", "", func(c Candidate) report.Cell { return report.Text(string(t.objection(c))) }).
		NullUnless(func(c Candidate) bool { return t.objection(c) != none })
	return &report.Table{
		Name: "candidates", Title: "The timeouts tried, with times in ms; " + course.Margins,
		Data: columns.Rows(t.Candidates),
	}
}

// reason words an objection for people.
func (o objection) reason() string {
	return cmp.Or(map[objection]string{tooShort: "too short", unstable: "unstable", leaderless: "slow failover"}[o], string(o))
}

func (c Candidate) failoverCell(p float64) report.Cell {
	ms, margin := c.FailoverMs.Quantile(p), c.FailoverMs.QuantileMargin(p)
	if math.IsInf(ms, 1) {
		return report.Null().ShownAs("> " + report.Count(capTimeouts*c.Timeout.Milliseconds()))
	}
	if math.IsInf(margin, 1) {
		margin = math.NaN()
	}
	return report.Float(ms).ShownAs(report.WithMargin(ms, margin, report.Fixed(0)))
}

// cause is one row of the table of causes.
type cause struct {
	timeout time.Duration
	name    string
	Daily
	days, pauses report.Cell
}

func (t Tuning) causesTable() *report.Table {
	var rows []cause
	for _, c := range t.Candidates {
		days := report.Float(c.WatchedDays)
		rows = append(rows, cause{c.Timeout, "network", c.Network, days.ShownAs(spellDays(c.WatchedDays)), report.Null()})
	}
	for _, c := range t.Candidates {
		if c.PausesTried > 0 {
			days := float64(c.PausesTried) / t.pausesPerDay()
			rows = append(rows, cause{c.Timeout, "pauses", c.Pauses, report.Float(days).ShownAs(report.Plural(c.PausesTried, "pause")), report.Int(c.PausesTried)})
		}
	}
	for _, c := range t.Candidates {
		if t.Candidates[0].SilencesPerDay > 0 {
			rows = append(rows, cause{timeout: c.Timeout, name: silencesCause, Daily: Daily{Predicted: c.SilencesPerDay}})
		}
	}
	simulated := func(c cause) bool { return c.name != silencesCause }
	var columns report.Columns[cause]
	columns.Add("cause", "cause", func(c cause) report.Cell { return report.Text(c.name) })
	columns.Add("timeout_ms", "timeout (ms)", func(c cause) report.Cell { return report.Int(c.timeout.Milliseconds()) })
	columns.Add("simulated_days", "simulated", func(c cause) report.Cell { return c.days })
	columns.Add("pauses", "", func(c cause) report.Cell { return c.pauses })
	columns.Add("seen", "elections seen", func(c cause) report.Cell { return report.Int(c.Seen) }).NullUnless(simulated)
	columns.Add("per_day", "measured a day", func(c cause) report.Cell { return report.Float(c.Measured).ShownAs(c.format()) }).NullUnless(simulated)
	columns.Add("per_day_low", "", func(c cause) report.Cell { return report.Float(c.Low) }).NullUnless(simulated)
	columns.Add("per_day_high", "", func(c cause) report.Cell { return report.Float(c.High) }).NullUnless(simulated)
	columns.Add("predicted_per_day", "predicted a day", func(c cause) report.Cell { return report.Float(c.Predicted) }).Format(perDay)
	return &report.Table{Name: "causes", Title: "Needless elections by cause; " + course.Margins, Data: columns.Rows(rows)}
}

func spellDays(days float64) string {
	if hours := 24 * days; hours >= 0.1 {
		return report.Significant(2)(hours) + " h"
	}
	return report.Significant(2)(days*day.Seconds()) + " s"
}

func perDay(rate float64) string {
	if rate > 0 && rate < negligible {
		return "< " + report.Significant(1)(negligible)
	}
	return report.Significant(3)(rate)
}

func (d Daily) format() string {
	if d.Seen == 0 {
		return "0 (< " + report.Significant(2)(d.High) + ")"
	}
	format := report.Significant(3)
	return fmt.Sprintf("%s (%s to %s)", format(d.Measured), format(d.Low), format(d.High))
}

func (t Tuning) tradeOffFigure() *report.Figure {
	curve := func(name string, p float64) chart.Series {
		return chart.Series{Name: name, Style: chart.LineDots, Points: chart.PointsOf(t.Candidates, func(c Candidate) chart.Point {
			return chart.Point{X: c.FailoverMs.Quantile(p), Y: max(c.NeedlessPerDay(), negligible)}
		})}
	}
	lines := chart.Lines{
		X:      chart.Axis{Label: "failover (ms, log scale)", Log: true},
		Y:      chart.Axis{Label: "needless elections a day (log scale, from 0.0001)", Log: true},
		Series: []chart.Series{curve("median", 0.5), curve("99th percentile", 0.99)},
		Levels: []chart.Mark{{Label: "most accepted", At: t.MaxPerDay}},
	}
	if best, found := t.Recommended(); found {
		lines.Moments = []chart.Mark{{Label: "median at a timeout of " + report.Duration(best.Timeout), At: best.FailoverMs.Quantile(0.5)}}
	}
	return &report.Figure{
		Name: "trade_off", Title: "Quick failover against a stable leader", Picture: lines, InTerminal: len(t.Candidates) > 1,
		Caption: "Each timeout is a point on both curves, the shortest on the left. Rates under 0.0001 a day are drawn at 0.0001.",
	}
}

func (t Tuning) assumePauses(out *report.Report) {
	const unseen = "a slow disk, garbage collection or a frozen machine"
	switch {
	case t.Pause == nil:
		out.Notef("No pauses are simulated, since --pause is not given. Round trips do not show %s, any of which could cause more elections than these.", unseen)
	case !t.pauses():
		out.Notef("Nodes never pause (--pause), so %s could cause more elections than these.", unseen)
	case t.PauseEvery == nil:
		out.Notef("Each node stops for %v (--pause). Without --pause-every the rate is unknown, so the worst case is taken: "+
			"a pause every %s.", *t.Pause, report.Duration(t.Pause.Max))
	default:
		out.Notef("Each node stops for %v (--pause), at a rate of %s a day (--pause-every).", *t.Pause, report.Significant(3)(t.pausesPerDay()))
	}
}

func (t Tuning) rule() string {
	floor := ""
	if t.floor() > 0 {
		floor = "is no shorter than etcd's default of " + report.Duration(t.floor()) + ", "
	}
	return fmt.Sprintf("the shortest timeout tried that %skeeps needless elections to %s a day or fewer, "+
		"lasts at least %d mean round trips (%s) as etcd advises, and replaces 99%% of crashed leaders within %d timeouts",
		floor, report.Significant(3)(t.MaxPerDay), advisedRoundTrips, report.Duration(advisedRoundTrips*t.MeanRoundTrip), capTimeouts)
}

func (t Tuning) recommend(out *report.Report) {
	best, found := t.Recommended()
	if !found {
		out.Notef("No timeout tried qualifies. %s", t.explainRefusal(t.Candidates[len(t.Candidates)-1]))
		return
	}
	text := fmt.Sprintf("Use a timeout of %s. A crashed leader is then replaced within %s ms in half of the trials, and within %s ms in 99%%.", report.Duration(best.Timeout),
		report.Fixed(0)(best.FailoverMs.Quantile(0.5)), report.Fixed(0)(best.FailoverMs.Quantile(0.99)))
	if bound := best.Network.High + best.Pauses.High; bound > t.MaxPerDay {
		text += fmt.Sprintf(" The simulation alone shows only that needless elections are under %s a day; the rest relies on the prediction.",
			report.Significant(2)(bound))
	}
	out.Notef("%s Give every member the same settings:", text)
	out.Notef("etcd %v", best.Setting)
}

// explainFloor says how to go below etcd's default, if nothing else prevents it.
func (t Tuning) explainFloor(out *report.Report) {
	if slices.ContainsFunc(t.Candidates, func(c Candidate) bool { return t.objection(c) == belowDefault }) {
		out.Notef("The network alone would allow less than etcd's default, but a leader also falls silent while its disk or its machine stalls. " +
			"To go lower, measure the longest stall on your members (etcd's metric etcd_disk_wal_fsync_duration_seconds shows the disk's), " +
			"and give it as --pause.")
	}
}

func (t Tuning) explainRefusal(longest Candidate) string {
	text := "At " + report.Duration(longest.Timeout)
	if longest.Timeout == etcdMaxTimeout {
		text += ", the most that etcd allows,"
	}
	switch t.objection(longest) {
	case unstable:
		return text + " needless elections come to " + perDay(longest.NeedlessPerDay()) + " a day."
	case tooShort:
		return text + " the timeout lasts too few round trips."
	case belowDefault:
		return text + " a node can time out sooner than at etcd's default, which needs --pause."
	default:
		return text + " too many crashes leave the cluster without a leader."
	}
}
