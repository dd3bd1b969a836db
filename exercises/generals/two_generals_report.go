package generals

import (
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/stats"
)

func (r Result) describeChannels(out *report.Report) {
	last := Channel{Loss: r.Config.Loss, Messages: r.Config.Messages}
	copies, _ := last.plan(false).Chances(last.Loss)
	acks, both := last.plan(true).Chances(last.Loss)
	out.Summarize("copies_exact", report.Float(copies))
	out.Summarize("acks_exact", report.Float(acks))
	if last.Loss == 0 {
		out.Notef("1. With no loss the generals always agree. With any loss at all, the probability that one attacks alone is above zero.")
	} else {
		out.Notef("1. Two generals can never be certain to agree: the last sender cannot know that its message arrived. "+
			"With %s and %s loss, one attacks alone with probability %s if they send copies, and %s if they send acks.",
			report.Plural(last.Messages, "message"), report.Percent(last.Loss), report.Percent(copies), report.Percent(acks))
	}
	var atLoss, atOtherLosses []Channel
	for _, c := range r.Channels {
		if c.Loss == last.Loss {
			atLoss = append(atLoss, c)
		} else {
			atOtherLosses = append(atOtherLosses, c)
		}
	}
	table := channelsTable("Chance that one attacks alone, in "+report.Plural(r.Config.Trials, "trial")+"; "+course.Margins, atLoss, report.People)
	table.Shown, table.Total = 9, int64(len(atLoss))
	table.ShowLast() // the answer is about the last row
	out.Add(table)
	out.Notef("With copies, one general sends every message and attacks; the other attacks if any arrives. With acks, each message acknowledges the one " +
		"before, and a general attacks if all that it expects arrive.")
	out.InDetails(func() {
		if last.Loss > 0 {
			out.Notef("More acks lower the risk only by cancelling the attack: with %s, both attack with probability %s.",
				report.Plural(last.Messages, "message"), report.Percent(both))
		}
		out.Add(r.channelsFigure(), channelsTable("The same probability at other rates of loss", atOtherLosses, report.People))
	})
	out.Add(channelsTable("", r.Channels, report.Programs))
}

func channelsTable(title string, channels []Channel, audience report.Audience) *report.Table {
	var columns report.Columns[Channel]
	columns.Add("loss", "loss", func(c Channel) report.Cell { return report.Float(c.Loss) }).Format(report.Percent)
	columns.Add("messages", "messages", func(c Channel) report.Cell { return report.Int(c.Messages) })
	addPlan := func(name string, acknowledged bool, measured func(Channel) stats.Rate) {
		columns.Add(name+"_rate", name+": measured", func(c Channel) report.Cell { return report.Rate(measured(c)) })
		columns.AddInterval(name, measured)
		columns.Add(name+"_exact", name+": exact", func(c Channel) report.Cell {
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
	return &report.Table{Name: "two_generals", Title: title, For: audience, Data: columns.Rows(channels)}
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
		Caption: "On a lossy channel each message divides the probability by a constant, so it never reaches zero. " +
			"A measured rate of 0 cannot be drawn on the log scale.",
		Picture: chart.Lines{
			X: chart.Axis{Label: "messages", Whole: true}, Series: series,
			Y: chart.Axis{Label: "one attacks alone", Log: r.Config.Loss > 0, Format: report.Percent},
		},
	}
}
