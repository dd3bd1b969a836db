package ring

import (
	"fmt"
	"slices"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/pkg/ring"
)

// The titles of the columns that the measured and the predicted figures share.
const (
	deviationTitle = "standard deviation (keys)"
	removalTitle   = "keys moved if a node leaves"
	additionTitle  = "keys moved if a node joins"
)

// shownBars is the most nodes whose chart fits the answer in a terminal.
const shownBars = 16

// Report describes the result.
func (r Result) Report() *report.Report {
	out := report.New("ring", "Consistent hashing against hash % N")
	out.MainTable = "schemes"
	r.summarize(out)
	if !r.own {
		out.Notef("Exercise 3: put nodes on a hash ring (part 1) and distribute keys (2). Measure how evenly they spread (3) " +
			"and how many move when a node leaves (4), and compare both with hash %% N (5).")
	}
	r.describeSetup(out)
	r.warnOfEmpty(out)
	r.explainBalance(out)
	out.Add(course.DetailUnless(len(r.Servers) <= shownBars, r.loadsFigure()))
	r.explainMoves(out)
	r.compareWithModulo(out)
	out.Add(r.schemesTable())
	out.InDetails(func() {
		out.Add(r.predictionsTable(), r.loadsTable(), r.arcsFigure(), r.balanceTable(), r.balanceFigure())
		r.explainVirtualNodes(out)
	})
	r.suggest(out)

	if move := r.Ring.Removal; move != nil {
		out.Check("on the ring, only the removed node's keys move", move.Needless == 0, needlessDetail(move))
	}
	if move := r.Ring.Addition; move != nil {
		out.Check("on the ring, keys move only to the added node", move.Needless == 0, needlessDetail(move))
	}
	return out
}

func (r Result) suggest(out *report.Report) {
	if r.own {
		return
	}
	if r.VirtualNodes > 1 {
		out.Suggest("dsx ring --vnodes 1", "see the balance with one point per node")
	}
	course.SuggestSolving(out)
}

// answer adds a note that answers some parts of the exercise, and names them if this run is the exercise.
func (r Result) answer(out *report.Report, parts, format string, args ...any) {
	if !r.own {
		format = parts + ": " + format
	}
	out.Notef(format, args...)
}

func needlessDetail(move *Move) string {
	if move.Needless == 0 {
		return ""
	}
	return report.Plural(move.Needless, "key") + " moved between nodes that stay"
}

func (r Result) summarize(out *report.Report) {
	name := func(change *Change) report.Cell {
		if change == nil {
			return report.Null()
		}
		return report.Text(change.Node.Name)
	}
	out.Summarize("nodes", report.Int(len(r.Servers)))
	out.Summarize("vnodes", report.Int(r.VirtualNodes))
	out.Summarize("keys", report.Int(r.Keys))
	out.Summarize("column", report.TextOrNull(r.column))
	out.Summarize("empty_lines", report.Int(r.EmptyLines))
	out.Summarize("removed", name(r.Removal))
	out.Summarize("added", name(r.Addition))
}

// weighted reports whether any node, present or joining, has a weight other than 1.
func (r Result) weighted() bool {
	return slices.ContainsFunc(r.everyNode(), func(node ring.Node) bool { return node.Weight != 1 })
}

func (r Result) loadsTable() *report.Table {
	var columns report.Columns[ring.Node]
	columns.Add("node", "node", func(node ring.Node) report.Cell { return report.Text(node.Name) })
	columns.Add("weight", "weight", func(node ring.Node) report.Cell { return report.Int(node.Weight) }).ShownIf(r.weighted())
	columns.Add("ring_share", "share of the ring", byNode(r.Servers, r.Shares, report.Float)).Format(report.Percent)
	addScheme := func(s Scheme, title string) {
		on := func(nodes int) string { return title + ", " + report.Plural(nodes, "node") }
		columns.Add(s.Name+"_keys", on(len(r.Servers)), byNode(r.Servers, s.Loads, report.Int))
		columns.Add(s.Name+"_keys_after_remove", on(len(r.Servers)-1), loadsAfter(r.Removal, s.Removal)).ShownIf(r.Removal != nil)
		columns.Add(s.Name+"_keys_after_add", on(len(r.Servers)+1), loadsAfter(r.Addition, s.Addition)).ShownIf(r.Addition != nil)
	}
	addScheme(r.Ring, "ring")
	addScheme(r.Modulo, "modulo")
	nodes := r.everyNode()
	return &report.Table{
		Name: "loads", Title: "Keys that each node holds, at first and after " + r.describeChanges(),
		Data: columns.Rows(nodes), Total: int64(len(nodes)),
	}
}

// byNode looks up a node's value, which is null if it is not among nodes.
func byNode[T any](nodes []ring.Node, values []T, cell func(T) report.Cell) func(ring.Node) report.Cell {
	indexes := indexByName(nodes)
	return func(node ring.Node) report.Cell {
		if i, present := indexes[node.Name]; present {
			return cell(values[i])
		}
		return report.Null()
	}
}

func indexByName(nodes []ring.Node) map[string]int {
	indexes := make(map[string]int, len(nodes))
	for i, node := range nodes {
		indexes[node.Name] = i
	}
	return indexes
}

func loadsAfter(change *Change, move *Move) func(ring.Node) report.Cell {
	if change == nil {
		return func(ring.Node) report.Cell { return report.Null() }
	}
	return byNode(change.After, move.Loads, report.Int)
}

func (r Result) schemesTable() *report.Table {
	var columns report.Columns[Scheme]
	columns.Add("scheme", "scheme", r.schemeCell)
	columns.Add("stddev", deviationTitle, func(s Scheme) report.Cell { return report.Float(s.Deviation) }).Format(report.Fixed(1))
	columns.Add("expected_stddev", "", func(s Scheme) report.Cell { return report.Float(s.ExpectedDeviation) })
	columns.Add("busiest_ratio", "", func(s Scheme) report.Cell { return report.Float(busiest(r.Servers, s.Loads, r.Keys)) })
	addChange := func(key, title string, planned bool, move func(Scheme) *Move) {
		measured := func(s Scheme) bool { return move(s) != nil }
		columns.Add("moved_on_"+key, title, func(s Scheme) report.Cell { return partOf(move(s).Keys, r.Keys) }).
			NullUnless(measured).ShownIf(planned)
		columns.Add("expected_moved_on_"+key, "", func(s Scheme) report.Cell { return report.Float(move(s).Expected) }).
			NullUnless(measured)
		columns.Add("needless_on_"+key, "", func(s Scheme) report.Cell { return report.Int(move(s).Needless) }).NullUnless(measured)
	}
	addChange("remove", removalTitle, r.Removal != nil, func(s Scheme) *Move { return s.Removal })
	addChange("add", additionTitle, r.Addition != nil, func(s Scheme) *Move { return s.Addition })
	return &report.Table{Name: "schemes", Title: "The ring against modulo", Data: columns.Rows([]Scheme{r.Ring, r.Modulo})}
}

// predictionsTable shows people the predictions, which programs get in schemesTable.
func (r Result) predictionsTable() *report.Table {
	var columns report.Columns[Scheme]
	columns.Add("", "scheme", r.schemeCell)
	columns.Add("", deviationTitle, func(s Scheme) report.Cell { return report.Float(s.ExpectedDeviation) }).Format(report.Fixed(1))
	columns.Add("", removalTitle, func(s Scheme) report.Cell { return report.Float(s.Removal.Expected) }).Format(report.Fixed(0)).ShownIf(r.Removal != nil)
	columns.Add("", additionTitle, func(s Scheme) report.Cell { return report.Float(s.Addition.Expected) }).Format(report.Fixed(0)).ShownIf(r.Addition != nil)
	return &report.Table{
		Name: "predictions", Title: "What formulas predict, on average over all node names and keys", For: report.People,
		Data: columns.Rows([]Scheme{r.Ring, r.Modulo}),
	}
}

func (r Result) schemeCell(s Scheme) report.Cell {
	if s.Name == r.Ring.Name {
		return report.Text(s.Name).ShownAs("ring")
	}
	return report.Text(s.Name)
}

// partOf is a count that people see with its percentage.
func partOf(part, whole int64) report.Cell {
	return report.Int(part).ShownAs(fmt.Sprintf("%s (%s)", report.Count(part), report.Percent(float64(part)/float64(whole))))
}

func (r Result) balanceTable() *report.Table {
	keys := report.Fixed(1)
	var columns report.Columns[Balance]
	columns.Add("vnodes", "virtual nodes", func(b Balance) report.Cell { return report.Int(b.VirtualNodes) })
	columns.Add("stddev", "this ring", func(b Balance) report.Cell { return report.Float(b.Deviation) }).Format(keys)
	columns.Add("busiest_ratio", "busiest node / fair share", func(b Balance) report.Cell { return report.Float(b.Busiest) }).Format(report.Fixed(2))
	columns.Add("rings", "random rings built", func(b Balance) report.Cell { return report.Int(b.Rings) })
	columns.Add("typical_stddev", "their average", func(b Balance) report.Cell {
		return report.Float(b.Typical).ShownAs(report.WithMargin(b.Typical, b.Margin, keys))
	})
	columns.Add("typical_stddev_margin", "", func(b Balance) report.Cell { return report.Float(b.Margin) })
	columns.Add("expected_stddev", "predicted average", func(b Balance) report.Cell { return report.Float(b.Expected) }).Format(keys)
	return &report.Table{Name: "vnodes", Title: "Standard deviation (keys) by number of virtual nodes; " + course.Margins, Data: columns.Rows(r.Balance)}
}
