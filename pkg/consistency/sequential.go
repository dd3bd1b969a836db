package consistency

import "slices"

// checkSequential looks for one legal order of all operations that keeps each process's own.
func checkSequential(h *History, m *meter) Result {
	if result := unbalancedMutex(h); result.Verdict == Fails {
		return result
	}
	mv, reason := newMoves(h, m)
	switch {
	case reason != NoReason:
		return Result{Reason: reason}
	case mv.unwritten != noNode:
		if result := unwrittenRead(h); result.Verdict == Fails {
			return result
		}
		return Result{Verdict: Fails, Reason: NoLegalOrder, Witness: int(mv.unwritten)}
	case !slices.Contains(mv.unique, false):
		return newWaitSearch(mv, m).search()
	}
	// Most histories that are sequential show it at once. For the rest, a part is easier to refute than the whole.
	search, brief := newInterleaving(mv), m.fresh()
	brief.limit = min(m.limit/2, m.limit/64+2*stepsPerTaken*int64(len(h.Ops)))
	result := search.run(brief)
	if m.spend(int(brief.used)); result.Verdict == Unknown {
		result = failingUniqueKeys(mv, m)
	}
	if result.Verdict == Unknown {
		result = failingKey(h, m)
	}
	if result.Verdict == Unknown {
		result = search.run(m)
	}
	return result
}

// unbalancedMutex fails a history whose acquires and releases are too unequal in number to alternate.
func unbalancedMutex(h *History) Result {
	_, keys := processesAndKeys(h)
	least, most := make([]int, keys), make([]int, keys) // of acquires less releases
	for i := range h.Ops {
		op := &h.Ops[i]
		if op.Kind < Acquire || op.Outcome == Failed {
			continue
		}
		step := 1 - 2*int(op.Kind-Acquire)
		if op.Outcome == OK || op.Kind == Release {
			least[op.Key] += step
		}
		if op.Outcome == OK || op.Kind == Acquire {
			most[op.Key] += step
		}
	}
	for i := range h.Ops {
		if op := &h.Ops[i]; op.Outcome == OK && (least[op.Key] > 1 || most[op.Key] < 0) {
			return Result{Verdict: Fails, Reason: NoLegalOrder, Witness: i}
		}
	}
	return Result{}
}

// failingUniqueKeys tests together the keys on which each value has one source, since their search is far quicker.
func failingUniqueKeys(mv *moves, m *meter) Result {
	var ops []int
	for i := range mv.h.Ops {
		if op := &mv.h.Ops[i]; mayTakeEffect(op) && mv.unique[op.Key] {
			ops = append(ops, i)
		}
	}
	if len(ops) == 0 || int64(stepsPerProbedOp*len(ops)) > m.limit/8 {
		return Result{}
	}
	if result := probe(mv.h, ops, Sequential, m); result.Verdict == Fails {
		return result
	}
	return Result{}
}

// failingKey looks for a key that is not sequential even alone, with ever larger shares of a part of the budget.
func failingKey(h *History, m *meter) Result {
	_, keys := processesAndKeys(h)
	byKey, holds := effectiveByKey(h, keys), make([]bool, keys)
	var ops []int
	for parts := int64(64); parts > 0 && keys > 1; parts /= 8 {
		for key := range keys {
			share := m.fresh()
			if share.limit = m.limit / int64(keys) / parts / 2; holds[key] || int64(stepsPerProbedOp*len(byKey.of(key))) > share.limit {
				continue
			}
			ops = ops[:0]
			for _, i := range byKey.of(key) {
				ops = append(ops, int(i))
			}
			result := probe(h, ops, Sequential, share)
			if m.spend(int(share.used)); result.Verdict == Fails {
				return result
			}
			holds[key] = result.Verdict == Holds
		}
	}
	return Result{}
}
