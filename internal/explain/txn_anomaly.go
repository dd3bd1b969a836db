package explain

import (
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/isolation"
)

// narrated is an anomaly with the words to tell it.
type narrated struct {
	*excerpt
	isolation.Anomaly
	// txns lists all that it rests on: those of its cycle first, in their order.
	txns []int
}

// narrate names the transactions of an anomaly, and finds what matters in them.
func (t Transactions) narrate(a isolation.Anomaly) narrated {
	if first := slices.IndexFunc(a.Cycle, isRW); first > 0 && len(a.Cycle) > diagram.MaxCycle { // people see the two ends of a long cycle
		a.Cycle = slices.Concat(a.Cycle[first:], a.Cycle[:first])
	}
	refs := refsOf(a.Cycle)
	if len(a.Cycle) == 0 {
		refs = append(refs, a.At, a.Other)
	}
	if a.Kind == isolation.Internal {
		previous, writes := t.ownOps(a)
		refs = append(append(refs, previous), writes...)
	}
	n := narrated{excerpt: t.excerpt(refs), Anomaly: a}
	switch {
	case a.Kind == isolation.IncompatibleOrder:
		for _, op := range []isolation.Op{t.Isolation.Op(a.At), t.Isolation.Op(a.Other)} {
			n.elements[element{op.Key, op.List[t.divergence(a)]}] = true
		}
	case len(a.Cycle) == 0 && a.Kind != isolation.Internal:
		n.elements[element{t.Isolation.Op(a.At).Key, a.Value}] = true
	}
	for _, d := range a.Cycle {
		n.txns = append(n.txns, int(d.From.Txn))
	}
	n.txns = distinct(append(n.txns, a.Txns...))
	n.nameAll(n.txns)
	return n
}

func distinct(txns []int) []int {
	seen := map[int]bool{}
	return slices.DeleteFunc(txns, func(txn int) bool {
		repeats := seen[txn]
		seen[txn] = true
		return repeats
	})
}

// Fact names an anomaly and, unless its cycle is long, tells it. Transactions have the names that [Transactions.Anomaly] gives them.
func (t Transactions) Fact(a isolation.Anomaly) string {
	const shortCycle = 3
	n, sentences := t.narrate(a), []string{t.title(a) + "."}
	switch {
	case len(a.Cycle) == 0:
		sentences = append(sentences, n.fault(a))
	case len(a.Cycle) > shortCycle:
		sentences = append(sentences, fmt.Sprintf("Each of %s must come before the next, and so before itself.", report.Plural(len(a.Cycle), "transaction")))
	default:
		for _, d := range n.Cycle {
			sentences = append(sentences, n.reason(d))
		}
	}
	return strings.Join(sentences, " ")
}

// Anomaly explains one anomaly: the table "culprits", why they fail, and for a cycle the figure "failure".
func (t Transactions) Anomaly(a isolation.Anomaly) []report.Block {
	n := t.narrate(a)
	title := t.title(a)
	title = fmt.Sprintf("%s%s, which breaks %s", strings.ToUpper(title[:1]), title[1:], a.Level)
	if len(a.Cycle) == 0 {
		return append(n.tables("culprits", title, n.txns, n.txns), report.Note(n.fault(a)))
	}
	var steps []isolation.Dependency
	for _, i := range diagram.ShownOfCycle(len(n.Cycle)) {
		steps = append(steps, n.Cycle[i])
	}
	shown := n.txns
	if len(shown) > shownCulprits || len(steps) < len(n.Cycle) {
		mentioned := map[int]bool{}
		for _, ref := range refsOf(steps) {
			mentioned[int(ref.Txn)] = true
		}
		shown = slices.DeleteFunc(slices.Clone(shown), func(txn int) bool { return !mentioned[txn] })
	}
	if len(shown) < len(n.txns) {
		title += fmt.Sprintf("; %d of its %s", len(shown), report.Plural(len(n.txns), "transaction"))
	}
	blocks := append(n.tables("culprits", title, n.txns, shown), n.reasons(steps, n.reasonsTitle(len(steps))))
	if within := forcedWithin(steps); len(within) > 0 {
		blocks = append(blocks, n.reasons(within, "Dependencies on those other cycles that are forced in the same way"))
	}
	if len(steps) < len(n.Cycle) {
		blocks = append(blocks, &report.Details{Title: "The whole cycle", Blocks: []report.Block{n.reasons(n.Cycle, "Dependencies")}})
	}
	return append(blocks, &report.Figure{
		Name: "failure", Title: "The cycle: each transaction must come before the next, and so before itself", InTerminal: true, Picture: n.picture(),
		Caption: "ww: the next wrote after this one. wr: the next read this one's write. rw: this one missed the next one's write.",
	})
}

// reasons is the table of a cycle's dependencies for people.
func (n narrated) reasons(steps []isolation.Dependency, title string) *report.Table {
	var columns report.Columns[isolation.Dependency]
	columns.Add("", "order", func(d isolation.Dependency) report.Cell { return report.Text(n.name(d.From) + " → " + n.name(d.To)) })
	columns.Add("", "kind", func(d isolation.Dependency) report.Cell { return report.Text(d.Kind.String()) })
	columns.Add("", "because", func(d isolation.Dependency) report.Cell { return report.Text(n.reason(d)) })
	return &report.Table{Title: title, For: report.People, Data: columns.Rows(steps), Total: int64(len(steps))}
}

func (n narrated) reasonsTitle(shown int) string {
	if shown == len(n.Cycle) {
		return "Dependencies"
	}
	return fmt.Sprintf("Dependencies: %d of %s", shown, report.Count(len(n.Cycle)))
}

var arrowStyles = [...]diagram.EdgeStyle{
	isolation.WW: diagram.PlainEdge, isolation.WR: diagram.PlainEdge, isolation.RW: diagram.MarkedEdge,
	isolation.Process: diagram.FaintEdge, isolation.RealTime: diagram.FaintEdge,
}

func (n narrated) picture() *diagram.Cycle {
	cycle := &diagram.Cycle{Steps: make([]diagram.CycleStep, len(n.Cycle)), Noun: "transaction"}
	for _, i := range diagram.ShownOfCycle(len(n.Cycle)) {
		d := n.Cycle[i]
		cycle.Steps[i] = diagram.CycleStep{
			Name: n.name(d.From), Place: n.Place(int(d.From.Txn)), Detail: n.transaction(int(d.From.Txn)),
			Edge: n.label(d), Reason: n.reason(d), Style: arrowStyles[d.Kind],
		}
	}
	return cycle
}

// Anomalies lists for people all but the first, which [Transactions.Anomaly] shows.
// Programs get all in the table "anomalies", and their cycles in the table "dependencies".
func (t Transactions) Anomalies(anomalies []isolation.Anomaly) []report.Block {
	var columns report.Columns[isolation.Anomaly]
	columns.Add("anomaly", "anomaly", func(a isolation.Anomaly) report.Cell { return report.Text(a.Name()).ShownAs(t.title(a)) })
	columns.Add("plain_name", "", func(a isolation.Anomaly) report.Cell { return report.Text(t.plainName(a)) })
	columns.Add("level", "weakest level that it breaks", func(a isolation.Anomaly) report.Cell { return report.Text(a.Level.String()) })
	columns.Add("", "example", func(a isolation.Anomaly) report.Cell { return report.Text(t.places(a)) })
	columns.Add("lines", "", func(a isolation.Anomaly) report.Cell { return report.ListOf(a.Txns, t.lineCell) })
	columns.Add("detail", "", func(a isolation.Anomaly) report.Cell {
		if len(a.Cycle) > 0 {
			return report.Text("A cycle of " + report.Plural(len(a.Cycle), "transaction") + ".")
		}
		return report.Text(t.narrate(a).fault(a))
	})
	blocks := []report.Block{&report.Table{Name: "anomalies", Title: "Anomalies", For: report.Programs, Data: columns.Rows(anomalies)}, t.dependencies(anomalies)}
	if len(anomalies) > 1 {
		blocks = append(blocks, &report.Table{Title: "Other kinds of anomaly", For: report.People, Data: columns.Rows(anomalies[1:])}, t.examples(anomalies[1:]))
	}
	return blocks
}

// examples explains each anomaly as [Transactions.Anomaly] does, without the figure.
func (t Transactions) examples(anomalies []isolation.Anomaly) *report.Details {
	details := &report.Details{Title: "An example of each other kind"}
	for _, a := range anomalies {
		for _, block := range t.Anomaly(a) {
			if _, isFigure := block.(*report.Figure); !isFigure {
				details.Blocks = append(details.Blocks, block)
			}
		}
	}
	return details
}

func (t Transactions) lineCell(txn int) report.Cell { return LineCell(t.Line(txn)) }

var basisNames = [...]string{
	isolation.Evident: "evident", isolation.ListOrder: "list-order", isolation.Unread: "unread", isolation.ReadBeforeWrite: "read-before-write",
	isolation.EitherOrder: "either-order", isolation.Forced: "forced", isolation.Assumed: "assumed",
}

func (t Transactions) dependencies(anomalies []isolation.Anomaly) *report.Table {
	type row struct {
		isolation.Dependency
		of *narrated
	}
	var columns report.Columns[row]
	columns.Add("anomaly", "", func(r row) report.Cell { return report.Text(r.of.Name()) })
	columns.Add("from", "", func(r row) report.Cell { return report.Text(r.of.name(r.From)) })
	columns.Add("from_line", "", func(r row) report.Cell { return t.lineCell(int(r.From.Txn)) })
	columns.Add("to", "", func(r row) report.Cell { return report.Text(r.of.name(r.To)) })
	columns.Add("to_line", "", func(r row) report.Cell { return t.lineCell(int(r.To.Txn)) })
	columns.Add("kind", "", func(r row) report.Cell { return report.Text(r.Kind.String()) })
	columns.Add("key", "", func(r row) report.Cell { return report.Text(t.File.Keys[t.Isolation.Op(r.From).Key]) }).
		NullUnless(func(r row) bool { return r.From.Op >= 0 })
	columns.Add("basis", "", func(r row) report.Cell { return report.Text(basisNames[r.Basis]) })
	columns.Add("witness_line", "", func(r row) report.Cell { return t.lineCell(int(r.Witness.Txn)) }).
		NullUnless(func(r row) bool { return r.Witness != isolation.NoRef })
	columns.Add("reason", "", func(r row) report.Cell { return report.Text(r.of.reason(r.Dependency)) })
	return &report.Table{Name: "dependencies", Title: "Dependencies", For: report.Programs, Data: columns.Stream(func(yield func(row, error) bool) {
		for _, a := range anomalies {
			n := t.narrate(a)
			for _, d := range n.Cycle {
				if !yield(row{d, &n}, nil) {
					return
				}
			}
		}
	})}
}
