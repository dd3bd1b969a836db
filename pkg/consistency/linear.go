package consistency

import (
	"cmp"
	"slices"
	"sync"
)

// linearChecker decides linearizability, which holds exactly when it holds for
// each key alone (Herlihy and Wing). Its buffers outlive a call, so that
// checking many small histories allocates next to nothing.
type linearChecker struct {
	h       *History
	byKey   groups  // the operations that may have taken effect, each key's in order of call
	keyOf   []int32 // scratch for groupByKey
	open    []int32 // the keys that are still undecided
	points  []linearPoint
	reg     register
	zones   zoneChecker
	search  registerSearch
	refuter keyRefuter
	part    meter // of the key in hand
}

// linearPoint is the moment at which an operation takes effect.
type linearPoint struct {
	at int64
	op int32
}

// keyVerdict is the outcome for one key. Operations are positions in the list that was checked.
type keyVerdict struct {
	verdict Verdict
	reason  Reason
	order   []int32 // on a pass; valid until the next key is checked
	near    []int32 // on a failure: where to start looking for an explanation
}

var linearCheckers = sync.Pool{New: func() any { return new(linearChecker) }}

func checkLinearizable(h *History, m *meter, options Options) Result {
	c := linearCheckers.Get().(*linearChecker)
	c.h, c.points = h, c.points[:0]
	c.groupByKey()
	result := c.checkKeys(m, options)
	// The pool may keep a checker for each core, so a large one is left to the garbage collector.
	const mostKept = 1 << 16
	if len(h.Ops) <= mostKept && cap(c.search.memo.records)+cap(c.search.crashes.tree) <= 4*mostKept {
		c.h, c.refuter, c.part = nil, keyRefuter{}, meter{}
		linearCheckers.Put(c)
	}
	return result
}

func mayTakeEffect(op *Op) bool {
	return op.Outcome == OK || op.Outcome == Crashed && op.Kind != Read
}

// effectiveKey is the key of an operation that may have taken effect, or else noNode.
func effectiveKey(op *Op) int32 {
	if mayTakeEffect(op) {
		return op.Key
	}
	return noNode
}

func (c *linearChecker) groupByKey() {
	ops := c.h.Ops
	keyOf, keys, inCallOrder, lastCall := zeroed(c.keyOf, len(ops)), int32(0), true, beforeAll
	for i := range ops {
		op := &ops[i]
		keyOf[i], keys = effectiveKey(op), max(keys, op.Key+1)
		inCallOrder, lastCall = inCallOrder && lastCall <= op.Call, op.Call
	}
	c.byKey.fill(keyOf, keys)
	byCall := func(a, b int32) int { return cmp.Or(cmp.Compare(ops[a].Call, ops[b].Call), int(a-b)) }
	c.keyOf, c.open = keyOf, c.open[:0]
	for k := range keys {
		if ids := c.byKey.of(k); len(ids) > 0 {
			if !inCallOrder {
				slices.SortFunc(ids, byCall)
			}
			c.open = append(c.open, k)
		}
	}
}

// checkKeys goes round the keys, shortest first, with a growing allowance. None takes
// more than its share of what is left, so that a hard key cannot hide an easy failure.
func (c *linearChecker) checkKeys(m *meter, options Options) Result {
	reason := OutOfBudget
	slices.SortFunc(c.open, func(a, b int32) int { return cmp.Or(len(c.byKey.of(a))-len(c.byKey.of(b)), int(a-b)) })
	for stepsPerOp := 1024.0; len(c.open) > 0; stepsPerOp *= 8 {
		round, canGrow := c.open, false
		c.open = c.open[:0]
		for n, key := range round {
			ids := c.byKey.of(key)
			if !options.Order && c.zones.passesPlainly(c.h, ids) {
				m.spend(len(ids))
				continue
			}
			allowance := (m.limit - m.used) / int64(len(round)-n)
			if modest := stepsPerOp * float64(len(ids)); len(round) > 1 && modest < float64(allowance) {
				allowance, canGrow = int64(modest), true
			}
			c.refuter = keyRefuter{h: c.h, ids: ids}
			v, steps := c.decideWithin(m, allowance, c.h.Ops, ids, &c.refuter)
			switch {
			case v.verdict == Fails && options.Explain:
				return explainKey(c, ids, v.near, m.fresh(), steps)
			case v.verdict == Fails:
				return Result{Verdict: Fails, Reason: NoLegalOrder}
			case v.verdict == Holds && options.Order:
				c.place(ids, v.order)
			case v.reason == OutOfMemory:
				reason = OutOfMemory
			case v.reason == OutOfBudget:
				c.open = append(c.open, key)
			}
		}
		if m.ctx.Err() != nil || len(c.open) == len(round) && !canGrow {
			return Result{Reason: reason}
		}
	}
	if reason == OutOfMemory {
		return Result{Reason: reason}
	}
	return Result{Verdict: Holds, Order: c.mergedOrder()}
}

// decideWithin decides one key in at most allowance of m's steps, and says how many it took.
func (c *linearChecker) decideWithin(m *meter, allowance int64, ops []Op, ids []int32, refuter *keyRefuter) (keyVerdict, int64) {
	c.part = meter{ctx: m.ctx, limit: max(0, min(allowance, m.limit-m.used))}
	v := c.decide(ops, ids, &c.part, refuter)
	steps := min(c.part.used, c.part.limit)
	m.used += steps
	return v, steps
}

// decide checks the operations of one key, which ids lists in order of call.
// Only a search can run out of budget; the zones always give their answer.
func (c *linearChecker) decide(ops []Op, ids []int32, m *meter, refuter *keyRefuter) keyVerdict {
	r := &c.reg
	if reason := r.load(c.h, ops, ids, m); reason != NoReason {
		return keyVerdict{reason: reason}
	}
	if at := r.firstUnwritten(); at != noOp {
		return keyVerdict{verdict: Fails, near: []int32{at}}
	}
	if r.hasUniqueSources() {
		m.spend(len(ids))
		return c.zones.check(r)
	}
	return c.search.check(r, m, refuter)
}

// place gives each operation of a legal order the earliest moment at which it can take effect.
func (c *linearChecker) place(ids, order []int32) {
	at := beforeAll
	c.points = slices.Grow(c.points, len(order))
	for _, position := range order {
		at = max(at, c.h.Ops[ids[position]].Call)
		c.points = append(c.points, linearPoint{at, ids[position]})
	}
}

func (c *linearChecker) mergedOrder() []int {
	if len(c.points) == 0 {
		return nil
	}
	slices.SortStableFunc(c.points, func(a, b linearPoint) int { return cmp.Compare(a.at, b.at) })
	order := make([]int, len(c.points))
	for i, p := range c.points {
		order[i] = int(p.op)
	}
	return order
}
