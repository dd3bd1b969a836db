package shard

import (
	"fmt"
	"slices"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/shard"
)

func (r Result) reportCascade(out *report.Report) {
	cfg := r.Config
	out.Summarize("utilization", report.Float(cfg.Utilization))
	out.Summarize("trials", report.Int(cfg.Trials))
	out.Add(report.Heading("Rebalancing automatically on load"))
	out.Notef("The nodes run at %s of capacity for %d s, and one drops to half speed. Moving a partition takes %s of both nodes for %d s. "+
		"Eager moves one whenever a queue is long; cautious waits %d s, moves one at a time, and only to a node with room. "+
		"A cascade is a run whose moves leave most nodes overloaded.",
		report.Percent(cfg.Utilization), runSeconds, report.Percent(float64(shard.CopyRate)/shard.Capacity), shard.CopySeconds, cautious.DelaySeconds)
	out.Add(r.incidentsTable("rebalancing", fmt.Sprintf("One slow node: means of %s (± 95%%)", report.Plural(cfg.Trials, "trial")), r.Incidents, report.Everyone))
	out.Add(r.cascadeFigure())
	r.explainCascade(out)
	out.Add(r.incidentsTable("tipping", "", r.Tipping, report.Programs))

	accounted := !slices.ContainsFunc(slices.Concat(r.Incidents, r.Tipping), func(in Incident) bool { return in.Unaccounted > 0 })
	out.Check("every request is served, fails or still waits", accounted, "")
}

func (r Result) incidentsTable(name, title string, all []Incident, audience report.Audience) *report.Table {
	var columns report.Columns[Incident]
	columns.Add("utilization", "", func(in Incident) report.Cell { return report.Float(in.Utilization) })
	columns.Add("slow_s", "slow (s)", func(in Incident) report.Cell { return report.Int(in.SlowSeconds) })
	columns.Add("policy", "policy", func(in Incident) report.Cell { return report.Text(in.Policy.Name) })
	columns.AddMean("failed_rate", "failed_rate_margin", "requests failed", percent, func(in Incident) stats.Mean { return in.Failed })
	columns.Add("predicted_failed_rate", "predicted", func(in Incident) report.Cell {
		return report.Float(in.predictedFailed(r.Config.Nodes))
	}).Format(percent)
	columns.Add("mean_moves", "moves", func(in Incident) report.Cell { return report.Mean(in.Moves, report.Fixed(0)) })
	columns.Add("peak_overloaded_nodes", "peak overloaded", func(in Incident) report.Cell { return report.Mean(in.PeakOverloaded, report.Fixed(1)) })
	columns.Add("cascade_rate", "cascades", func(in Incident) report.Cell { return report.Rate(in.Cascades) })
	return &report.Table{Name: name, Title: title, For: audience, Data: columns.Rows(all)}
}

// percent has fixed decimals, so that a column's margins line up.
func percent(fraction float64) string { return report.Fixed(2)(100*fraction) + "%" }

func (r Result) find(policy Policy, slowSeconds int) *Incident {
	return &r.Incidents[slices.IndexFunc(r.Incidents, func(in Incident) bool { return in.Policy == policy && in.SlowSeconds == slowSeconds })]
}

func (r Result) explainCascade(out *report.Report) {
	failed := func(policy Policy, seconds int) string { return percent(r.find(policy, seconds).Failed.Value()) }
	summary := "Eager rebalancing did not cascade."
	if cascades := r.find(eager, briefSeconds).Cascades; cascades.Hits > 0 {
		summary = fmt.Sprintf("Eager rebalancing cascaded in %s of %s: copies overload the nodes that receive them, which start moves of their own, "+
			"long after the slow node has recovered.", report.Count(cascades.Hits), report.Plural(cascades.Trials, "trial"))
	}
	out.Notef("A slowdown of %d s fails %s of requests if left alone, and %s with eager moves. %s When the slowdown lasts, %s fail if left alone, and %s with cautious moves.",
		briefSeconds, failed(never, briefSeconds), failed(eager, briefSeconds), summary, failed(never, lastingSeconds), failed(cautious, lastingSeconds))
	var counts []string
	for _, in := range r.Tipping {
		counts = append(counts, fmt.Sprintf("%s at %s", report.Count(in.Cascades.Hits), report.Percent(in.Utilization)))
	}
	out.Notef("Spare capacity decides it. Of %s, the brief slowdown made eager cascade in %s utilization.", report.Plural(r.Config.Trials, "trial"), report.And(counts))
}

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
		Caption: "The mean over all trials. Overload that remains once the slow node has caught up is the rebalancer's own doing.",
	}
}
