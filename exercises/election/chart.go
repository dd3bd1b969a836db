package election

import (
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/stats"
)

// curvePoints is how many of the times a curve is drawn from.
const curvePoints = 1000

// timesFigure shows the distribution of the time to a leader for each range of timeouts.
func (r Result) timesFigure() *report.Figure {
	unit, unitMs := r.Config.shownUnit()
	var soonest, latest float64
	curves := make([][]float64, len(r.Ranges))
	for i, m := range r.Ranges {
		if curves[i] = m.TimesMs.Quantiles(curvePoints); len(curves[i]) > 0 {
			if latest == 0 || curves[i][0] < soonest {
				soonest = curves[i][0]
			}
			latest = max(latest, curves[i][len(curves[i])-1])
		}
	}
	if latest == 0 {
		latest = stats.Millis(r.Config.TimeCap())
	}
	lines := chart.Lines{
		X: chart.Axis{Label: "time since the start (" + unit + ")"},
		Y: chart.Axis{Label: "trials with a leader", Max: 1, Format: report.Percent},
	}
	// Repeated splits make a long tail, which would squeeze the rest against the axis.
	if soonest > 0 && latest > 5*soonest {
		lines.X = chart.Axis{Label: "time since the start (" + unit + ", log scale)", Log: true}
	}
	for i, m := range r.Ranges {
		series := chart.Series{Name: m.Timeout.String(), Style: chart.Steps, Points: chart.Cumulative(curves[i], len(curves[i]))}
		if len(curves[i]) == 0 {
			series.Name += " (no leader)"
			series.Points = []chart.Point{{X: soonest}}
		}
		series.Points = append(series.Points, chart.Point{X: latest, Y: 1})
		elected := 1 - float64(m.NoLeader())/float64(m.Trials())
		for i, p := range series.Points {
			series.Points[i] = chart.Point{X: p.X / unitMs, Y: p.Y * elected}
		}
		lines.Series = append(lines.Series, series)
	}
	return &report.Figure{
		Name: "times", Title: "Time to elect a leader, for each range of timeouts", Picture: lines,
		Caption: "Each curve is the share of trials that had a leader by that time, so further left is quicker. " +
			"A split vote costs another timeout, which shows as a flat stretch.",
	}
}
