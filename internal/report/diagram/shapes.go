package diagram

import (
	"slices"

	"example.com/dsx/internal/report/svg"
)

// This file draws the shapes that the diagram and its legend share.

const (
	faint     svg.Color = 0x8b949e
	highlight           = svg.Yellow

	bandHeight = 20.0
	roleTint   = 30
)

var (
	splitColor = svg.Vermillion.Tint(8)
	gridColor  = svg.Rule.Tint(70)
)

// darkStyle recolours what a run may use beyond the palette of package svg, which cannot see the widget's pages.
func darkStyle() string {
	colors := []svg.Color{faint, splitColor, gridColor}
	for _, color := range roleColors {
		colors = append(colors, color.Tint(roleTint))
	}
	return svg.DarkStyle(colors)
}

var dashes = [...]string{"none", "7 4", "2 3", "10 3 2 3"}

func dash(i int) svg.Attr { return svg.Set("stroke-dasharray", dashes[i%len(dashes)]) }

// arrowStyle is the look of a kind of message. Twelve kinds differ without their colours.
type arrowStyle struct {
	color     svg.Color
	thickness float64
	index     int
}

func (d *SpaceTime) arrowStyle(kind string) arrowStyle {
	colors := [...]svg.Color{svg.Blue, svg.Green, svg.Vermillion, svg.Purple, svg.Ink}
	i := max(0, slices.IndexFunc(d.Kinds, func(k MessageKind) bool { return k.Name == kind }))
	if i < len(d.Kinds) && d.Kinds[i].Quiet {
		return arrowStyle{color: faint, thickness: 1.1, index: i}
	}
	return arrowStyle{color: colors[i%len(colors)], thickness: 1.8, index: i}
}

// line draws a message's path, bent through a control point, without its head.
func (p arrowStyle) line(c *svg.Canvas, from, via, to svg.Point, marked bool) {
	path := "M" + from.String() + "Q" + via.String() + " " + to.String()
	if marked {
		c.Path(path, svg.NoFill, svg.Stroke(highlight), svg.Thickness(11))
		p.thickness *= 2
	}
	c.Path(path, svg.NoFill, svg.Stroke(p.color), svg.Thickness(p.thickness), dash(p.index))
}

// head draws an arrowhead at tip that comes from the direction of from: filled, hollow or open.
func (p arrowStyle) head(c *svg.Canvas, from, tip svg.Point) {
	base := toward(tip, from, 5+float64(2.5*p.thickness))
	dx, dy := float64((tip.Y-base.Y)*0.4), float64((base.X-tip.X)*0.4)
	path := "M" + shift(base, dx, dy).String() + "L" + tip.String() + "L" + shift(base, -dx, -dy).String()
	fill := svg.NoFill
	switch p.index % 3 {
	case 0:
		path, fill = path+"Z", svg.Fill(p.color)
	case 1:
		path, fill = path+"Z", svg.Fill(svg.White)
	}
	c.Path(path, fill, svg.Stroke(p.color), svg.Thickness(p.thickness*0.8), svg.Set("stroke-linejoin", "round"))
}

func cross(c *svg.Canvas, at svg.Point, r float64, attrs ...svg.Attr) {
	c.Path("M"+shift(at, -r, -r).String()+"L"+shift(at, r, r).String()+"M"+shift(at, -r, r).String()+"L"+shift(at, r, -r).String(), attrs...)
}

func lossMark(c *svg.Canvas, at svg.Point) {
	cross(c, at, 5, svg.Stroke(svg.Vermillion), svg.Thickness(2.5))
}

// eventMark draws an event of radius r. A loss is drawn on its arrow instead.
func eventMark(c *svg.Canvas, kind EventKind, at svg.Point, r float64) {
	switch kind {
	case Plain:
		c.Circle(at, r-1, svg.Fill(svg.Ink))
	case Timeout:
		c.Circle(at, r+2.5, svg.Fill(svg.White), svg.Stroke(svg.Ink), svg.Thickness(1.8))
		c.Path("M"+shift(at, 0, -r).String()+"L"+at.String()+"L"+shift(at, r-1, 0).String(), svg.NoFill, svg.Stroke(svg.Ink), svg.Thickness(1.5))
	case Crash:
		c.Rect(shift(at, -8, -8), 16, 16, svg.Fill(svg.Vermillion))
		cross(c, at, 4.5, svg.Stroke(svg.White), svg.Thickness(2.2))
	case Restart:
		c.Polygon([]svg.Point{shift(at, 0, -9), shift(at, 9, 7), shift(at, -9, 7)}, svg.Fill(svg.Green), svg.Stroke(svg.Ink))
	}
}

func markedRing(c *svg.Canvas, at svg.Point, r float64) {
	c.Circle(at, r+4, svg.Fill(highlight), svg.Stroke(svg.Ink), svg.Thickness(1.5))
}

var roleColors = [...]svg.Color{svg.Orange, svg.SkyBlue, svg.Purple, svg.Green}

// fillColor is the colour inside a stretch of a lane.
func (d *SpaceTime) fillColor(s stretch) svg.Color {
	if role := slices.Index(d.Roles, s.role); role > 0 {
		return roleColors[(role-1)%len(roleColors)].Tint(roleTint)
	}
	return svg.White
}

// band draws a stretch of a lane.
func (d *SpaceTime) band(c *svg.Canvas, s stretch, left, right, y float64) {
	from, to := svg.Point{X: left, Y: y}, svg.Point{X: right, Y: y}
	switch role := slices.Index(d.Roles, s.role); {
	case s.down:
		c.Line(from, to, svg.Stroke(faint), svg.Thickness(1.5), svg.Set("stroke-dasharray", "2 6"))
	case role <= 0:
		c.Line(from, to, svg.Stroke(svg.Muted), svg.Thickness(1.5))
	default:
		outline := [...]int{1, 0, 2, 3}[(role-1)%len(dashes)]
		edge, thickness := roleColors[(role-1)%len(roleColors)], 1.2
		if outline == 0 {
			edge, thickness = svg.Ink, 2
		}
		c.Rect(shift(from, 0, -bandHeight/2), right-left, bandHeight, svg.Num("rx", 3), svg.Fill(d.fillColor(s)), svg.Stroke(edge), svg.Thickness(thickness), dash(outline))
	}
}

func barrier(c *svg.Canvas, left, right, y float64) {
	c.Line(svg.Point{X: left, Y: y}, svg.Point{X: right, Y: y}, svg.Stroke(svg.Vermillion), svg.Thickness(3), svg.Set("stroke-dasharray", "12 5"))
}

// label writes on a white ground, so that an arrow behind it cannot strike it out.
func label(c *svg.Canvas, at svg.Point, s string, attrs ...svg.Attr) {
	c.Text(at, svg.SmallText, s, append(attrs, svg.Stroke(svg.White), svg.Thickness(5),
		svg.Set("stroke-linejoin", "round"), svg.Set("paint-order", "stroke"))...)
}
