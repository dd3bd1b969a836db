package chart

import (
	"image/color"
	"strings"

	"gonum.org/v1/plot/font"
	plottext "gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"example.com/dsx/internal/report/svg"
)

// plotCanvas lets gonum/plot draw on an svg.Canvas, so that charts share the other
// pictures' fonts and escaping. Plot's y runs upwards, and SVG's downwards.
type plotCanvas struct {
	// Axes and lines need only strokes; they call none of the other methods.
	vg.Canvas

	out       *svg.Canvas
	height    float64
	color     svg.Color
	thickness float64
	dashes    []string
}

func (p *plotCanvas) point(at vg.Point) svg.Point {
	return svg.Point{X: float64(at.X), Y: p.height - float64(at.Y)}
}

// SetColor implements vg.Canvas.
func (p *plotCanvas) SetColor(c color.Color) {
	r, g, b, _ := c.RGBA()
	p.color = svg.Color(r>>8<<16 | g>>8<<8 | b>>8)
}

// SetLineWidth implements vg.Canvas.
func (p *plotCanvas) SetLineWidth(width vg.Length) { p.thickness = float64(width) }

// SetLineDash implements vg.Canvas.
func (p *plotCanvas) SetLineDash(pattern []vg.Length, _ vg.Length) {
	p.dashes = p.dashes[:0]
	for _, length := range pattern {
		p.dashes = append(p.dashes, svg.Number(float64(length)))
	}
}

// Stroke implements vg.Canvas, for straight segments.
func (p *plotCanvas) Stroke(path vg.Path) {
	if p.thickness == 0 {
		return
	}
	var data strings.Builder
	for _, part := range path {
		command := "L"
		if part.Type == vg.MoveComp {
			command = "M"
		}
		data.WriteString(command + p.point(part.Pos).String())
	}
	attrs := []svg.Attr{svg.NoFill, svg.Stroke(p.color), svg.Thickness(p.thickness), svg.Set("stroke-linejoin", "round")}
	if len(p.dashes) > 0 {
		attrs = append(attrs, svg.Set("stroke-dasharray", strings.Join(p.dashes, " ")))
	}
	p.out.Path(data.String(), attrs...)
}

// textHandler measures and writes plot's text on a plotCanvas. A line of it is a box
// that is leading times the font size high.
type textHandler struct {
	plottext.Plain
	plotCanvas *plotCanvas
}

const (
	leading = 1.3
	// middle is how far the baseline lies below the middle of a line, in font sizes.
	middle = 0.35
)

// Extents implements text.Handler.
func (textHandler) Extents(f font.Font) font.Extents {
	return font.Extents{Ascent: f.Size * leading, Height: f.Size * leading}
}

// Box implements text.Handler.
func (textHandler) Box(s string, f font.Font) (width, height, depth vg.Length) {
	return vg.Length(svg.TextWidth(s, float64(f.Size))), f.Size * leading, 0
}

// Draw implements text.Handler, for upright text and for the label of the y axis.
func (l textHandler) Draw(_ vg.Canvas, s string, style plottext.Style, at vg.Point) {
	size, anchor := float64(style.Font.Size), svg.Centered
	if style.XAlign == plottext.XRight {
		anchor = svg.EndingAt
	}
	to, drop := l.plotCanvas.point(at), size*(middle-leading*(0.5+float64(style.YAlign)))
	if style.Rotation != 0 {
		l.plotCanvas.out.Text(svg.Point{Y: drop}, size, s, anchor, svg.Set("transform", "translate("+to.String()+") rotate(-90)"))
		return
	}
	l.plotCanvas.out.Text(svg.Point{X: to.X, Y: to.Y + drop}, size, s, anchor)
}
