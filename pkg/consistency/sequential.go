package consistency

import "slices"

// A forcedOrder's window reaches so many nodes to either side.
const minForcedRadius, maxForcedRadius = 256, 2048

// checkSequential looks for one legal order of all operations that keeps each process's own.
func checkSequential(g *causalOrder, m *meter) Result {
	switch {
	case g.unusable.Verdict == Fails:
		return g.unusable
	case g.unusable.Reason == NoReason:
		return newInterleaving(g.h).search(&forcedOrder{g: g}, m)
	}
	if result := unwrittenRead(g.h); result.Verdict == Fails {
		return result
	}
	if result := unbalancedMutex(g.h); result.Verdict == Fails {
		return result
	}
	// Most histories that are sequential show it at once. For the rest, a part is easier to refute than the whole.
	brief := m.fresh()
	brief.limit = m.limit / 64
	result := newInterleaving(g.h).search(&forcedOrder{}, brief)
	if m.spend(int(brief.used)); result.Verdict == Unknown {
		result = failingKey(g.h, m)
	}
	if result.Verdict == Unknown {
		result = newInterleaving(g.h).search(&forcedOrder{}, m)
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

// failingKey looks for a key that is not sequential even alone, with ever larger shares of a part of the budget.
func failingKey(h *History, m *meter) Result {
	_, keys := processesAndKeys(h)
	open := make([][]int, keys)
	for i := range h.Ops {
		if op := &h.Ops[i]; mayTakeEffect(op) {
			open[op.Key] = append(open[op.Key], i)
		}
	}
	for parts := int64(64); parts > 0 && keys > 1; parts /= 8 {
		for key, ops := range open {
			share := m.fresh()
			share.limit = m.limit / int64(keys) / parts / 2
			result := probe(h, ops, Sequential, share)
			if m.spend(int(share.used)); result.Verdict == Fails {
				return result
			} else if result.Verdict == Holds {
				open[key] = nil
			}
		}
	}
	return Result{}
}

// forcedOrder learns pairs of operations that every legal order has the same way round, where
// reads name their writes. It applies two rules until nothing changes: another write to a read's
// key that is before the read is before its source, and one that is after its source is after the read.
//
// That takes a table of all pairs, so it does so only for a window around
// the place where the search is stuck, wider if the search stays stuck.
type forcedOrder struct {
	g        *causalOrder // nil if reads do not name their writes
	node     []int32      // by index into History.Ops
	earlier  [][]int32    // by index into History.Ops: the operations forced before it
	centre   int32
	radius   int32
	patience int

	taken  func(op int32) bool // if set, the start of an order that is taken as given
	lo     int32
	table  nodeSet
	before []nodeSet // by node, less lo; transitive
	learnt []forcedPair
}

// forcedPair is two indexes into History.Ops.
type forcedPair struct{ first, second int32 }

// stuckAt is told of each dead end. It gives the pairs that it has learnt, or a read that no order can fit.
func (f *forcedOrder) stuckAt(op int, m *meter) (learnt []forcedPair, impossible int32) {
	const deadEndsPerWindow = 64
	if f.g == nil {
		return nil, noNode
	}
	if f.node == nil {
		f.node, f.earlier = f.g.nodeOfOp(), make([][]int32, len(f.g.h.Ops))
	}
	v, n := max(0, f.node[op]), int32(len(f.g.op))
	switch f.patience--; {
	case f.radius > 0 && f.centre-f.radius <= 0 && f.centre+f.radius >= n:
		return nil, noNode
	case f.radius == 0 || v > f.centre+f.radius/2:
		f.radius = minForcedRadius
	case f.patience < 0 && f.radius < maxForcedRadius:
		f.radius *= 2
	default:
		return nil, noNode
	}
	f.centre, f.patience, f.learnt = v, deadEndsPerWindow, f.learnt[:0]
	if read := f.saturate(max(0, v-f.radius), min(n, v+f.radius), m); read != noNode {
		return nil, f.g.op[read]
	}
	return f.learnt, noNode
}

// dooms reports whether the rules, applied around op, show that no order begins with the operations taken.
func (f *forcedOrder) dooms(op int, taken func(op int32) bool, m *meter) bool {
	v := max(0, f.node[op])
	f.taken = taken
	read := f.saturate(max(0, v-minForcedRadius/2), min(int32(len(f.g.op)), v+minForcedRadius), m)
	f.taken = nil
	return read != noNode
}

func (f *forcedOrder) given(v int32) bool { return f.taken != nil && f.taken(f.g.op[v]) }

// saturate works on the nodes from lo up to hi. It gives a read at which the rules contradict each other, or noNode.
func (f *forcedOrder) saturate(lo, hi int32, m *meter) int32 {
	g, words := f.g, int(hi-lo+63)/64
	f.lo, f.before = lo, f.before[:0]
	f.table = append(f.table[:0], make(nodeSet, int(hi-lo)*words)...)
	for v := lo; v < hi; v++ {
		f.before = append(f.before, f.table[int(v-lo)*words:][:words])
		for _, u := range [...]int32{g.prev[v], g.source[v]} {
			if u >= lo && !f.given(u) {
				f.absorb(u-lo, v-lo)
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for r := lo; r < hi && m.spend(1); r++ {
			s := g.source[r]
			if s >= 0 && f.given(s) {
				s = noNode // like the initial value, it is before every write that is left
			}
			if (s == noNode || s >= lo) && !f.given(r) {
				grew, possible := f.applyRules(r, s, g.writesBetween(g.key[r], lo, hi), m)
				if !possible {
					return r
				}
				changed = changed || grew
			}
		}
	}
	return noNode
}

func (f *forcedOrder) precedes(u, v int32) bool { return f.before[v-f.lo].has(u - f.lo) }

func (f *forcedOrder) applyRules(read, source int32, writes []int32, m *meter) (grew, possible bool) {
	m.spend(len(writes) / 8)
	// Nearest first, so that the farther ones follow by transitivity.
	for _, w := range slices.Backward(writes) {
		if source != noNode && w != source && f.precedes(w, read) && !f.precedes(w, source) {
			if grew = true; !f.force(w, source, m) {
				return grew, false
			}
		}
	}
	for _, w := range writes {
		if (source == noNode && !f.given(w) || source != noNode && f.precedes(source, w)) && !f.precedes(read, w) {
			if grew = true; !f.force(read, w, m) {
				return grew, false
			}
		}
	}
	return grew, true
}

// force puts u before the write v, unless v is already before u.
func (f *forcedOrder) force(u, v int32, m *meter) bool {
	if f.precedes(v, u) {
		return false
	}
	if pair := (forcedPair{f.g.op[u], f.g.op[v]}); f.taken == nil && !slices.Contains(f.earlier[pair.second], pair.first) {
		f.earlier[pair.second], f.learnt = append(f.earlier[pair.second], pair.first), append(f.learnt, pair)
	}
	u, v = u-f.lo, v-f.lo
	steps := len(f.before)
	for later, before := range f.before {
		if (int32(later) == v || before.has(v)) && !before.has(u) {
			f.absorb(u, int32(later))
			steps += len(before)
		}
	}
	m.spend(steps / 16)
	return true
}

func (f *forcedOrder) absorb(u, v int32) {
	before := f.before[v]
	for i, word := range f.before[u] {
		before[i] |= word
	}
	before[u/64] |= 1 << (u % 64)
}
