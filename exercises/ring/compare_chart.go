package ring

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
)

// drawnFlowSides is the most source servers, and the most destination servers, that fit in the picture.
const drawnFlowSides = 12

func (o *Outcome) figureName(kind string) string {
	return kind + "_" + strings.ReplaceAll(string(o.scheme), "-", "_")
}

func (o *Outcome) loadsFigure(inTerminal bool) *report.Figure {
	series := func(name string, s *layout, loads []int64) chart.BarSeries {
		values := slices.Repeat([]float64{math.NaN()}, len(o.names))
		for _, id := range s.ids {
			values[id] = float64(loads[id])
		}
		return chart.BarSeries{Name: name, Values: values}
	}
	bars := chart.Bars{Names: o.names, Axis: chart.Axis{Label: "keys", Whole: true}, Series: []chart.BarSeries{series("keys", o.before, o.Before)}}
	if o.after != nil {
		bars.Series = []chart.BarSeries{series("before", o.before, o.Before), series("after", o.after, o.After)}
	}
	return &report.Figure{Name: o.figureName("loads"), Title: "Load under " + string(o.scheme), Picture: bars, InTerminal: inTerminal}
}

func (c Comparison) movedFigure() *report.Figure {
	bars := chart.Bars{
		Axis:   chart.Axis{Label: "keys", Whole: true},
		Series: []chart.BarSeries{{Name: "moved"}, {Name: "between those that stay"}},
	}
	for _, o := range c.Outcomes {
		bars.Names = append(bars.Names, string(o.scheme))
		bars.Series[0].Values = append(bars.Series[0].Values, float64(o.Moved))
		bars.Series[1].Values = append(bars.Series[1].Values, float64(o.Reshuffled))
	}
	return &report.Figure{Name: "moved", Title: "Keys moved by each scheme", Picture: bars, InTerminal: true}
}

func (o *Outcome) flowsFigure() *report.Figure {
	givers, moreGivers := o.largest(func(id int) int64 { return o.Lost[id] })
	takers, moreTakers := o.largest(o.gained)
	grid := chart.Grid{RowLabel: "from", ColumnLabel: "to", Kinds: []string{"none", "one of the two leaves or joins", "both stay"}}
	for _, to := range takers {
		grid.Columns = append(grid.Columns, o.names[to])
	}
	grid.Columns = withoutCommonStart(grid.Columns)
	for _, from := range givers {
		cells := make([]chart.Cell, len(takers))
		for i, to := range takers {
			if keys := o.flows[route{int32(from), int32(to)}]; keys > 0 {
				if cells[i] = (chart.Cell{Text: report.Count(keys), Kind: 1}); o.stays[from] && o.stays[to] {
					cells[i].Kind = 2
				}
			}
		}
		grid.Rows, grid.Cells = append(grid.Rows, o.names[from]), append(grid.Cells, cells)
	}
	caption := "Each cell counts the keys that go from the " + o.unit() + " of its row to that of its column."
	if moreGivers || moreTakers {
		caption += " Only those that lose and gain the most are shown."
	}
	return &report.Figure{Name: o.figureName("moves"), Title: "Keys moved under " + string(o.scheme), Caption: caption, Picture: grid}
}

// largest returns, in their own order, the servers with the highest counts above 0.
func (o *Outcome) largest(count func(id int) int64) (ids []int, cut bool) {
	for id := range o.names {
		if count(id) > 0 {
			ids = append(ids, id)
		}
	}
	if len(ids) <= drawnFlowSides {
		return ids, false
	}
	slices.SortStableFunc(ids, func(a, b int) int { return cmp.Compare(count(b), count(a)) })
	return slices.Sorted(slices.Values(ids[:drawnFlowSides])), true
}

// withoutCommonStart drops the start that all names share, up to a mark, when
// many narrow columns would otherwise cut off the part that tells them apart.
func withoutCommonStart(names []string) []string {
	const lettersAcross = 60
	if len(names) == 0 || !slices.ContainsFunc(names, func(name string) bool { return len(name) > lettersAcross/len(names) }) {
		return names
	}
	first, last, shared := slices.Min(names), slices.Max(names), 0
	for i := 0; i < len(first)-1 && first[i] == last[i]; i++ {
		if strings.IndexByte(".:-_", first[i]) >= 0 {
			shared = i + 1
		}
	}
	if shared == 0 {
		return names
	}
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = "…" + name[shared:]
	}
	return short
}
