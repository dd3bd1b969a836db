package chart

import (
	"math"
	"slices"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/svg"
)

// dial is one circle of the picture.
type dial struct {
	out    *svg.Canvas
	center svg.Point
}

func (d dial) at(turn, radius float64) svg.Point {
	sin, cos := math.Sincos(2 * math.Pi * turn)
	return svg.Point{X: d.center.X + radius*sin, Y: d.center.Y - radius*cos}
}

// curve is the path data of an arc.
func (d dial) curve(from, to, radius float64) string {
	if to-from > 0.5 { // SVG cannot draw a whole circle as one arc
		return d.curve(from, (from+to)/2, radius) + d.curve((from+to)/2, to, radius)
	}
	r := svg.Number(radius)
	return "M" + d.at(from, radius).String() + "A" + r + " " + r + " 0 0 1 " + d.at(to, radius).String()
}

func (d dial) drawCenter(lines []string) {
	for i, line := range lines {
		attrs := []svg.Attr{svg.Centered}
		if i < 2 {
			attrs = append(attrs, svg.Bold)
		}
		at := svg.Point{X: d.center.X, Y: d.center.Y + 22*(float64(i)-1.5)}
		write(d.out, at, svg.BodyText, svg.Fit(line, svg.BodyText, 170), attrs...)
	}
}

// drawBands draws the owners before the change and, outside them, the new owners of the arcs that move.
func (d dial) drawBands(arcs []arc) {
	var inner, outer [2 * len(shapes)]strings.Builder // a path for each colour
	for _, a := range arcs {
		inner[a.before%len(inner)].WriteString(d.curve(a.from, a.to, ringRadius))
		if a.moved() {
			outer[a.after%len(outer)].WriteString(d.curve(a.from, a.to, movedRadius))
		}
	}
	for node := range inner {
		if inner[node].Len() > 0 {
			d.out.Path(inner[node].String(), svg.NoFill, svg.Stroke(nodeColor(node)), svg.Thickness(ringBand))
		}
		if outer[node].Len() > 0 {
			d.out.Path(outer[node].String(), svg.NoFill, svg.Stroke(svg.SeriesColor(node)), svg.Thickness(movedBand))
		}
	}
}

// drawLabels marks the tokens, numbers the arcs that have room, and says from whom to whom each moves.
func (d dial) drawLabels(arcs []arc) {
	const labelRadius = movedRadius + movedBand/2
	var taken []svg.Point
	for i, a := range arcs {
		if a.token {
			d.out.Line(d.at(a.to, ringRadius-ringBand/2), d.at(a.to, ringRadius+ringBand/2), svg.Stroke(svg.White), svg.Thickness(1.5))
			d.out.Circle(d.at(a.to, ringRadius-ringBand/2), 4, svg.Fill(svg.SeriesColor(a.before)), svg.Stroke(svg.Ink))
			from := a.from // back to the token before, over those that the change adds
			for back := 1; !arcs[(i-back+len(arcs))%len(arcs)].token; back++ {
				earlier := arcs[(i-back+len(arcs))%len(arcs)]
				from -= earlier.to - earlier.from
			}
			if number := nodeNumber(a.before); (a.to-from)*2*math.Pi*ringRadius > svg.TextWidth(number, svg.BodyText)+8 {
				write(d.out, d.at((from+a.to)/2, ringRadius), svg.SmallText, number, svg.Centered, svg.Bold)
			}
		}
		if !a.moved() {
			continue
		}
		label, turn := nodeNumber(a.before)+" → "+nodeNumber(a.after), (a.from+a.to)/2
		width := svg.TextWidth(label, svg.SmallText)
		at := d.at(turn, labelRadius+19)
		at.X += math.Sin(2*math.Pi*turn) * (width/2 - 8)
		if !slices.ContainsFunc(taken, func(p svg.Point) bool { return math.Abs(p.X-at.X) < width+12 && math.Abs(p.Y-at.Y) < lineHeight }) {
			write(d.out, at, svg.SmallText, label, svg.Centered)
			taken = append(taken, at)
		}
	}
}

// arcsToEnlarge picks the arcs to enlarge: from near the bottom of the circle, the
// stretch in which most moves are wide enough to label.
func arcsToEnlarge(arcs []arc) []arc {
	const candidates = 60
	start := len(arcs) / 2
	if moved := slices.IndexFunc(arcs[start:], arc.moved); moved >= 0 {
		start += moved
	} else if moved = slices.IndexFunc(arcs, arc.moved); moved >= 0 {
		start = moved
	}
	var best []arc
	bestScore := -1
	for first := max(start-candidates/2, 0); first < start+candidates/2 && first < len(arcs); first++ {
		window := arcs[first:min(first+stripArcs, len(arcs))]
		score, length := 0, window[len(window)-1].to-window[0].from
		if slices.ContainsFunc(window, arc.moved) {
			score = 10 * stripArcs
		}
		for _, a := range window {
			if (a.to-a.from)*stripWidth > 18*length {
				score++
				if a.moved() {
					score += 4
				}
			}
		}
		if score > bestScore {
			best, bestScore = window, score
		}
	}
	return best
}

// drawStrip unrolls and enlarges a few arcs under the circle, and returns where it ends.
func (d dial) drawStrip(arcs []arc) (bottom float64) {
	const height, gap = 28.0, 20.0
	window := arcsToEnlarge(arcs)
	from, to := window[0].from, window[len(window)-1].to
	left, top := d.center.X-stripWidth/2+22, d.center.Y+ringRoom+8
	x := func(turn float64) float64 { return left + stripWidth*(turn-from)/max(to-from, tiniest) }

	const reach = movedRadius + movedBand/2 + 4
	d.out.Polygon([]svg.Point{d.at(from, ringRadius-ringBand/2-4), d.at(from, reach), d.at(to, reach), d.at(to, ringRadius-ringBand/2-4)},
		svg.NoFill, svg.Stroke(svg.Ink), svg.Thickness(1.5))
	write(d.out, svg.Point{X: left + stripWidth/2, Y: top - 16}, svg.SmallText,
		"the boxed "+report.Percent(to-from)+" of the ring, unrolled clockwise", svg.Centered, svg.Fill(svg.Muted))
	for row, name := range []string{"before", "after"} {
		y := top + float64(row)*(height+gap)
		write(d.out, svg.Point{X: left - 8, Y: y + height/2}, svg.SmallText, name, svg.EndingAt)
		for _, a := range window {
			node, width := []int{a.before, a.after}[row], x(a.to)-x(a.from)
			d.out.Rect(svg.Point{X: x(a.from), Y: y}, width, height, svg.Fill(nodeColor(node)), svg.Stroke(svg.White))
			if number := nodeNumber(node); svg.TextWidth(number, svg.BodyText)+2 < width {
				write(d.out, svg.Point{X: x(a.from) + width/2, Y: y + height/2}, svg.SmallText, number, svg.Centered, svg.Bold)
			}
		}
	}
	for _, a := range window {
		if a.moved() {
			tip := svg.Point{X: (x(a.from) + x(a.to)) / 2, Y: top + height + gap - 4}
			d.out.Polygon([]svg.Point{tip, {X: tip.X - 6, Y: tip.Y - 12}, {X: tip.X + 6, Y: tip.Y - 12}})
		}
	}
	return top + 2*height + gap + margin
}
