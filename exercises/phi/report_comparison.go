package phi

import (
	"fmt"
	"math"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/phi"
)

// shownMistakes is how many of a file's false suspicions people see.
const shownMistakes = 10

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
	out.Notef("Now the node stays alive, so every suspicion is false. %s The fixed timeouts are the detection time above, rounded up, then doubled twice.",
		strings.Join(networks, " "))
	out.Add(r.comparisonTable(report.Plural(r.Config.Trials, "interval") + " on each network"))

	calm, jittery, unstable := r.Comparisons[0], r.Comparisons[1], r.Comparisons[2]
	out.Notef("%s: it waits %s on the calm network and %s on the jittery one, where it makes %s and the timeout of %s makes %s.",
		r.Config.system().character, report.Duration(calm.Phi.DetectionTime()), report.Duration(jittery.Phi.DetectionTime()), falseSuspicions(jittery.Phi),
		report.Duration(r.Timeouts[0]), report.Count(jittery.Fixed[0].Mistakes))
	if r.defiesModel(unstable.Phi) {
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
	out.Notef("Every gap in the file ends in a heartbeat, so a suspicion during one counts as false. Phi first learns from %s. "+
		"The fixed timeouts are the detection time above, rounded up, then doubled twice.", report.Plural(warmUp, "interval"))
	out.Add(r.comparisonTable(report.Plural(quality.Intervals, "interval")))
	out.Notef("Phi makes %s in %s, and waits %s on average.",
		falseSuspicions(quality), report.Duration(quality.Elapsed), report.Duration(quality.DetectionTime()))
	if r.defiesModel(quality) {
		out.Notef("That is more often than the 10^-%s of intervals that the threshold promises: %s fitted to the window does not predict these gaps.",
			number(r.Config.Threshold), r.Config.system().curve)
	}
	out.Add(r.suspicionsTable())
}

func (r Result) suspicionsTable() *report.Table {
	table := &report.Table{
		Name: "suspicions", Title: "The gaps in which phi suspected the node", Shown: shownMistakes, Total: int64(r.Comparisons[0].Phi.Mistakes),
		Columns: []report.Column{
			{Key: "line", Title: "ends on line"},
			{Key: "end_s", Title: "at (s)", Format: report.Fixed(3)},
			{Key: "gap_ms", Title: "gap (ms)", Format: tenths},
			{Key: "timeout_ms", Title: "phi waited (ms)", Format: tenths},
			{Key: "peak_phi", Title: "phi reached", Format: tenths},
		},
		Rows: func(yield func(report.Row, error) bool) {
			for m, err := range r.Mistakes {
				row := report.Row{report.Int(m.End.Line), report.Float(m.End.At.Seconds()), report.Millis(m.Gap), report.Millis(m.Timeout), report.Float(m.Peak)}
				if !yield(row, err) {
					return
				}
			}
		},
	}
	if table.Total == 0 {
		table.For, table.Rows = report.Programs, report.Listed()
	}
	return table
}

// defiesModel reports whether phi was wrong at least ten times as often as its
// threshold promises, beyond sampling error.
func (r Result) defiesModel(q phi.Quality) bool {
	low, _ := mistakeRate(q).Interval()
	return low > 10*math.Pow(10, -r.Config.Threshold)
}

func mistakeRate(q phi.Quality) stats.Rate { return stats.Rate{Hits: q.Mistakes, Trials: q.Intervals} }

func falseSuspicions(q phi.Quality) string { return report.Plural(q.Mistakes, "false suspicion") }

func (r Result) comparisonTable(sample string) *report.Table {
	var rows []report.Row
	for _, c := range r.Comparisons {
		name := report.Text("phi").ShownAs(r.Config.system().rule(r.Config.Threshold))
		rows = append(rows, comparisonRow(c.Network, name, report.Null(), c.Phi))
		for i, timeout := range r.Timeouts {
			name := report.Text("fixed").ShownAs("fixed " + report.Duration(timeout))
			rows = append(rows, comparisonRow(c.Network, name, report.Millis(timeout), c.Fixed[i]))
		}
	}
	network := report.Column{Key: "network", Title: "network"}
	if r.Config.File.Given() {
		network.For = report.Programs
	}
	return &report.Table{
		Name: "detectors", Title: "False suspicions against detection time, over " + sample,
		Columns: []report.Column{
			network,
			{Key: "detector", Title: "detector"},
			{Key: "timeout_ms", For: report.Programs},
			{Key: "detection_ms", Title: "detection (ms)", Format: tenths},
			{Key: "intervals", For: report.Programs},
			{Key: "false_suspicions", Title: "false"},
			{Key: "false_rate", Title: "of intervals"},
			{Key: "false_rate_low", For: report.Programs},
			{Key: "false_rate_high", For: report.Programs},
			{Key: "false_per_hour", Title: "per hour", Format: report.Fixed(2)},
			{Key: "false_duration_ms", Title: "lasting (ms)", Format: tenths},
		},
		Rows: report.Listed(rows...),
	}
}

func comparisonRow(network Network, detector, timeout report.Cell, q phi.Quality) report.Row {
	rate := mistakeRate(q)
	low, high := rate.Interval()
	return report.Row{
		report.Text(network.Name), detector, timeout, report.Millis(q.DetectionTime()),
		report.Int(q.Intervals), report.Int(q.Mistakes), report.Rate(rate), report.Float(low), report.Float(high),
		report.Float(perHour(q)), lasting(q),
	}
}

func lasting(q phi.Quality) report.Cell {
	if q.Mistakes == 0 {
		return report.Null()
	}
	return report.Millis(q.MistakeDuration())
}
