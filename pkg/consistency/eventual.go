package consistency

import (
	"iter"
	"math"
	"slices"
)

// valueMakers finds the operations that could have left a value in a key.
type valueMakers struct {
	h       *History
	setters valueTable
	suffix  map[keyedText]int
	lengths map[int32][]int // by key: of the appended texts
}

type keyedText struct {
	key  int32
	text string
}

// newValueMakers indexes the operations with the given outcomes.
func newValueMakers(h *History, counts func(Outcome) bool) *valueMakers {
	v := &valueMakers{h, newValueTable(h), map[keyedText]int{}, map[int32][]int{}}
	for i := range h.Ops {
		switch op := &h.Ops[i]; {
		case !counts(op.Outcome):
		case op.Kind == Write || op.Kind == CAS:
			v.setters.set(op.Key, op.Value, int32(i))
		case op.Kind == Append:
			text := h.Text[op.Value]
			v.suffix[keyedText{op.Key, text}] = i
			v.lengths[op.Key] = withMember(v.lengths[op.Key], len(text))
		}
	}
	return v
}

// of gives the last such operation, if there is one.
func (v *valueMakers) of(key int32, value Value) (maker int, found bool) {
	setter, found := v.setters.get(key, value)
	maker = int(setter)
	for _, length := range v.lengths[key] {
		text := v.h.Text[value]
		if i, ends := v.suffix[keyedText{key, text[max(0, len(text)-length):]}]; ends {
			maker, found = max(maker, i), true
		}
	}
	return maker, found
}

func mayHaveHappened(o Outcome) bool { return o != Failed }

// unwrittenRead fails a history in which a successful operation found a value that nothing can have made.
func unwrittenRead(h *History) Result {
	makers := newValueMakers(h, mayHaveHappened)
	for i := range h.Ops {
		op := &h.Ops[i]
		if value, finds := sought(op); finds && op.Outcome == OK && value != h.Initial {
			if _, made := makers.of(op.Key, value); !made {
				return unwrittenFailure(h, i, value)
			}
		}
	}
	return Result{}
}

func unwrittenFailure(h *History, read int, value Value) Result {
	failed := newValueMakers(h, func(o Outcome) bool { return o == Failed })
	if write, found := failed.of(h.Ops[read].Key, value); found {
		return Result{Verdict: Fails, Reason: FailedWriteRead, Witness: read, Culprits: []int{write, read}}
	}
	return Result{Verdict: Fails, Reason: UnwrittenValue, Witness: read, Culprits: []int{read}}
}

func changesValue(op *Op) bool { return op.Outcome != Failed && op.Kind >= Write && op.Kind <= Append }

// finalReads yields, key by key, each process's last read of it if that began after all the
// writes had returned or crashed. Without times it need only follow the process's own.
func finalReads(h *History) iter.Seq[[]int] {
	processes, keys := processesAndKeys(h)
	quiet, written := int64(math.MinInt64), false
	for i := range h.Ops {
		if op := &h.Ops[i]; changesValue(op) {
			quiet, written = max(quiet, op.Call), true
			if op.Outcome == OK {
				quiet = max(quiet, op.Return)
			}
		}
	}
	lastWrite := make([]int32, processes) // one too high
	for i := range h.Ops {
		if op := &h.Ops[i]; changesValue(op) {
			lastWrite[op.Process] = int32(i + 1)
		}
	}
	late := groupBy(len(h.Ops), keys, func(i int32) int32 {
		op := &h.Ops[i]
		if op.Kind != Read || op.Outcome != OK || i < lastWrite[op.Process] || h.Timed && written && op.Call <= quiet {
			return noNode
		}
		return op.Key
	})
	return func(yield func([]int) bool) {
		var finals []int
		lastKey := slices.Repeat([]int32{noNode}, int(processes))
		for key := range keys {
			finals = finals[:0]
			for _, i := range slices.Backward(late.of(key)) {
				if p := h.Ops[i].Process; lastKey[p] != key {
					lastKey[p], finals = key, append(finals, int(i))
				}
			}
			if !yield(finals) {
				return
			}
		}
	}
}

// convergence judges the final reads.
type convergence struct {
	h               *History
	makers, crashed *valueMakers
	acknowledged    map[int32]int // by key: a successful write
}

func checkEventual(h *History) Result {
	var c *convergence
	result := Result{Reason: NoFinalReads}
	for reads := range finalReads(h) {
		if len(reads) < 2 {
			continue
		}
		if c == nil {
			c, result = newConvergence(h), Result{Verdict: Holds}
		}
		switch ofKey := c.judge(reads); ofKey.Verdict {
		case Fails:
			return ofKey
		case Unknown:
			result = ofKey
		case Holds:
		}
	}
	return result
}

func newConvergence(h *History) *convergence {
	c := &convergence{h: h, makers: newValueMakers(h, mayHaveHappened), acknowledged: map[int32]int{}}
	c.crashed = newValueMakers(h, func(o Outcome) bool { return o == Crashed })
	for i := range h.Ops {
		if op := &h.Ops[i]; op.Outcome == OK && changesValue(op) {
			c.acknowledged[op.Key] = i
		}
	}
	return c
}

// judge decides one key from two or more final reads.
func (c *convergence) judge(reads []int) Result {
	ops := c.h.Ops
	firm := -1 // the last read of a value that no crashed write can have brought late
	for at, r := range reads {
		other := reads[(at+1)%len(reads)]
		if _, made := c.makers.of(ops[r].Key, ops[r].Value); !made {
			if ops[r].Value != c.h.Initial {
				return c.blame(unwrittenFailure(c.h, r, ops[r].Value), other)
			}
			if write, written := c.acknowledged[ops[r].Key]; written {
				return c.blame(Result{Reason: MissedWrite, Witness: r, Culprits: []int{write}}, other)
			}
		}
		if !c.late(r) && (firm < 0 || ops[r].Call > ops[firm].Call) {
			firm = r
		}
	}
	result := Result{Verdict: Holds}
	for _, r := range reads {
		if firm >= 0 && ops[r].Value != ops[firm].Value && (!c.late(r) || c.h.Timed && ops[r].Return < ops[firm].Call) {
			return c.blame(Result{Reason: Diverged, Witness: firm}, r)
		}
		if ops[r].Value != ops[reads[0]].Value {
			result = Result{Reason: WritesMayNotHaveStopped}
		}
	}
	return result
}

func (c *convergence) late(read int) bool {
	_, found := c.crashed.of(c.h.Ops[read].Key, c.h.Ops[read].Value)
	return found
}

// blame completes a failure with a second final read and the writes that the two saw.
func (c *convergence) blame(result Result, other int) Result {
	result.Verdict = Fails
	for _, r := range [...]int{result.Witness, other} {
		result.Culprits = append(result.Culprits, r)
		if write, made := c.makers.of(c.h.Ops[r].Key, c.h.Ops[r].Value); made {
			result.Culprits = append(result.Culprits, write)
		}
	}
	return result
}
