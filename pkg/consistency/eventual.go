package consistency

import (
	"iter"
	"math"
	"slices"
)

// writerIndex finds the operations that could have left a value in a key.
type writerIndex struct {
	h       *History
	setters map[keyedValue]int
	suffix  map[keyedText]int
	lengths map[int32][]int // by key: of the appended texts
}

type keyedText struct {
	key  int32
	text string
}

// newWriterIndex indexes the operations with the given outcomes.
func newWriterIndex(h *History, counts func(Outcome) bool) *writerIndex {
	v := &writerIndex{h, map[keyedValue]int{}, map[keyedText]int{}, map[int32][]int{}}
	for i := range h.Ops {
		switch op := &h.Ops[i]; {
		case !counts(op.Outcome):
		case op.Kind == Write || op.Kind == CAS:
			v.setters[keyedValue{op.Key, op.Value}] = i
		case op.Kind == Append:
			text := h.Text[op.Value]
			v.suffix[keyedText{op.Key, text}] = i
			v.lengths[op.Key] = withMember(v.lengths[op.Key], len(text))
		}
	}
	return v
}

// of gives the last such operation, if there is one.
func (v *writerIndex) of(key int32, value Value) (writer int, found bool) {
	writer, found = v.setters[keyedValue{key, value}]
	for _, length := range v.lengths[key] {
		text := v.h.Text[value]
		if i, ends := v.suffix[keyedText{key, text[max(0, len(text)-length):]}]; ends {
			writer, found = max(writer, i), true
		}
	}
	return writer, found
}

func mayHaveHappened(o Outcome) bool { return o != Failed }

// unwrittenRead fails a history in which a successful operation found a value that nothing can have written.
func unwrittenRead(h *History) Result {
	writers := newWriterIndex(h, mayHaveHappened)
	for i := range h.Ops {
		op := &h.Ops[i]
		if value, finds := foundValue(op); finds && op.Outcome == OK && value != h.Initial {
			if _, written := writers.of(op.Key, value); !written {
				return unwrittenFailure(h, i, value)
			}
		}
	}
	return Result{}
}

func unwrittenFailure(h *History, read int, value Value) Result {
	failed := newWriterIndex(h, func(o Outcome) bool { return o == Failed })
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
	quiescent, written := int64(math.MinInt64), false
	for i := range h.Ops {
		if op := &h.Ops[i]; changesValue(op) {
			quiescent, written = max(quiescent, op.Call), true
			if op.Outcome == OK {
				quiescent = max(quiescent, op.Return)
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
		if op.Kind != Read || op.Outcome != OK || i < lastWrite[op.Process] || h.Timed && written && op.Call <= quiescent {
			return none
		}
		return op.Key
	})
	return func(yield func([]int) bool) {
		var finals []int
		lastKey := slices.Repeat([]int32{none}, processes)
		for key := range int32(keys) {
			finals = finals[:0]
			for _, i := range slices.Backward(late[key]) {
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

// convergence checks the final reads.
type convergence struct {
	h                *History
	writers, crashed *writerIndex
	acknowledged     map[int32]int // by key: a successful write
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
		switch ofKey := c.checkKey(reads); ofKey.Verdict {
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
	c := &convergence{h: h, writers: newWriterIndex(h, mayHaveHappened), acknowledged: map[int32]int{}}
	c.crashed = newWriterIndex(h, func(o Outcome) bool { return o == Crashed })
	for i := range h.Ops {
		if op := &h.Ops[i]; op.Outcome == OK && changesValue(op) {
			c.acknowledged[op.Key] = i
		}
	}
	return c
}

// checkKey decides one key from two or more final reads.
func (c *convergence) checkKey(reads []int) Result {
	ops := c.h.Ops
	reference := -1 // the last read of a value that no crashed write can have written late
	for at, r := range reads {
		other := reads[(at+1)%len(reads)]
		if _, written := c.writers.of(ops[r].Key, ops[r].Value); !written {
			if ops[r].Value != c.h.Initial {
				return c.failure(unwrittenFailure(c.h, r, ops[r].Value), other)
			}
			if write, written := c.acknowledged[ops[r].Key]; written {
				return c.failure(Result{Reason: MissedWrite, Witness: r, Culprits: []int{write}}, other)
			}
		}
		if !c.sawCrashedWrite(r) && (reference < 0 || ops[r].Call > ops[reference].Call) {
			reference = r
		}
	}
	result := Result{Verdict: Holds}
	for _, r := range reads {
		if reference >= 0 && ops[r].Value != ops[reference].Value && (!c.sawCrashedWrite(r) || c.h.Timed && ops[r].Return < ops[reference].Call) {
			return c.failure(Result{Reason: Diverged, Witness: reference}, r)
		}
		if ops[r].Value != ops[reads[0]].Value {
			result = Result{Reason: WritesMayNotHaveStopped}
		}
	}
	return result
}

func (c *convergence) sawCrashedWrite(read int) bool {
	_, found := c.crashed.of(c.h.Ops[read].Key, c.h.Ops[read].Value)
	return found
}

// failure completes a failure with a second final read and the writes that the two saw.
func (c *convergence) failure(result Result, other int) Result {
	result.Verdict = Fails
	for _, r := range [...]int{result.Witness, other} {
		result.Culprits = append(result.Culprits, r)
		if write, written := c.writers.of(c.h.Ops[r].Key, c.h.Ops[r].Value); written {
			result.Culprits = append(result.Culprits, write)
		}
	}
	return result
}
