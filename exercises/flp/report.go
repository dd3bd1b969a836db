package flp

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/benor"
)

var hundredths = report.Fixed(2)

// Report describes the stall, and then the ways out.
func (r Result) Report() *report.Report {
	out := report.New("flp", "FLP: delays alone can keep consensus from deciding")
	r.addStall(out)
	r.addWays(out)
	r.addSizes(out)
	out.Notef("This illustrates the theorem and does not prove it. It shows one scheduler beating one protocol; Fischer, Lynch " +
		"and Paterson (1985) prove that every deterministic protocol which is safe and tolerates one crash has a run that never decides.")
	r.addChecks(out)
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
	out.Notef("Among %d Paxos nodes, A proposes %s and B proposes %s. A round is a ballot that gathers a majority of promises. "+
		"The adversary holds each accept message back until a timeout has led its receiver to promise a higher ballot, and then delivers it.",
		r.Config.Nodes, proposals[0], proposals[1])
	out.Add(&report.Figure{
		Name: "stall", Title: "The first rounds against the adversary", Picture: s.Opening, InTerminal: true,
		Caption: "Labels: " + strings.Join(symbolKey, "; ") + ". Only prepare, promise and accept messages are drawn.",
	})
	out.Notef("Nothing was chosen for %s. Then the adversary stopped, and %s was chosen after %s of simulated time. "+
		"Of %s, %s arrived, and none took more than %s.", report.Plural(s.Undecided, "round"), s.Chosen, report.Duration(s.ChosenAt),
		report.Plural(s.Audit.Sent, "message"), report.Count(s.Audit.Delivered), report.Duration(s.LongestDelay))
}

func addSampleColumns[T any](columns *report.Columns[T], sample func(T) Sample) {
	columns.Add("trials", "", func(row T) report.Cell { return report.Int(sample(row).Decided.Trials) })
	columns.Add("decided", "decided", func(row T) report.Cell {
		decided := sample(row).Decided
		return report.Int(decided.Hits).ShownAs(report.Count(decided.Hits) + " of " + report.Count(decided.Trials))
	})
	columns.AddMean("mean_rounds", "mean_rounds_margin", "mean rounds", hundredths, func(row T) stats.Mean { return sample(row).Rounds })
	columns.Add("most_rounds", "most", func(row T) report.Cell { return report.Int(sample(row).Most) }).
		NullUnless(func(row T) bool { return sample(row).Decided.Hits > 0 })
}

// way is one way around the impossibility result. Theory predicts its mean rounds, its most rounds, or neither.
type way struct {
	name, protocol string
	sample         Sample
	predictedMean  float64
	predictedMost  int
}

func (w way) prediction() string {
	switch {
	case w.predictedMean > 0:
		return fmt.Sprint("mean ", w.predictedMean)
	case w.predictedMost > 0:
		return fmt.Sprint("at most ", w.predictedMost)
	}
	return "no end"
}

func (r Result) addWays(out *report.Report) {
	ways := []way{
		{name: "none", protocol: "Paxos", sample: r.Plain},
		{name: "randomisation", protocol: "Ben-Or", sample: r.Coins, predictedMean: meanRoundsAgainstAdversary(r.Config.Nodes)},
		{name: "partial synchrony", protocol: "Paxos", sample: r.Synchrony, predictedMost: mostRoundsWithSynchrony},
		{name: "eventual leader", protocol: "Paxos", sample: r.Leader, predictedMost: mostRoundsWithLeader},
	}
	var columns report.Columns[way]
	columns.Add("way", "way out", func(w way) report.Cell { return report.Text(w.name) })
	columns.Add("protocol", "protocol", func(w way) report.Cell { return report.Text(w.protocol) })
	addSampleColumns(&columns, func(w way) Sample { return w.sample })
	columns.Add("", "predicted rounds", func(w way) report.Cell { return report.Text(w.prediction()) })
	columns.Add("predicted_mean_rounds", "", func(w way) report.Cell { return report.Float(w.predictedMean) }).
		NullUnless(func(w way) bool { return w.predictedMean > 0 })
	columns.Add("predicted_most_rounds", "", func(w way) report.Cell { return report.Int(w.predictedMost) }).
		NullUnless(func(w way) bool { return w.predictedMost > 0 })
	out.Add(&report.Table{
		Name: "ways", Title: fmt.Sprintf("The ways out, on %d nodes against an adversary (± is the 95%% margin)", r.Config.Nodes),
		Data: columns.Rows(ways),
	})
	out.Notef("Ben-Or's adversary sees every coin once it has fallen, and loses only when all %d fall alike. Under partial synchrony, "+
		"no message is held back after %s. With an eventual leader they still are, but from then on only A begins ballots, and never "+
		"for mere slowness, so there is nothing to wait for. Both count rounds from the one in progress at that time. "+
		"A Paxos trial is undecided if it lasts beyond round %d.", r.Config.Nodes, report.Duration(stabilizationTime), trialRounds)
}

func (r Result) addSizes(out *report.Report) {
	var columns report.Columns[Size]
	columns.Add("nodes", "n", func(s Size) report.Cell { return report.Int(s.Nodes) })
	columns.Add("tolerated", "f", func(s Size) report.Cell { return report.Int(benor.Tolerated(s.Nodes)) })
	addSampleColumns(&columns, func(s Size) Sample { return s.Sample })
	columns.Add("predicted_mean_rounds", "predicted mean", func(s Size) report.Cell { return report.Float(s.Predicted) }).Format(hundredths)
	out.Add(&report.Table{Name: "benor", Title: "Ben-Or with no adversary: each node hears a random n-f", Data: columns.Rows(r.Sizes)})
	bySize := func(y func(Size) (value, margin float64)) []chart.Point {
		return chart.PointsOf(r.Sizes, func(s Size) chart.Point {
			value, margin := y(s)
			return chart.Point{X: float64(s.Nodes), Y: value, Margin: margin}
		})
	}
	out.Add(&report.Figure{
		Name: "benor", Title: "What Ben-Or pays for needing no clock",
		Caption: "Mean rounds until every node has decided, on a log scale. Bars are 95% margins.",
		Picture: chart.Lines{
			X: chart.Axis{Label: "nodes", Whole: true}, Y: chart.Axis{Label: "mean rounds", Log: true},
			Series: []chart.Series{
				{Name: "random order", Style: chart.Dots, Points: bySize(func(s Size) (float64, float64) { return s.Rounds.Value(), s.Rounds.Margin() })},
				{Name: "Markov chain", Predicted: true, Points: bySize(func(s Size) (float64, float64) { return s.Predicted, 0 })},
				{Name: "adversary", Style: chart.Dots, Points: []chart.Point{{X: float64(r.Config.Nodes), Y: r.Coins.Rounds.Value(), Margin: r.Coins.Rounds.Margin()}}},
				{Name: "1 + 2^(n-1)", Predicted: true, Points: bySize(func(s Size) (float64, float64) { return meanRoundsAgainstAdversary(s.Nodes), 0 })},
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
	within := func(s Sample, most int) bool { return s.Decided.Hits == s.Decided.Trials && s.Most <= most }
	out.Check("partial synchrony and an eventual leader decide within their bounds",
		within(r.Synchrony, mostRoundsWithSynchrony) && within(r.Leader, mostRoundsWithLeader), "")
}
