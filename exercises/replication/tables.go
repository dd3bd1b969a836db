package replication

import (
	"fmt"
	"strings"
	"time"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/consistency"
)

var designColumn = report.Column{Key: "design", Title: "design"}

func shareColumn(key, title string) report.Column {
	return report.Column{Key: key, Title: title, Format: report.Percent}
}

func shareOf(s stats.Rate) report.Cell { return report.Float(s.Value()) }

func outOf(s stats.Rate) report.Cell {
	return report.Int(s.Hits).ShownAs(report.Count(s.Hits) + "/" + report.Count(s.Trials))
}

var verdictWords = [...]string{consistency.Unknown: "?", consistency.Holds: "yes", consistency.Fails: "no"}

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
	return &report.Table{
		Name: "partition", Title: "If there is a Partition: Availability (share answered on each side) or Consistency",
		Columns: []report.Column{
			designColumn,
			shareColumn("minority_read_rate", "minority reads"), shareColumn("minority_update_rate", "minority updates"),
			shareColumn("majority_read_rate", "majority reads"), shareColumn("majority_update_rate", "majority updates"),
			{Key: "crash_read_rate", For: report.Programs}, {Key: "crash_update_rate", For: report.Programs},
			{Key: "lost_writes", Title: "writes lost"}, {Key: "acknowledged_writes", For: report.Programs},
			shareColumn("stale_read_rate", "stale reads"),
			{Key: "converge_ms", Title: "converges (ms)", Format: report.Significant(3)},
			{Key: "linearizable", Title: "linear."},
		},
		Rows: report.RowsOf(r.Outcomes, func(o Outcome) report.Row {
			converges := report.Null().ShownAs("never")
			if o.Converged {
				converges = report.Millis(o.Convergence)
			}
			return report.Row{
				report.Text(o.Design), shareOf(o.Minority.Reads), shareOf(o.Minority.Updates),
				shareOf(o.Majority.Reads), shareOf(o.Majority.Updates), shareOf(o.Crash.Reads), shareOf(o.Crash.Updates),
				outOf(o.Lost), report.Int(o.Lost.Trials), shareOf(o.Stale), converges, o.level(consistency.Linearizable),
			}
		}),
	}
}

func (r Result) latencyTable() *report.Table {
	ms := r.Config.milliseconds()
	return &report.Table{
		Name: "latency", Title: "Else, before any fault: Latency (mean, with its 95% margin) or Consistency",
		Columns: []report.Column{
			designColumn,
			{Key: "read_ms", Title: "read (ms)"}, {Key: "read_margin_ms", For: report.Programs}, {Key: "predicted_read_ms", Title: "predicted", Format: ms},
			{Key: "write_ms", Title: "write (ms)"}, {Key: "write_margin_ms", For: report.Programs}, {Key: "predicted_write_ms", Title: "predicted", Format: ms},
			shareColumn("stale_read_rate", "stale reads"), {Key: "linearizable", Title: "linearizable"},
		},
		Rows: report.RowsOf(r.Outcomes, func(o Outcome) report.Row {
			row := report.Row{report.Text(o.Design)}
			for _, l := range []Latency{o.Read, o.Write} {
				mean := report.Mean(l.Measured, ms)
				if l.Measured.Margin() == 0 {
					mean = mean.ShownAs(ms(l.Measured.Value()))
				}
				row = append(row, mean, report.Float(l.Measured.Margin()), report.Float(l.Predicted))
			}
			return append(row, shareOf(o.CalmStale), o.verdict(o.CalmLinearizable))
		}),
	}
}

var levelTitles = [...]string{
	consistency.Linearizable: "linear.", consistency.Sequential: "sequential", consistency.Causal: "causal",
	consistency.CausalConvergence: "causal conv.", consistency.WeakCausal: "weak causal",
	consistency.ReadYourWrites: "RYW", consistency.MonotonicReads: "MR", consistency.MonotonicWrites: "MW",
	consistency.WritesFollowReads: "WFR", consistency.Eventual: "eventual",
}

func (r Result) levelsTable() *report.Table {
	columns := []report.Column{designColumn}
	for _, l := range consistency.Levels() {
		columns = append(columns, report.Column{Key: strings.ReplaceAll(l.String(), "-", "_"), Title: levelTitles[l]})
	}
	return &report.Table{
		Name: "levels", Title: "Levels that the whole run left unbroken", Columns: columns,
		Rows: report.RowsOf(r.Outcomes, func(o Outcome) report.Row {
			row := report.Row{report.Text(o.Design)}
			for _, l := range consistency.Levels() {
				row = append(row, o.level(l))
			}
			return row
		}),
	}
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
		Name: "latency", Title: "What each design costs without faults", Caption: "A request that its own node answers alone takes no time.",
		Picture: r.bars(chart.Axis{Label: "mean latency (ms)"}, []string{"read", "write"},
			func(o Outcome) []float64 { return []float64{o.Read.Measured.Value(), o.Write.Measured.Value()} }),
	}
}
