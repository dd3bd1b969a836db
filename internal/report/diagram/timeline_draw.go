package diagram

import (
	"cmp"
	"strconv"

	"example.com/dsx/internal/report/svg"
	"example.com/dsx/internal/report/text"
)

// A timeline's measures, in pixels.
const (
	barHeight   = 28.0
	barPitch    = 44.0
	barPadding  = 6.0
	badgeRadius = 11.0
	nameRoom    = 175.0
)

// Draw implements report.Picture.
func (t *Timeline) Draw() (svg.Image, error) {
	if err := t.validate(); err != nil {
		return svg.Image{}, err
	}
	origin := margin
	for _, span := range t.Spans {
		origin = max(origin, margin+boldWidth*min(svg.TextWidth(text.Printable(t.Lanes[span.Lane]), svg.BodyText), nameRoom)+20)
	}
	s := t.schedule(ruler{
		room: int(svg.Width - origin - 2*margin), gap: 10, labelRooms: []int{470, 280, 190, 140, 105},
		fit: func(label string, room int) string { return svg.Fit(label, svg.SmallText, float64(room)) },
		width: func(s Span) int {
			return int(float64(boldWidth*svg.TextWidth(s.Label, svg.SmallText)) + 3*barPadding)
		},
	})
	var c svg.Canvas
	rowAt := func(row int) float64 { return 8 + float64(barPitch*(float64(row)+0.5)) }
	y := rowAt(len(s.rows)) - barPitch/2
	bottom := y
	s.ticks(func(place int, time string) int {
		width := svg.TextWidth(time, svg.SmallText)
		x := origin + float64(place)
		start := min(x-3, svg.Width-width-2)
		c.Line(svg.Point{X: x, Y: 8}, svg.Point{X: x, Y: bottom + 4}, svg.Stroke(svg.Rule), dash(2))
		c.Text(svg.Point{X: start, Y: bottom + 20}, svg.SmallText, time, svg.Fill(svg.Muted))
		y = bottom + 24
		return place + int(width) + 8 + max(0, int(x+2*width-svg.Width)) // the last may be pushed left
	})
	for row := range s.rows {
		c.Line(svg.Point{X: origin - 8, Y: rowAt(row)}, svg.Point{X: svg.Width - margin, Y: rowAt(row)}, svg.Stroke(svg.Rule))
	}
	for _, b := range s.bars {
		c.Group(func() {
			c.Tooltip(text.Shorten(cmp.Or(b.Tooltip, b.Label), longestSentence))
			drawSpan(&c, b.Span, origin+float64(b.left), origin+float64(b.right), rowAt(b.row))
		}, svg.Set("data-marked", strconv.FormatBool(b.Marked)))
	}
	c.Group(func() {
		for row, label := range abbreviate(s.rows, nameRoom*boldWidth, nameWidth) {
			drawName(&c, svg.Point{X: origin - 20, Y: rowAt(row) + 5}, s.rows[row], label)
		}
	}, namesAttrs(origin-14, bottom)...)
	image := c.Image(s.drawKey(&c, y))
	image.Notice = s.notice()
	return image, nil
}

// drawSpan tells the kinds of span apart by outline and shape as well as by colour.
func drawSpan(c *svg.Canvas, s Span, left, right, y float64) {
	color, thickness, font := svg.Blue, 1.25, []svg.Attr{svg.Centered}
	if s.Ending == Refused {
		color, font = svg.Muted, append(font, svg.Set("text-decoration", "line-through"))
	}
	if s.Marked {
		color, thickness, font = svg.Vermillion, 3.5, append(font, svg.Bold)
	}
	style := []svg.Attr{svg.Fill(color.Tint(14)), svg.Stroke(color), svg.Thickness(thickness)}
	if s.Ending == Refused {
		style = append(style, dash(2))
	}
	top, bottom := y-barHeight/2, y+barHeight/2
	if s.Ending == Unanswered {
		c.Polygon([]svg.Point{{X: left, Y: top}, {X: right - 8, Y: top}, {X: right, Y: y}, {X: right - 8, Y: bottom}, {X: left, Y: bottom}},
			append(style, svg.Dashed)...)
	} else {
		c.Rect(svg.Point{X: left, Y: top}, right-left, barHeight, append(style, svg.Num("rx", 3))...)
	}
	c.Text(svg.Point{X: (left + right) / 2, Y: y + 5}, svg.SmallText, s.Label, font...)
	if s.Order > 0 {
		drawBadge(c, svg.Point{X: left + 2, Y: top - 3}, s.Order)
	}
}

func drawBadge(c *svg.Canvas, at svg.Point, number int) {
	c.Circle(at, badgeRadius, svg.Fill(svg.Ink))
	c.Text(shift(at, 0, 5), svg.SmallText, strconv.Itoa(number), svg.Centered, svg.Fill(svg.White))
}

// drawKey explains the picture under the height y, and returns the height reached.
func (s *schedule) drawKey(c *svg.Canvas, y float64) float64 {
	y += 24
	c.Text(svg.Point{X: margin, Y: y}, svg.SmallText, s.across(), svg.Fill(svg.Muted))
	x := margin + svg.TextWidth(s.across(), svg.SmallText) + 24
	for _, sample := range s.samples() {
		meaning := svg.Fit(sample.Label, svg.SmallText, svg.Width/2)
		width := sampleWidth + 8 + svg.TextWidth(meaning, svg.SmallText)
		if x+width > svg.Width-margin {
			x, y = margin, y+barHeight+8
		}
		if sample.Label = ""; sample.Order > 0 {
			drawBadge(c, svg.Point{X: x + sampleWidth - badgeRadius, Y: y - 5}, sample.Order)
		} else {
			drawSpan(c, sample, x, x+sampleWidth, y-5)
		}
		c.Text(svg.Point{X: x + sampleWidth + 8, Y: y}, svg.SmallText, meaning)
		x += width + 24
	}
	return y + 18
}
