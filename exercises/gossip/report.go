package gossip

import (
	"fmt"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/gossip"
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

	out.Notef("One node has a rumour, and nodes call only random peers. How many rounds and messages does it take to inform all of them?")
	out.Notef("There are %s. In each round a caller picks %s at random, and %s of messages are lost. "+
		"With push, informed nodes send the rumour; with pull, uninformed nodes ask for it; push-pull does both.",
		report.Plural(c.Nodes, "node"), report.Plural(c.Fanout, "peer"), report.Percent(c.Loss))
	c.describeModes(out)
	out.Add(r.growthAnswer(), comparisonTable("sizes", "By the size of the cluster", r.Sizes), r.growthFigure())
	out.Add(r.settingsAnswer(), comparisonTable("settings", "By fan-out and loss", r.Varied))

	fastest, least := c.Modes[0].MinRounds, c.leastPushRounds()
	out.Check("push never beats its lower bound", fastest >= least,
		fmt.Sprintf("informed nodes grow at most %d-fold a round, which takes %s; the fastest trial took %d",
			c.Fanout+1, report.Plural(least, "round"), fastest))
	if c.Nodes < 100_000 {
		out.Suggest("dsx gossip --nodes 100000", "a much larger cluster needs only a few more rounds")
	}
	if c.isClassic() {
		out.Suggest("dsx gossip --fanout 3 --loss 20%", "make up for lost messages with more calls")
	} else {
		out.Suggest("dsx gossip --details", "the classic model, with its formulas and a chart")
	}
	out.Suggest("dsx swim", "gossip inside a membership protocol")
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
	columns.AddMean("mean_rounds", "rounds_margin", "mean rounds", twoDecimals, func(s Sample) stats.Mean { return s.Rounds })
	columns.Add("predicted_rounds", "predicted rounds", func(s Sample) report.Cell { return report.Float(s.Predicted.Rounds) }).Format(twoDecimals)
	columns.Add("formula_rounds", "", func(s Sample) report.Cell { return report.Float(s.Mode.LeadingTerms(c.Nodes)) }).
		NullUnless(func(Sample) bool { return c.isClassic() })
	columns.Add("min_rounds", "min rounds", func(s Sample) report.Cell { return report.Int(s.MinRounds) })
	columns.Add("max_rounds", "max rounds", func(s Sample) report.Cell { return report.Int(s.MaxRounds) })
	columns.Add("mean_messages", "", func(s Sample) report.Cell { return report.Float(s.Messages.Value()) })
	columns.Add("messages_per_node", "messages per node", func(s Sample) report.Cell {
		return report.Float(c.perNode(s)).ShownAs(report.WithMargin(c.perNode(s), s.Messages.Margin()/nodes, twoDecimals))
	})
	columns.Add("messages_per_node_margin", "", func(s Sample) report.Cell { return report.Float(s.Messages.Margin() / nodes) })
	columns.Add("predicted_messages_per_node", "predicted messages", func(s Sample) report.Cell {
		return report.Float(s.Predicted.Messages / nodes)
	}).Format(twoDecimals)
	return &report.Table{
		Name: "modes", Title: fmt.Sprintf("Until all nodes are informed: means of %s; %s", report.Plural(c.Trials, "trial"), course.Margins),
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

func (c Comparison) describeModes(out *report.Report) {
	quickest, rounds := c.best(func(s Sample) float64 { return s.Rounds.Value() })
	cheapest, messages := c.best(c.perNode)
	out.Notef("1. Here %s took the fewest rounds (%s), and %s sent the fewest messages (%s per node). "+
		"Late in a run most pushes reach informed nodes; early in a run most pulls ask uninformed ones. "+
		"The predictions follow the expected number of informed nodes from round to round.",
		quickest, twoDecimals(rounds), cheapest, twoDecimals(messages))
	out.Add(c.modesTable())
	if c.isClassic() {
		rounds := func(mode gossip.Mode) string { return twoDecimals(mode.LeadingTerms(c.Nodes)) }
		out.InDetails(func() {
			out.Notef("For n nodes, the published formulas for the rounds leave out a constant. They are log2 n + ln n = %s for push, "+
				"log2 n + log2 ln n = %s for pull, and log3 n + log2 ln n = %s for push-pull.", rounds(gossip.Push), rounds(gossip.Pull), rounds(gossip.PushPull))
		})
	}
	out.AddDetails(c.spreadFigure())
}

// roundsChange says how each mode's mean rounds differ between two settings.
func roundsChange(from, to Comparison) string {
	var changes []string
	for i, mode := range modes {
		changes = append(changes, fmt.Sprintf("%s to %s for %s", oneDecimal(from.Modes[i].Rounds.Value()), oneDecimal(to.Modes[i].Rounds.Value()), mode))
	}
	return report.And(changes)
}

func (r Result) growthAnswer() report.Note {
	first, last := r.Sizes[0], r.Main
	if last.Nodes < 10*first.Nodes {
		return "2. This cluster is too small to show how the rounds grow with its size."
	}
	return report.Note(fmt.Sprintf("2. Rounds grow with the logarithm of the size: with %s times the nodes they go from %s.",
		report.Significant(3)(float64(last.Nodes)/float64(first.Nodes)), roundsChange(first, last)))
}

func (r Result) settingsAnswer() report.Note {
	lossless, lossiest := r.Varied[0], r.Varied[len(r.Varied)-1]
	return report.Note(fmt.Sprintf("3. A larger fan-out (peers called per round) saves rounds, and loss adds them: at fan-out %d, from no loss to %s they go from %s. "+
		"A pull needs two messages to arrive, the request and the reply.", lossiest.Fanout, report.Percent(lossiest.Loss), roundsChange(lossless, lossiest)))
}

func comparisonTable(name, title string, comparisons []Comparison) *report.Table {
	var columns report.Columns[Comparison]
	columns.Add("nodes", "nodes", func(c Comparison) report.Cell { return report.Int(c.Nodes) })
	columns.Add("fanout", "fan-out", func(c Comparison) report.Cell { return report.Int(c.Fanout) })
	columns.Add("loss_rate", "loss", func(c Comparison) report.Cell { return report.Float(c.Loss) }).Format(report.Percent)
	columns.Add("trials", "trials", func(c Comparison) report.Cell { return report.Int(c.Trials) })
	for i, mode := range modes {
		key := strings.ReplaceAll(mode.String(), "-", "_")
		columns.AddMean(key+"_rounds", key+"_rounds_margin", mode.String()+" rounds", oneDecimal,
			func(c Comparison) stats.Mean { return c.Modes[i].Rounds })
		columns.Add(key+"_predicted_rounds", "", func(c Comparison) report.Cell { return report.Float(c.Modes[i].Predicted.Rounds) })
		columns.Add(key+"_messages_per_node", mode.String()+" messages",
			func(c Comparison) report.Cell { return report.Float(c.perNode(c.Modes[i])) }).Format(oneDecimal)
	}
	return &report.Table{Name: name, Title: title + ": mean rounds, and messages per node", Data: columns.Rows(comparisons)}
}

func (c Comparison) spreadFigure() *report.Figure {
	lines := chart.Lines{
		X: chart.Axis{Label: "round", Whole: true},
		Y: chart.Axis{Label: "uninformed nodes", Log: true},
	}
	for _, s := range c.Modes {
		series := chart.Series{Name: s.Mode.String()}
		for round, uninformed := range s.Uninformed {
			if mean := float64(uninformed) / float64(c.Trials); mean >= 0.1 { // below that, a few slow trials are all that is left
				series.Points = append(series.Points, chart.Point{X: float64(round), Y: mean})
			}
		}
		lines.Series = append(lines.Series, series)
	}
	return &report.Figure{
		Name: "spread", Title: "Uninformed nodes after each round", Picture: lines, InTerminal: true,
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
		Name: "growth", Title: "Rounds until all nodes are informed, against the size of the cluster", Picture: lines,
		Caption: "The axis of nodes is logarithmic, so a straight line is logarithmic growth.",
	}
}
