package phi

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/pkg/phi"
)

var hourly = report.Significant(3)

// describeTuning is the report of a sweep. Its details hold the tables of a plain replay, at --threshold.
func (r Result) describeTuning(out *report.Report) {
	out.MainTable = "sweep"
	r.summarizeTuning(out)
	table := r.sweepTable()
	if len(r.Comparisons) == 0 {
		table.For = report.Programs
		out.Warnf("The log is too short to tell: counting false suspicions takes at least %s.", report.Plural(r.Config.fileWarmUp()+2, "heartbeat"))
	} else {
		r.recommend(out)
	}
	r.describeFile(out, "The node is taken to be alive throughout, so every suspicion is false.")
	out.Add(table)
	untuned := []report.Block{
		report.Heading("Without tuning, at the threshold " + number(r.Config.Threshold)), r.growthTable(r.Stop.Growth, report.Everyone),
	}
	if len(r.Comparisons) == 0 {
		r.describeRules(out)
		r.describeCaveats(out)
		out.AddDetails(untuned...)
		return
	}
	replay := r.replayFigure()
	replay.InTerminal = false
	out.Notef(detectionLegend+" The first %s only fill the window. "+
		"The upper bound is that of the hourly rate's 95%% confidence interval, if suspicions are independent and the log is typical.",
		report.Plural(r.Config.fileWarmUp(), "interval"))
	r.describeRules(out)
	r.describeCaveats(out)
	out.AddDetails(r.sweepFigure(), replay)
	out.AddDetails(append(untuned, r.comparisonTable("the file"), report.Note(timeoutsLegend), r.suspicionsTable())...)
	if gap, expected := r.Sweep.MedianGap, r.Config.Interval; r.Config.Model != phi.Normal && (2*gap > 3*expected || 3*gap < 2*expected) {
		out.Warnf("The log's median gap is %s, but the detector is set up for a heartbeat every %s (--interval). A threshold holds only at the pace of the log.",
			report.Duration(gap), report.Duration(expected))
	}
}

func (r Result) summarizeTuning(out *report.Report) {
	var threshold, setting, detection, timeout report.Cell
	if best := r.Sweep.BestThreshold; best != nil {
		threshold, setting, detection = report.Float(best.Threshold), report.Text(r.setting(best)), report.Millis(best.DetectionTime())
	}
	if best := r.Sweep.BestTimeout; best != nil {
		timeout = report.Millis(best.Timeout)
	}
	out.Summarize("max_false_per_hour", report.Float(r.Config.MaxFalsePerHour))
	out.Summarize("log_too_short", report.Bool(r.tooShort()))
	out.Summarize("recommended_threshold", threshold)
	out.Summarize("recommended_setting", setting)
	out.Summarize("recommended_detection_ms", detection)
	out.Summarize("recommended_timeout_ms", timeout)
}

func (r Result) setting(c *Candidate) string {
	return r.Config.system().setting + strconv.FormatFloat(c.Threshold, 'f', -1, 64)
}

// tooShort reports whether a recommendation needs a longer log: either no setting could be shown to meet the
// limit, or a threshold meets it without statistical confidence.
func (r Result) tooShort() bool {
	return r.Sweep.BestTimeout == nil || r.Sweep.BestThreshold == nil && r.Config.quickest(r.Sweep.Thresholds, perHour) != nil
}

func (r Result) recommend(out *report.Report) {
	cfg, best, fixed := r.Config, r.Sweep.BestThreshold, r.Sweep.BestTimeout
	limit := "the limit of " + number(cfg.MaxFalsePerHour) + " an hour (--max-false-per-hour)"
	switch promising := cfg.quickest(r.Sweep.Thresholds, perHour); {
	case fixed == nil: // the longest timeout makes no mistake, so only the log's length can rule it out
		// With no event in time t, the 95% upper bound on the rate is 3/t.
		out.Warnf("The log is too short to tell. Even with no false suspicion, it takes about %s to show a rate within %s, and this one gives %s. "+
			"Record for longer, or raise the limit.", hours(3/cfg.MaxFalsePerHour), limit, hours(r.Comparisons[0].Phi.Elapsed.Hours()))
		if promising != nil {
			out.Notef("The quickest threshold that has not yet broken the limit is %s, which detects a crash in %s and made %s. A longer log may rule it out.",
				number(promising.Threshold), report.Duration(promising.DetectionTime()), record(promising.Quality))
		}
		return
	case best != nil:
		out.Notef("Use %s", r.setting(best))
		for _, setting := range cfg.changedSettings() {
			out.Notef("with %s", setting)
		}
		out.Notef("Of the thresholds tried, it is the quickest whose false suspicions stay, with 95%% confidence, within %s. It detects a crash in %s and made %s. %s",
			limit, report.Duration(best.DetectionTime()), record(best.Quality), r.againstPresent(best))
	case promising != nil:
		out.Warnf("The log is too short to tell which threshold keeps within %s. Threshold %s made %s, but its true rate may be up to %s an hour. Record for longer.",
			limit, number(promising.Threshold), record(promising.Quality), hourly(perHourAtMost(promising.Quality)))
	default:
		out.Warnf("No threshold tried keeps within %s.%s", limit, map[phi.Model]string{
			phi.Normal: " Try a higher --min-stddev.", phi.Akka: " Try a longer --acceptable-pause.",
		}[cfg.Model])
	}
	out.Notef("The quickest fixed timeout tried that is within the limit is %s, which made %s.", report.Duration(fixed.Timeout), record(fixed.Quality))
	if best != nil && 2*cfg.Pause > best.DetectionTime() {
		out.Notef("Most of Akka's wait is the acceptable pause of %s, which this threshold relies on. Try others with --acceptable-pause.", report.Duration(cfg.Pause))
	}
}

// againstPresent compares a threshold with that of --threshold.
func (r Result) againstPresent(best *Candidate) string {
	whose := "the default"
	if r.Config.Threshold != r.Config.system().defaults.Threshold {
		whose = "your --threshold"
	}
	if best.Threshold == r.Config.Threshold {
		return "It is " + whose + "."
	}
	present := r.Comparisons[0].Phi
	return fmt.Sprintf("At %s, %s, detection takes %s, with %s.", number(r.Config.Threshold), whose, report.Duration(present.DetectionTime()), falseSuspicions(present))
}

func record(q phi.Quality) string { return falseSuspicions(q) + " in " + hours(q.Elapsed.Hours()) }

// hours spells a length of log in a unit that suits it.
func hours(h float64) string {
	switch {
	case h >= 72:
		return hourly(h/24) + " days"
	case h >= 1:
		return hourly(h) + " h"
	case h >= 1.0/60:
		return hourly(h*60) + " min"
	}
	return hourly(h*3600) + " s"
}

func (r Result) sweepTable() *report.Table {
	var columns report.Columns[Candidate]
	columns.Add("detector", "setting", r.detectorCell)
	columns.Add("threshold", "", func(c Candidate) report.Cell { return report.Float(c.Threshold) }).
		NullUnless(func(c Candidate) bool { return !c.isFixed() })
	columns.Add("timeout_ms", "", func(c Candidate) report.Cell { return report.Millis(c.Timeout) }).NullUnless(Candidate.isFixed)
	columns.Add("detection_ms", "detection (ms)", func(c Candidate) report.Cell { return report.Millis(c.DetectionTime()) }).Format(tenths)
	columns.Add("false_suspicions", "false suspicions", func(c Candidate) report.Cell { return report.Int(c.Mistakes) })
	columns.Add("false_per_hour", "per hour", func(c Candidate) report.Cell { return report.Float(perHour(c.Quality)) }).Format(report.Fixed(2))
	columns.Add("false_per_hour_high", "upper bound", func(c Candidate) report.Cell { return report.Float(perHourAtMost(c.Quality)) }).Format(report.Fixed(2))
	columns.Add("false_duration_ms", "mean length (ms)", func(c Candidate) report.Cell { return lasting(c.Quality) }).Format(tenths)
	columns.Add("within_limit", "within the limit", func(c Candidate) report.Cell {
		seen, bound, limit := perHour(c.Quality), perHourAtMost(c.Quality), r.Config.MaxFalsePerHour
		if bound <= limit || seen > limit {
			return report.Bool(bound <= limit)
		}
		return report.Null().ShownAs("cannot tell")
	})
	return &report.Table{
		Name: "sweep", Title: "False suspicions against detection time, for each setting",
		Data: columns.Rows(slices.Concat(r.Sweep.Thresholds, r.Sweep.Timeouts)),
	}
}

func (r Result) sweepFigure() *report.Figure {
	series := func(name string, candidates []Candidate) chart.Series {
		s := chart.Series{Name: name, Style: chart.LineDots}
		for _, c := range candidates {
			s.Points = append(s.Points, chart.Point{X: c.DetectionTime().Seconds(), Y: perHourAtMost(c.Quality)})
		}
		return s
	}
	lines := chart.Lines{
		X: chart.Axis{Label: "detection time (s)", Log: true}, Y: chart.Axis{Label: "false suspicions per hour, upper bound", Log: true},
		Series: []chart.Series{series("phi thresholds", r.Sweep.Thresholds), series("fixed timeouts", r.Sweep.Timeouts)},
		Levels: []chart.Mark{{Label: "limit " + number(r.Config.MaxFalsePerHour), At: r.Config.MaxFalsePerHour}},
	}
	if best := r.Sweep.BestThreshold; best != nil {
		lines.Moments = []chart.Mark{{Label: "threshold " + number(best.Threshold), At: best.DetectionTime().Seconds()}}
	}
	return &report.Figure{
		Name: "sweep", Title: "What quicker detection costs in false suspicions", Picture: lines, InTerminal: true,
		Caption: "Each point is a setting, and lower left is better. The height is the upper end of the rate's 95% interval, " +
			"so a setting that made no mistake rests on a floor that only a longer log lowers.",
	}
}
