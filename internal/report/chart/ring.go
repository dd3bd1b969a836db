package chart

import (
	"cmp"
	"slices"
	"strconv"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/svg"
)

// Ring shows who owns each arc of a hash ring, and which arcs each change hands over.
type Ring struct {
	Nodes   []string // every node, before or after any change; the picture numbers them from 1
	Tokens  []Token
	Changes []RingChange // each starts from Tokens; two fit
}

// Token is a point of a ring. It owns the arc that ends at it.
type Token struct {
	At   float64 // clockwise from the top, from 0 up to 1
	Node int     // an index of Nodes
}

// RingChange is the ring after a node has joined or left.
type RingChange struct {
	Node   int    // the node that it is about
	Verb   string // what that node does: "leaves"
	Tokens []Token
}

const (
	maxRingChanges = 2
	maxRingKeys    = 32
	// maxLabelledArcs is the most arcs that can be read on the circle itself. More get an enlarged strip.
	maxLabelledArcs = 40
	// maxDrawnArcs is about the circle's length in pixels. Of more, it shows a sample.
	maxDrawnArcs = 1000
	stripArcs    = 12

	ringRadius, ringBand = 128.0, 32.0
	movedRadius          = ringRadius + ringBand/2 + 12
	movedBand            = 16.0
	ringRoom             = 200.0 // from the centre to beyond the labels
	stripWidth           = 370.0
)

// arc is a stretch of the ring with one owner before a change and one after.
type arc struct {
	from, to      float64
	before, after int
	token         bool // a token stood at its end before the change
}

func (a arc) moved() bool { return a.before != a.after }

// usable returns the tokens that have a place and a node, in order.
func (r Ring) usable(tokens []Token) []Token {
	stray := func(t Token) bool { return !(t.At >= 0 && t.At < 1) || t.Node < 0 || t.Node >= len(r.Nodes) }
	clockwise := func(a, b Token) int { return cmp.Compare(a.At, b.At) }
	if slices.ContainsFunc(tokens, stray) || !slices.IsSortedFunc(tokens, clockwise) { // there may be millions to copy
		tokens = slices.DeleteFunc(slices.Clone(tokens), stray)
		slices.SortStableFunc(tokens, clockwise)
	}
	return tokens
}

// overlay cuts the circle at the tokens of both rings. The first arc starts below 0.
func overlay(before, after []Token) []arc {
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	arcs := make([]arc, 0, max(len(before), len(after)))
	from := max(before[len(before)-1].At, after[len(after)-1].At) - 1
	for i, j := 0, 0; i < len(before) || j < len(after); {
		next := arc{from: from, to: 1, before: before[i%len(before)].Node, after: after[j%len(after)].Node}
		if i < len(before) {
			next.to = before[i].At
		}
		if j < len(after) {
			next.to = min(next.to, after[j].At)
		}
		for ; i < len(before) && before[i].At == next.to; i++ {
			next.token = true
		}
		for j < len(after) && after[j].At == next.to {
			j++
		}
		arcs, from = append(arcs, next), next.to
	}
	return arcs
}

func movedShare(arcs []arc) (share float64) {
	for _, a := range arcs {
		if a.moved() {
			share += a.to - a.from
		}
	}
	return share
}

// sampled cuts the circle into equal arcs, each with the owners found at its end.
func sampled(arcs []arc) []arc {
	samples := make([]arc, maxDrawnArcs)
	for i := range samples {
		to := float64(i+1) / maxDrawnArcs
		found, _ := slices.BinarySearchFunc(arcs, to, func(a arc, at float64) int { return cmp.Compare(a.to, at) })
		samples[i] = arcs[found%len(arcs)]
		samples[i].from, samples[i].to = float64(i)/maxDrawnArcs, to
	}
	return samples
}

func nodeNumber(node int) string { return strconv.Itoa(node + 1) }

// nodeColor is light enough to write on. After seven nodes the colours come again, paler.
func nodeColor(node int) svg.Color {
	color, strength := svg.SeriesColor(node), []int{60, 28}[node/len(shapes)%2]
	if color == svg.Ink {
		strength /= 2
	}
	return color.Tint(strength)
}

// Draw implements report.Picture.
func (r Ring) Draw() (svg.Image, error) {
	var out svg.Canvas
	var left notices
	top := drawLegend(&out, r.keys(&out, &left))
	before, changes := r.usable(r.Tokens), r.Changes[:min(len(r.Changes), maxRingChanges)]
	left.cut(len(changes), len(r.Changes), "changes")
	if len(changes) == 0 {
		changes = []RingChange{{Node: -1, Tokens: r.Tokens}}
	}
	bottom, isSample := top+2*ringRoom, false
	for i, change := range changes {
		d := dial{out: &out, center: svg.Point{X: svg.Width * (float64(i) + 0.5) / float64(len(changes)), Y: top + ringRoom}}
		arcs := overlay(before, r.usable(change.Tokens))
		d.drawCenter(r.headline(change, arcs, len(before)))
		if len(arcs) > maxDrawnArcs {
			d.drawBands(sampled(arcs))
			isSample = true
		} else {
			d.drawBands(arcs)
		}
		if len(before) > maxLabelledArcs && len(arcs) > 0 {
			bottom = d.drawStrip(arcs)
		} else {
			d.drawLabels(arcs)
		}
	}
	if isSample {
		left.addf("The arcs are too thin to draw, so the circle shows the owners of %s evenly spaced places.", report.Count(maxDrawnArcs))
	}
	return finish(&out, bottom, left), nil
}

func (r Ring) keys(out *svg.Canvas, left *notices) []key {
	var keys []key
	for node, name := range r.Nodes[:min(len(r.Nodes), maxRingKeys)] {
		keys = append(keys, key{name: svg.Fit(name, svg.BodyText, 280), sample: func(at svg.Point) {
			out.Rect(svg.Point{X: at.X, Y: at.Y - 10}, keyWidth, 20, svg.Fill(nodeColor(node)), svg.Num("rx", 3))
			write(out, svg.Point{X: at.X + keyWidth/2, Y: at.Y}, svg.SmallText, nodeNumber(node), svg.Centered, svg.Bold)
		}})
	}
	left.cut(len(keys), len(r.Nodes), "nodes' names")
	return keys
}

// headline is the lines in the middle of a circle. The first two are bold.
func (r Ring) headline(change RingChange, arcs []arc, tokens int) []string {
	if change.Node < 0 || change.Node >= len(r.Nodes) {
		return []string{"", report.Plural(tokens, "point")}
	}
	return []string{r.Nodes[change.Node], change.Verb, report.Percent(movedShare(arcs)) + " of the ring", "changes owner"}
}
