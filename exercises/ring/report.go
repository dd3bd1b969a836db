package ring

import (
	"fmt"
	"slices"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/ring"
)

// Report describes the result.
func (r Result) Report() *report.Report {
	out := report.New("ring", "Consistent hashing against hash % N")
	out.MainTable = "schemes"
	r.summarize(out)
	r.describeSetup(out)
	out.Add(r.loadsTable(), r.loadsFigure(), r.schemesTable())
	r.warnOfEmpty(out)
	r.explainBalance(out)
	r.explainMoves(out)
	out.Add(r.arcsFigure(), r.balanceTable(), r.balanceFigure())
	r.explainVirtualNodes(out)

	if move := r.Ring.Removal; move != nil {
		out.Check("on the ring, only the removed node's keys move", move.Needless == 0, needlessDetail(move))
	}
	if move := r.Ring.Addition; move != nil {
		out.Check("on the ring, keys move only to the added node", move.Needless == 0, needlessDetail(move))
	}
	return out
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
	out.Summarize("column", textOrNull(r.column))
	out.Summarize("empty_lines", report.Int(r.EmptyLines))
	out.Summarize("removed", name(r.Removal))
	out.Summarize("added", name(r.Addition))
}

// weighted reports whether any node, present or joining, has a weight other than 1.
func (r Result) weighted() bool {
	return slices.ContainsFunc(r.everyNode(), func(node ring.Node) bool { return node.Weight != 1 })
}

// shownIf hides from people a column that has nothing to say. Programs always
// get the same columns.
func shownIf(relevant bool) report.Audience {
	if relevant {
		return report.Everyone
	}
	return report.Programs
}

func textOrNull(text string) report.Cell {
	if text == "" {
		return report.Null()
	}
	return report.Text(text)
}

func (r Result) loadsTable() *report.Table {
	leave, join := shownIf(r.Removal != nil), shownIf(r.Addition != nil)
	columns := []report.Column{
		{Key: "node", Title: "node"},
		{Key: "weight", Title: "weight", For: shownIf(r.weighted())},
		{Key: "ring_share", Title: "arcs", Format: report.Percent},
	}
	var loads []func(name string) report.Cell
	for i, scheme := range []Scheme{r.Ring, r.Modulo} {
		columns = append(columns,
			report.Column{Key: scheme.Name + "_keys", Title: []string{"md5 ring", "modulo"}[i]},
			report.Column{Key: scheme.Name + "_keys_after_remove", Title: "on leave", For: leave},
			report.Column{Key: scheme.Name + "_keys_after_add", Title: "on join", For: join},
		)
		loads = append(loads, byName(r.Servers, scheme.Loads, report.Int),
			loadsAfter(r.Removal, scheme.Removal), loadsAfter(r.Addition, scheme.Addition))
	}
	share := byName(r.Servers, r.Shares, report.Float)
	return &report.Table{
		Name: "loads", Title: "Keys per node, before and after each change", Columns: columns,
		Shown: 30, Total: int64(len(r.everyNode())),
		Rows: report.RowsOf(r.everyNode(), func(node ring.Node) report.Row {
			row := report.Row{report.Text(node.Name), report.Int(node.Weight), share(node.Name)}
			for _, load := range loads {
				row = append(row, load(node.Name))
			}
			return row
		}),
	}
}

// byName looks up a node's value, which is null if it is not among nodes.
func byName[T any](nodes []ring.Node, values []T, cell func(T) report.Cell) func(name string) report.Cell {
	indexes := indexByName(nodes)
	return func(name string) report.Cell {
		if i, present := indexes[name]; present {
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

func loadsAfter(change *Change, move *Move) func(name string) report.Cell {
	if change == nil {
		return func(string) report.Cell { return report.Null() }
	}
	return byName(change.After, move.Loads, report.Int)
}

func (r Result) schemesTable() *report.Table {
	leave, join := shownIf(r.Removal != nil), shownIf(r.Addition != nil)
	return &report.Table{
		Name: "schemes", Title: "Balance and movement (keys); a formula gives the average over all node names and keys",
		Columns: []report.Column{
			{Key: "scheme", Title: "scheme"},
			{Key: "stddev", Title: "std dev", Format: report.Fixed(1)},
			{Key: "expected_stddev", Title: "std dev formula", Format: report.Fixed(1)},
			{Key: "busiest_ratio", For: report.Programs},
			{Key: "moved_on_remove", Title: "moved on leave", For: leave},
			{Key: "expected_moved_on_remove", Title: "leave formula", Format: report.Fixed(0), For: leave},
			{Key: "needless_on_remove", For: report.Programs},
			{Key: "moved_on_add", Title: "moved on join", For: join},
			{Key: "expected_moved_on_add", Title: "join formula", Format: report.Fixed(0), For: join},
			{Key: "needless_on_add", For: report.Programs},
		},
		Rows: report.RowsOf([]Scheme{r.Ring, r.Modulo}, func(s Scheme) report.Row {
			balance := report.Row{
				report.Text(s.Name), report.Float(s.Deviation), report.Float(s.ExpectedDeviation),
				report.Float(busiest(r.Servers, s.Loads, r.Keys)),
			}
			return slices.Concat(balance, r.moveCells(s.Removal), r.moveCells(s.Addition))
		}),
	}
}

func (r Result) moveCells(move *Move) report.Row {
	if move == nil {
		return report.Row{report.Null(), report.Null(), report.Null()}
	}
	return report.Row{partOf(move.Keys, r.Keys), report.Float(move.Expected), report.Int(move.Needless)}
}

// partOf is a count that people see with its percentage.
func partOf(part, whole int64) report.Cell {
	return report.Int(part).ShownAs(fmt.Sprintf("%s (%s)", report.Count(part), report.Percent(float64(part)/float64(whole))))
}

func (r Result) balanceTable() *report.Table {
	keys := report.Fixed(1)
	return &report.Table{
		Name: "vnodes", Title: "Standard deviation (keys) against the number of virtual nodes",
		Columns: []report.Column{
			{Key: "vnodes", Title: "virtual nodes"},
			{Key: "stddev", Title: "these nodes", Format: keys},
			{Key: "busiest_ratio", Title: "busiest / fair", Format: report.Fixed(2)},
			{Key: "rings", Title: "other rings"},
			{Key: "typical_stddev", Title: "typical (± 95%)"},
			{Key: "typical_stddev_margin", For: report.Programs},
			{Key: "expected_stddev", Title: "formula for typical", Format: keys},
		},
		Rows: report.RowsOf(r.Balance, func(b Balance) report.Row {
			return report.Row{
				report.Int(b.VirtualNodes), report.Float(b.Deviation), report.Float(b.Busiest), report.Int(b.Rings),
				report.Float(b.Typical).ShownAs(report.WithMargin(b.Typical, b.Margin, keys)), report.Float(b.Margin),
				report.Float(b.Expected),
			}
		}),
	}
}
