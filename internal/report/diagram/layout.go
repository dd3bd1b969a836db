package diagram

import (
	"math"

	"example.com/dsx/internal/report/svg"
)

// The measures of a drawing, in pixels.
const (
	margin      = 16.0
	longestName = 220.0
	laneEnd     = svg.Width - margin
	runIn       = 68.0 // of lane before the first event and after the last
	lineHeight  = 22.0
)

// layout says where a window's rows and columns lie.
type layout struct {
	*window
	left, top float64 // where the lanes begin
	pitch     float64 // from lane to lane
	radius    float64 // of an event
	xs        []float64
	arrows    []arrow
	splits    []split
}

func (d *SpaceTime) layOut() (*layout, error) {
	w, err := d.window(MaxColumns, maxArrows)
	if err != nil {
		return nil, err
	}
	for i, label := range laneLabels(w.names()) {
		w.rows[i].label = label
	}
	return w.layOut(), nil
}

func laneLabels(names []string) []string { return abbreviate(names, longestName, nameWidth) }

func nameWidth(name string) float64 { return float64(svg.TextWidth(name, svg.BodyText) * boldWidth) }

func (w *window) layOut() *layout {
	// Five lanes leave room for a table of their states on a laptop's screen.
	l := &layout{window: w, pitch: math.Round(min(max(300/float64(max(len(w.rows), 1)), 40), 88)), radius: 5, arrows: w.arrows(), splits: w.splits()}
	for _, row := range w.rows {
		l.left = max(l.left, nameWidth(row.label))
	}
	l.left += margin + 10
	if len(l.splits) > 0 {
		l.top = lineHeight
	}
	if l.hasWideColumns() && l.pitch > 50 {
		l.radius = 7
	}
	l.placeColumns()
	return l
}

const boldWidth = 1.1

// hasWideColumns reports whether the columns are few enough to lie well apart.
func (l *layout) hasWideColumns() bool { return l.columns <= 16 }

// placeColumns shares the width among the gaps between columns.
func (l *layout) placeColumns() {
	if l.columns == 0 {
		return
	}
	times, weights := make([]float64, l.columns), make([]float64, l.columns)
	for _, s := range l.steps {
		times[s.column] = s.Time
	}
	for c := 1; c < l.columns; c++ {
		weights[c] = 1
	}
	if l.Axis.ByTime {
		l.weighByTime(times, weights)
	}
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	inset := max(runIn, (laneEnd-l.left)/float64(2*l.columns))
	x, room := l.left+inset, laneEnd-l.left-2*inset
	for _, weight := range weights {
		x += float64(room*weight) / max(total, 1)
		l.xs = append(l.xs, x)
	}
}

// weighByTime widens the gaps that a message crosses in one go, so that it
// slants, and shares some of the width in proportion to time.
func (l *layout) weighByTime(times, weights []float64) {
	for _, a := range l.arrows {
		if a.from != None && a.to != None && l.steps[a.to].column == l.steps[a.from].column+1 {
			weights[l.steps[a.to].column] = 2.5
		}
	}
	span := times[len(times)-1] - times[0]
	if !(span > 0) || math.IsInf(span, 0) {
		return
	}
	spare := float64(min(l.columns, MaxColumns-l.columns)) / 2
	for c := 1; c < l.columns; c++ {
		weights[c] += float64(spare * (max(times[c]-times[c-1], 0) / span))
	}
}

func (l *layout) y(row int) float64 { return l.top + float64(l.pitch*(float64(row)+0.5)) + 10 }

func (l *layout) bottom() float64 { return l.y(len(l.rows)) - l.pitch/2 + 4 }

// at is the position of a step. A step of the network is above the lanes.
func (l *layout) at(index int) svg.Point {
	s := l.steps[index]
	if s.row == None {
		return svg.Point{X: l.xs[s.column], Y: lineHeight}
	}
	return svg.Point{X: l.xs[s.column], Y: l.y(s.row)}
}

// between is the extent from one step to another, where None stands for an edge.
func (l *layout) between(from, to int) (left, right float64) {
	left, right = l.left, laneEnd
	if from != None {
		left = l.at(from).X
	}
	if to != None {
		right = l.at(to).X
	}
	return left, right
}

// arrow is a message with at least one end among the steps.
type arrow struct {
	*Message
	from, to int // steps, or None
}

func (w *window) arrows() []arrow {
	stepAt := func(end End) int {
		if end.Event == None {
			return None
		}
		return w.stepOf[end.Event]
	}
	// Stubs that would lie on top of each other, as a broadcast's do, are drawn once.
	type stub struct {
		from, to        int
		kind            string
		falling, marked bool
	}
	drawn := map[stub]bool{}
	var all []arrow
	for i := range w.Messages {
		m := &w.Messages[i]
		a := arrow{Message: m, from: stepAt(m.From), to: stepAt(m.To)}
		look := stub{a.from, a.to, m.Kind, w.laneAt(m.To) > w.laneAt(m.From), m.Marked}
		if (a.from != None || a.to != None) && !drawn[look] {
			all, drawn[look] = append(all, a), true
		}
	}
	return all
}

// ends is where an arrow starts and ends. With one end outside the picture it is
// a stub that leans towards the other lane.
func (l *layout) ends(a arrow) (from, to svg.Point) {
	stub := func(index int, other End, dx float64) svg.Point {
		dy := -min(l.pitch*0.45, 30)
		if lane := l.laneAt(other); lane > l.steps[index].Lane {
			dy = -dy
		}
		return svg.Point{X: l.at(index).X + dx, Y: l.at(index).Y + dy}
	}
	const reach = 26
	switch {
	case a.to == None:
		return l.at(a.from), stub(a.from, a.To, reach)
	case a.from == None:
		return stub(a.to, a.From, -reach), l.at(a.to)
	}
	return l.at(a.from), l.at(a.to)
}

// toward is the point that lies a distance from p in the direction of q.
func toward(p, q svg.Point, distance float64) svg.Point {
	share := distance / max(length(p, q), 1e-9)
	return svg.Point{X: p.X + float64(share*(q.X-p.X)), Y: p.Y + float64(share*(q.Y-p.Y))}
}

func length(p, q svg.Point) float64 {
	dx, dy := q.X-p.X, q.Y-p.Y
	return math.Sqrt(float64(dx*dx) + float64(dy*dy))
}

func shift(p svg.Point, dx, dy float64) svg.Point { return svg.Point{X: p.X + dx, Y: p.Y + dy} }
