package explain

import (
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/format/history"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/consistency"
	"example.com/dsx/pkg/datatype"
)

// Datatype puts what package datatype found in a history into words, tables and a timeline.
type Datatype struct {
	History
	Result *datatype.Result
}

// Lack says in a clause what the history would need to put a level to the test, or is empty.
func (d Datatype) Lack(level datatype.Level) string {
	r := d.Result
	switch model := d.File.Model; {
	case model == history.Kafka:
		return d.lackOfLogs(level)
	case model == history.UniqueIDs && r.Reads == 0:
		return "no request returned an id"
	case model == history.UniqueIDs && r.Reads == 1:
		return "only one request returned an id"
	case r.Reads == 0:
		return "there are no reads that succeeded"
	case model == history.UniqueIDs, level == datatype.ValidReads:
		return ""
	case model == history.Set && len(r.StableLatencies) == 0:
		return "no element was both added and returned by the last read"
	case r.Finals == 0 && level == datatype.Eventual:
		return "no final read tests convergence"
	}
	return ""
}

func (d Datatype) lackOfLogs(level datatype.Level) string {
	returned := func(action datatype.Action) bool {
		logs, _ := d.File.Details.(history.Logs)
		for i, op := range logs {
			if d.Ops[i].Outcome == consistency.OK && slices.ContainsFunc(op.Steps, func(s datatype.Step) bool { return s.Action == action }) {
				return true
			}
		}
		return false
	}
	switch {
	case level == datatype.CommittedOffsets && !returned(datatype.List):
		return "no operation lists the committed offsets"
	case level != datatype.CommittedOffsets && !returned(datatype.Receive):
		return "no poll returned a message"
	}
	return ""
}

// Summary names an anomaly and says where it is, in a clause.
func (d Datatype) Summary(a datatype.Anomaly) string {
	summary := datatypeNames[a.Kind]
	if hasValue(a.Kind) {
		summary += " " + d.spell(a.Value)
	}
	if d.File.Lines != nil {
		summary += " at " + d.Place(a.Op)
	}
	if count := d.Result.Count(a.Kind); count > 1 {
		summary += ", and " + report.Count(count-1) + " more"
	}
	return summary
}

// Explanation shows the anomaly that decides the first of the levels, if one does, and lists all that concern any.
func (d Datatype) Explanation(levels []datatype.Level) (blocks []report.Block) {
	_, shown := d.Result.Verdict(levels[0])
	if shown != nil {
		blocks = d.Anomaly(*shown)
		for _, advice := range d.advice(*shown) {
			blocks = append(blocks, report.Note(advice))
		}
	}
	if d.Result.FailsOnlyStricterRules(levels[0]) {
		blocks = append(blocks, report.Note("This rule is stricter than those of Maelstrom's checker."))
	}
	anomalies := slices.DeleteFunc(slices.Clone(d.Result.Anomalies), func(a datatype.Anomaly) bool {
		return !slices.ContainsFunc(levels, func(level datatype.Level) bool { return level.Implies(a.Kind.Level()) })
	})
	counts := d.counts(anomalies)
	blocks = append(blocks, counts, d.anomalies(anomalies, report.Programs))
	if len(anomalies) == 0 || len(anomalies) == 1 && shown != nil {
		counts.For = report.Programs
		return blocks
	}
	return append(blocks, &report.Details{Title: "Each anomaly", Blocks: []report.Block{d.anomalies(anomalies, report.People)}})
}

// Anomaly gives the table "culprits", a note on why, and the figure "failure".
func (d Datatype) Anomaly(a datatype.Anomaly) []report.Block {
	const fewAdds = 8
	ops, name := Named(a), datatypeNames[a.Kind]
	title := fmt.Sprintf("%s%s, which %s", strings.ToUpper(name[:1]), name[1:], effect(a.Kind))
	if adds := d.addsBefore(a); len(adds) <= fewAdds {
		ops = Named(a, adds...)
	} else if a.Cause != datatype.None {
		title += fmt.Sprintf("; of %s, the last one acknowledged is shown", report.Plural(len(adds), "add"))
	}
	brief := *d.File
	if logs, isLog := brief.Details.(history.Logs); isLog {
		brief.Details = logExcerpt{logs, a}
	}
	excerpt := d.History
	excerpt.File = &brief
	timeline := excerpt.timeline(ops, func(op int, span *diagram.Span) { span.Marked = op == a.Op })
	timeline.Marked = "the operation that shows it"
	return append(d.excerptTables(excerpt, "culprits", title, ops, ops),
		report.Note(d.why(a)), &report.Figure{Name: "failure", Title: "Timeline", InTerminal: true, Picture: timeline})
}

// Named lists the operations that an anomaly names, with any others, in order.
func Named(a datatype.Anomaly, others ...int) []int {
	ops := slices.DeleteFunc(append([]int{a.Op, a.Cause, a.Witness}, others...), func(op int) bool { return op == datatype.None })
	slices.Sort(ops)
	return slices.Compact(ops)
}

// addsBefore lists the adds to an anomaly's counter that were called before its read returned.
func (d Datatype) addsBefore(a datatype.Anomaly) (adds []int) {
	counters, _ := d.File.Details.(history.Counters)
	for i, op := range counters {
		if !op.IsRead && op.Key == a.Key && d.Ops[i].Call <= d.Ops[a.Op].Return {
			adds = append(adds, i)
		}
	}
	return adds
}

// logExcerpt spells, of a long operation on logs, only the steps that an anomaly rests on.
type logExcerpt struct {
	history.Logs
	datatype.Anomaly
}

func (x logExcerpt) Spell(f *history.File, op int) string {
	const mostWhole, mostKept = 5, 8
	steps := x.Logs[op].Steps
	if len(steps) <= mostWhole {
		return x.Logs.Spell(f, op)
	}
	var kept []datatype.Step
	for _, step := range steps {
		if len(kept) < mostKept && x.matters(step, op) {
			kept = append(kept, step)
		}
	}
	if len(kept) == 0 || len(kept) == len(steps) {
		return x.Logs.Spell(f, op)
	}
	spelt := strings.TrimSuffix(history.SpellSteps(f, op, kept), ")")
	if !strings.HasSuffix(spelt, "(") {
		spelt += " "
	}
	return spelt + "…)"
}

func (x logExcerpt) matters(step datatype.Step, op int) bool {
	switch {
	case step.Action.StartsGroup():
		return true
	case step.Key != x.Key:
		return false
	case step.Action != datatype.Receive, step.Offset == x.Offset:
		return true
	}
	switch x.Kind {
	case datatype.DuplicateMessage:
		return step.Offset == x.Low
	case datatype.LostMessage:
		return step.Offset == x.High
	case datatype.BackwardPoll, datatype.SkippedMessage:
		return op == x.Cause && step.Offset == x.Low-1 || x.Kind == datatype.SkippedMessage && step.Offset == x.High
	default:
		return false
	}
}

// effect says what a kind of anomaly means for the weakest level that it concerns.
func effect(kind datatype.Kind) string {
	forms := [...]string{consistency.Fails: "breaks %s", consistency.Unknown: "leaves %s undecided", consistency.Holds: "does not break %s"}
	return fmt.Sprintf(forms[kind.Verdict(kind.Level())], kind.Level())
}

// counts is the table "anomaly_counts", which has a row for each kind.
func (d Datatype) counts(anomalies []datatype.Anomaly) *report.Table {
	firsts := slices.CompactFunc(slices.Clone(anomalies), func(a, b datatype.Anomaly) bool { return a.Kind == b.Kind })
	var columns report.Columns[datatype.Anomaly]
	columns.Add("anomaly", "anomaly", kindCell)
	columns.Add("count", "count", func(a datatype.Anomaly) report.Cell { return report.Int(d.Result.Count(a.Kind)) })
	columns.Add("level", "effect", func(a datatype.Anomaly) report.Cell {
		return report.Text(a.Kind.Level().String()).ShownAs(effect(a.Kind))
	})
	columns.Add("verdict", "", func(a datatype.Anomaly) report.Cell { return report.Text(a.Kind.Verdict(a.Kind.Level()).String()) })
	columns.Add("line", "first at line", func(a datatype.Anomaly) report.Cell { return d.lineCell(d.Line(a.Op)) }).ShownIf(d.File.Lines != nil)
	return &report.Table{Name: "anomaly_counts", Title: "Anomalies", Data: columns.Rows(firsts)}
}

func kindCell(a datatype.Anomaly) report.Cell {
	return report.Text(a.Kind.String()).ShownAs(datatypeNames[a.Kind])
}

// anomalies is the table "anomalies", which has a row for each.
func (d Datatype) anomalies(anomalies []datatype.Anomaly, audience report.Audience) *report.Table {
	var columns report.Columns[datatype.Anomaly]
	columns.Add("anomaly", "anomaly", kindCell)
	columns.Add("plain_name", "", func(a datatype.Anomaly) report.Cell { return report.Text(datatypeNames[a.Kind]) })
	columns.Add("level", "", func(a datatype.Anomaly) report.Cell { return report.Text(a.Kind.Level().String()) })
	columns.Add("lines", "", func(a datatype.Anomaly) report.Cell {
		return report.ListOf(Named(a), func(op int) report.Cell { return d.lineCell(d.Line(op)) })
	})
	columns.Add("detail", "what happens", func(a datatype.Anomaly) report.Cell { return report.Text(d.why(a)) })
	columns.Add("key", "", func(a datatype.Anomaly) report.Cell { return report.TextOrNull(d.File.Keys[a.Key]) })
	columns.Add("value", "", func(a datatype.Anomaly) report.Cell { return report.Text(d.File.Values[a.Value]) }).
		NullUnless(func(a datatype.Anomaly) bool { return hasValue(a.Kind) })
	columns.Add("stricter", "", func(a datatype.Anomaly) report.Cell { return report.Bool(a.Stricter) })
	title := "All anomalies"
	if slices.ContainsFunc(anomalies, func(a datatype.Anomaly) bool { return d.Result.Count(a.Kind) > datatype.MaxKept }) {
		title = "The first " + report.Count(datatype.MaxKept) + " of each kind"
	}
	return &report.Table{Name: "anomalies", Title: title, For: audience, Data: columns.Rows(anomalies), Total: int64(len(anomalies))}
}
