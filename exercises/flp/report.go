package flp

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/benor"
)

var hundredths = report.Fixed(2)

// Report describes the stall, and then the approaches that circumvent the theorem.
func (r Result) Report() *report.Report {
	out := report.New("flp", "FLP: delays alone can keep consensus from deciding")
	out.Notef("Can message delays alone keep consensus from deciding, and what restores termination?")
	r.addStall(out)
	r.addApproaches(out)
	out.InDetails(func() { r.addSizes(out) })
	out.Notef("This illustrates the FLP theorem and does not prove it. Fischer, Lynch and Paterson (1985) prove that, in an " +
		"asynchronous system, every deterministic protocol that is safe and tolerates one crash has a run that never decides.")
	r.addChecks(out)
	if r.Config.Nodes < 7 {
		out.Suggest("dsx flp --nodes 7", "each added node doubles Ben-Or's rounds against the adversary")
	} else {
		out.Suggest("dsx flp --nodes 3", "each node fewer halves Ben-Or's rounds against the adversary")
	}
	out.Suggest("dsx paxos", "follow Paxos message by message")
	out.Suggest("dsx generals", "agreement when messages are lost or nodes lie")
	return out
}

func (r Result) addStall(out *report.Report) {
	s := r.Stall
	out.Summarize("nodes", report.Int(r.Config.Nodes))
	out.Summarize("rounds", report.Int(r.Config.Rounds))
	out.Summarize("undecided_rounds", report.Int(s.Undecided))
	out.Summarize("chosen_at_ms", report.Millis(s.ChosenAt))
	out.Summarize("messages_sent", report.Int(s.Audit.Sent))
	out.Summarize("messages_delivered", report.Int(s.Audit.Delivered))
	out.Summarize("longest_delay_ms", report.Millis(s.LongestDelay))
	out.Notef("1. Paxos chose no value for %s while an adversary delayed its messages. Then the adversary stopped, and %s was "+
		"chosen after %s of simulated time. Of %s, %s arrived, and none took more than %s.",
		report.Plural(s.Undecided, "round"), s.Chosen, report.Duration(s.ChosenAt),
		report.Plural(s.Audit.Sent, "message"), report.Count(s.Audit.Delivered), report.Duration(s.LongestDelay))
	out.Notef("Among %d nodes, A proposes the value %s and B proposes %s. A round is a ballot (proposal number) that gets a majority "+
		"of promises. The adversary delays each accept message until a timeout has led its receiver to promise a higher ballot.",
		r.Config.Nodes, proposals[0], proposals[1])
	out.Add(&report.Figure{
		Name: "stall", Title: "The first rounds against the adversary", Picture: s.FirstRounds, InTerminal: true,
		Caption: "Labels: " + strings.Join(symbolKey, "; ") + ". Only prepare, promise and accept messages are drawn.",
	})
}

func addSampleColumns[T any](columns *report.Columns[T], sample func(T) Sample) {
	columns.Add("trials", "", func(row T) report.Cell { return report.Int(sample(row).Decided.Trials) })
	columns.Add("decided", "trials decided", func(row T) report.Cell {
		decided := sample(row).Decided
		return report.Int(decided.Hits).ShownAs(report.Count(decided.Hits) + " of " + report.Count(decided.Trials))
	})
	columns.AddMean("mean_rounds", "mean_rounds_margin", "mean rounds", hundredths, func(row T) stats.Mean { return sample(row).Rounds })
	columns.Add("most_rounds", "max rounds", func(row T) report.Cell { return report.Int(sample(row).MaxRounds) }).
		NullUnless(func(row T) bool { return sample(row).Decided.Hits > 0 })
}

// approach is one way to circumvent the theorem. Theory predicts its mean rounds, its maximum, or neither.
type approach struct {
	name, protocol string
	sample         Sample
	predictedMean  float64
	predictedMax   int
}

func (a approach) prediction() string {
	switch {
	case a.predictedMean > 0:
		return fmt.Sprint("mean ", a.predictedMean)
	case a.predictedMax > 0:
		return fmt.Sprint("at most ", a.predictedMax)
	}
	return "unbounded"
}

func (r Result) addApproaches(out *report.Report) {
	approaches := []approach{
		{name: "none", protocol: "Paxos", sample: r.Asynchronous},
		{name: "randomisation", protocol: "Ben-Or", sample: r.Randomised, predictedMean: meanRoundsAgainstAdversary(r.Config.Nodes)},
		{name: "partial synchrony", protocol: "Paxos", sample: r.Synchrony, predictedMax: maxRoundsWithSynchrony},
		{name: "eventual leader", protocol: "Paxos", sample: r.Leader, predictedMax: maxRoundsWithLeader},
	}
	out.Notef("2. Randomisation, partial synchrony and an eventual leader each restore termination. They decided in %s of %s; "+
		"Paxos with none of them decided in %s of %s.",
		report.Count(r.Randomised.Decided.Hits+r.Synchrony.Decided.Hits+r.Leader.Decided.Hits), report.Plural(3*r.Config.Trials, "trial"),
		report.Count(r.Asynchronous.Decided.Hits), report.Count(r.Config.Trials))
	var columns report.Columns[approach]
	columns.Add("way", "added to the model", func(a approach) report.Cell { return report.Text(a.name) })
	columns.Add("protocol", "protocol", func(a approach) report.Cell { return report.Text(a.protocol) })
	addSampleColumns(&columns, func(a approach) Sample { return a.sample })
	columns.Add("", "predicted rounds", func(a approach) report.Cell { return report.Text(a.prediction()) })
	columns.Add("predicted_mean_rounds", "", func(a approach) report.Cell { return report.Float(a.predictedMean) }).
		NullUnless(func(a approach) bool { return a.predictedMean > 0 })
	columns.Add("predicted_most_rounds", "", func(a approach) report.Cell { return report.Int(a.predictedMax) }).
		NullUnless(func(a approach) bool { return a.predictedMax > 0 })
	out.Add(&report.Table{
		Name: "ways", Title: fmt.Sprintf("Rounds to decide, on %d nodes against an adversary; %s", r.Config.Nodes, course.Margins),
		Data: columns.Rows(approaches),
	})
	out.Notef("In Ben-Or's protocol, nodes flip coins, and the adversary can prevent a decision only until all %d coins agree. "+
		"With partial synchrony, it delays nothing after %s, the global stabilization time (GST). With an eventual leader it goes on, "+
		"but from that time an Ω failure detector lets only A start ballots, and only after a rejection. The last two rows count "+
		"rounds from that time. A Paxos trial is undecided if it lasts beyond round %d.",
		r.Config.Nodes, report.Duration(stabilizationTime), trialRounds)
}

func (r Result) addSizes(out *report.Report) {
	var columns report.Columns[Size]
	columns.Add("nodes", "nodes", func(s Size) report.Cell { return report.Int(s.Nodes) })
	columns.Add("tolerated", "crashes tolerated", func(s Size) report.Cell { return report.Int(benor.Tolerated(s.Nodes)) })
	addSampleColumns(&columns, func(s Size) Sample { return s.Sample })
	columns.Add("predicted_mean_rounds", "predicted mean", func(s Size) report.Cell { return report.Float(s.Predicted) }).Format(hundredths)
	out.Add(&report.Table{Name: "benor", Title: "Ben-Or with no adversary: messages arrive in random order", Data: columns.Rows(r.Sizes)})
	bySize := func(y func(Size) (value, margin float64)) []chart.Point {
		return chart.PointsOf(r.Sizes, func(s Size) chart.Point {
			value, margin := y(s)
			return chart.Point{X: float64(s.Nodes), Y: value, Margin: margin}
		})
	}
	out.Add(&report.Figure{
		Name: "benor", Title: "Ben-Or's rounds against the number of nodes",
		Caption: "Mean rounds until every node has decided, on a log scale. Bars are 95% confidence intervals.",
		Picture: chart.Lines{
			X: chart.Axis{Label: "nodes", Whole: true}, Y: chart.Axis{Label: "mean rounds", Log: true},
			Series: []chart.Series{
				{Name: "random order", Style: chart.Dots, Points: bySize(func(s Size) (float64, float64) { return s.Rounds.Value(), s.Rounds.Margin() })},
				{Name: "random order, predicted", Predicted: true, Points: bySize(func(s Size) (float64, float64) { return s.Predicted, 0 })},
				{Name: "adversary", Style: chart.Dots, Points: []chart.Point{{X: float64(r.Config.Nodes), Y: r.Randomised.Rounds.Value(), Margin: r.Randomised.Rounds.Margin()}}},
				{Name: "adversary, predicted", Predicted: true, Points: bySize(func(s Size) (float64, float64) { return meanRoundsAgainstAdversary(s.Nodes), 0 })},
			},
		},
	})
}

func (r Result) addChecks(out *report.Report) {
	a := r.Audit
	out.Check("messages are only delayed, and no node crashes", a.Unfair == "",
		cmp.Or(a.Unfair, fmt.Sprintf("%s of %s arrived", report.Count(a.Delivered), report.Count(a.Sent))))
	out.Check("agreement and validity", a.Unsafe == "", cmp.Or(a.Unsafe, "after each of "+report.Plural(a.Steps, "step")))
	out.Check("Paxos is undecided for as long as asked, and then decides", r.Stall.Undecided >= r.Config.Rounds && r.Stall.Learned,
		report.Plural(r.Stall.Undecided, "round"))
	within := func(s Sample, most int) bool { return s.Decided.Hits == s.Decided.Trials && s.MaxRounds <= most }
	out.Check("partial synchrony and an eventual leader decide within their bounds",
		within(r.Synchrony, maxRoundsWithSynchrony) && within(r.Leader, maxRoundsWithLeader), "")
}
