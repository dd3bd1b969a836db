package ring

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/ring"
)

const (
	shownLoads = 24
	shownFlows = 12
)

// Report describes the comparison.
func (c Comparison) Report() *report.Report {
	first, changed := c.Outcomes[0], c.system.changes()
	out := report.New("ring", "Where the keys are")
	after := report.Null()
	if changed {
		out.Title, after = "Which keys move", report.Int(len(first.after.ids))
	}
	out.MainTable = "schemes"
	out.Summarize("nodes", report.Int(len(first.before.ids)))
	out.Summarize("nodes_after", after)
	out.Summarize("pool", textOrNull(cmp.Or(c.system.from.Pool, c.system.to.Pool)))
	out.Summarize("keys", report.Int(c.Keys))
	out.Summarize("column", textOrNull(c.system.KeysColumn.Name))
	out.Summarize("empty_lines", report.Int(c.EmptyLines))

	out.Notef("%s on %s.%s", describeKeys(c.Keys, c.system.KeysFile.Name), c.system.describeServers(first.transition), first.describeChange())
	c.system.warnOfFiles(out, first.transition)
	out.Add(keyWarnings(c.Counts, c.system.KeysFile.Name)...)
	out.Add(c.schemesTable())
	c.explain(out)
	for _, o := range c.Outcomes {
		o.warnOfNoPoints(out)
		o.warnOfEmpty(out)
	}
	if changed && len(c.Outcomes) > 1 {
		out.Add(c.movedFigure())
	}
	out.Add(c.loadsTable())
	for _, o := range c.Outcomes {
		out.Add(o.loadsFigure(len(c.Outcomes) == 1 && len(o.names) <= shownLoads))
	}
	if changed {
		c.addFlows(out)
	}
	out.Add(report.Heading("Assumptions"))
	for _, o := range c.Outcomes {
		c.system.stateAssumptions(out, o.transition)
	}
	if c.system.KeysFile.Given() {
		out.Notef("A key counts each time that it appears, whatever the size of its value.")
	} else {
		// The margin of a fraction is widest at one half.
		out.Notef("The keys are a random sample, so a share of them is within %s percentage points of its true value (95%% confidence). "+
			"--keys-file counts your own.", report.Significant(2)(98/math.Sqrt(float64(c.Keys))))
	}
	return out
}

func (c Comparison) schemesTable() *report.Table {
	changed, deviation, ratio := shownIf(c.system.changes()), report.Fixed(1), report.Fixed(2)
	title := "Balance (keys)"
	if c.system.changes() {
		title = "Movement and balance (keys); the ideal takes every server from one fair share to the next"
	}
	return &report.Table{
		Name: "schemes", Title: title,
		Columns: []report.Column{
			{Key: "scheme", Title: "scheme"},
			{Key: "moved", Title: "moved", For: changed},
			{Key: "ideal_moved", Title: "ideal", Format: report.Fixed(0), For: changed},
			{Key: "moved_between_staying", Title: "between those that stay", For: changed},
			{Key: "moved_on_remove", For: report.Programs},
			{Key: "moved_on_add", For: report.Programs},
			{Key: "stddev", Title: "std dev", Format: deviation},
			{Key: "stddev_after", Title: "after", Format: deviation, For: changed},
			{Key: "busiest", Title: "busiest", For: shownIf(!c.system.changes())},
			{Key: "busiest_after", For: report.Programs},
			{Key: "busiest_ratio", Title: "busiest / fair", Format: ratio},
			{Key: "busiest_ratio_after", Title: "after", Format: ratio, For: changed},
		},
		Rows: report.RowsOf(c.Outcomes, c.schemeRow),
	}
}

func (c Comparison) schemeRow(o *Outcome) report.Row {
	var moved, ideal, reshuffled, onRemove, onAdd, deviation, name, ratio report.Cell
	if o.after != nil {
		moved, ideal, reshuffled = partOf(o.Moved, c.Keys), report.Float(o.idealMoves()*float64(c.Keys)), report.Int(o.Reshuffled)
		after := o.after.spread(o.After, c.Keys)
		deviation, name, ratio = report.Float(after.deviation), report.Text(after.busiest), report.Float(after.ratio)
	}
	// A script finds the figure for a lone --remove or --add where Run's report has it.
	switch removes, adds := c.system.Remove != "", c.system.Add.Name != ""; {
	case removes && !adds:
		onRemove = moved
	case adds && !removes:
		onAdd = moved
	}
	before := o.before.spread(o.Before, c.Keys)
	return report.Row{
		report.Text(string(o.scheme)), moved, ideal, reshuffled, onRemove, onAdd,
		report.Float(before.deviation), deviation, report.Text(before.busiest), name, report.Float(before.ratio), ratio,
	}
}

func (c Comparison) explain(out *report.Report) {
	if !c.system.changes() {
		for _, o := range c.Outcomes[:min(len(c.Outcomes), 3)] {
			out.Notef("Under %s the %s is %s.", o.scheme, o.busiestWord(), o.describeBusiest(o.before, o.Before, c.Keys))
		}
		out.Notef("To see which keys a change would move, give --add, --remove, --to-nodes or --to-file.")
		return
	}
	// With many schemes, the sentences keep to the first three and the table has the rest.
	for _, o := range c.Outcomes[:min(len(c.Outcomes), 3)] {
		if o.Moved == 0 {
			out.Notef("Under %s no key moves. The %s is %s.", o.scheme, o.busiestWord(), o.describeBusiest(o.after, o.After, c.Keys))
			continue
		}
		out.Notef("%s moves %s (%s), %s. The %s was %s; afterwards it is %s.",
			o.scheme, report.Plural(o.Moved, "key"), report.Percent(float64(o.Moved)/float64(c.Keys)), o.describeReshuffle(), o.busiestWord(),
			o.describeBusiest(o.before, o.Before, c.Keys), o.describeBusiest(o.after, o.After, c.Keys))
	}
}

func (o *Outcome) busiestWord() string {
	for _, s := range []*stage{o.before, o.after} {
		if s != nil && ring.TotalWeight(nodesOf(s.servers)) > len(s.servers) {
			return "busiest for its weight"
		}
	}
	return "busiest"
}

func (o *Outcome) describeBusiest(s *stage, loads []int64, keys int64) string {
	top := s.spread(loads, keys)
	return fmt.Sprintf("%s, with %s (%s times its fair share)", o.mention(top.busiest), report.Plural(top.keys, "key"), report.Fixed(2)(top.ratio))
}

func (o *Outcome) describeReshuffle() string {
	if o.Reshuffled == 0 {
		return "none of them between " + o.unit() + "s that stay"
	}
	text := report.Count(o.Reshuffled) + " of them between " + o.unit() + "s that stay"
	switch resized := len(o.before.ids) != len(o.after.ids); {
	case resized && (o.scheme == ring.SchemeModulo || isKafka(o.scheme)):
		text += ", since a new N changes most remainders of hash % N"
	case resized && (o.scheme == ring.SchemeKetama || o.scheme == ring.SchemeTwemproxy) && o.before.hashTag == o.after.hashTag:
		text += ", since each server's number of points depends on the others"
	}
	return text
}

func (c Comparison) loadsTable() *report.Table {
	changed, several := shownIf(c.system.changes()), shownIf(len(c.Outcomes) > 1)
	var rows []report.Row
	weighted, reweighted, renamed := false, false, false
	for _, o := range c.Outcomes {
		before, after := o.weights(o.before), make([]int, len(o.names))
		if o.after != nil {
			after = o.weights(o.after)
		}
		renamed = renamed || !slices.Equal(o.names, o.newNames)
		for id := range o.names {
			weighted = weighted || max(before[id], after[id]) > 1
			reweighted = reweighted || after[id] > 0 && after[id] != max(before[id], 1)
			rows = append(rows, o.loadRow(id, before[id], after[id]))
		}
	}
	return &report.Table{
		Name: "loads", Title: "Keys per " + c.Outcomes[0].unit(), Shown: shownLoads, Total: int64(len(rows)),
		Columns: []report.Column{
			{Key: "scheme", Title: "scheme", For: several},
			{Key: "node", Title: c.Outcomes[0].unit()},
			{Key: "weight", Title: "weight", For: shownIf(weighted)},
			{Key: "weight_after", Title: "new weight", For: shownIf(reweighted)},
			{Key: "keys", Title: "keys"},
			{Key: "lost", Title: "loses", For: changed},
			{Key: "gained", Title: "gains", For: changed},
			{Key: "keys_after", Title: "keys after", For: changed},
			{Key: "node_after", Title: "then held by", For: shownIf(renamed)},
		},
		Rows: report.Listed(rows...),
	}
}

// loadRow has nulls for the time at which a server is absent, and so has no weight.
func (o *Outcome) loadRow(id, weightBefore, weightAfter int) report.Row {
	var weight, newWeight, keys, lost, gained, newKeys, newName report.Cell
	if weightBefore > 0 {
		weight, keys = report.Int(weightBefore), report.Int(o.Before[id])
	}
	if weightAfter > 0 {
		newWeight, newKeys, newName = report.Int(weightAfter), report.Int(o.After[id]), report.Text(o.newNames[id])
	}
	if o.after != nil {
		lost, gained = report.Int(o.Lost[id]), report.Int(o.gained(id))
	}
	return report.Row{report.Text(string(o.scheme)), report.Text(o.names[id]), weight, newWeight, keys, lost, gained, newKeys, newName}
}

func (o *Outcome) gained(id int) int64 { return o.After[id] - o.Before[id] + o.Lost[id] }

// addFlows shows people the largest flows of each scheme, and programs all of them.
func (c Comparison) addFlows(out *report.Report) {
	columns := []report.Column{
		{Key: "scheme", Title: "scheme", For: shownIf(len(c.Outcomes) > 1)},
		{Key: "from", Title: "from"},
		{Key: "to", Title: "to"},
		{Key: "keys", Title: "keys"},
		{Key: "both_stay", Title: "both stay"},
	}
	var all [][]flow
	var shown []report.Row
	var figures []report.Block
	total := 0
	for _, o := range c.Outcomes {
		if o.flows == nil {
			out.Warnf("Under %s keys move between over %s pairs, too many to list; the totals count them all.", o.scheme, report.Count(maxFlows))
		}
		flows := o.sortedFlows()
		all, total = append(all, flows), total+len(flows)
		for _, f := range flows[:min(len(flows), max(1, shownFlows/len(c.Outcomes)))] {
			shown = append(shown, o.flowRow(f))
		}
		if len(flows) > 0 {
			figures = append(figures, o.flowsFigure())
		}
	}
	title := "Keys moved, from whom to whom"
	if len(shown) < total {
		title += fmt.Sprintf(": the largest of %s (--format csv --table moves gives them all)", report.Plural(total, "pair"))
	}
	if total > 0 {
		out.Add(&report.Table{Name: "largest_moves", Title: title, Columns: columns, Rows: report.Listed(shown...), For: report.People})
	}
	out.Add(slices.Concat(figures, []report.Block{&report.Table{
		Name: "moves", Title: title, Columns: columns, For: report.Programs,
		Rows: func(yield func(report.Row, error) bool) {
			for i, flows := range all {
				for _, f := range flows {
					if !yield(c.Outcomes[i].flowRow(f), nil) {
						return
					}
				}
			}
		},
	}})...)
}

func (o *Outcome) flowRow(f flow) report.Row {
	return report.Row{
		report.Text(string(o.scheme)), report.Text(o.names[f.from]), report.Text(o.newNames[f.to]),
		report.Int(f.keys), report.Bool(o.stays[f.from] && o.stays[f.to]),
	}
}
