package generals

import (
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/stats"
)

func (r Result) describeChannels(out *report.Report) {
	out.Add(report.Heading("Two generals"))
	out.Notef("A proposes an attack, which fails if one general goes alone. With copies, A sends every message and attacks; " +
		"B attacks if any arrives. With acks, each message confirms the one before, and a general attacks if all that it expects arrives.")
	out.Add(r.channelsTable())
	last := Channel{Loss: r.Config.Loss, Messages: r.Config.Messages}
	copies, _ := last.plan(false).Chances(last.Loss)
	acks, both := last.plan(true).Chances(last.Loss)
	out.Summarize("copies_exact", report.Float(copies))
	out.Summarize("acks_exact", report.Float(acks))
	if last.Loss == 0 {
		out.Notef("With no loss the generals always agree. With any loss at all, the exact chance that one attacks alone is above zero.")
	} else {
		out.Notef("With %s and %s loss, one attacks alone with chance %s by copies and %s by acks. It is never zero, even where no "+
			"trial saw it: whoever sends last cannot know that it arrived. More acks help only by calling off the attack: "+
			"both go ahead with chance %s.", report.Plural(last.Messages, "message"), report.Percent(last.Loss),
			report.Percent(copies), report.Percent(acks), report.Percent(both))
	}
	out.Add(r.channelsFigure())
}

func (r Result) channelsTable() *report.Table {
	var columns report.Columns[Channel]
	columns.Add("loss", "loss", func(c Channel) report.Cell { return report.Float(c.Loss) }).Format(report.Percent)
	columns.Add("messages", "messages", func(c Channel) report.Cell { return report.Int(c.Messages) })
	addPlan := func(name string, acknowledged bool, measured func(Channel) stats.Rate) {
		columns.Add(name+"_rate", name, func(c Channel) report.Cell { return report.Rate(measured(c)) })
		columns.AddInterval(name, measured)
		columns.Add(name+"_exact", "exact", func(c Channel) report.Cell {
			alone, _ := c.plan(acknowledged).Chances(c.Loss)
			return report.Float(alone)
		}).Format(report.Percent)
	}
	addPlan("copies", false, func(c Channel) stats.Rate { return c.Copies })
	addPlan("acks", true, func(c Channel) stats.Rate { return c.Acknowledged })
	columns.Add("acks_both_exact", "acks: both attack", func(c Channel) report.Cell {
		_, both := c.plan(true).Chances(c.Loss)
		return report.Float(both)
	}).Format(report.Percent)
	return &report.Table{
		Name: "two_generals", Data: columns.Rows(r.Channels),
		Title: "Chance that one general attacks alone, " + report.Plural(r.Config.Trials, "trial") + " (± is the 95% margin)",
	}
}

func (r Result) channelsFigure() *report.Figure {
	series := []chart.Series{
		{Name: "copies", Style: chart.Dots}, {Name: "copies, exact", Predicted: true},
		{Name: "acks", Style: chart.Dots}, {Name: "acks, exact", Predicted: true},
	}
	for _, c := range r.Channels {
		if c.Loss != r.Config.Loss {
			continue
		}
		copies, _ := c.plan(false).Chances(c.Loss)
		acks, _ := c.plan(true).Chances(c.Loss)
		for i, y := range []float64{c.Copies.Value(), copies, c.Acknowledged.Value(), acks} {
			series[i].Points = append(series[i].Points, chart.Point{X: float64(c.Messages), Y: y})
		}
	}
	return &report.Figure{
		Name: "disagreement", Title: "Two generals at " + report.Percent(r.Config.Loss) + " loss",
		Caption: "On a lossy channel each message divides the chance by a constant, so it never reaches zero. " +
			"The log scale then has no place for a measured rate of 0.",
		Picture: chart.Lines{
			X: chart.Axis{Label: "messages", Whole: true}, Series: series,
			Y: chart.Axis{Label: "one attacks alone", Log: r.Config.Loss > 0, Format: report.Percent},
		},
	}
}
