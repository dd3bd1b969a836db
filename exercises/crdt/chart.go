package crdt

import (
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
)

// longestLabel leaves room for any number, but not for a large set.
const longestLabel = 30

func (r Result) valuesFigure() *report.Figure {
	return &report.Figure{
		Name: "values", Title: "The " + r.kind.axis + " at each replica after each step", Picture: chart.Lazy(r.values),
		Caption: "Updates drive the replicas apart, and merges bring them together. " +
			"A replica shows the " + r.kind.truth + " once every update has reached it.",
	}
}

// values replays the run to collect the points, so it is called only if the figure is drawn.
func (r Result) values() (report.Picture, error) {
	// Extend the final values a little, so that the reader can see whether they agree.
	steps := float64(len(r.Script.Steps))
	end := steps + max(0.9, steps/15)
	recorders := make([]*chart.Recorder, len(r.Replicas))
	for i := range recorders {
		recorders[i] = chart.NewRecorder(0, end)
		recorders[i].Add(chart.Point{})
	}
	for snapshot, err := range r.Trace {
		if err != nil {
			return nil, err
		}
		recorders[snapshot.Replica].Add(chart.Point{X: float64(snapshot.Step + 1), Y: r.kind.level(snapshot.State)})
	}
	label := r.kind.truth
	if text := r.kind.text(r.Truth.Value); len(text) <= longestLabel {
		label += " " + text
	}
	lines := chart.Lines{
		X: chart.Axis{Label: "step", Whole: true}, Y: chart.Axis{Label: r.kind.axis, Whole: true},
		Levels: []chart.Mark{{Label: label, At: r.kind.level(r.Truth)}},
	}
	if r.Synced && r.Converged && r.Updates > 0 && len(r.Replicas) > 1 {
		lines.Moments = []chart.Mark{{Label: "converged by step " + report.Count(r.SyncedAfter), At: float64(r.SyncedAfter)}}
	}
	for i, replica := range r.Replicas {
		recorders[i].Add(chart.Point{X: end, Y: r.kind.level(replica.State)})
		lines.Series = append(lines.Series, chart.Series{Name: replica.Name, Style: chart.Steps, Points: recorders[i].Points()})
	}
	return lines, nil
}
