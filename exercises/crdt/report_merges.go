package crdt

import (
	"fmt"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/crdt"
)

var equations = map[crdt.Law]string{
	crdt.Commutativity: "a ⊔ b = b ⊔ a",
	crdt.Associativity: "(a ⊔ b) ⊔ c = a ⊔ (b ⊔ c)",
	crdt.Idempotence:   "a ⊔ a = a",
}

func (r Result) reportMerges(out *report.Report, part string) {
	m := r.Merges
	switch {
	case m.Orders.Failures > 0:
		out.Add(report.Note("The merged state depends on the order in which states arrive."), r.ordersTable())
	case !m.Listed[0].Correct:
		out.Add(report.Note("Every order of merges gives the same state, but it is not the one that holds every update."), r.ordersTable())
	default:
		r.explainOrders(out, part)
		out.AddDetails(r.ordersTable())
	}
	out.Check("merging all replicas gives the "+r.kind.truth, m.Listed[0].Correct, "")
	out.Check("order and grouping do not matter", m.Orders.Failures == 0, r.orderDetail(m.Orders))
	out.Check("a duplicate does not matter", m.Duplicated.Failures == 0, r.orderDetail(m.Duplicated))
	for _, law := range m.Laws {
		detail := fmt.Sprintf("%s in %s over %s of this run",
			equations[law.Law], report.Plural(law.Cases, "case"), report.Plural(len(m.LawStates), "state"))
		if law.Failures > 0 {
			detail = fmt.Sprintf("%s is not %s (%s of %s)", law.Left.Format(m.LawStates), law.Right.Format(m.LawStates),
				report.Count(law.Failures), report.Plural(law.Cases, "case"))
		}
		out.Check(string(law.Law), law.Failures == 0, detail)
	}
}

func (r Result) ordersTable() report.Block {
	m := r.Merges
	var columns report.Columns[MergeOrder]
	columns.Add("order", "order and grouping", func(o MergeOrder) report.Cell { return report.Text(o.Order.Format(r.Script.Replicas)) })
	addStateColumns(&columns, r.kind, func(o MergeOrder) *State { return &o.State })
	columns.Add("correct", "holds every update", func(o MergeOrder) report.Cell { return report.Bool(o.Correct) })
	table := &report.Table{
		Name: "merge_orders", Title: "Merging the state that each replica had after its last update", Data: columns.Rows(m.Listed),
	}
	if len(m.Listed) < m.Orders.Cases {
		table.Title += fmt.Sprintf(" (%d of the orders)", len(m.Listed))
	}
	return course.DetailUnless(!m.Sampled, table) // an order of many replicas takes several lines
}

// explainOrders describes merges that, without a duplicate, all gave the right state.
func (r Result) explainOrders(out *report.Report, part string) {
	m := r.Merges
	once, twice := report.Count(m.Orders.Cases), report.Count(m.Duplicated.Cases)
	switch {
	case m.Duplicated.Failures > 0:
		out.Notef("The merged state depends on how often a state arrives: %s gives another result than merging each state once.",
			m.Duplicated.First.Format(r.Script.Replicas))
	case r.Flaw.On(): // the bug shows elsewhere, or not in this script, so no conclusion follows
	case m.Sampled:
		out.Notef("%sPast %d replicas, merge orders are sampled. Merging the state that each replica had after its last update "+
			"gave one result in %s random orders and groupings, and in %s more in which a state arrives twice.",
			part, maxReplicasEnumerated, once, twice)
	case len(r.Replicas) > 1:
		out.Notef("%sAll %s orders and groupings of the merges, such as %s and %s, give one state: merging is commutative and associative. "+
			"So do the %s in which a state arrives twice. The network may therefore reorder and repeat messages.",
			part, once, m.Listed[0].Order.Format(r.Script.Replicas), m.Listed[len(m.Listed)-1].Order.Format(r.Script.Replicas), twice)
	}
}

func (r Result) orderDetail(check crdt.OrderCheck) string {
	switch {
	case check.Failures > 0:
		return fmt.Sprintf("another state from %s of %s, such as %s", report.Count(check.Failures),
			report.Plural(check.Cases, "order"), check.First.Format(r.Script.Replicas))
	case r.Merges.Sampled:
		return fmt.Sprintf("%s of %s differ", report.RateText(stats.Rate{Trials: check.Cases}), report.Plural(check.Cases, "random order"))
	default:
		return "every order tried (" + report.Count(check.Cases) + ")"
	}
}
