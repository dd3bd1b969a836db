package chart

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	plottext "gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"example.com/dsx/internal/report/svg"
)

const (
	margin     = 16.0
	lineHeight = 20.0
	// axisHeight is the room for the ticks and the label of the x axis.
	axisHeight = 60.0
)

// frame is a pair of axes, each running from 0 to 1, and the area between them.
type frame struct {
	*plotCanvas
	plot *plot.Plot
	area draw.Canvas
}

// axisLayout is what one axis of a frame shows.
type axisLayout struct {
	label string
	ticks []tick
	// names says that the ticks name things rather than measure them.
	names bool
}

// newFrame draws axes and grid lines from top to bottom, and from the left margin to right.
func newFrame(out *svg.Canvas, top, bottom, right float64, x, y axisLayout) frame {
	f := frame{plotCanvas: &plotCanvas{out: out, height: bottom}, plot: plot.New()}
	f.plot.BackgroundColor = nil
	f.rule(&f.plot.X, x, right-200)
	f.rule(&f.plot.Y, y, bottom-top-axisHeight)
	page := draw.Canvas{Canvas: f.plotCanvas, Rectangle: vg.Rectangle{
		Min: vg.Point{X: margin, Y: margin / 2}, Max: vg.Point{X: vg.Length(right), Y: vg.Length(bottom - top)},
	}}
	f.area = f.plot.DataCanvas(page)
	for _, t := range x.ticks {
		out.Line(f.at(t.unit, 0), f.at(t.unit, 1), svg.Stroke(svg.Rule.Tint(70)))
	}
	for _, t := range y.ticks {
		if !y.names {
			out.Line(f.at(0, t.unit), f.at(1, t.unit), svg.Stroke(svg.Rule.Tint(70)))
		}
	}
	f.plot.Draw(page)
	return f
}

func (f frame) rule(axis *plot.Axis, r axisLayout, length float64) {
	restyle := func(style *plottext.Style, size font.Length) {
		style.Font.Size, style.Handler = size, textHandler{plotCanvas: f.plotCanvas}
	}
	restyle(&axis.Label.TextStyle, svg.BodyText)
	restyle(&axis.Tick.Label, svg.SmallText+1)
	axis.Label.Text, axis.Label.Padding = svg.Fit(r.label, svg.BodyText, length), 6
	axis.Min, axis.Max, axis.Padding = 0, 1, 0
	axis.LineStyle = draw.LineStyle{Color: svg.Muted, Width: 1}
	axis.Tick.LineStyle, axis.Tick.Length = axis.LineStyle, 5
	var ticks plot.ConstantTicks
	for _, t := range r.ticks {
		ticks = append(ticks, plot.Tick{Value: t.unit, Label: t.label})
	}
	axis.Tick.Marker = ticks
}

// at is the pixel of a place on the two axes.
func (f frame) at(x, y float64) svg.Point {
	return f.point(vg.Point{X: f.area.X(x), Y: f.area.Y(y)})
}

// horizontalAxis lays out the x axis, with labels that stay apart.
func horizontalAxis(s scale, length float64) axisLayout {
	return axisLayout{label: s.Label, ticks: s.spaced(length, func(label string) float64 { return svg.TextWidth(label, svg.BodyText) + 10 })}
}

// write puts text with the middle of its height at a point.
func write(out *svg.Canvas, at svg.Point, size float64, s string, attrs ...svg.Attr) {
	out.Text(svg.Point{X: at.X, Y: at.Y + size*middle}, size, s, attrs...)
}

var markStyle = []svg.Attr{svg.Stroke(svg.Ink), svg.Thickness(1.5), svg.Set("stroke-dasharray", "2 4")}

// marksHeight is the height that drawMarks needs above the frame.
func marksHeight(marks []tick) float64 { return lineHeight * float64(len(marks)) }

// drawMarks draws upright marks. Each label has a row of its own, ordered so that no line crosses one.
func (f frame) drawMarks(marks []tick) {
	split := len(marks)
	if i := slices.IndexFunc(marks, func(t tick) bool { return t.unit > 0.5 }); i >= 0 {
		split = i
	}
	for i, mark := range marks {
		head := f.at(mark.unit, 1)
		row, side, anchor := split-i, 1.0, svg.Set("text-anchor", "start")
		if i >= split {
			row, side, anchor = i+1, -1, svg.EndingAt
		}
		head.Y -= lineHeight * float64(row)
		f.out.Line(f.at(mark.unit, 0), head, markStyle...)
		room := f.at(0.5, 0).X - margin
		if i < split {
			room = svg.Width - margin - head.X
			if split < len(marks) {
				room = f.at(marks[split].unit, 0).X - head.X
			}
		}
		write(f.out, svg.Point{X: head.X + 6*side, Y: head.Y + 8}, svg.SmallText, svg.Fit(mark.label, svg.SmallText, room-12), anchor)
	}
}

// levelsWidth is the width that drawLevels needs to the right of the frame.
func levelsWidth(levels []tick) float64 {
	const widest = 220
	room := 0.0
	for _, level := range levels {
		room = max(room, svg.TextWidth(svg.Fit(level.label, svg.SmallText, widest), svg.SmallText)+10)
	}
	return room
}

// drawLevels draws level marks, and pushes apart the labels of those that lie close.
func (f frame) drawLevels(levels []tick) {
	floor, ceiling := f.at(1, 0).Y, f.at(1, 1).Y
	for i, level := range levels {
		end := f.at(1, level.unit)
		f.out.Line(f.at(0, level.unit), end, markStyle...)
		y := min(max(end.Y, ceiling+lineHeight*float64(len(levels)-1-i)), floor)
		write(f.out, svg.Point{X: end.X + 8, Y: y}, svg.SmallText, svg.Fit(level.label, svg.SmallText, levelsWidth(levels)-9))
		floor = y - lineHeight
	}
}

// key is one entry of a legend. Its sample is drawn keyWidth wide, from the middle of its left side.
type key struct {
	name   string
	sample func(left svg.Point)
}

const keyWidth = 34.0

// drawLegend sets the keys in rows from the top, and returns the height that they take.
func drawLegend(out *svg.Canvas, keys []key) float64 {
	const gap, row, widest = 16, 24, 470
	at, height := svg.Point{X: margin, Y: row / 2}, margin/2
	for _, k := range keys {
		if k.name == "" {
			continue
		}
		name := svg.Fit(k.name, svg.BodyText, widest)
		width := keyWidth + 7 + svg.TextWidth(name, svg.BodyText)
		if at.X+width > svg.Width-margin {
			at = svg.Point{X: margin, Y: at.Y + row}
		}
		k.sample(at)
		write(out, svg.Point{X: at.X + keyWidth + 7, Y: at.Y}, svg.BodyText, name)
		at.X, height = at.X+width+gap, at.Y+row
	}
	return height
}

// shapes are the outlines of markers, to tell apart what colour alone would not. The first is a circle.
var shapes = [...][]svg.Point{
	nil,
	{{X: -.9, Y: -.9}, {X: .9, Y: -.9}, {X: .9, Y: .9}, {X: -.9, Y: .9}},
	{{Y: -1.3}, {X: 1.2, Y: .9}, {X: -1.2, Y: .9}},
	{{Y: -1.3}, {X: 1.2}, {Y: 1.3}, {X: -1.2}},
	{{Y: 1.3}, {X: 1.2, Y: -.9}, {X: -1.2, Y: -.9}},
	{{X: -1.1, Y: -1.1}, {X: 1.1, Y: -1.1}, {X: -1.1, Y: 1.1}, {X: 1.1, Y: 1.1}},
	{{Y: -1.6}, {X: .4, Y: -.4}, {X: 1.6}, {X: .4, Y: .4}, {Y: 1.6}, {X: -.4, Y: .4}, {X: -1.6}, {X: -.4, Y: -.4}},
}

func drawShape(out *svg.Canvas, shape int, center svg.Point, attrs ...svg.Attr) {
	const radius = 4.5
	corners := slices.Clone(shapes[shape%len(shapes)])
	if corners == nil {
		out.Circle(center, radius, attrs...)
		return
	}
	for i, corner := range corners {
		corners[i] = svg.Point{X: center.X + radius*corner.X, Y: center.Y + radius*corner.Y}
	}
	out.Polygon(corners, attrs...)
}

func finish(out *svg.Canvas, height float64, left notices) svg.Image {
	image := out.Image(height)
	image.Notice = left.String()
	return image
}
