package shard

import (
	"fmt"
	"slices"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/shard"
)

func (r Result) reportCascade(out *report.Report) {
	cfg := r.Config
	out.Summarize("utilization", report.Float(cfg.Utilization))
	out.Summarize("trials", report.Int(cfg.Trials))
	out.Add(r.cascadeAnswer())
	out.Add(r.incidentsTable("rebalancing", fmt.Sprintf("One node at half speed: means of %s of %d s; %s",
		report.Plural(cfg.Trials, "trial"), runSeconds, course.Margins), r.Incidents, false))
	out.Notef("Eager moves a partition whenever a node is overloaded (its queue is long). Cautious waits %d s, moves one at a time, and only "+
		"to a node with room. A move lasts %d s and takes %s of both nodes' capacity. In a cascade, moves leave most nodes overloaded at the end.",
		cautious.DelaySeconds, shard.CopySeconds, report.Percent(float64(shard.CopyRate)/shard.Capacity))
	out.AddDetails(r.cascadeFigure(), cascadeCause,
		r.incidentsTable("tipping", "Eager rebalancing after the brief slowdown, by utilization", r.ByUtilization, true))

	accounted := !slices.ContainsFunc(slices.Concat(r.Incidents, r.ByUtilization), func(in Incident) bool { return in.Unaccounted > 0 })
	out.Check("every request is served, fails or still waits", accounted, "")
}

func (r Result) incidentsTable(name, title string, all []Incident, byUtilization bool) *report.Table {
	var columns report.Columns[Incident]
	columns.Add("utilization", "utilization", func(in Incident) report.Cell { return report.Float(in.Utilization) }).
		Format(report.Percent).ShownIf(byUtilization)
	columns.Add("slow_s", "slow for (s)", func(in Incident) report.Cell { return report.Int(in.SlowSeconds) }).ShownIf(!byUtilization)
	columns.Add("policy", "policy", func(in Incident) report.Cell { return report.Text(in.Policy.Name) }).ShownIf(!byUtilization)
	columns.AddMean("failed_rate", "failed_rate_margin", "requests failed", percent, func(in Incident) stats.Mean { return in.Failed })
	columns.Add("predicted_failed_rate", "predicted", func(in Incident) report.Cell {
		return report.Float(in.predictedFailed(r.Config.Nodes))
	}).Format(percent)
	columns.Add("mean_moves", "moves", func(in Incident) report.Cell { return report.Mean(in.Moves, report.Fixed(0)) })
	columns.Add("peak_overloaded_nodes", "peak nodes overloaded", func(in Incident) report.Cell { return report.Mean(in.PeakOverloaded, report.Fixed(1)) })
	columns.Add("cascade_rate", "cascades", func(in Incident) report.Cell {
		return report.Float(in.Cascades.Value()).ShownAs(report.Count(in.Cascades.Hits) + " of " + report.Count(in.Cascades.Trials))
	})
	return &report.Table{Name: name, Title: title, Data: columns.Rows(all)}
}

// percent has fixed decimals, so that a column's margins line up.
func percent(fraction float64) string { return report.Fixed(2)(100*fraction) + "%" }

func (r Result) find(policy Policy, slowSeconds int) *Incident {
	return &r.Incidents[slices.IndexFunc(r.Incidents, func(in Incident) bool { return in.Policy == policy && in.SlowSeconds == slowSeconds })]
}

func (r Result) cascadeAnswer() report.Note {
	failed := func(policy Policy, seconds int) string { return percent(r.find(policy, seconds).Failed.Value()) }
	outcome := "did not cascade after a brief slowdown"
	if r.find(eager, briefSeconds).Cascades.Hits > 0 {
		outcome = "turned a brief slowdown into a cascading failure"
	}
	return report.Note(fmt.Sprintf("2. At %s utilization, eager rebalancing %s: %s of requests failed, against %s with no moves. "+
		"When the slowdown lasts, %s fail with cautious moves and %s with none.", report.Percent(r.Config.Utilization), outcome,
		failed(eager, briefSeconds), failed(never, briefSeconds), failed(cautious, lastingSeconds), failed(never, lastingSeconds)))
}

const cascadeCause report.Note = "A move can overload the node that receives it, which then starts moves of its own. So spare capacity decides " +
	"whether there is a cascade. Failures are predicted only where nothing moves."

func (r Result) cascadeFigure() *report.Figure {
	lines := chart.Lines{
		X:       chart.Axis{Label: "time (s)"},
		Y:       chart.Axis{Label: "overloaded nodes", Max: float64(r.Config.Nodes), Whole: true},
		Moments: []chart.Mark{{Label: "slow node recovers", At: slowFrom + briefSeconds}},
	}
	for _, policy := range []Policy{eager, never} {
		series := chart.Series{Name: policy.Name}
		for now, sum := range r.find(policy, briefSeconds).Overloaded {
			series.Points = append(series.Points, chart.Point{X: float64(now + 1), Y: float64(sum) / float64(r.Config.Trials)})
		}
		lines.Series = append(lines.Series, series)
	}
	return &report.Figure{
		Name: "cascade", Title: fmt.Sprintf("Overloaded nodes when one is slow for %d s", briefSeconds), Picture: lines, InTerminal: true,
		Caption: "The mean over all trials. Overload that remains once the slow node has caught up is caused by the moves.",
	}
}
