package quorum

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/quorum"
)

var hundredths = report.Fixed(2)

func (r Result) costs() (all []Cost) {
	for _, size := range r.Sizes {
		all = append(all, size.Costs...)
	}
	return all
}

// addTradeOff compares the two ends of the largest size.
func (r Result) addTradeOff(out *report.Report) {
	costs := slices.MaxFunc(r.Sizes, func(a, b Size) int { return cmp.Compare(a.N, b.N) }).Costs
	if first, last := costs[0], costs[len(costs)-1]; len(costs) == 1 {
		out.Notef("Part 2: One replica allows only one pair, so there is no trade-off.")
	} else {
		out.Notef("Part 2: A higher W allows a lower R, so durability and fast reads go together, at the cost of slower writes. "+
			"At N = %d, with half the replicas (rounded down) destroyed right after each write, raising W from %d to %d takes the writes lost from %s to %s. "+
			"The time to read goes from %s to %s ms, and the time to write from %s to %s ms.",
			first.N, first.W, last.W, report.Percent(first.Lost.Value()), report.Percent(last.Lost.Value()),
			hundredths(first.Read.Mean.Value()), hundredths(last.Read.Mean.Value()),
			hundredths(first.Write.Mean.Value()), hundredths(last.Write.Mean.Value()))
	}
	// The answer has an even spread of pairs, and addAllCosts has the rest.
	shown := shownSizes(costs[0].N)
	r.addCosts(out, slices.DeleteFunc(slices.Clone(costs), func(c Cost) bool { return !slices.Contains(shown, c.W) }))
}

// addCosts shows people the means of some pairs.
func (r Result) addCosts(out *report.Report, costs []Cost) {
	var columns report.Columns[Cost]
	addPairColumns(&columns, func(c Cost) quorum.Config { return c.Config })
	columns.Add("", "mean write (ms)", func(c Cost) report.Cell { return report.Mean(c.Write.Mean, hundredths) })
	columns.Add("", "mean read (ms)", func(c Cost) report.Cell { return report.Mean(c.Read.Mean, hundredths) })
	columns.Add("", "replicas destroyed after a write", func(c Cost) report.Cell { return report.Int(c.Destroyed()) })
	columns.Add("", "writes lost", func(c Cost) report.Cell { return report.Rate(c.Lost) })
	out.Add(&report.Table{
		Name: "costs", Title: "Latency and durability in " + report.Plural(r.Config.Trials, "simulated trial") + "; " + course.Margins,
		For: report.People, Data: columns.Rows(costs),
	})
	out.AddDetails(report.Note(fmt.Sprintf("Delays are exponential, with a mean of %s to store a write and %s for any other message. "+
		"As each write is acknowledged, half the replicas (rounded down) are destroyed.", report.Duration(meanWrite), report.Duration(meanMessage))))
}

// addAllCosts gives every size, with percentiles.
func (r Result) addAllCosts(out *report.Report) {
	var columns report.Columns[Cost]
	addPairColumns(&columns, func(c Cost) quorum.Config { return c.Config })
	addLatencyColumns(&columns, "write", func(c Cost) Latency { return c.Write })
	addLatencyColumns(&columns, "read", func(c Cost) Latency { return c.Read })
	columns.Add("destroyed", "", func(c Cost) report.Cell { return report.Int(c.Destroyed()) })
	columns.AddRate("lost_rate", "writes lost", func(c Cost) stats.Rate { return c.Lost })
	columns.Add("lost_bound", "upper bound", func(c Cost) report.Cell { return report.Float(c.LossBound()) }).Format(report.Percent)
	all := r.costs()
	out.Add(&report.Table{Name: "tradeoff", For: report.Programs, Data: columns.Rows(all)}, &report.Details{
		Title: "Latency and durability in full",
		Blocks: []report.Block{
			&report.Table{Name: "tradeoff", Title: "Latency (ms) and durability", For: report.People, Data: columns.Rows(all), Total: int64(len(all))},
			report.Note("The upper bound is the chance that all W replicas which acknowledged a write are among those destroyed."),
		},
	})
}

func (r Result) addStaleness(out *report.Report) {
	var all []Reads
	for _, size := range r.Sizes {
		all = append(all, size.Reads...)
	}
	var columns report.Columns[Reads]
	addPairColumns(&columns, func(s Reads) quorum.Config { return s.Config })
	columns.AddRate("stale_rate", "stale reads", func(s Reads) stats.Rate { return s.Stale })
	columns.AddRate("missed_rate", "reads that missed all W", func(s Reads) stats.Rate { return s.Missed })
	columns.Add("missed_formula", "predicted to miss all W", func(s Reads) report.Cell { return report.Float(s.MissProbability()) }).Format(report.Percent)
	out.Add(&report.Table{
		Name: "staleness", Title: "Reads that begin as a write is acknowledged; " + course.Margins, Data: columns.Rows(all), Total: int64(len(all)),
	})
	if slices.ContainsFunc(all, func(s Reads) bool { return !s.Overlaps() }) {
		r.explainStaleness(out, slices.MaxFunc(all, func(a, b Reads) int { return cmp.Compare(a.Stale.Hits, b.Stale.Hits) }))
	}
}

func (r Result) explainStaleness(out *report.Report, worst Reads) {
	condition, which := "At W + R = N, one short of overlap,", "The worst is"
	if r.Config.onePair() {
		condition, which = "Without overlap", "At"
	}
	found := "No read was stale in this run; more --trials may find one."
	if worst.Stale.Hits > 0 {
		found = fmt.Sprintf("%s N = %d, %s: %s of reads were stale.", which, worst.N, pairName(worst.Config), report.Percent(worst.Stale.Value()))
	}
	out.Notef("%s a read can miss all W replicas that acknowledged. It is then stale (returns the old value), "+
		"unless the write has since reached a replica that it reads. %s", condition, found)
}

func addPairColumns[T any](columns *report.Columns[T], pair func(T) quorum.Config) {
	columns.Add("n", "N", func(row T) report.Cell { return report.Int(pair(row).N) })
	columns.Add("w", "W", func(row T) report.Cell { return report.Int(pair(row).W) })
	columns.Add("r", "R", func(row T) report.Cell { return report.Int(pair(row).R) })
}

func addLatencyColumns(columns *report.Columns[Cost], operation string, latency func(Cost) Latency) {
	columns.AddMean(operation+"_mean_ms", operation+"_mean_margin_ms", "mean "+operation, hundredths,
		func(c Cost) stats.Mean { return latency(c).Mean })
	columns.Add(operation+"_p99_ms", "99% of "+operation+"s within", func(c Cost) report.Cell {
		l := latency(c)
		return report.Float(l.P99).ShownAs(report.WithMargin(l.P99, l.P99Margin, report.Fixed(1)))
	})
	columns.Add(operation+"_p99_margin_ms", "", func(c Cost) report.Cell { return report.Float(latency(c).P99Margin) })
}
