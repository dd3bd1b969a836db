package explain

import (
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/format/history"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/text"
	"example.com/dsx/pkg/consistency"
	"example.com/dsx/pkg/isolation"
)

// How much of a transaction people see.
const (
	shownMicroOps = 5
	shownElements = 6
	valueLength   = 24
)

// excerpt spells transactions briefly: of a long transaction or list, it keeps what an anomaly rests on.
type excerpt struct {
	Transactions
	names    map[int]string
	ops      map[isolation.Ref]bool
	elements map[element]bool
}

type element struct {
	key   int32
	value isolation.Value
}

// excerpt keeps these operations, and in every list the elements that they append.
func (t Transactions) excerpt(refs []isolation.Ref) *excerpt {
	x := &excerpt{Transactions: t, names: map[int]string{}, ops: map[isolation.Ref]bool{}, elements: map[element]bool{}}
	for _, ref := range refs {
		if ref.Op >= 0 {
			if op := t.Isolation.Op(ref); op.Writes() {
				x.elements[element{op.Key, op.Value}] = true
			}
			x.ops[ref] = true
		}
	}
	return x
}

// nameAll calls transactions T1, T2 and so on. Typed ones keep their process's name, with a number if it has several: P1.2.
func (x *excerpt) nameAll(txns []int) {
	for i, txn := range txns {
		x.names[txn] = fmt.Sprint("T", i+1)
	}
	if x.File.Format != history.Typed {
		return
	}
	counts, positions := make([]int, len(x.File.Processes)), map[int]int{}
	for txn, op := range x.Ops {
		if counts[op.Process]++; x.names[txn] != "" {
			positions[txn] = counts[op.Process]
		}
	}
	for _, txn := range txns {
		if x.names[txn] = x.process(txn); counts[x.Ops[txn].Process] > 1 {
			x.names[txn] += fmt.Sprint(".", positions[txn])
		}
	}
}

func (x *excerpt) name(ref isolation.Ref) string { return x.names[int(ref.Txn)] }

func (x *excerpt) key(ref isolation.Ref) string {
	return text.Shorten(x.File.Keys[x.Isolation.Op(ref).Key], valueLength)
}

// spell keeps the end of a long value too, where values that are alike tend to differ.
func (x *excerpt) spell(v isolation.Value) string {
	spelt := []rune(x.Details.Value(x.File, v))
	if len(spelt) <= valueLength {
		return string(spelt)
	}
	return string(spelt[:valueLength/2]) + "…" + string(spelt[len(spelt)-valueLength/2:])
}

// operand spells what an operation wrote or read.
func (x *excerpt) operand(ref isolation.Ref) string {
	op := x.Isolation.Op(ref)
	switch {
	case !op.Writes() && x.Ops[ref.Txn].Outcome != consistency.OK:
		return "?"
	case op.Kind != isolation.ReadList:
		return x.spell(op.Value)
	}
	matters := func(i int) bool { return i >= len(op.List)-2 || x.elements[element{op.Key, op.List[i]}] }
	return abridge(len(op.List), shownElements, matters, func(i int) string { return x.spell(op.List[i]) })
}

func (x *excerpt) microOp(ref isolation.Ref) string {
	return history.SpellMicroOp(x.Isolation.Op(ref).Kind, x.key(ref), x.operand(ref))
}

func (x *excerpt) transaction(txn int) string {
	ref := func(i int) isolation.Ref { return isolation.Ref{Txn: int32(txn), Op: int32(i)} }
	count, anyMatters := len(x.Details.Ops[txn]), false
	for i := range count {
		anyMatters = anyMatters || x.ops[ref(i)]
	}
	matters := func(i int) bool { return x.ops[ref(i)] || !anyMatters && i < shownMicroOps }
	spell := func(i int) string { return x.microOp(ref(i)) }
	const room = 64
	if whole := abridge(count, shownMicroOps, matters, spell); text.Columns(whole) <= room {
		return whole
	}
	return abridge(count, 0, matters, spell)
}

// abridge puts items in brackets. If there are more than most, an ellipsis stands for each run of those that do not matter.
func abridge(count, most int, matters func(int) bool, spell func(int) string) string {
	const mostKept = 10
	var words []string
	for i, kept := 0, 0; i < count; i++ {
		switch {
		case count <= most || matters(i) && (kept < mostKept || i == count-1):
			words, kept = append(words, spell(i)), kept+1
		case len(words) == 0 || words[len(words)-1] != "…":
			words = append(words, "…")
		}
	}
	return "[" + strings.Join(words, " ") + "]"
}

// briefDetails makes the shared table show the excerpt.
type briefDetails struct {
	history.Details
	x *excerpt
}

func (d briefDetails) Spell(_ *history.File, txn int) string {
	if name := d.x.names[txn]; name != "" && name != d.x.process(txn) {
		return name + " = " + d.x.transaction(txn)
	}
	return d.x.transaction(txn)
}

// tables lists transactions, of which people see an excerpt.
func (x *excerpt) tables(name, title string, all, shown []int) []report.Block {
	file := *x.File
	if x.Details.Anonymous {
		file.Processes = slices.Repeat([]string{"?"}, len(file.Processes))
	}
	brief := file
	brief.Details = briefDetails{file.Details, x}
	return Of(&file).excerptTables(Of(&brief), name, title, all, shown)
}
