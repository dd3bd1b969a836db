package drift

import (
	"time"

	"example.com/dsx/internal/names"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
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
	ms := report.Fixed(2)
	var rows []report.Row
	for i, synced := range r.Synced.Nodes {
		drift, asymmetry := r.Config.driftOf(i), r.Config.asymmetryOf(i)
		rows = append(rows, report.Row{
			report.Text(names.Letters(i)), report.Float(float64(drift)), report.Millis(r.Free.Nodes[i].FinalError),
			report.Millis(asymmetry), report.Int(synced.ErrorMs.Count()), report.Mean(synced.ErrorMs, ms),
			report.Float(synced.ErrorMs.Margin()), report.Millis(r.Config.predictedNTPError(i)), report.Float(synced.BoundMs.Value()),
		})
	}
	return &report.Table{
		Name: "nodes", Title: "Clock error (ms): running free, and right after each NTP exchange (± is the 95% margin)",
		Columns: []report.Column{
			{Key: "node", Title: "node"},
			{Key: "drift_ppm", Title: "drift (ppm)"},
			{Key: "free_error_ms", Title: "free, at end", Format: ms},
			{Key: "asymmetry_ms", Title: "asymmetry", Format: ms},
			{Key: "exchanges", Title: "exchanges"},
			{Key: "ntp_error_ms", Title: "after NTP"},
			{Key: "ntp_error_margin_ms", For: report.Programs},
			{Key: "predicted_ntp_error_ms", Title: "predicted", Format: ms},
			{Key: "ntp_bound_ms", Title: "mean bound", Format: ms},
		},
		Rows: report.Listed(rows...), Shown: 20, Total: int64(len(rows)),
	}
}

func (r Result) scenariosTable() *report.Table {
	return &report.Table{
		Name: "scenarios", Title: "What happened in each scenario",
		Columns: []report.Column{
			{Key: "scenario", Title: "scenario"},
			{Key: "events", Title: "events"},
			{Key: "ordered_pairs", Title: "ordered pairs"},
			{Key: "concurrent_pairs", Title: "concurrent pairs"},
			{Key: "refused_messages", Title: "messages refused"},
			{Key: "largest_counter", Title: "largest hybrid counter"},
		},
		Rows: report.RowsOf(r.outcomes(), func(o *Outcome) report.Row {
			return report.Row{
				report.Text(o.Name), report.Int(o.Events), report.Int(o.Pairs.Ordered), report.Int(o.Pairs.Concurrent),
				report.Int(o.Refused), report.Int(o.LargestCounter),
			}
		}),
	}
}

func (r Result) clocksTable() *report.Table {
	var rows []report.Row
	for _, o := range r.outcomes() {
		add := func(name string, bytes int, s Score, predicted, bound report.Cell) {
			furthest := report.Null()
			if s.DistanceMs.Count() > 0 {
				furthest = report.Millis(s.Furthest)
			}
			rows = append(rows, report.Row{
				report.Text(o.Name), report.Text(name), report.Int(bytes), report.Int(s.Wrong), predicted,
				report.Float(s.DistanceMs.Value()), furthest, bound,
			})
		}
		add("wall", stampBytes, o.Wall, report.Null(), report.Null())
		add("lamport", stampBytes, o.Lamport, report.Int(0), report.Null())
		add("vector", stampBytes*r.Config.Nodes, o.Vector, report.Int(0), report.Null())
		add("hybrid", stampBytes, o.Hybrid, report.Int(0), report.Millis(o.hybridBound()))
	}
	ms := report.Fixed(2)
	return &report.Table{
		Name: "clocks", Title: "Ordered pairs that each clock gets wrong, and its stamps' distance from true time",
		Columns: []report.Column{
			{Key: "scenario", Title: "scenario"},
			{Key: "clock", Title: "clock"},
			{Key: "stamp_bytes", Title: "bytes"},
			{Key: "wrong_pairs", Title: "wrong pairs"},
			{Key: "predicted_wrong_pairs", Title: "predicted"},
			{Key: "mean_distance_ms", Title: "mean (ms)", Format: ms},
			{Key: "max_distance_ms", Title: "max (ms)", Format: ms},
			{Key: "distance_bound_ms", Title: "bound (ms)", Format: ms},
		},
		Rows: report.Listed(rows...),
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
