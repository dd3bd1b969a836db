package drift

import (
	"time"

	"example.com/dsx/internal/names"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/clock"
)

const stampBytes = 8

// Report describes the result.
func (r Result) Report() *report.Report {
	c := r.Config
	out := report.New("drift", "Physical time: drift, NTP and jumps against four kinds of clock")
	out.MainTable = "clocks"
	out.Summarize("nodes", report.Int(c.Nodes))
	out.Summarize("messages", report.Int(c.Messages))
	out.Notef("%s exchange %s in %s, with a one-way delay of %s. In scenario drift their clocks start right and run free. "+
		"In ntp each asks a perfect server every %s. In jump-back and jump-ahead, A's clock also jumps by %s halfway through.",
		report.Plural(c.Nodes, "node"), report.Plural(c.Messages, "message"), report.Duration(c.Duration), c.Delay,
		report.Duration(c.Poll), report.Duration(c.Jump))
	out.Add(r.nodesTable())
	out.Notef("At %s ppm a clock gains %s a day. NTP takes both ways to be equally long, so it leaves a clock off by half "+
		"the asymmetry however often it asks. All that a node knows is the bound: half the round trip.",
		report.Significant(6)(c.Drift), report.Duration(clock.PPM(c.Drift).Gain(24*time.Hour)))
	out.Add(r.driftFigure(), r.scenariosTable(), r.clocksTable())
	r.explain(out)
	out.Add(r.jumpFigure())
	r.check(out)
	return out
}

func (r Result) nodesTable() *report.Table {
	ms, free, synced := report.Fixed(2), r.Free.Nodes, r.Synced.Nodes
	var columns report.Columns[int]
	columns.Add("node", "node", func(node int) report.Cell { return report.Text(names.Letters(node)) })
	columns.Add("drift_ppm", "drift (ppm)", func(node int) report.Cell { return report.Float(float64(r.Config.driftOf(node))) })
	columns.Add("free_error_ms", "free, at end", func(node int) report.Cell { return report.Millis(free[node].FinalError) }).Format(ms)
	columns.Add("asymmetry_ms", "asymmetry", func(node int) report.Cell { return report.Millis(r.Config.asymmetryOf(node)) }).Format(ms)
	columns.Add("exchanges", "exchanges", func(node int) report.Cell { return report.Int(synced[node].ErrorMs.Count()) })
	columns.AddMean("ntp_error_ms", "ntp_error_margin_ms", "after NTP", ms, func(node int) stats.Mean { return synced[node].ErrorMs })
	columns.Add("predicted_ntp_error_ms", "predicted", func(node int) report.Cell { return report.Millis(r.Config.predictedNTPError(node)) }).Format(ms)
	columns.Add("ntp_bound_ms", "mean bound", func(node int) report.Cell { return report.Float(synced[node].BoundMs.Value()) }).Format(ms)
	return &report.Table{
		Name: "nodes", Title: "Clock error (ms): running free, and right after each NTP exchange (± is the 95% margin)",
		Data: columns.Rows(report.Indices(len(synced))), Shown: 20, Total: int64(len(synced)),
	}
}

func (r Result) scenariosTable() *report.Table {
	var columns report.Columns[*Outcome]
	columns.Add("scenario", "scenario", func(o *Outcome) report.Cell { return report.Text(o.Name) })
	columns.Add("events", "events", func(o *Outcome) report.Cell { return report.Int(o.Events) })
	columns.Add("ordered_pairs", "ordered pairs", func(o *Outcome) report.Cell { return report.Int(o.Pairs.Ordered) })
	columns.Add("concurrent_pairs", "concurrent pairs", func(o *Outcome) report.Cell { return report.Int(o.Pairs.Concurrent) })
	columns.Add("refused_messages", "messages refused", func(o *Outcome) report.Cell { return report.Int(o.Refused) })
	columns.Add("largest_counter", "largest hybrid counter", func(o *Outcome) report.Cell { return report.Int(o.LargestCounter) })
	return &report.Table{Name: "scenarios", Title: "What happened in each scenario", Data: columns.Rows(r.outcomes())}
}

func (r Result) clocksTable() *report.Table {
	type row struct {
		Score
		outcome *Outcome
		clock   string
		bytes   int
	}
	var rows []row
	for _, o := range r.outcomes() {
		rows = append(rows, row{o.Wall, o, "wall", stampBytes}, row{o.Lamport, o, "lamport", stampBytes},
			row{o.Vector, o, "vector", stampBytes * r.Config.Nodes}, row{o.Hybrid, o, "hybrid", stampBytes})
	}
	ms := report.Fixed(2)
	var columns report.Columns[row]
	columns.Add("scenario", "scenario", func(c row) report.Cell { return report.Text(c.outcome.Name) })
	columns.Add("clock", "clock", func(c row) report.Cell { return report.Text(c.clock) })
	columns.Add("stamp_bytes", "bytes", func(c row) report.Cell { return report.Int(c.bytes) })
	columns.Add("wrong_pairs", "wrong pairs", func(c row) report.Cell { return report.Int(c.Wrong) })
	columns.Add("predicted_wrong_pairs", "predicted", func(row) report.Cell { return report.Int(0) }).
		NullUnless(func(c row) bool { return c.clock != "wall" })
	columns.Add("mean_distance_ms", "mean (ms)", func(c row) report.Cell { return report.Float(c.DistanceMs.Value()) }).Format(ms)
	columns.Add("max_distance_ms", "max (ms)", func(c row) report.Cell { return report.Millis(c.Furthest) }).
		NullUnless(func(c row) bool { return c.DistanceMs.Count() > 0 }).Format(ms)
	columns.Add("distance_bound_ms", "bound (ms)", func(c row) report.Cell { return report.Millis(c.outcome.hybridBound()) }).
		NullUnless(func(c row) bool { return c.clock == "hybrid" }).Format(ms)
	return &report.Table{
		Name: "clocks", Title: "Ordered pairs that each clock gets wrong, and its stamps' distance from true time",
		Data: columns.Rows(rows),
	}
}

func (r Result) explain(out *report.Report) {
	out.Notef("A pair is wrong if the cause's stamp is not before its effect's. Wall clocks got %s wrong running free, "+
		"and %s with NTP. It can happen once two clocks differ by as much as a message's delay, or a clock steps back.",
		report.Plural(r.Free.Wall.Wrong, "pair"), report.Count(r.Synced.Wall.Wrong))
	out.Notef("Lamport and vector stamps say nothing of the time, and only vectors can tell that a pair is concurrent. "+
		"A hybrid stamp keeps the order in %d bytes and stays about as near true time as the worst clock.", stampBytes)
	refused := 0
	for _, o := range r.outcomes() {
		refused += o.Refused
	}
	if refused > 0 {
		out.Notef("Receivers discarded %s stamped more than %s (--max-offset) ahead of their own clocks. "+
			"That is the price of not being dragged along by a fast clock.",
			report.Plural(refused, "message"), report.Duration(r.Config.MaxOffset))
	}
}

func (r Result) check(out *report.Report) {
	ordered, near, bounded := true, true, true
	for _, o := range r.outcomes() {
		ordered = ordered && o.Lamport.Wrong+o.Vector.Wrong+o.Hybrid.Wrong == 0
		near = near && o.Hybrid.Furthest <= o.hybridBound()
	}
	for _, n := range r.Synced.Nodes {
		bounded = bounded && n.OutOfBound == 0
	}
	out.Check("Lamport, vector and hybrid clocks put every cause before its effect", ordered, "")
	out.Check("hybrid stamps stay within their bound of true time", near, "")
	out.Check("without a jump, NTP's error is within half the round trip, allowing for drift", bounded, "")
}

func errorChart(series ...chart.Series) chart.Lines {
	return chart.Lines{X: chart.Axis{Label: "true time (s)"}, Y: chart.Axis{Label: "ahead of true time (ms)", Zero: true}, Series: series}
}

func (r Result) driftFigure() *report.Figure {
	var series []chart.Series
	for _, i := range []int{0, r.Config.Nodes - 1} {
		series = append(series,
			chart.Series{Name: names.Letters(i) + " running free", Points: r.Free.Nodes[i].Wall},
			chart.Series{Name: names.Letters(i) + " with NTP", Points: r.Synced.Nodes[i].Wall})
	}
	return &report.Figure{
		Name: "errors", Title: "The fastest and the slowest clock", Picture: errorChart(series...),
		Caption: "Running free, the error grows with the drift. Each NTP exchange brings it back to about half the path's asymmetry.",
	}
}

func (r Result) jumpFigure() *report.Figure {
	a, b := r.JumpAhead.Nodes[0], r.JumpAhead.Nodes[1]
	lines := errorChart(
		chart.Series{Name: "A's wall clock", Points: a.Wall},
		chart.Series{Name: "A's hybrid stamps", Points: a.Hybrid, Style: chart.Dots},
		chart.Series{Name: "B's hybrid stamps", Points: b.Hybrid, Style: chart.Dots})
	shown := r.Config.aroundJump()
	lines.X.Min, lines.X.Max = shown.Min.Seconds(), shown.Max.Seconds()
	lines.Moments = []chart.Mark{{Label: "jump", At: (r.Config.Duration / 2).Seconds()}}
	return &report.Figure{
		Name: "jump", Title: "A's clock jumps ahead until NTP steps it back", Picture: lines,
		Caption: "A hybrid clock never goes back: it waits for true time. B follows A only within the maximum offset.",
	}
}
