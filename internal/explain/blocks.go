package explain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/internal/format/history"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/consistency"
)

// shownCulprits is the most rows of culprits that a terminal shows: those around the one that does not fit.
const shownCulprits = 20

// Failure explains a failed result: the table "culprits", a note on why, and the figure "failure".
// It returns nothing for a result without culprits.
func (h History) Failure(ctx context.Context, result consistency.Result) []report.Block {
	if len(result.Culprits) == 0 {
		return nil
	}
	var columns map[int]int64
	if !h.Timed && len(result.Culprits) <= maxExplained {
		columns = h.narrator(result).precedence().depths()
	}
	timeline := h.timeline(result.Culprits, func(op int, span *diagram.Span) {
		if span.Marked = op == result.Witness; !h.Timed {
			span.From = columns[op]
		}
	})
	timeline.Marked = "the operation that does not fit"
	title := fmt.Sprintf("%s that by themselves fail the level %s", report.Plural(len(result.Culprits), "operation"), result.Level)
	if len(result.Culprits) == 1 {
		title = fmt.Sprintf("1 operation that by itself fails the level %s", result.Level)
	}
	table := h.table("culprits", title, result.Culprits)
	table.Shown = shownCulprits
	table.FirstShown = max(0, min(slices.Index(result.Culprits, result.Witness)+shownCulprits/4, len(result.Culprits))-shownCulprits)
	return []report.Block{table, report.Note(h.Why(ctx, result)), &report.Figure{
		Name: "failure", Title: "Timeline of the failure", InTerminal: true, Picture: timeline,
	}}
}

// LegalOrder shows a result's order: the figure "order", and for programs the
// table "order". It draws the whole history, so it suits a small one.
func (h History) LegalOrder(result consistency.Result) []report.Block {
	if len(result.Order) == 0 {
		return nil
	}
	all := make([]int, len(h.Ops))
	for i := range all {
		all[i] = i
	}
	timed := h.Timed && result.Level == consistency.Linearizable
	timeline := h.timeline(all, func(op int, span *diagram.Span) {
		if span.Order = slices.Index(result.Order, op) + 1; !timed {
			span.From = int64(span.Order)
		}
	})
	timeline.Ordered = "place in the legal order"
	timeline.Timed = timed
	var steps []string
	for _, op := range result.Order {
		steps = append(steps, h.process(op)+":"+h.label(op))
	}
	table := h.table("order", "A legal order", result.Order)
	table.For = report.Programs
	return []report.Block{table, report.Note(fmt.Sprintf("This legal order shows that the history is %s: %s.", result.Level, strings.Join(steps, " → "))),
		&report.Figure{Name: "order", Title: "Timeline of the legal order", InTerminal: true, Picture: timeline}}
}

var outcomes = [...]string{consistency.OK: "ok", consistency.Failed: "fail", consistency.Crashed: "info"}

func (h History) table(name, title string, ops []int) *report.Table {
	hasLines, hasTimes := h.File.Lines != nil, h.Timed && h.Axis != "" || h.File.Shown.HasTimes()
	allOK := !slices.ContainsFunc(ops, func(op int) bool { return h.Ops[op].Outcome != consistency.OK })
	var columns report.Columns[int]
	columns.Add("line", "line", func(op int) report.Cell { return h.lineCell(h.Line(op)) }).ShownIf(hasLines)
	columns.Add("end_line", "ends at line", func(op int) report.Cell { return h.lineCell(int(h.lines(op).Return)) }).
		ShownIf(hasLines && h.File.Format != history.Typed && !hasTimes)
	columns.Add("process", "process", func(op int) report.Cell {
		return report.Text(h.File.Processes[h.Ops[op].Process]).ShownAs(h.process(op))
	})
	columns.Add("", "node", h.nodeCell).ShownIf(h.File.Shown.HasNodes())
	columns.Add("operation", "operation", func(op int) report.Cell { return report.Text(h.File.Op(op)).InBrief(h.label(op)) })
	columns.Add("outcome", "outcome", func(op int) report.Cell { return report.Text(outcomes[h.Ops[op].Outcome]) }).ShownIf(!allOK)
	columns.Add("call", "called", func(op int) report.Cell { return h.moment(h.Ops[op].Call) }).
		NullUnless(func(int) bool { return h.Timed }).ShownIf(hasTimes)
	columns.Add("return", "returned", func(op int) report.Cell { return h.moment(h.Ops[op].Return) }).
		NullUnless(func(op int) bool { return h.Timed && h.Ops[op].Outcome != consistency.Crashed }).ShownIf(hasTimes)
	columns.Add("node", "", h.nodeCell)
	columns.Add("file", "", func(op int) report.Cell {
		file, _ := h.File.Locate(h.Line(op))
		return report.TextOrNull(cmp.Or(file, h.File.Name))
	})
	return &report.Table{Name: name, Title: title, Total: int64(len(ops)), Data: columns.Rows(ops)}
}

// excerptTables gives people the shown operations as the excerpt spells them, and programs all of them.
// If the excerpt leaves something out, the details have them all too.
func (h History) excerptTables(excerpt History, name, title string, all, shown []int) []report.Block {
	forPrograms, forPeople := h.table(name, title, all), excerpt.table("", title, shown)
	forPrograms.For, forPeople.For = report.Programs, report.People
	if len(shown) == len(all) && !slices.ContainsFunc(all, func(op int) bool { return strings.Contains(excerpt.File.Op(op), "…") }) {
		return []report.Block{forPrograms, forPeople}
	}
	inFull := h.table("", "As the file has them", all)
	inFull.For = report.People
	return []report.Block{forPrograms, forPeople, &report.Details{Title: "The operations in full", Blocks: []report.Block{inFull}}}
}

func (h History) moment(at int64) report.Cell {
	if h.File.Shown.HasTimes() {
		spelt := h.File.Moment(at)
		if whole, err := strconv.ParseInt(spelt, 10, 64); err == nil {
			return report.Int(whole).ShownAs(spelt)
		}
		return report.TextOrNull(spelt) // a float would lose digits
	}
	if h.File.Decimals == 0 {
		return report.Int(at)
	}
	return report.Float(float64(at) / math.Pow10(h.File.Decimals)).ShownAs(h.File.Moment(at))
}

func (h History) nodeCell(op int) report.Cell { return report.TextOrNull(h.File.Shown.Node(op)) }

// lineCell numbers a line within its own file, which people also see if there are several.
func (h History) lineCell(line int) report.Cell {
	file, own := h.File.Locate(line)
	if file == "" {
		return LineCell(own)
	}
	return report.Int(own).ShownAs(h.File.Place(line))
}

// LineCell shows a line's number as an editor does, and 0 as no line.
func LineCell(line int) report.Cell {
	if line == 0 {
		return report.Null()
	}
	return report.Int(line).ShownAs(strconv.Itoa(line))
}

var endings = [...]diagram.Ending{consistency.OK: diagram.Returned, consistency.Failed: diagram.Refused, consistency.Crashed: diagram.Unanswered}

// timeline draws the operations, with lanes in the order of their names if those are numbers.
func (h History) timeline(ops []int, decorate func(op int, span *diagram.Span)) *diagram.Timeline {
	timeline := &diagram.Timeline{Timed: h.Timed, Axis: h.Axis}
	ops = slices.Clone(ops)
	number := func(op int) int {
		n, _ := strconv.Atoi(h.File.Processes[h.Ops[op].Process]) // any other name counts as 0
		return n
	}
	slices.SortStableFunc(ops, func(a, b int) int {
		return cmp.Or(cmp.Compare(number(a), number(b)), cmp.Compare(h.Ops[a].Process, h.Ops[b].Process))
	})
	for i, index := range ops {
		op := h.Ops[index]
		if i == 0 || op.Process != h.Ops[ops[i-1]].Process {
			timeline.Lanes = append(timeline.Lanes, h.lane(ops[i:]))
		}
		span := diagram.Span{
			Lane: len(timeline.Lanes) - 1, From: op.Call, To: max(op.Call, op.Return), Ending: endings[op.Outcome],
			Label: h.label(index), Tooltip: h.process(index) + ": " + h.File.Op(index),
		}
		if h.File.Lines != nil {
			span.Tooltip = fmt.Sprintf("%s, %s", h.Place(index), span.Tooltip)
		}
		if node := h.File.Shown.Node(index); node != "" {
			span.Tooltip += " at " + node
		}
		decorate(index, &span)
		timeline.Spans = append(timeline.Spans, span)
	}
	if h.File.Shown.HasTimes() {
		timeline.Axis, timeline.Ticks = h.ticks(timeline.Spans)
	}
	return timeline
}

// lane names the process of the first operations, with their node if they have just one.
func (h History) lane(ops []int) string {
	name, node := h.process(ops[0]), h.File.Shown.Node(ops[0])
	if node == "" || slices.ContainsFunc(ops, func(op int) bool { return h.Ops[op].Process == h.Ops[ops[0]].Process && h.File.Shown.Node(op) != node }) {
		return name
	}
	return name + " at " + node
}

// ticks spells the file's times. Timestamps are long, so a start that all share moves to the name of the axis.
func (h History) ticks(spans []diagram.Span) (axis string, ticks map[int64]string) {
	const worthCutting, fewestKept = 6, 3
	ticks = map[int64]string{}
	for _, span := range spans {
		for _, moment := range []int64{span.From, span.To} {
			if spelt := h.File.Moment(moment); spelt != "" {
				ticks[moment] = spelt
			}
		}
	}
	var shared string
	if all := slices.Sorted(maps.Values(ticks)); len(all) > 0 {
		shared = all[0][:max(0, len(all[0])-fewestKept)]
		for !strings.HasPrefix(all[len(all)-1], shared) {
			shared = shared[:len(shared)-1]
		}
	}
	if len(shared) < worthCutting {
		return "time", ticks
	}
	for moment, spelt := range ticks {
		ticks[moment] = "…" + spelt[len(shared):]
	}
	return fmt.Sprintf("time (… stands for %s)", shared), ticks
}
