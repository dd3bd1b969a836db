package gossip

import (
	"fmt"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/stats"
)

var oneDecimal, twoDecimals = report.Fixed(1), report.Fixed(2)

// Report describes the result.
func (r Result) Report() *report.Report {
	c := r.Main
	out := report.New("gossip", "Spreading a rumour: push, pull and push-pull")
	out.Summarize("nodes", report.Int(c.Nodes))
	out.Summarize("fanout", report.Int(c.Fanout))
	out.Summarize("loss_rate", report.Float(c.Loss))
	out.Summarize("trials", report.Int(c.Trials))

	out.Notef("One of %s knows a rumour. In each round a caller picks %s at random, and %s of messages are lost. "+
		"With push, nodes that know send it; with pull, nodes that do not know ask for it; push-pull does both.",
		report.Plural(c.Nodes, "node"), report.Plural(c.Fanout, "peer"), report.Percent(c.Loss))
	out.Add(c.modesTable())
	c.explain(out)
	out.Add(c.spreadFigure())
	out.Add(comparisonTable("sizes", "Against the size of the cluster", r.Sizes))
	r.explainGrowth(out)
	out.Add(r.growthFigure())
	out.Add(comparisonTable("settings", "Against fan-out and loss", r.Varied))
	out.Notef("A push is one message and a pull is two, a request and a reply, so a pull has two chances to be lost.")

	fastest, least := c.Modes[0].Fastest, c.leastPushRounds()
	out.Check("push never beats its lower bound", fastest >= least,
		fmt.Sprintf("those who know grow at most %d-fold a round, which takes %s; the fastest took %d", c.Fanout+1, report.Plural(least, "round"), fastest))
	return out
}

// leastPushRounds is what push needs if no call is ever wasted.
func (s Setting) leastPushRounds() (rounds int) {
	for informed := 1; informed < s.Nodes; informed *= s.Fanout + 1 {
		rounds++
	}
	return rounds
}

// isClassic reports whether the published formulas apply.
func (s Setting) isClassic() bool { return s.Fanout == 1 && s.Loss == 0 }

func (c Comparison) perNode(s Sample) float64 { return s.Messages.Value() / float64(c.Nodes) }

func (c Comparison) modesTable() *report.Table {
	nodes := float64(c.Nodes)
	var columns report.Columns[Sample]
	columns.Add("mode", "mode", func(s Sample) report.Cell { return report.Text(s.Mode.String()) })
	columns.AddMean("mean_rounds", "rounds_margin", "rounds", twoDecimals, func(s Sample) stats.Mean { return s.Rounds })
	columns.Add("predicted_rounds", "predicted", func(s Sample) report.Cell { return report.Float(s.Predicted.Rounds) }).Format(twoDecimals)
	columns.Add("formula_rounds", "formula", func(s Sample) report.Cell { return report.Float(s.Mode.LeadingTerms(c.Nodes)) }).
		NullUnless(func(Sample) bool { return c.isClassic() }).Format(twoDecimals).ShownIf(c.isClassic())
	columns.Add("min_rounds", "fastest", func(s Sample) report.Cell { return report.Int(s.Fastest) })
	columns.Add("max_rounds", "slowest", func(s Sample) report.Cell { return report.Int(s.Slowest) })
	columns.Add("mean_messages", "", func(s Sample) report.Cell { return report.Float(s.Messages.Value()) })
	columns.Add("messages_per_node", "messages per node", func(s Sample) report.Cell {
		return report.Float(c.perNode(s)).ShownAs(report.WithMargin(c.perNode(s), s.Messages.Margin()/nodes, twoDecimals))
	})
	columns.Add("messages_per_node_margin", "", func(s Sample) report.Cell { return report.Float(s.Messages.Margin() / nodes) })
	columns.Add("predicted_messages_per_node", "predicted", func(s Sample) report.Cell {
		return report.Float(s.Predicted.Messages / nodes)
	}).Format(twoDecimals)
	return &report.Table{
		Name: "modes", Title: fmt.Sprintf("Until all know: means of %s (± 95%%)", report.Plural(c.Trials, "trial")),
		Data: columns.Rows(c.Modes[:]),
	}
}

// best names the modes with the least cost, and returns that cost.
func (c Comparison) best(cost func(Sample) float64) (string, float64) {
	least := min(cost(c.Modes[0]), cost(c.Modes[1]), cost(c.Modes[2]))
	var names []string
	for _, s := range c.Modes {
		if twoDecimals(cost(s)) == twoDecimals(least) {
			names = append(names, s.Mode.String())
		}
	}
	return report.And(names), least
}

func (c Comparison) explain(out *report.Report) {
	quickest, rounds := c.best(func(s Sample) float64 { return s.Rounds.Value() })
	cheapest, messages := c.best(c.perNode)
	out.Notef("Here %s took the fewest rounds (%s), and %s sent the fewest messages (%s per node). "+
		"Push wastes its last rounds on nodes that already know; pull wastes its first on nodes that do not know yet.",
		quickest, twoDecimals(rounds), cheapest, twoDecimals(messages))
	if c.isClassic() {
		out.Notef("The prediction follows the expected number who know from round to round. The formulas leave out a constant: " +
			"log2 n + ln n for push, log2 n + log2 ln n for pull, and log3 n + log2 ln n for push-pull.")
	}
}

func (r Result) explainGrowth(out *report.Report) {
	first, last := r.Sizes[0], r.Main
	if last.Nodes < 10*first.Nodes {
		return
	}
	var changes []string
	for i, s := range last.Modes {
		changes = append(changes, fmt.Sprintf("%s to %s for %s", oneDecimal(first.Modes[i].Rounds.Value()), oneDecimal(s.Rounds.Value()), s.Mode))
	}
	out.Notef("Rounds grow with the logarithm of the size: with %s times the nodes they go from %s.",
		report.Significant(3)(float64(last.Nodes)/float64(first.Nodes)), report.And(changes))
}

func comparisonTable(name, title string, comparisons []Comparison) *report.Table {
	var columns report.Columns[Comparison]
	columns.Add("nodes", "nodes", func(c Comparison) report.Cell { return report.Int(c.Nodes) })
	columns.Add("fanout", "fan-out", func(c Comparison) report.Cell { return report.Int(c.Fanout) })
	columns.Add("loss_rate", "loss", func(c Comparison) report.Cell { return report.Float(c.Loss) }).Format(report.Percent)
	columns.Add("trials", "trials", func(c Comparison) report.Cell { return report.Int(c.Trials) })
	for i, mode := range modes {
		key := strings.ReplaceAll(mode.String(), "-", "_")
		columns.AddMean(key+"_rounds", key+"_rounds_margin", mode.String(), oneDecimal, func(c Comparison) stats.Mean { return c.Modes[i].Rounds })
		columns.Add(key+"_predicted_rounds", "", func(c Comparison) report.Cell { return report.Float(c.Modes[i].Predicted.Rounds) })
		columns.Add(key+"_messages_per_node", "msgs", func(c Comparison) report.Cell { return report.Float(c.perNode(c.Modes[i])) }).Format(oneDecimal)
	}
	return &report.Table{Name: name, Title: title + ": rounds (± 95%), then messages per node", Data: columns.Rows(comparisons)}
}

func (c Comparison) spreadFigure() *report.Figure {
	lines := chart.Lines{
		X: chart.Axis{Label: "round", Whole: true},
		Y: chart.Axis{Label: "nodes that do not know", Log: true},
	}
	for _, s := range c.Modes {
		series := chart.Series{Name: s.Mode.String()}
		for round, unaware := range s.Unaware {
			if mean := float64(unaware) / float64(c.Trials); mean >= 0.1 { // below that, a few slow trials are all that is left
				series.Points = append(series.Points, chart.Point{X: float64(round), Y: mean})
			}
		}
		lines.Series = append(lines.Series, series)
	}
	return &report.Figure{
		Name: "spread", Title: "Nodes that do not know yet, after each round", Picture: lines, InTerminal: true,
		Caption: "The mean over all trials, on a logarithmic axis. A straight line loses the same fraction in every round.",
	}
}

func (r Result) growthFigure() *report.Figure {
	lines := chart.Lines{X: chart.Axis{Label: "nodes", Log: true}, Y: chart.Axis{Label: "rounds", Zero: true}}
	for i, mode := range modes {
		measured := chart.PointsOf(r.Sizes, func(c Comparison) chart.Point {
			return chart.Point{X: float64(c.Nodes), Y: c.Modes[i].Rounds.Value(), Margin: c.Modes[i].Rounds.Margin()}
		})
		predicted := chart.PointsOf(r.Sizes, func(c Comparison) chart.Point {
			return chart.Point{X: float64(c.Nodes), Y: c.Modes[i].Predicted.Rounds}
		})
		lines.Series = append(lines.Series,
			chart.Series{Name: mode.String(), Points: measured, Style: chart.Dots},
			chart.Series{Name: mode.String() + ", predicted", Points: predicted, Predicted: true})
	}
	return &report.Figure{
		Name: "growth", Title: "Rounds until all know, against the size of the cluster", Picture: lines,
		Caption: "The axis of nodes is logarithmic, so a straight line is logarithmic growth.",
	}
}
