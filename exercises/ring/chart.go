package ring

import (
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/pkg/ring"
)

func (r Result) loadsFigure() *report.Figure {
	bars := chart.Bars{
		Axis:   chart.Axis{Label: "keys", Whole: true},
		Series: []chart.BarSeries{{Name: "ring"}, {Name: "modulo (hash % N)"}},
	}
	perWeight := float64(r.Keys) / float64(ring.TotalWeight(r.Servers))
	fair := chart.BarSeries{Name: "fair share"}
	for i, server := range r.Servers {
		bars.Names = append(bars.Names, server.Name)
		bars.Series[0].Values = append(bars.Series[0].Values, float64(r.Ring.Loads[i]))
		bars.Series[1].Values = append(bars.Series[1].Values, float64(r.Modulo.Loads[i]))
		fair.Values = append(fair.Values, perWeight*float64(server.Weight))
	}
	if r.weighted() {
		bars.Series = append(bars.Series, fair)
	} else {
		bars.Marks = []chart.Mark{{Label: "fair share: " + report.Significant(4)(perWeight), At: perWeight}}
	}
	return &report.Figure{
		Name: "loads", Title: "Keys per node against the fair share", Picture: bars, InTerminal: true,
		Caption: "The same keys, placed by the ring and by hash % N, before any node leaves or joins.",
	}
}

func (r Result) balanceFigure() *report.Figure {
	series := func(y func(Balance) (value, margin float64)) []chart.Point {
		return chart.PointsOf(r.Balance, func(b Balance) chart.Point {
			value, margin := y(b)
			return chart.Point{X: float64(b.VirtualNodes), Y: value, Margin: margin}
		})
	}
	// A single node holds its share exactly, and a log axis has no place for 0.
	deviation := chart.Axis{Label: "standard deviation (keys)"}
	if len(r.Servers) > 1 {
		deviation = chart.Axis{Label: "standard deviation (keys, log scale)", Log: true}
	}
	return &report.Figure{
		Name: "balance", Title: "Balance against the number of virtual nodes",
		Caption: "Lower is more even. The average is a root mean square over rings with random names, with its 95% confidence interval.",
		Picture: chart.Lines{
			X: chart.Axis{Label: "virtual nodes (log scale)", Log: true, Whole: true},
			Y: deviation,
			Series: []chart.Series{
				{Name: "average of random rings", Style: chart.Dots, Points: series(func(b Balance) (float64, float64) { return b.Typical, b.Margin })},
				{Name: "predicted average", Predicted: true, Points: series(func(b Balance) (float64, float64) { return b.Expected, 0 })},
				{Name: "this ring", Style: chart.LineDots, Points: series(func(b Balance) (float64, float64) { return b.Deviation, 0 })},
			},
			Levels: []chart.Mark{{Label: "predicted for modulo", At: r.Modulo.ExpectedDeviation}},
		},
	}
}

func (r Result) arcsFigure() *report.Figure {
	unit := "node"
	if r.weighted() {
		unit = "unit of weight"
	}
	return &report.Figure{
		Name: "arcs", Title: "The arcs that change owner, with " + report.Plural(r.VirtualNodes, "virtual node") + " per " + unit,
		Caption: "A key belongs to the next point clockwise. The circle shows each arc's owner before the change; " +
			"the marks outside it are the arcs that move, in the colour of their new owner.",
		Picture: chart.Lazy(r.arcs),
	}
}

// arcs builds the rings again, since only a drawing needs their points.
func (r Result) arcs() (report.Picture, error) {
	var picture chart.Ring
	for _, node := range r.everyNode() {
		picture.Nodes = append(picture.Nodes, node.Name)
	}
	var err error
	if picture.Tokens, err = r.tokens(r.Servers); err != nil {
		return nil, err
	}
	for i, change := range []*Change{r.Removal, r.Addition} {
		if change == nil {
			continue
		}
		tokens, err := r.tokens(change.After)
		if err != nil {
			return nil, err
		}
		picture.Changes = append(picture.Changes, chart.RingChange{
			Node: indexByName(r.everyNode())[change.Node.Name], Verb: []string{"leaves", "joins"}[i], Tokens: tokens,
		})
	}
	return picture, nil
}

// tokens returns the points of a ring of these nodes, which are numbered as in everyNode.
func (r Result) tokens(nodes []ring.Node) ([]chart.Token, error) {
	placement, err := ring.New(ring.Config{Nodes: nodes, Hash: ring.MD5, VirtualNodes: r.VirtualNodes})
	if err != nil {
		return nil, err
	}
	indexes := indexByName(r.everyNode())
	tokens := make([]chart.Token, 0, ring.TotalWeight(nodes)*r.VirtualNodes)
	for position, node := range placement.Points() {
		tokens = append(tokens, chart.Token{At: float64(position) / (1 << 32), Node: indexes[nodes[node].Name]})
	}
	return tokens, nil
}
