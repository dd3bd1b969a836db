package diagram

import (
	"slices"

	"example.com/dsx/internal/report/svg"
	"example.com/dsx/internal/report/text"
)

// halfLabel is half the room that an event's label may take.
func halfLabel(words string) float64 { return svg.TextWidth(words, svg.SmallText) / 2 }

// label is the event's label in one way of labelling, or in its last.
func (s step) label(way int) string {
	if len(s.Labels) == 0 {
		return ""
	}
	return text.Printable(text.Shorten(s.Labels[min(way, len(s.Labels)-1)], longestSentence))
}

// labels chooses the longest way of labelling in which no two labels of a lane touch, and none touches a role's.
func (l *layout) labels(places []svg.Point, roles []roleLabel) []string {
	labels, ways := make([]string, len(l.steps)), 0
	for _, s := range l.steps {
		ways = max(ways, len(s.Labels))
	}
	for way := range ways {
		free, crowded := slices.Repeat([]float64{l.left - 4}, len(l.rows)), false
		for i, s := range l.steps {
			if labels[i] = ""; len(s.Labels) == 0 || s.row == None {
				continue
			}
			words := s.label(way)
			x, half := places[i].X, halfLabel(words)
			inTheWay := func(r roleLabel) bool {
				return r.above && r.row == s.row && places[i].Y < l.y(s.row) && r.x < x+half && x-half < r.x+r.width
			}
			if x-half < free[s.row] || x+half > svg.Width-4 || slices.ContainsFunc(roles, inTheWay) {
				if crowded = true; way < ways-1 { // in the last way, the event goes without
					break
				}
			} else {
				labels[i], free[s.row] = words, x+half+4
			}
		}
		if !crowded {
			break
		}
	}
	return labels
}

// labelPlaces keeps each label clear of its event's arrows: below the lane if
// they are above and there is room, and otherwise to one side of them.
func (l *layout) labelPlaces() []svg.Point {
	leavesUp, comesDown, below := make([]bool, len(l.steps)), make([]bool, len(l.steps)), make([]bool, len(l.steps))
	for _, a := range l.arrows {
		from, to := l.ends(a)
		if a.from != None {
			leavesUp[a.from], below[a.from] = leavesUp[a.from] || to.Y < from.Y, below[a.from] || to.Y >= from.Y
		}
		if a.to != None {
			comesDown[a.to], below[a.to] = comesDown[a.to] || from.Y < to.Y, below[a.to] || from.Y >= to.Y
		}
	}
	gap, places := l.labelGap(), make([]svg.Point, len(l.steps))
	for i := range places {
		switch at := l.at(i); {
		case (leavesUp[i] || comesDown[i]) && !below[i] && l.pitch >= 60:
			places[i] = shift(at, 0, gap+10)
		case comesDown[i] && !leavesUp[i] && l.hasWideColumns():
			places[i] = shift(at, 12, -gap)
		case leavesUp[i] && !comesDown[i] && l.hasWideColumns():
			places[i] = shift(at, -12, -gap)
		default:
			places[i] = shift(at, 0, -gap)
		}
	}
	return places
}

// labelGap is the distance from a lane up to the baseline of its labels.
func (l *layout) labelGap() float64 {
	if len(l.Roles) > 1 {
		return bandHeight/2 + 6
	}
	return l.radius + 10
}
