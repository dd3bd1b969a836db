package diagram

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/dsx/internal/report/svg"
)

// sampleWidth is the room for a legend's sample, which is drawn around its centre.
const sampleWidth = 36.0

type legendEntry struct {
	name   string
	sample func(c *svg.Canvas, center svg.Point)
}

// drawLegend explains what this picture holds, under the height y, and returns the height reached.
func (l *layout) drawLegend(c *svg.Canvas, y float64) float64 {
	x, y := svg.Width, y+6
	for _, entry := range slices.Concat(l.arrowEntries(), l.laneEntries(), l.eventEntries()) {
		name := svg.Fit(entry.name, svg.SmallText, laneEnd-margin-sampleWidth-8)
		width := sampleWidth + 8 + svg.TextWidth(name, svg.SmallText)
		if x+width > laneEnd {
			x, y = margin, y+lineHeight+4
		}
		entry.sample(c, svg.Point{X: x + sampleWidth/2, Y: y - 5})
		c.Text(svg.Point{X: x + sampleWidth + 8, Y: y}, svg.SmallText, name)
		x += width + 24
	}
	return y + 12
}

func arrowSample(p arrowStyle, dx, dy float64) func(*svg.Canvas, svg.Point) {
	return func(c *svg.Canvas, at svg.Point) {
		p.line(c, shift(at, -dx, dy), at, shift(at, dx-2, -dy), false)
		p.head(c, at, shift(at, dx, -dy))
	}
}

func (l *layout) arrowEntries() (entries []legendEntry) {
	arrows, kinds := l.arrows, l.Kinds
	if len(kinds) == 0 {
		kinds = []MessageKind{{}}
	}
	for _, kind := range kinds {
		if slices.ContainsFunc(arrows, func(a arrow) bool { return a.Kind == kind.Name }) {
			entries = append(entries, legendEntry{cmp.Or(kind.Name, "message"), arrowSample(l.arrowStyle(kind.Name), sampleWidth/2, 0)})
		}
	}
	if i := slices.IndexFunc(arrows, func(a arrow) bool { return a.from == None || a.to == None }); i >= 0 {
		entries = append(entries, legendEntry{"in flight, or with one end outside the picture", arrowSample(l.arrowStyle(arrows[i].Kind), 9, 7)})
	}
	return entries
}

func (l *layout) laneEntries() (entries []legendEntry) {
	var all []stretch
	for row := range l.rows {
		all = append(all, l.stretches(row)...)
	}
	add := func(name string, like stretch) {
		if slices.ContainsFunc(all, func(s stretch) bool { return s.role == like.role && s.down == like.down }) {
			entries = append(entries, legendEntry{name, func(c *svg.Canvas, at svg.Point) {
				l.band(c, like, at.X-sampleWidth/2, at.X+sampleWidth/2, at.Y)
			}})
		}
	}
	for _, role := range l.Roles {
		add(role, stretch{role: role})
	}
	add("down", stretch{down: true})
	for i, s := range l.splits {
		entries = append(entries, legendEntry{fmt.Sprintf("%d. %s", i+1, l.describe(s.network)), func(c *svg.Canvas, at svg.Point) {
			if c.Rect(shift(at, -sampleWidth/2, -bandHeight/2), sampleWidth, bandHeight, svg.Fill(splitColor)); s.groups != nil {
				barrier(c, at.X-sampleWidth/2, at.X+sampleWidth/2, at.Y)
			}
		}})
	}
	return entries
}

func (l *layout) eventEntries() (entries []legendEntry) {
	for kind, name := range [...]string{Timeout: "timeout", Loss: "message lost", Crash: "crash", Restart: "restart"} {
		kind := EventKind(kind)
		if name == "" || !slices.ContainsFunc(l.steps, func(s step) bool { return s.Kind == kind }) {
			continue
		}
		entries = append(entries, legendEntry{name, func(c *svg.Canvas, at svg.Point) {
			if at = shift(at, 8, 0); kind == Loss {
				lossMark(c, at)
			}
			eventMark(c, kind, at, 5)
		}})
	}
	if slices.ContainsFunc(l.steps, func(s step) bool { return s.Marked }) {
		entries = append(entries, legendEntry{cmp.Or(l.Marked, "marked"), func(c *svg.Canvas, at svg.Point) {
			markedRing(c, shift(at, 8, 0), 5)
			eventMark(c, Plain, shift(at, 8, 0), 5)
		}})
	}
	return entries
}
