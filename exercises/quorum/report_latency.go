package quorum

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/report/measured"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/quorum"
)

// percentile is one column of a table of samples.
type percentile struct {
	key, title string
	p          float64
}

var (
	latencyPercentiles = []percentile{{"p50", "median", 0.5}, {"p99", "99% finish within", 0.99}, {"p999", "99.9% finish within", 0.999}}
	freshPercentiles   = []percentile{{"fresh_99", "99% fresh after (ms)", 0.99}, {"fresh_999", "99.9% fresh after (ms)", 0.999}}
)

func addPercentileColumns[T any](columns *report.Columns[T], percentiles []percentile, sample func(T) *stats.Histogram) {
	for _, p := range percentiles {
		columns.Add(p.key+"_ms", p.title, func(row T) report.Cell {
			value, margin := sample(row).Quantile(p.p), sample(row).QuantileMargin(p.p)
			format := millisFormat(value)
			if margin > 0 {
				return report.Float(value).ShownAs(report.WithMargin(value, margin, format))
			}
			return report.Float(value).ShownAs(format(value))
		})
		columns.Add(p.key+"_margin_ms", "", func(row T) report.Cell { return report.Float(sample(row).QuantileMargin(p.p)) })
	}
}

// millisFormat keeps the digits of a loopback's hundredths of a millisecond, and shows no more than a histogram's five.
func millisFormat(ms float64) func(float64) string {
	switch {
	case ms > 0 && ms < 0.1:
		return report.Fixed(4)
	case ms >= 10_000:
		return report.Fixed(0)
	case ms >= 1000:
		return report.Fixed(1)
	}
	return hundredths
}

func (r Result) addTiming(out *report.Report) {
	out.Summarize("trials", report.Int(r.Config.Trials))
	r.addWaits(out)
	r.addFreshness(out)
	r.addCurves(out)
	r.describeDelays(out)
	var reads, stale int
	for _, pair := range r.Timing.Pairs {
		if pair.Overlaps() {
			reads, stale = reads+r.Config.Trials, stale+pair.StaleAt(0).Hits
		}
	}
	checkFresh(out, stale, reads)
}

func (r Result) describeDelays(out *report.Report) {
	const model = "Every request goes to all N replicas; there are no failures, lost messages, other writes or read repair."
	zones := ""
	if len(r.Config.Zones) > 1 {
		zones = " Every replica has the same delays, whatever its zone."
	}
	if p, named := r.Config.profile(); named {
		if p.fit().Remote > 0 {
			zones = ""
		}
		out.Notef("Delays follow %s, the fit of Bailis et al. (VLDB 2012) to %s.%s %s", p.name, p.about, zones, model)
		return
	}
	measured.Describe(out, r.Timing.Sample)
	out.Notef("Each exchange with a replica takes one of these round trips, drawn independently, half of it each way; "+
		"storing a write takes no further time.%s %s", zones, model)
	if trips := len(r.Timing.Sample.RoundTrips); trips < 1000*r.Config.N[0] {
		out.Notef("The confidence intervals cover the simulation, not the file: with fewer than %s round trips, a 99.9th percentile can rest on the longest alone.",
			report.Count(1000*r.Config.N[0]))
	}
}

func (r Result) addWaits(out *report.Report) {
	type row struct {
		Wait
		operation string
	}
	var rows []row
	add := func(operation string, waits []Wait) {
		for _, wait := range waits {
			rows = append(rows, row{wait, operation})
		}
		if r.Config.onePair() {
			for _, p := range latencyPercentiles {
				out.Summarize(operation+"_"+p.key+"_ms", report.Float(waits[0].Millis.Quantile(p.p)))
			}
		}
	}
	add("write", r.Timing.Writes)
	add("read", r.Timing.Reads)
	write, read := r.headlineWait(r.Timing.Writes), r.headlineWait(r.Timing.Reads)
	out.Notef("With W = %d, 99%% of writes finish within %s ms. With R = %d, 99%% of reads finish within %s ms.",
		write.Quorum, spellMillis(write.Millis.Quantile(0.99)), read.Quorum, spellMillis(read.Millis.Quantile(0.99)))
	var columns report.Columns[row]
	columns.Add("operation", "operation", func(w row) report.Cell { return report.Text(w.operation) })
	columns.Add("replicas", "replicas needed", func(w row) report.Cell { return report.Int(w.Quorum) })
	addPercentileColumns(&columns, latencyPercentiles, func(w row) *stats.Histogram { return w.Millis })
	out.Add(&report.Table{
		Name:  "latency",
		Title: fmt.Sprintf("Latency (ms) with N = %d, %s; %s", r.Config.N[0], report.Plural(r.Config.Trials, "trial"), course.Margins),
		Data:  columns.Rows(rows),
	})
}

// headlineWait is that of a majority, or else of the one quorum that was measured.
func (r Result) headlineWait(waits []Wait) Wait {
	return waits[max(0, slices.IndexFunc(waits, func(w Wait) bool { return w.Quorum == quorum.Majority(r.Config.N[0]) }))]
}

func spellMillis(ms float64) string { return millisFormat(ms)(ms) }

func (r Result) addFreshness(out *report.Report) {
	pairs := r.Timing.Pairs
	var columns report.Columns[Staleness]
	addPairColumns(&columns, func(s Staleness) quorum.Config { return s.Config })
	columns.Add("stale_rate", "stale at once", func(s Staleness) report.Cell {
		if s.Overlaps() && s.StaleAt(0).Hits == 0 {
			return report.Rate(s.StaleAt(0)).ShownAs("never")
		}
		return report.Rate(s.StaleAt(0))
	})
	columns.AddInterval("stale_rate", func(s Staleness) stats.Rate { return s.StaleAt(0) })
	addPercentileColumns(&columns, freshPercentiles, func(s Staleness) *stats.Histogram { return s.Millis })
	worst := slices.MaxFunc(pairs, func(a, b Staleness) int { return cmp.Compare(a.StaleAt(0).Hits, b.StaleAt(0).Hits) })
	stale, freshAfter := worst.StaleAt(0).Value(), worst.Millis.Quantile(0.999)
	if r.Config.onePair() {
		out.Summarize("fresh_at_zero", report.Float(1-stale))
		out.Summarize("fresh_999_ms", report.Float(freshAfter))
	}
	switch {
	case worst.Overlaps():
		out.Notef("With %s the quorums overlap, so every read sees every acknowledged write.", pairName(worst.Config))
	case stale == 0:
		out.Notef("No read was stale with these delays, but only W + R > N rules it out.")
	case freshAfter == 0:
		out.Notef("With %s, %s of reads begun at once are fresh. Only W + R > N makes it all of them.", pairName(worst.Config), report.Percent(1-stale))
	default:
		out.Notef("With %s, %s of reads begun at once are fresh, and 99.9%% of those begun %s ms later. Only W + R > N makes it all of them.",
			pairName(worst.Config), report.Percent(1-stale), spellMillis(freshAfter))
	}
	out.Add(&report.Table{
		Name: "freshness", Title: "Reads that begin after a write is acknowledged: a fresh one sees the write, and a stale one does not", Data: columns.Rows(pairs),
	})
}

func curveTable(pairs []Staleness, times []float64) *report.Table {
	type point struct {
		Staleness
		afterMs float64
	}
	var points []point
	for _, pair := range pairs {
		for _, ms := range times {
			points = append(points, point{pair, ms})
		}
	}
	var columns report.Columns[point]
	addPairColumns(&columns, func(p point) quorum.Config { return p.Config })
	columns.Add("after_ms", "", func(p point) report.Cell { return report.Float(p.afterMs) })
	columns.AddRate("stale_rate", "", func(p point) stats.Rate { return p.StaleAt(p.afterMs) })
	return &report.Table{Name: "staleness_curve", For: report.Programs, Data: columns.Rows(points)}
}

// maxCurves is how many pairs a chart can tell apart.
const maxCurves = 4

func (r Result) addCurves(out *report.Report) {
	times := curveTimes(r.Timing.Pairs)
	out.Add(curveTable(r.Timing.Pairs, times))

	stale := slices.DeleteFunc(slices.Clone(r.Timing.Pairs), func(s Staleness) bool { return s.StaleAt(0).Hits == 0 })
	if len(stale) == 0 {
		return
	}
	title := "Chance of a stale read, by the time since the write was acknowledged"
	if len(stale) > maxCurves {
		slices.SortStableFunc(stale, func(a, b Staleness) int { return cmp.Compare(b.StaleAt(0).Hits, a.StaleAt(0).Hits) })
		stale, title = stale[:maxCurves], fmt.Sprintf("%s (the %d stalest pairs)", title, maxCurves)
	}
	lines := chart.Lines{
		X: chart.Axis{Label: "time since the acknowledgement (ms)", Zero: true},
		Y: chart.Axis{Label: "stale reads", Log: true, Format: report.Percent},
	}
	for _, pair := range stale {
		lines.Series = append(lines.Series, chart.Series{Name: pairName(pair.Config), Points: chart.PointsOf(times, func(ms float64) chart.Point {
			if rate := pair.StaleAt(ms); rate.Hits > 0 {
				return chart.Point{X: ms, Y: rate.Value()}
			}
			return chart.Point{X: ms, Y: math.NaN()}
		})})
	}
	out.AddDetails(&report.Figure{
		Name: "staleness", Title: title, Picture: lines, InTerminal: true,
		Caption: "The scale is logarithmic, and a curve ends where no trial was stale any longer.",
	})
}

// curveTimes returns round steps from 0 until every pair is 99.9% fresh and ten times fresher than at first.
func curveTimes(pairs []Staleness) []float64 {
	var end float64
	for _, pair := range pairs {
		end = max(end, pair.Millis.Quantile(max(0.999, 1-pair.StaleAt(0).Value()/10)))
	}
	const mostSteps = 100
	stepNs := int64(1)
	for i := 0; float64(stepNs)*mostSteps < end*1e6; i++ {
		stepNs = stepNs * [...]int64{4, 5, 4}[i%3] / 2 // 1, 2, 5, 10...
	}
	times := []float64{0}
	for at := stepNs; times[len(times)-1] < end; at += stepNs {
		times = append(times, float64(at)/1e6)
	}
	return times
}
