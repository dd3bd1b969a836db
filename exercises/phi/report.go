package phi

import (
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/dsx/internal/format/ping"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/report/measured"
	"example.com/dsx/pkg/phi"
)

// shownGrowth is the most rows that the short table of growth has between its first and its last.
const shownGrowth = 6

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
	switch {
	case r.Config.Tune:
		r.describeTuning(out)
	case r.Config.File.Given():
		r.answerForFile(out)
	default:
		r.answerExercise(out)
	}
	return out
}

func (r Result) answerExercise(out *report.Report) {
	cfg, estimate := r.Config, r.Stop.Estimate
	out.Notef("Exercise 6: receive heartbeats (part 1), keep a window of their intervals (2), find its mean and standard deviation (3), " +
		"compute phi (4), and suspect the node when phi passes a threshold (5).")
	out.Notef("Parts 1 to 3: A node sends a heartbeat every %s, with %s, and stops after %s. "+
		"The last window has %s, with a mean of %s and a standard deviation of %s.",
		report.Duration(cfg.Interval), cfg.networks()[0].faults(), report.Plural(r.Heartbeats, "arrival"),
		report.Plural(estimate.Intervals, "interval"), report.Duration(estimate.Mean), report.Duration(estimate.StdDev))
	if cfg.Model != phi.Normal {
		r.describeRules(out)
		out.InDetails(func() { r.describeCaveats(out) })
	}
	r.describeWindow(out)
	out.Notef("Part 4: %s", r.meaningOfPhi())
	r.addGrowth(out)
	calm := r.Comparisons[0].Phi
	out.Notef("Part 5: %s While the heartbeats continue, phi makes %s in %s.", r.describeDetection(), falseSuspicions(calm), report.Plural(calm.Intervals, "interval"))
	out.Add(r.endingFigure())
	out.InDetails(func() {
		out.Add(report.Heading("Phi against fixed timeouts"))
		r.describeNetworks(out)
	})
	out.Add(&report.Details{Title: "The growth of phi in smaller steps", Blocks: []report.Block{r.growthTable(r.Stop.Growth, report.People)}})
	if cfg.Loss == 0 {
		out.Suggest("dsx phi --jitter 200ms --loss 1%", "see phi on an unstable network")
	}
	course.SuggestSolving(out)
}

func (r Result) answerForFile(out *report.Report) {
	r.describeFile(out, "Suppose that the node stops there. "+r.describeDetection())
	r.describeWindow(out)
	r.describeReplay(out)
	out.Add(r.endingFigure())
	out.AddDetails(report.Note(r.meaningOfPhi()), r.growthTable(r.Stop.Growth, report.Everyone))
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
	out.AddDetails(&report.Table{Name: "window", Title: "The last window (" + report.Plural(estimate.Intervals, "interval") + "), and the time from the last heartbeat to suspicion", Data: columns.Rows(figures)})
	if estimate.StdDev < cfg.MinStdDev {
		out.Notef("The standard deviation is below the floor of %s (--min-stddev), so the detector uses the floor.", report.Duration(cfg.MinStdDev))
	}
}

func (r Result) growthTable(points []Point, audience report.Audience) *report.Table {
	silence := tenths
	if (r.Stop.Detection - r.Stop.Estimate.Mean).Abs() < 10*time.Millisecond {
		silence = report.Fixed(3)
	}
	var columns report.Columns[Point]
	columns.Add("silence_ms", "time since the last heartbeat (ms)", func(p Point) report.Cell { return report.Millis(p.Silence) }).Format(silence)
	columns.Add("phi", "phi", func(p Point) report.Cell { return report.Float(p.Phi) }).Format(report.Fixed(2))
	columns.Add("late_probability", "chance that a live node is this late", func(p Point) report.Cell { return chanceCell(p.Phi) })
	columns.Add("suspected", "suspected", func(p Point) report.Cell { return report.Bool(p.Suspected) })
	return &report.Table{Name: "growth", Title: "Phi as the silence grows", For: audience, Data: columns.Rows(points)}
}

// chanceCell is 10^-level, which people see as a percentage or as odds.
func chanceCell(level float64) report.Cell {
	const smallest, readable = 300, 9 // in powers of ten
	chance := math.Pow(10, -level)
	switch {
	case level > smallest:
		return report.Float(0).ShownAs(fmt.Sprint("under 1 in 10^", smallest))
	case level > readable:
		return report.Float(chance).ShownAs(fmt.Sprint("under 1 in 10^", int(level)))
	case level > 2:
		step := math.Pow10(int(level) - 1) // keeps two digits
		return report.Float(chance).ShownAs("1 in " + report.Fixed(0)(math.Round(1/chance/step)*step))
	}
	return report.Float(chance).ShownAs(report.Significant(2)(100*chance) + "%")
}

// addGrowth shows people evenly spaced rows, from the last heartbeat to the first instant of suspicion.
func (r Result) addGrowth(out *report.Report) {
	all := r.Stop.Growth
	last := max(1, slices.IndexFunc(all, func(p Point) bool { return p.Silence > r.Stop.Detection }))
	shown := []Point{all[0]}
	for i, stride := 1, 1+(last-2)/shownGrowth; i < last; i += stride {
		shown = append(shown, all[i])
	}
	out.Add(r.growthTable(append(shown, all[last]), report.People), r.growthTable(all, report.Programs))
}

func (r Result) meaningOfPhi() string {
	return "Phi is -log10 of the chance that a live node would be this late, if its intervals are " + r.Config.system().distribution +
		"ly distributed. It is not the chance that the node has failed."
}

func (r Result) describeDetection() string {
	verdict := "which is tolerated"
	if r.Stop.OneLost.Suspected {
		verdict = "a false suspicion"
	}
	reached := report.Significant(3)(r.Stop.OneLost.Phi)
	if r.Stop.OneLost.Phi < 0.01 {
		reached = "less than 0.01"
	}
	return fmt.Sprintf("Phi passes %s, and the node is suspected, %s after its last heartbeat. One lost heartbeat from a live node would take phi to %s, %s.",
		number(r.Config.Threshold), report.Duration(r.Stop.Detection), reached, verdict)
}
