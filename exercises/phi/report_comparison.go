package phi

import (
	"fmt"
	"math"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/phi"
)

// shownMistakes is how many of a file's false suspicions a terminal shows.
const shownMistakes = 10

const (
	detectionLegend  = "Detection is the mean time from a last heartbeat to suspicion."
	timeoutsLegend   = "The fixed timeouts are phi's wait in the last window, rounded up, then doubled twice; " + course.Margins + "."
	comparisonLegend = detectionLegend + " " + timeoutsLegend
)

// faults lists what disturbs the network's heartbeats.
func (n Network) faults() string {
	faults := []string{report.Duration(n.Jitter) + " of jitter"}
	if n.Loss > 0 {
		faults = append(faults, report.Percent(n.Loss)+" loss")
	}
	if n.Pauses > 0 {
		faults = append(faults, fmt.Sprintf("a pause of 1 to %d intervals before %s of heartbeats", longestPause, report.Percent(n.Pauses)))
	}
	return report.And(faults)
}

func (r Result) describeNetworks(out *report.Report) {
	var networks []string
	for _, c := range r.Comparisons {
		networks = append(networks, fmt.Sprintf("The %s network has %s.", c.Network.Name, c.Network.faults()))
	}
	out.Notef("Now the node stays alive, so every suspicion is false. %s %s",
		strings.Join(networks, " "), comparisonLegend)
	out.Add(r.comparisonTable(report.Plural(r.Config.Trials, "interval") + " on each network"))

	baseline, jittery, unstable := r.Comparisons[0], r.Comparisons[1], r.Comparisons[2]
	out.Notef("%s: it waits %s on the calm network and %s on the jittery one, where it makes %s and the timeout of %s makes %s.",
		r.Config.system().character, report.Duration(baseline.Phi.DetectionTime()), report.Duration(jittery.Phi.DetectionTime()), falseSuspicions(jittery.Phi),
		report.Duration(r.Timeouts[0]), report.Count(jittery.Fixed[0].Mistakes))
	if r.contradictsModel(unstable.Phi) {
		out.Notef("Loss and pauses do not follow %s. On the unstable network phi is wrong in %s of intervals, where its threshold promises 10^-%s.",
			r.Config.system().curve, report.Percent(mistakeRate(unstable.Phi).Value()), number(r.Config.Threshold))
	}
}

func (r Result) describeReplay(out *report.Report) {
	warmUp := r.Config.fileWarmUp()
	if len(r.Comparisons) == 0 {
		out.Notef("The file is too short to count false suspicions, which takes at least %s.", report.Plural(warmUp+2, "heartbeat"))
		return
	}
	quality := r.Comparisons[0].Phi
	out.Notef("Within the file, phi makes %s in %s, and waits %s on average. Every gap ends in a heartbeat, "+
		"so a suspicion during one counts as false. Phi first learns from %s.",
		falseSuspicions(quality), report.Duration(quality.Elapsed), report.Duration(quality.DetectionTime()), report.Plural(warmUp, "interval"))
	if r.contradictsModel(quality) {
		out.Notef("That is more often than the 10^-%s of intervals that the threshold promises: %s fitted to the window does not predict these gaps.",
			number(r.Config.Threshold), r.Config.system().curve)
	}
	out.Add(r.suspicionsTable(), r.replayFigure(), r.comparisonTable(report.Plural(quality.Intervals, "interval")))
	out.Add(report.Note(comparisonLegend))
}

func (r Result) suspicionsTable() *report.Table {
	var columns report.Columns[Mistake]
	columns.Add("line", "ends on line", func(m Mistake) report.Cell { return report.Int(m.End.Line) })
	columns.Add("end_s", "ends at (s)", func(m Mistake) report.Cell { return report.Float(m.End.At.Seconds()) }).Format(report.Fixed(3))
	columns.Add("gap_ms", "gap (ms)", func(m Mistake) report.Cell { return report.Millis(m.Gap) }).Format(tenths)
	columns.Add("timeout_ms", "phi waited (ms)", func(m Mistake) report.Cell { return report.Millis(m.Timeout) }).Format(tenths)
	columns.Add("peak_phi", "phi reached", func(m Mistake) report.Cell { return report.Float(m.Peak) }).Format(tenths)
	table := &report.Table{
		Name: "suspicions", Title: "The gaps in which phi suspected the node",
		Data: columns.Stream(r.Mistakes), Shown: shownMistakes, Total: int64(r.Comparisons[0].Phi.Mistakes),
	}
	if table.Total == 0 {
		table.For, table.Data = report.Programs, columns.Rows(nil)
	}
	return table
}

// contradictsModel reports whether phi was wrong at least ten times as often as its threshold predicts, beyond
// sampling error.
func (r Result) contradictsModel(q phi.Quality) bool {
	low, _ := mistakeRate(q).Interval()
	return low > 10*math.Pow(10, -r.Config.Threshold)
}

func mistakeRate(q phi.Quality) stats.Rate { return stats.Rate{Hits: q.Mistakes, Trials: q.Intervals} }

func falseSuspicions(q phi.Quality) string { return report.Plural(q.Mistakes, "false suspicion") }

func (r Result) comparisonTable(sample string) *report.Table {
	type row struct {
		network string
		Candidate
	}
	var rows []row
	for _, c := range r.Comparisons {
		rows = append(rows, row{c.Network.Name, Candidate{Threshold: r.Config.Threshold, Quality: c.Phi}})
		for i, timeout := range r.Timeouts {
			rows = append(rows, row{c.Network.Name, Candidate{Timeout: timeout, Quality: c.Fixed[i]}})
		}
	}
	var columns report.Columns[row]
	columns.Add("network", "network", func(c row) report.Cell { return report.Text(c.network) }).ShownIf(!r.Config.File.Given())
	columns.Add("detector", "detector", func(c row) report.Cell { return r.detectorCell(c.Candidate) })
	columns.Add("timeout_ms", "", func(c row) report.Cell { return report.Millis(c.Timeout) }).NullUnless(row.isFixed)
	columns.Add("detection_ms", "detection (ms)", func(c row) report.Cell { return report.Millis(c.DetectionTime()) }).Format(tenths)
	columns.Add("intervals", "", func(c row) report.Cell { return report.Int(c.Intervals) })
	columns.Add("false_suspicions", "false suspicions", func(c row) report.Cell { return report.Int(c.Mistakes) })
	columns.AddRate("false_rate", "share of intervals", func(c row) stats.Rate { return mistakeRate(c.Quality) })
	columns.Add("false_per_hour", "per hour", func(c row) report.Cell { return report.Float(perHour(c.Quality)) }).Format(report.Fixed(2))
	columns.Add("false_duration_ms", "mean length (ms)", func(c row) report.Cell { return lasting(c.Quality) }).Format(tenths)
	return &report.Table{Name: "detectors", Title: "False suspicions against detection time, over " + sample, Data: columns.Rows(rows)}
}

func (r Result) detectorCell(c Candidate) report.Cell {
	if c.isFixed() {
		return report.Text("fixed").ShownAs("fixed " + report.Duration(c.Timeout))
	}
	return report.Text("phi").ShownAs(r.Config.system().rule(c.Threshold))
}

func lasting(q phi.Quality) report.Cell {
	if q.Mistakes == 0 {
		return report.Null()
	}
	return report.Millis(q.MistakeDuration())
}
