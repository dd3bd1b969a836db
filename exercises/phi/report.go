package phi

import (
	"math"
	"time"

	"example.com/dsx/internal/format/ping"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/measured"
	"example.com/dsx/pkg/phi"
)

var (
	number = report.Significant(4)
	tenths = report.Fixed(1)
)

// Report describes the result.
func (r Result) Report() *report.Report {
	out := report.New("phi", "Phi accrual failure detector")
	out.MainTable = "growth"
	out.Summarize("heartbeats", report.Int(r.Heartbeats))
	out.Summarize("window_intervals", report.Int(r.Stop.Estimate.Intervals))
	out.Summarize("mean_ms", r.measured(r.Stop.Estimate.Mean))
	out.Summarize("stddev_ms", r.measured(r.Stop.Estimate.StdDev))
	out.Summarize("threshold", report.Float(r.Config.Threshold))
	out.Summarize("detection_ms", report.Millis(r.Stop.Detection))
	if r.Config.Tune || r.Config.Model != phi.Normal {
		out.Summarize("detector", report.Text(r.Config.system().name))
	}
	if r.Config.Tune {
		r.describeTuning(out)
		return out
	}

	out.Add(report.Heading("The node stops"))
	if r.Config.File.Given() {
		r.describeFile(out, "Suppose that the node stops there.")
	} else {
		out.Notef("A node sends a heartbeat every %s, with %s. After %s, enough to fill the window, it stops.",
			report.Duration(r.Config.Interval), r.Config.networks()[0].faults(), report.Plural(r.Heartbeats, "arrival"))
	}
	if r.Config.Model != phi.Normal {
		r.describeRules(out)
	}
	r.describeWindow(out)
	out.Add(r.endingFigure())
	r.describeGrowth(out)

	out.Add(report.Heading("Phi against fixed timeouts"))
	if r.Config.File.Given() {
		if len(r.Replayed) > 0 {
			out.Add(r.replayFigure())
		}
		r.describeReplay(out)
	} else {
		r.describeNetworks(out)
	}
	return out
}

// measured returns a cell for an estimate. After a single heartbeat the estimate is only the initial guess,
// and the cell is null.
func (r Result) measured(d time.Duration) report.Cell {
	if r.Heartbeats == 1 {
		return report.Null()
	}
	return report.Millis(d)
}

func (r Result) describeFile(out *report.Report, supposition string) {
	out.Notef("%s holds %s over %s. %s", r.Config.File.Name,
		report.Plural(r.Heartbeats, "heartbeat"), report.Duration(r.Log.Arrivals[r.Heartbeats-1].At), supposition)
	measured.DescribeReading(out, r.Config.File.Name, r.Log.Reading, r.Log.Skipped)
	// Rounding adds a variance of a sixth of the resolution's square.
	if step := r.Log.Resolution; r.Heartbeats > 2 && step > max(r.Stop.Estimate.StdDev, r.Config.MinStdDev) {
		out.Warnf("Every gap is a multiple of %s, too coarse to show how much the intervals vary. If the times lost their last digits, "+
			"as in a spreadsheet's usual formats, these figures describe the rounding and not the network.", report.Duration(step))
	}
	between := "counts as a gap"
	if r.Log.AssumedInterval > 0 {
		between = "is unknown, and taken as one interval"
		out.Warnf("The replies have no timestamps, so dsx assumed a request exactly every %s (by --interval, or else ping's summary), each reply a round trip after its request. "+
			"That hides pauses of the machine that ran ping, so real gaps may be longer.", report.Duration(r.Log.AssumedInterval))
	}
	if r.Log.WindowsWaits > 0 {
		out.Notef("Windows sends nothing while it waits for a reply, so each request that timed out adds %s, its default wait.", report.Duration(ping.WindowsWait))
	}
	if r.Log.PingRuns > 1 {
		out.Warnf("The file joins %d runs of ping; the time between two runs %s.", r.Log.PingRuns, between)
	}
}

func (r Result) describeWindow(out *report.Report) {
	cfg, estimate := r.Config, r.Stop.Estimate
	if estimate.Intervals == 0 {
		out.Warnf("One heartbeat gives no interval to measure, so the detector assumes a mean of %s (--interval) and a standard deviation of %s.",
			report.Duration(estimate.Mean), report.Duration(estimate.StdDev))
		return
	}
	type figure struct {
		name                string
		measured, predicted time.Duration
	}
	figures := []figure{
		{"mean", estimate.Mean, cfg.Interval},
		{"standard deviation", estimate.StdDev, cfg.Jitter},
		{"detection time", r.Stop.Detection, cfg.detectorConfig().Timeout(cfg.Interval, cfg.Jitter)},
	}
	var columns report.Columns[figure]
	columns.Add("figure", "figure", func(f figure) report.Cell { return report.Text(f.name) })
	columns.Add("measured_ms", "measured (ms)", func(f figure) report.Cell { return report.Millis(f.measured) }).Format(report.Fixed(3))
	// The prediction assumes normally distributed intervals, which loss or a large jitter rules out.
	if !cfg.File.Given() && cfg.Loss == 0 && cfg.Jitter <= cfg.Interval/3 {
		columns.Add("predicted_ms", "predicted (ms)", func(f figure) report.Cell { return report.Millis(f.predicted) }).Format(report.Fixed(3))
	}
	out.Add(&report.Table{Name: "window", Title: "The last window: " + report.Plural(estimate.Intervals, "interval"), Data: columns.Rows(figures)})
	if estimate.StdDev < cfg.MinStdDev {
		out.Notef("The standard deviation is below the floor of %s (--min-stddev), so the detector uses the floor.", report.Duration(cfg.MinStdDev))
	}
}

func (r Result) growthTable() *report.Table {
	silence := tenths
	if (r.Stop.Detection - r.Stop.Estimate.Mean).Abs() < 10*time.Millisecond {
		silence = report.Fixed(3)
	}
	var columns report.Columns[Point]
	columns.Add("silence_ms", "silence (ms)", func(p Point) report.Cell { return report.Millis(p.Silence) }).Format(silence)
	columns.Add("phi", "phi", func(p Point) report.Cell { return report.Float(p.Phi) }).Format(report.Fixed(2))
	columns.Add("late_probability", "chance that a live node is this late", func(p Point) report.Cell {
		if p.Phi <= 300 {
			return report.Float(math.Pow(10, -p.Phi))
		}
		return report.Float(0).ShownAs("< 1e-300")
	}).Format(report.Significant(2))
	columns.Add("suspected", "suspected", func(p Point) report.Cell { return report.Bool(p.Suspected) })
	return &report.Table{Name: "growth", Title: "Phi as the silence grows", Data: columns.Rows(r.Stop.Growth)}
}

func (r Result) describeGrowth(out *report.Report) {
	out.Add(r.growthTable())
	verdict := "which is tolerated"
	if r.Stop.OneLost.Suspected {
		verdict = "a false suspicion"
	}
	reached := report.Significant(3)(r.Stop.OneLost.Phi)
	if r.Stop.OneLost.Phi < 0.01 {
		reached = "less than 0.01"
	}
	out.Notef("Phi passes %s, and the node is suspected, %s after its last heartbeat. One lost heartbeat from a live node would take phi to %s, %s.",
		number(r.Config.Threshold), report.Duration(r.Stop.Detection), reached, verdict)
	out.Notef("A common mistake is to read phi as the chance that the node has failed. It measures the chance, 10^-phi, "+
		"that a live node would be this late, and only if its intervals are %sly distributed.", r.Config.system().distribution)
}
