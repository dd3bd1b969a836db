package replication

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/consistency"
)

// designColumns starts a table that has a row per design.
func designColumns() *report.Columns[Outcome] {
	var columns report.Columns[Outcome]
	columns.Add("design", "design", func(o Outcome) report.Cell { return report.Text(o.Design) })
	return &columns
}

// addShare adds a rate that was counted over the whole run, and so has no margin.
func addShare(columns *report.Columns[Outcome], key, title string, rate func(Outcome) stats.Rate) {
	columns.Add(key, title, func(o Outcome) report.Cell { return report.Float(rate(o).Value()) }).Format(report.Percent)
}

var verdictWords = [...]string{consistency.Unknown: "undecided", consistency.Holds: "yes", consistency.Fails: "no"}

// verdict is empty where levels do not apply.
func (o Outcome) verdict(v consistency.Verdict) report.Cell {
	if o.Levels == nil {
		return report.Null().ShownAs("n/a")
	}
	return report.Text(v.String()).ShownAs(verdictWords[v])
}

func (o Outcome) level(l consistency.Level) report.Cell { return o.verdict(o.Levels[l]) }

// milliseconds spells times to about a hundredth of the longest delay.
func (c Config) milliseconds() func(float64) string {
	decimals := 0
	for delay := c.Delay.Max; delay < 100*time.Millisecond; delay *= 10 {
		decimals++
	}
	return report.Fixed(decimals)
}

func (r Result) partitionTable() *report.Table {
	columns := designColumns()
	addShare(columns, "minority_read_rate", "minority reads", func(o Outcome) stats.Rate { return o.Minority.Reads })
	addShare(columns, "minority_update_rate", "minority updates", func(o Outcome) stats.Rate { return o.Minority.Updates })
	addShare(columns, "majority_read_rate", "majority reads", func(o Outcome) stats.Rate { return o.Majority.Reads })
	addShare(columns, "majority_update_rate", "majority updates", func(o Outcome) stats.Rate { return o.Majority.Updates })
	addShare(columns, "crash_read_rate", "", func(o Outcome) stats.Rate { return o.Crash.Reads })
	addShare(columns, "crash_update_rate", "", func(o Outcome) stats.Rate { return o.Crash.Updates })
	columns.Add("lost_writes", "writes lost", func(o Outcome) report.Cell { return report.Int(o.Lost.Hits) })
	columns.Add("acknowledged_writes", "", func(o Outcome) report.Cell { return report.Int(o.Lost.Trials) })
	addShare(columns, "stale_read_rate", "stale reads", func(o Outcome) stats.Rate { return o.Stale })
	columns.Add("converge_ms", "time to converge", func(o Outcome) report.Cell {
		if !o.Converged {
			return report.Null().ShownAs("never")
		}
		return report.Millis(o.Convergence).ShownAs(report.Duration(o.Convergence))
	})
	columns.Add("linearizable", "linearizable", func(o Outcome) report.Cell { return o.level(consistency.Linearizable) })
	return &report.Table{
		Name: "partition", Title: "Share of requests answered on each side of the partition, and consistency over the whole run",
		Data: columns.Rows(r.Outcomes),
	}
}

func (r Result) latencyTable() *report.Table {
	ms := r.Config.milliseconds()
	columns := designColumns()
	addLatency := func(operation string, latency func(Outcome) Latency) {
		columns.Add(operation+"_ms", operation+" (ms)", func(o Outcome) report.Cell {
			measured := latency(o).Measured
			if measured.Margin() == 0 {
				return report.Float(measured.Value())
			}
			return report.Mean(measured, ms)
		}).Format(ms)
		columns.Add(operation+"_margin_ms", "", func(o Outcome) report.Cell { return report.Float(latency(o).Measured.Margin()) })
		columns.Add("predicted_"+operation+"_ms", "predicted "+operation,
			func(o Outcome) report.Cell { return report.Float(latency(o).Predicted) }).Format(ms)
	}
	addLatency("read", func(o Outcome) Latency { return o.Read })
	addLatency("write", func(o Outcome) Latency { return o.Write })
	addShare(columns, "stale_read_rate", "stale reads", func(o Outcome) stats.Rate { return o.FaultFreeStale })
	columns.Add("linearizable", "linearizable", func(o Outcome) report.Cell { return o.verdict(o.FaultFreeLinearizable) })
	return &report.Table{
		Name: "latency", Title: "Mean latency and consistency before any fault; " + course.Margins,
		Data: columns.Rows(r.Outcomes),
	}
}

// levelsTable gives programs a column per level, and people a list of names, which needs no abbreviations.
func (r Result) levelsTable() *report.Table {
	columns := designColumns()
	for _, l := range consistency.Levels() {
		columns.Add(strings.ReplaceAll(l.String(), "-", "_"), "", func(o Outcome) report.Cell { return o.level(l) })
	}
	columns.Add("", "violated", func(o Outcome) report.Cell {
		if o.Levels == nil {
			return report.Text("n/a")
		}
		return report.Text(cmp.Or(o.levelsThat(consistency.Fails), "none"))
	})
	columns.Add("", "undecided", func(o Outcome) report.Cell { return report.TextOrNull(o.levelsThat(consistency.Unknown)) }).
		ShownIf(slices.ContainsFunc(r.Outcomes, func(o Outcome) bool { return o.levelsThat(consistency.Unknown) != "" }))
	return &report.Table{
		Name: "levels", Data: columns.Rows(r.Outcomes),
		Title: fmt.Sprintf("Consistency levels that the whole run violated, of the %d that dsx check tests", len(consistency.Levels())),
	}
}

// levelsThat names the levels that got a verdict.
func (o Outcome) levelsThat(verdict consistency.Verdict) string {
	var names []string
	for _, l := range consistency.Levels() {
		if got, applies := o.Levels[l]; applies && got == verdict {
			names = append(names, l.String())
		}
	}
	return strings.Join(names, ", ")
}

func (r Result) bars(axis chart.Axis, series []string, values func(Outcome) []float64) chart.Bars {
	bars := chart.Bars{Axis: axis, Series: make([]chart.BarSeries, len(series))}
	for _, o := range r.Outcomes {
		bars.Names = append(bars.Names, o.Design)
		for i, value := range values(o) {
			bars.Series[i] = chart.BarSeries{Name: series[i], Values: append(bars.Series[i].Values, value)}
		}
	}
	return bars
}

func (r Result) partitionFigure() *report.Figure {
	return &report.Figure{
		Name: "partition", Title: "What each design answers during the partition, and what it loses",
		Caption: fmt.Sprintf("Updates answered on each side of a partition of %s from %d, and acknowledged writes lost over the whole run.",
			report.Plural(r.Config.minority(), "node"), r.Config.Nodes-r.Config.minority()),
		Picture: r.bars(chart.Axis{Label: "share", Format: report.Percent}, []string{"minority's updates", "majority's updates", "writes lost"},
			func(o Outcome) []float64 {
				return []float64{o.Minority.Updates.Value(), o.Majority.Updates.Value(), o.Lost.Value()}
			}),
	}
}

func (r Result) latencyFigure() *report.Figure {
	return &report.Figure{
		Name: "latency", Title: "What each design costs without faults",
		Caption: "A request that the client's own node answers takes no time. The table's predictions count the round trips that it waits for.",
		Picture: r.bars(chart.Axis{Label: "mean latency (ms)"}, []string{"read", "write"},
			func(o Outcome) []float64 { return []float64{o.Read.Measured.Value(), o.Write.Measured.Value()} }),
	}
}
