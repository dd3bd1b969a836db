package quorum

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/quorum"
)

var hundredths = report.Fixed(2)

func (r Result) addCosts(out *report.Report) {
	var all, shown []Cost
	for _, size := range r.Sizes {
		all = append(all, size.Costs...)
	}
	for _, cost := range all {
		if r.shows(cost.Config) {
			shown = append(shown, cost)
		}
	}
	var columns report.Columns[Cost]
	addPairColumns(&columns, func(c Cost) quorum.Config { return c.Config })
	addLatencyColumns(&columns, "write", func(c Cost) Latency { return c.Write })
	addLatencyColumns(&columns, "read", func(c Cost) Latency { return c.Read })
	columns.Add("destroyed", "", func(c Cost) report.Cell { return report.Int(c.Destroyed()) })
	columns.AddRate("lost_rate", "writes lost", func(c Cost) stats.Rate { return c.Lost })
	columns.Add("lost_bound", "at most", func(c Cost) report.Cell { return report.Float(c.LossBound()) }).Format(report.Percent)
	title := fmt.Sprintf("Latency (ms) against durability, %s (± is the 95%% margin)", report.Plural(r.Config.Trials, "trial"))
	addExcerpted(out, "tradeoff", title, &columns, all, shown)
	if len(shown) < len(all) {
		out.Notef("That is %s of the %s minimal pairs; --format csv gives them all with --table tradeoff or staleness.",
			report.Count(len(shown)), report.Count(len(all)))
	}
	out.Notef("Delays are exponential, with a mean of %s to store a write and %s for any other message. "+
		"As each write is acknowledged, half the replicas (rounded down) are destroyed; \"at most\" is the "+
		"chance that all W which acknowledged are among them.%s",
		report.Duration(meanWrite), report.Duration(meanMessage), r.tradeoffSentence())
}

// tradeoffSentence compares the two ends of the largest size, if it has two.
func (r Result) tradeoffSentence() string {
	costs := slices.MaxFunc(r.Sizes, func(a, b Size) int { return cmp.Compare(a.N, b.N) }).Costs
	if len(costs) < 2 {
		return ""
	}
	first, last := costs[0], costs[len(costs)-1]
	return fmt.Sprintf(" At N = %d, raising W from %d to %d takes lost writes from %s to %s and, as R can fall, "+
		"reads from %s to %s ms. Durability and quick reads go together; writes pay, slowing from %s to %s ms.",
		first.N, first.W, last.W, report.Percent(first.Lost.Value()), report.Percent(last.Lost.Value()),
		hundredths(first.Read.Mean.Value()), hundredths(last.Read.Mean.Value()),
		hundredths(first.Write.Mean.Value()), hundredths(last.Write.Mean.Value()))
}

func (r Result) addStaleness(out *report.Report) {
	var all, shown []Reads
	for _, size := range r.Sizes {
		all = append(all, size.Reads...)
	}
	for _, reads := range all {
		// Overlapping pairs are never stale, so people see them only in the check.
		if r.Config.onePair() || reads.N == 1 || !reads.Overlaps() && r.shows(reads.Config) {
			shown = append(shown, reads)
		}
	}
	var columns report.Columns[Reads]
	addPairColumns(&columns, func(s Reads) quorum.Config { return s.Config })
	columns.AddRate("stale_rate", "stale", func(s Reads) stats.Rate { return s.Stale })
	columns.AddRate("missed_rate", "missed all W", func(s Reads) stats.Rate { return s.Missed })
	columns.Add("missed_formula", "C(N-W,R) / C(N,R)", func(s Reads) report.Cell { return report.Float(s.MissProbability()) }).Format(report.Percent)
	addExcerpted(out, "staleness", "Reads begun as a write is acknowledged, "+report.Plural(r.Config.Trials, "trial"), &columns, all, shown)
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
	out.Notef("%s a read can miss all W replicas that acknowledged. It is stale unless the write has since reached "+
		"one of its own. %s", condition, found)
}

// shows reports whether people see a pair's row.
func (r Result) shows(c quorum.Config) bool {
	// With W = N every pair overlaps, so the pair with R = 1 is shown.
	return r.Config.onePair() || c.R == 1 || slices.Contains(shownSizes(c.N), c.W)
}

// addExcerpted adds a table that holds all rows for programs and some for people.
func addExcerpted[T any](out *report.Report, name, title string, columns *report.Columns[T], all, shown []T) {
	out.Add(&report.Table{Name: name, For: report.Programs, Data: columns.Rows(all)},
		&report.Table{Name: name, Title: title, For: report.People, Data: columns.Rows(shown), Total: int64(len(shown))})
}

func addPairColumns[T any](columns *report.Columns[T], pair func(T) quorum.Config) {
	columns.Add("n", "N", func(row T) report.Cell { return report.Int(pair(row).N) })
	columns.Add("w", "W", func(row T) report.Cell { return report.Int(pair(row).W) })
	columns.Add("r", "R", func(row T) report.Cell { return report.Int(pair(row).R) })
}

func addLatencyColumns(columns *report.Columns[Cost], operation string, latency func(Cost) Latency) {
	columns.AddMean(operation+"_mean_ms", operation+"_mean_margin_ms", operation+" mean", hundredths,
		func(c Cost) stats.Mean { return latency(c).Mean })
	columns.Add(operation+"_p99_ms", operation+" p99", func(c Cost) report.Cell {
		l := latency(c)
		return report.Float(l.P99).ShownAs(report.WithMargin(l.P99, l.P99Margin, report.Fixed(1)))
	})
	columns.Add(operation+"_p99_margin_ms", "", func(c Cost) report.Cell { return report.Float(latency(c).P99Margin) })
}
