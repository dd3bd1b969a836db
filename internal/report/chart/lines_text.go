package chart

import (
	"math"
	"slices"
	"strings"

	"github.com/guptarohit/asciigraph"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/text"
	"example.com/dsx/internal/stats"
)

const (
	textColumns = 64
	textRows    = 12
	// textLabel is the room for the label of a level, to the right of the chart.
	textLabel = 18
)

// strokes draw the first series in a terminal. The first stands for asciigraph's own joined line.
var strokes = [...]rune{'─', '*', '+', 'o', 'x'}

// Text implements report.TextPicture.
func (l Lines) Text(ink report.Ink) string {
	x, y := l.scales(8, 5)
	curves := l.curves(x, y)
	curves = curves[:min(len(curves), len(strokes))]
	rows := textRows
	if steps := len(y.ticks) - 1; steps > 0 {
		rows -= textRows % min(steps, textRows) // puts each tick on a row
	}
	cells := drawCells(curves, x, y, rows)

	labels, tails := make([]string, rows+1), make([]string, rows+1)
	rowOf := func(t tick) int { return rows - nearest(t.unit, rows) }
	indent := 0
	for _, t := range y.ticks {
		labels[rowOf(t)], indent = t.label, max(indent, text.Columns(t.label))
	}
	for _, level := range y.placed(l.Levels) {
		row := rowOf(level)
		tails[row] = strings.TrimPrefix(tails[row]+", "+level.label, ", ")
		cells[row] = []rune(strings.ReplaceAll(string(cells[row]), " ", "┄"))
	}

	var out strings.Builder
	out.WriteString(textLegend(y.Label, curves))
	for row := range cells {
		axis := " │"
		if labels[row] != "" {
			axis = " ┤"
		}
		out.WriteString(padLeft(labels[row], indent) + ink.Paint(report.Faint, axis) + string(cells[row]))
		out.WriteString(" " + ink.Paint(report.Yellow, fitColumns(tails[row], textLabel)) + "\n")
	}
	out.WriteString(textAxis(x, l.Moments, indent+2, ink))
	var left notices
	left.cut(len(curves), len(l.Series), "series")
	return out.String() + textNotice(left, ink)
}

// nearest is the nearest of the places 0 to last.
func nearest(unit float64, last int) int { return int(math.Round(clamp(unit, 0, 1) * float64(last))) }

func (c curve) stroke(i int) rune {
	if c.Style == Dots && i == 0 {
		return '•'
	}
	return strokes[i]
}

// drawCells returns rows+1 rows of characters, from the top.
func drawCells(curves []curve, x, y scale, rows int) [][]rune {
	// One more column than is kept, since asciigraph draws between neighbouring values.
	series := [][]float64{slices.Repeat([]float64{math.NaN()}, textColumns+1)}
	chars := []asciigraph.CharSet{asciigraph.DefaultCharSet}
	for i, c := range slices.Backward(curves) {
		if c.Style != Dots {
			heights := c.heights(x, y, rows)
			series = append(series, append(heights[:1:1], heights...))
			set := asciigraph.DefaultCharSet
			if i > 0 {
				set = asciigraph.CreateCharSet(string(strokes[i]))
			}
			chars = append(chars, set)
		}
	}
	graph := asciigraph.PlotMany(series, asciigraph.Height(rows), asciigraph.LowerBound(0), asciigraph.UpperBound(float64(rows)),
		asciigraph.SeriesChars(chars...))
	var cells [][]rune
	for line := range strings.SplitSeq(graph, "\n") {
		afterAxis := []rune(line[strings.IndexAny(line, "┤┼"):] + strings.Repeat(" ", textColumns))[1:]
		cells = append(cells, afterAxis[:textColumns])
	}
	for i, c := range curves {
		for _, run := range c.runs(x, y) {
			for _, p := range run {
				if (c.Style == Dots || len(run) == 1) && inside(p.X) && inside(p.Y) {
					cells[rows-nearest(p.Y, rows)][nearest(p.X, textColumns-1)] = c.stroke(i)
				}
			}
		}
	}
	return cells
}

// heights has the curve's row in each column. So that spikes show, it takes the
// highest point of a column, or the lowest where that is the more unusual.
func (c curve) heights(x, y scale, rows int) []float64 {
	runs := c.runs(x, y)
	highs := make([]float64, textColumns)
	for column := range highs {
		highs[column] = heightAt(runs, c.Style, float64(column)/(textColumns-1))
	}
	lows := slices.Clone(highs)
	for _, p := range slices.Concat(runs...) {
		switch column := nearest(p.X, textColumns-1); {
		case !inside(p.X):
		case math.IsNaN(highs[column]):
			lows[column], highs[column] = p.Y, p.Y
		default:
			lows[column], highs[column] = min(lows[column], p.Y), max(highs[column], p.Y)
		}
	}
	usualLow, usualHigh := median(lows), median(highs)
	for column, low := range lows {
		if usualLow-low > max(highs[column]-usualHigh, 1/float64(rows)) {
			highs[column] = low
		}
	}
	return onRows(highs, rows)
}

func median(values []float64) float64 {
	known := slices.DeleteFunc(slices.Sorted(slices.Values(values)), math.IsNaN)
	if len(known) == 0 {
		return 0
	}
	return known[stats.QuantileRank(0.5, len(known))-1]
}

// onRows rounds heights to rows. A curve that leaves the chart is drawn up to
// the edge and no further, since along the edge it would seem to level off.
func onRows(heights []float64, rows int) []float64 {
	rounded := make([]float64, len(heights))
	for i, height := range heights {
		rounded[i] = math.NaN()
		near := heights[max(i-1, 0):min(i+2, len(heights))]
		if inside(height) || slices.Min(near) <= 1 && slices.Max(near) >= 0 {
			rounded[i] = math.Round(clamp(height, 0, 1) * float64(rows))
		}
	}
	return rounded
}

// textLegend names the y axis and the series.
func textLegend(label string, curves []curve) string {
	entries := []string{fitColumns(label, report.PageWidth)}
	for i, c := range curves {
		if c.Name != "" {
			entry := "   " + string(c.stroke(i)) + " " + fitColumns(c.Name, 40)
			if last := len(entries) - 1; text.Columns(entries[last]+entry) <= report.PageWidth {
				entries[last] += entry
			} else {
				entries = append(entries, entry)
			}
		}
	}
	if legend := strings.Join(entries, "\n"); legend != "" {
		return legend + "\n"
	}
	return ""
}

// textAxis draws the x axis, and under it a line for each moment.
func textAxis(x scale, moments []Mark, indent int, ink report.Ink) string {
	rule, labels := []rune(strings.Repeat("─", textColumns)), ""
	for _, t := range x.spaced(textColumns-1, func(label string) float64 { return float64(text.Columns(label) + 3) }) {
		column := nearest(t.unit, textColumns-1)
		rule[column] = '┬'
		labels = text.Pad(labels, indent+column-text.Columns(t.label)/2) + t.label + " "
	}
	lines := []string{strings.Repeat(" ", indent-1) + ink.Paint(report.Faint, "└"+string(rule))}
	if label := fitColumns(x.Label, textColumns); text.Columns(labels+" "+label) <= report.PageWidth {
		lines = append(lines, labels+" "+label)
	} else {
		lines = append(lines, labels, padLeft(label, indent+textColumns))
	}
	for _, moment := range x.placed(moments) {
		column, label := indent+nearest(moment.unit, textColumns-1), fitColumns(moment.label, 32)
		if moment.unit > 0.5 {
			lines = append(lines, padLeft(label+" ↑", column+1))
		} else {
			lines = append(lines, padLeft("↑", column+1)+" "+label)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func fitColumns(s string, columns int) string { return text.Fit(s, columns, text.Columns) }

func padLeft(s string, columns int) string {
	return strings.Repeat(" ", max(0, columns-text.Columns(s))) + s
}

func textNotice(left notices, ink report.Ink) string {
	var lines strings.Builder
	for _, notice := range left {
		lines.WriteString(ink.Paint(report.Faint, notice) + "\n")
	}
	return lines.String()
}
