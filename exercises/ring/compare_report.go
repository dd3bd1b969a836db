package ring

import (
	"cmp"
	"fmt"
	"iter"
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
	out.Summarize("pool", report.TextOrNull(cmp.Or(c.system.from.Pool, c.system.to.Pool)))
	out.Summarize("keys", report.Int(c.Keys))
	out.Summarize("column", report.TextOrNull(c.system.KeysColumn.Name))
	out.Summarize("empty_lines", report.Int(c.EmptyLines))

	out.Notef("%s on %s.%s", describeKeys(c.Keys, c.system.KeysFile.Name), c.system.describeServers(first.transition), first.describeChange())
	c.system.warnOfFiles(out, first.transition)
	out.Add(keyWarnings(c.Counts, c.system.KeysFile.Name)...)
	c.explain(out)
	out.Add(c.schemesTable())
	if changed {
		out.Notef("\"Ideal\" is the number of keys that would move if every %s held exactly its fair share, before and after.", first.unit())
	} else {
		out.Notef("To see which keys a change would move, give --add, --remove, --to-nodes or --to-file.")
	}
	for _, o := range c.Outcomes {
		o.warnOfNoPoints(out)
		o.warnOfEmpty(out)
	}
	if changed && len(c.Outcomes) > 1 {
		out.Add(c.movedFigure())
	}
	out.Add(c.loadsTable())
	for _, o := range c.Outcomes {
		out.AddDetails(o.loadsFigure(len(c.Outcomes) == 1 && len(o.names) <= shownLoads))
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
	changes, deviation, ratio := c.system.changes(), report.Fixed(1), report.Fixed(2)
	removes, adds := c.system.Remove != "", c.system.Add.Name != ""
	changed := func(o *Outcome) bool { return o.after != nil }
	before := func(o *Outcome) spread { return o.before.spread(o.Before, c.Keys) }
	after := func(o *Outcome) spread { return o.after.spread(o.After, c.Keys) }
	moved := func(o *Outcome) report.Cell { return partOf(o.Moved, c.Keys) }

	var columns report.Columns[*Outcome]
	columns.Add("scheme", "scheme", func(o *Outcome) report.Cell { return report.Text(string(o.scheme)) })
	columns.Add("moved", "keys moved", moved).NullUnless(changed).ShownIf(changes)
	columns.Add("ideal_moved", "ideal", func(o *Outcome) report.Cell { return report.Float(o.idealMoves() * float64(c.Keys)) }).
		NullUnless(changed).Format(report.Fixed(0)).ShownIf(changes)
	columns.Add("moved_between_staying", "moved between those that stay", func(o *Outcome) report.Cell { return report.Int(o.Reshuffled) }).
		NullUnless(changed).ShownIf(changes)
	// For a lone --remove or --add, the figure is also under the key that Run's report uses.
	columns.Add("moved_on_remove", "", moved).NullUnless(func(*Outcome) bool { return removes && !adds })
	columns.Add("moved_on_add", "", moved).NullUnless(func(*Outcome) bool { return adds && !removes })
	columns.Add("stddev", "standard deviation", func(o *Outcome) report.Cell { return report.Float(before(o).deviation) }).Format(deviation)
	columns.Add("stddev_after", "standard deviation after", func(o *Outcome) report.Cell { return report.Float(after(o).deviation) }).
		NullUnless(changed).Format(deviation).ShownIf(changes)
	columns.Add("busiest", "busiest", func(o *Outcome) report.Cell { return report.Text(before(o).busiest) }).ShownIf(!changes)
	columns.Add("busiest_after", "", func(o *Outcome) report.Cell { return report.Text(after(o).busiest) }).NullUnless(changed)
	columns.Add("busiest_ratio", "busiest / fair share", func(o *Outcome) report.Cell { return report.Float(before(o).ratio) }).Format(ratio)
	columns.Add("busiest_ratio_after", "busiest / fair share after", func(o *Outcome) report.Cell { return report.Float(after(o).ratio) }).
		NullUnless(changed).Format(ratio).ShownIf(changes)

	title := "Balance of the keys"
	if changes {
		title = "Keys moved, and their balance before and after the change"
	}
	return &report.Table{Name: "schemes", Title: title, Data: columns.Rows(c.Outcomes)}
}

func (c Comparison) explain(out *report.Report) {
	if !c.system.changes() {
		for _, o := range c.Outcomes[:min(len(c.Outcomes), 3)] {
			out.Notef("Under %s the %s is %s.", o.scheme, o.busiestWord(), o.describeBusiest(o.before, o.Before, c.Keys))
		}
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
	for _, s := range []*layout{o.before, o.after} {
		if s != nil && ring.TotalWeight(nodesOf(s.servers)) > len(s.servers) {
			return "busiest for its weight"
		}
	}
	return "busiest"
}

func (o *Outcome) describeBusiest(s *layout, loads []int64, keys int64) string {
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

// serverLoad is one server under one scheme. Its weight is 0 while it is absent.
type serverLoad struct {
	*Outcome
	id, weightBefore, weightAfter int
}

func (s serverLoad) presentBefore() bool { return s.weightBefore > 0 }
func (s serverLoad) presentAfter() bool  { return s.weightAfter > 0 }

func (c Comparison) loadsTable() *report.Table {
	var rows []serverLoad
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
			rows = append(rows, serverLoad{o, id, before[id], after[id]})
		}
	}

	changes, unit := c.system.changes(), c.Outcomes[0].unit()
	changed := func(s serverLoad) bool { return s.after != nil }
	var columns report.Columns[serverLoad]
	columns.Add("scheme", "scheme", func(s serverLoad) report.Cell { return report.Text(string(s.scheme)) }).ShownIf(len(c.Outcomes) > 1)
	columns.Add("node", unit, func(s serverLoad) report.Cell { return report.Text(s.names[s.id]) })
	columns.Add("weight", "weight", func(s serverLoad) report.Cell { return report.Int(s.weightBefore) }).
		NullUnless(serverLoad.presentBefore).ShownIf(weighted)
	columns.Add("weight_after", "new weight", func(s serverLoad) report.Cell { return report.Int(s.weightAfter) }).
		NullUnless(serverLoad.presentAfter).ShownIf(reweighted)
	columns.Add("keys", "keys", func(s serverLoad) report.Cell { return report.Int(s.Before[s.id]) }).NullUnless(serverLoad.presentBefore)
	columns.Add("lost", "loses", func(s serverLoad) report.Cell { return report.Int(s.Lost[s.id]) }).NullUnless(changed).ShownIf(changes)
	columns.Add("gained", "gains", func(s serverLoad) report.Cell { return report.Int(s.gained(s.id)) }).NullUnless(changed).ShownIf(changes)
	columns.Add("keys_after", "keys after", func(s serverLoad) report.Cell { return report.Int(s.After[s.id]) }).
		NullUnless(serverLoad.presentAfter).ShownIf(changes)
	columns.Add("node_after", "then held by", func(s serverLoad) report.Cell { return report.Text(s.newNames[s.id]) }).
		NullUnless(serverLoad.presentAfter).ShownIf(renamed)
	return &report.Table{Name: "loads", Title: "Keys per " + unit, Data: columns.Rows(rows), Shown: shownLoads, Total: int64(len(rows))}
}

func (o *Outcome) gained(id int) int64 { return o.After[id] - o.Before[id] + o.Lost[id] }

// schemeFlow is a flow of keys under one scheme.
type schemeFlow struct {
	*Outcome
	flow
}

// addFlows lists the flows by scheme for programs. People get the largest of each scheme first, where a terminal stops.
func (c Comparison) addFlows(out *report.Report) {
	var all [][]flow // by outcome
	var figures []report.Block
	total, shown, each := 0, 0, max(1, shownFlows/len(c.Outcomes))
	for _, o := range c.Outcomes {
		if o.flows == nil {
			out.Warnf("Under %s keys move between over %s pairs, too many to list; the totals count them all.", o.scheme, report.Count(maxFlows))
		}
		flows := o.sortedFlows()
		all, total, shown = append(all, flows), total+len(flows), shown+min(len(flows), each)
		if len(flows) > 0 {
			figures = append(figures, o.flowsFigure())
		}
	}

	var columns report.Columns[schemeFlow]
	columns.Add("scheme", "scheme", func(f schemeFlow) report.Cell { return report.Text(string(f.scheme)) }).ShownIf(len(c.Outcomes) > 1)
	columns.Add("from", "from", func(f schemeFlow) report.Cell { return report.Text(f.names[f.from]) })
	columns.Add("to", "to", func(f schemeFlow) report.Cell { return report.Text(f.newNames[f.to]) })
	columns.Add("keys", "keys", func(f schemeFlow) report.Cell { return report.Int(f.keys) })
	columns.Add("both_stay", "both stay in the cluster", func(f schemeFlow) report.Cell { return report.Bool(f.stays[f.from] && f.stays[f.to]) })
	title := "Keys moved, from whom to whom"
	if shown < total {
		title += ", the largest first"
	}
	if total > 0 {
		out.Add(&report.Table{
			Name: "moves", Title: title, For: report.People, Data: columns.Stream(c.flowsByRank(all, each, maxFlows)), Shown: shown, Total: int64(total),
		})
	}
	out.Add(figures...)
	out.Add(&report.Table{Name: "moves", For: report.Programs, Data: columns.Stream(c.flowsByRank(all, maxFlows))})
}

// flowsByRank yields every scheme's flows up to the first rank, then those up to the next, and so on.
func (c Comparison) flowsByRank(all [][]flow, ranks ...int) iter.Seq2[schemeFlow, error] {
	return func(yield func(schemeFlow, error) bool) {
		from := 0
		for _, to := range ranks {
			for i, flows := range all {
				for _, f := range flows[min(from, len(flows)):min(to, len(flows))] {
					if !yield(schemeFlow{c.Outcomes[i], f}, nil) {
						return
					}
				}
			}
			from = to
		}
	}
}
