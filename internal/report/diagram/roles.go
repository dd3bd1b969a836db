package diagram

import (
	"cmp"
	"math"
	"slices"

	"example.com/dsx/internal/report/svg"
	"example.com/dsx/internal/report/text"
)

// roleLabel names a stretch at its start. Further along, the stretch would seem to continue the one before.
type roleLabel struct {
	stretch
	row      int
	words    string
	x, width float64
	above    bool // the lane, and not on it
}

func (l *layout) drawRoles(c *svg.Canvas, roles []roleLabel) {
	for _, r := range roles {
		c.Group(func() {
			if r.above {
				label(c, svg.Point{X: r.x, Y: l.y(r.row) - l.labelGap()}, r.words)
				return
			}
			c.Rect(svg.Point{X: r.x - 3, Y: l.y(r.row) - 7}, r.width+6, 14, svg.Fill(l.fillColor(r.stretch))) // or lines would strike the words out
			c.Text(svg.Point{X: r.x, Y: l.y(r.row) + 4.5}, svg.SmallText, r.words)
		}, svg.Set("class", "role"), stepAttr("step", r.from))
	}
}

// roleLabels leaves out a label that would reach past the next change. places are those of the events' labels.
func (l *layout) roleLabels(places []svg.Point) (roles []roleLabel) {
	for row := range l.rows {
		epoch := "" // the last one named
		for _, s := range l.stretches(row) {
			r := l.placeRole(row, s, l.namesOf(s, epoch), places)
			if r.words == "" {
				continue
			}
			if roles = append(roles, r); r.words != s.role {
				epoch = s.epoch
			}
		}
	}
	return roles
}

// namesOf lists the ways to name a stretch, from the longest. A new epoch matters more than a role, which has its own look.
func (l *layout) namesOf(s stretch, epochBefore string) []string {
	switch {
	case s.down:
		return []string{"down"}
	case slices.Index(l.Roles, s.role) <= 0:
		return []string{s.epoch} // the plain line says the rest
	case s.epoch == "":
		return []string{s.role}
	case s.epoch == epochBefore:
		return []string{s.role + ", " + s.epoch, s.role}
	}
	return []string{s.role + ", " + s.epoch, s.epoch}
}

// placeRole puts a name on the lane before its next event, or else above the lane.
// There it displaces the labels of later events only if no name fits before them. Without room, it has no words.
func (l *layout) placeRole(row int, s stretch, names []string, places []svg.Point) roleLabel {
	const clearance, space, inset = 13, 4, 1
	left, right := l.between(s.from, s.to)
	onLane, above, nextEvent, nextLabel := left+clearance, left+inset, right, right
	if s.from == None {
		onLane = left + 3
	}
	for i, step := range l.steps {
		if step.row != row {
			continue
		}
		x := l.at(i).X
		if x > left && step.Kind != Loss {
			nextEvent = min(nextEvent, x)
		}
		if len(step.Labels) == 0 || places[i].Y > l.y(row) {
			continue
		}
		if half := halfLabel(step.label(math.MaxInt)); x > left {
			nextLabel = min(nextLabel, places[i].X-half)
		} else if x == left {
			above = max(above, places[i].X+half+space)
		}
	}
	r := roleLabel{stretch: s, row: row, x: onLane, words: firstThatFits(nextEvent-clearance-onLane, names...)}
	if r.words == "" {
		r.x, r.above = above, true
		r.words = cmp.Or(firstThatFits(nextLabel-space-above, names...), firstThatFits(right+inset-above, names[len(names)-1]))
	}
	r.width = svg.TextWidth(text.Printable(r.words), svg.SmallText)
	return r
}
