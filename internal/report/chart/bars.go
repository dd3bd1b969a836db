package chart

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/svg"
	"example.com/dsx/internal/report/text"
)

// Bars compares named things, with a level bar for each thing and series.
type Bars struct {
	Names  []string
	Series []BarSeries
	Axis   Axis   // of the values; a linear one includes 0
	Marks  []Mark // reference lines, such as the fair share
}

// BarSeries has a value for each name. One that is missing or not finite has no bar.
type BarSeries struct {
	Name   string
	Values []float64
}

const (
	maxBarNames  = 30
	maxBarSeries = 6
	maxTextBars  = 4 // series, which stand side by side in a terminal
)

func (s BarSeries) value(i int) float64 {
	if i >= len(s.Values) {
		return math.NaN()
	}
	return s.Values[i]
}

// barLayout is the part of Bars that is shown.
type barLayout struct {
	scale
	rows   []int // indexes of names
	series []BarSeries
	left   notices
}

func (b Bars) layOut(mostSeries int, rounded bool) barLayout {
	l := barLayout{series: b.Series[:min(len(b.Series), mostSeries)], rows: make([]int, len(b.Names))}
	l.left.cut(len(l.series), len(b.Series), "series")
	for i := range l.rows {
		l.rows[i] = i
	}
	if len(l.series) == 0 {
		l.rows = nil
	}
	if len(l.rows) > maxBarNames {
		// If there are too many bars, the extreme values are the ones to keep.
		slices.SortStableFunc(l.rows, func(i, j int) int { return cmp.Compare(l.series[0].value(j), l.series[0].value(i)) })
		l.rows = slices.Delete(l.rows, maxBarNames/2, len(l.rows)-maxBarNames/2)
		l.left.addf("Only the %d highest and the %[1]d lowest of %s are shown.", maxBarNames/2, report.Count(len(b.Names)))
	}
	b.Axis.Zero = true
	values := newExtent(b.Axis)
	for _, series := range l.series {
		for _, row := range l.rows {
			values.include(series.value(row))
			if b.Axis.Log {
				values.include(series.value(row) / 2) // leaves the shortest bar some length
			}
		}
	}
	for _, mark := range b.Marks {
		values.include(mark.At)
	}
	l.scale = values.scale(8, rounded)
	return l
}

// span is where the bar of a value starts and ends, between 0 and 1.
func (l *barLayout) span(value float64) (from, to float64) {
	if !l.Log {
		from = clamp(l.unit(0), 0, 1)
	}
	if to = from; l.shows(value) {
		to = clamp(l.unit(value), 0, 1)
	}
	return min(from, to), max(from, to)
}

// valueWidth is the width of the widest value of a series.
func valueWidth[W int | float64](l *barLayout, series BarSeries, measure func(string) W) (width W) {
	for _, row := range l.rows {
		width = max(width, measure(l.formatValue(series.value(row), 4)))
	}
	return width
}

// Draw implements report.Picture.
func (b Bars) Draw() (svg.Image, error) {
	const nameRoom, rowsHeight = 300, 380.0
	var out svg.Canvas
	l := b.layOut(maxBarSeries, true)
	marks := l.placed(b.Marks)
	l.left.cut(len(marks), len(b.Marks), "marks")
	var keys []key
	for i, series := range l.series {
		keys = append(keys, key{name: series.Name, sample: func(left svg.Point) { drawBar(&out, i, left, keyWidth, 14) }})
	}
	top := drawLegend(&out, keys) + marksHeight(marks)

	rows, perRow := float64(max(len(l.rows), 1)), float64(max(len(l.series), 1))
	pitch := clamp(rowsHeight/rows, max(lineHeight+2, 7*perRow+6), 26*perRow+18)
	thickness := pitch * 0.76 / perRow
	// Values stand beside their bars or, if those are thin, in a column per series.
	columns, right := l.valueColumns(thickness < svg.SmallText+1)
	names := axisLayout{names: true}
	for i, row := range l.rows {
		names.ticks = append(names.ticks, tick{unit: 1 - (float64(i)+0.5)/rows, label: svg.Fit(b.Names[row], svg.SmallText+1, nameRoom)})
	}
	bottom := top + pitch*rows + axisHeight
	f := newFrame(&out, top, bottom, right, horizontalAxis(l.scale, right-nameRoom-60), names)
	for i, row := range l.rows {
		for j, series := range l.series {
			from, to := l.span(series.value(row))
			center := f.at(from, names.ticks[i].unit)
			start := svg.Point{X: center.X, Y: center.Y + thickness*(float64(j)-(perRow-1)/2)}
			drawBar(&out, j, start, f.at(to, 0).X-start.X, thickness-1)
			label := svg.Point{X: columns[j], Y: center.Y}
			if thickness >= svg.SmallText+1 {
				label.Y = start.Y
			}
			if label.X > 0 {
				write(&out, label, svg.SmallText, l.formatValue(series.value(row), 4), svg.EndingAt)
			}
		}
	}
	f.drawMarks(marks)
	return finish(&out, bottom, l.left), nil
}

// valueColumns returns where the values of each series end, or 0 if there is
// no room for them, and where the frame ends.
func (l *barLayout) valueColumns(apart bool) (ends []float64, right float64) {
	const gap, most = 14, 330
	ends, right = make([]float64, len(l.series)), svg.Width-margin
	for i, series := range slices.Backward(l.series) {
		ends[i] = svg.Width - margin
		if apart {
			ends[i] = right
		}
		right = min(right, ends[i]-gap-valueWidth(l, series, func(s string) float64 { return svg.TextWidth(s, svg.SmallText) }))
	}
	if right < svg.Width-most {
		return make([]float64, len(l.series)), svg.Width - margin
	}
	return ends, right
}

// drawBar draws from the middle of the left side. Each series has a pattern as well as a colour.
func drawBar(out *svg.Canvas, series int, left svg.Point, length, thickness float64) {
	if length <= 0 {
		return
	}
	// A pattern is a dashed line along the bar, as thick as a part of it.
	patterns := [maxBarSeries]struct {
		dashes string
		part   float64
	}{{"none", 1}, {"3 3", 1}, {"none", 0}, {"none", 0.35}, {"10 4", 1}, {"3 5", 0.35}}
	color, pattern := svg.SeriesColor(series), patterns[series]
	out.Rect(svg.Point{X: left.X, Y: left.Y - thickness/2}, length, thickness, svg.Fill(color.Tint(35)), svg.Stroke(color))
	out.Line(left, svg.Point{X: left.X + length, Y: left.Y},
		svg.Stroke(color), svg.Thickness(thickness*pattern.part), svg.Set("stroke-dasharray", pattern.dashes))
}

// Text implements report.TextPicture. The series stand side by side, on one scale.
func (b Bars) Text(ink report.Ink) string {
	const nameRoom, longestBar = 24, 50
	l := b.layOut(maxTextBars, false)
	if len(l.rows) == 0 {
		return ""
	}
	lines := make([]string, 1+len(l.rows)) // a heading, then the rows
	nameWidth := 0
	for i, row := range l.rows {
		lines[i+1] = fitColumns(b.Names[row], nameRoom)
		nameWidth = max(nameWidth, text.Columns(lines[i+1]))
	}
	for i := range lines {
		lines[i] = " " + text.Pad(lines[i], nameWidth)
	}
	digits := 0
	for _, series := range l.series {
		digits = max(digits, valueWidth(&l, series, text.Columns))
	}
	length := min((report.PageWidth-1-nameWidth)/len(l.series)-digits-3, longestBar)
	marks := l.placed(b.Marks)
	for _, series := range l.series {
		lines[0] += "  " + text.Pad(fitColumns(series.Name, digits+1+length), digits+1+length)
		for i, row := range l.rows {
			value := series.value(row)
			lines[i+1] += "  " + padLeft(l.formatValue(value, 4), digits) + " " + ink.Paint(report.Blue, l.textBar(value, marks, length))
		}
	}
	if strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	for _, mark := range marks {
		lines = append(lines, strings.Repeat(" ", nameWidth+3)+"┊ "+fitColumns(mark.label, 60))
	}
	return strings.Join(lines, "\n") + "\n" + textNotice(l.left, ink)
}

func (l *barLayout) textBar(value float64, marks []tick, length int) string {
	from, to := l.span(value)
	cells := []rune(strings.Repeat(" ", length))
	for i := nearest(from, length); i < nearest(to, length); i++ {
		cells[i] = '■'
	}
	for _, mark := range marks {
		if length > 0 {
			cells[max(nearest(mark.unit, length)-1, 0)] = '┊'
		}
	}
	return string(cells)
}
