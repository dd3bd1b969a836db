package consistency

import (
	"context"
	"slices"
	"sort"
)

// keyExplainer shrinks a failing key to a few operations that show why.
//
// Leaving operations out at will would prove nothing: without its write, any
// read fails. So it shrinks a set of claims, and a claim about what an operation
// found brings along every operation that could have supplied that. Any legal
// order of the whole key would then give one of the part, so the part's failure
// is a reason for the whole's.
type keyExplainer struct {
	checker *linearChecker
	h       *History
	ids     []int32
	meter   *meter
	perTry  int64
	trie    *appendTrie // nil without appends

	// suppliers lists the operations that write or append each ingredient: a
	// value, or a piece of the trie. Completed and crashed ones are apart.
	suppliers  []supplier
	overwrites []overwrite // in order of return
}

// keyClaim says that an operation took effect, or also that it found what it reports.
type keyClaim struct {
	op    int32 // position in ids
	finds bool
}

type supplier struct {
	list, op int32
	reach    int64 // the latest return so far in its list
}

// overwrite says that by this moment an operation had replaced everything that returned before its call.
type overwrite struct {
	by int64
	op int32
}

func newKeyExplainer(c *linearChecker, ids []int32, m *meter) *keyExplainer {
	e := &keyExplainer{checker: c, h: c.h, ids: ids, meter: m}
	if slices.ContainsFunc(ids, func(id int32) bool { return c.h.Ops[id].Kind == Append }) {
		// The search has built it before, so it is known to fit.
		e.trie, _ = newAppendTrie(c.h, c.h.Ops, ids, &meter{ctx: context.WithoutCancel(m.ctx), limit: afterAll})
	}
	e.index()
	return e
}

func explainKey(c *linearChecker, ids, near []int32, m *meter, verdictSteps int64) Result {
	const leastPerTry = 1 << 18
	e := newKeyExplainer(c, ids, m)
	e.perTry = 2*min(verdictSteps, m.limit/8) + leastPerTry
	if claims, fails := e.failureAround(near); fails {
		return e.byCounting(e.describe(e.shrink(claims)))
	}
	return e.byCounting(e.result(NoLegalOrder, near[0], positionsOf(e.claimsAround(near, len(ids)))))
}

// failureAround widens the claims around some operations until they are shown to contradict each other.
func (e *keyExplainer) failureAround(near []int32) (claims []keyClaim, fails bool) {
	for radius := 0; e.meter.spend(1); radius = 4*radius + 1 {
		claims = e.claimsAround(near, radius)
		if rivals := e.onSameValue(claims, near[0]); len(rivals) > 1 && e.fails(rivals) {
			return rivals, true
		}
		if e.fails(claims) {
			return claims, true
		}
		if radius >= len(e.ids) {
			break
		}
	}
	return nil, false
}

// onSameValue keeps the claims to have found what one operation found. If
// they compete for too few writes, that is far easier to show without the rest.
func (e *keyExplainer) onSameValue(claims []keyClaim, position int32) []keyClaim {
	value, _ := sought(e.op(position))
	return slices.DeleteFunc(slices.Clone(claims), func(claim keyClaim) bool {
		other, finds := sought(e.op(claim.op))
		return !claim.finds || !finds || other != value
	})
}

func (e *keyExplainer) op(position int32) *Op { return &e.h.Ops[e.ids[position]] }

func (e *keyExplainer) returnOf(position int32) int64 {
	if op := e.op(position); op.Outcome == OK {
		return op.Return
	}
	return afterAll
}

// asRegister writes a mutex operation as a compare-and-set between the initial value and another.
func (e *keyExplainer) asRegister(position int32) Op {
	op, free, held := *e.op(position), e.h.Initial, e.h.Initial^1
	switch op.Kind {
	case Acquire:
		op.Kind, op.Old, op.Value = CAS, free, held
	case Release:
		op.Kind, op.Old, op.Value = CAS, held, free
	}
	return op
}

func (e *keyExplainer) ingredientOf(v Value) int32 {
	if e.trie != nil {
		return e.trie.pieces[e.h.Text[v]]
	}
	return int32(v)
}

// ingredients lists what can be part of the value that an operation found, and reports whether all of it must be.
func (e *keyExplainer) ingredients(position int32) ([]int32, bool) {
	op := e.asRegister(position)
	v, _ := sought(&op)
	if e.trie != nil {
		return e.trie.ingredients(v)
	}
	return []int32{int32(v)}, true
}

// supplierList numbers the lists: the crashed suppliers of an ingredient have its complement.
func supplierList(ingredient int32, crashed bool) int32 {
	if crashed {
		return ^ingredient
	}
	return ingredient
}

func (e *keyExplainer) index() {
	e.suppliers = make([]supplier, 0, len(e.ids))
	for i := range int32(len(e.ids)) {
		if op := e.asRegister(i); op.Kind != Read {
			e.suppliers = append(e.suppliers, supplier{supplierList(e.ingredientOf(op.Value), op.Outcome != OK), i, e.returnOf(i)})
			if op.Outcome == OK && op.Kind != Append {
				// One that was called earlier and returns no sooner adds nothing.
				for n := len(e.overwrites); n > 0 && e.overwrites[n-1].by >= op.Return; n-- {
					e.overwrites = e.overwrites[:n-1]
				}
				e.overwrites = append(e.overwrites, overwrite{op.Return, i})
			}
		}
	}
	slices.SortFunc(e.suppliers, func(a, b supplier) int {
		if a.list != b.list {
			return int(a.list) - int(b.list)
		}
		return int(a.op - b.op)
	})
	for n := 1; n < len(e.suppliers); n++ {
		if s, before := &e.suppliers[n], e.suppliers[n-1]; s.list == before.list {
			s.reach = max(s.reach, before.reach)
		}
	}
}

// supply splits a list into the suppliers that are called by a moment and those called later.
func (e *keyExplainer) supply(list int32, moment int64) (inTime, late []supplier) {
	all := e.suppliers[sort.Search(len(e.suppliers), func(n int) bool { return e.suppliers[n].list >= list }):]
	all = all[:sort.Search(len(all), func(n int) bool { return all[n].list > list })]
	n := sort.Search(len(all), func(n int) bool { return e.op(all[n].op).Call > moment })
	return all[:n], all[n:]
}

// lastOverwrite gives the latest write to be called among those that returned before a moment, and its call.
func (e *keyExplainer) lastOverwrite(moment int64) (position int32, call int64) {
	n := sort.Search(len(e.overwrites), func(n int) bool { return e.overwrites[n].by >= moment })
	if n == 0 {
		return noOp, beforeAll
	}
	return e.overwrites[n-1].op, e.op(e.overwrites[n-1].op).Call
}

// sources lists the operations called by horizon that could have supplied what
// an operation found. If it passes over some as overwritten, it names the operation that did it.
func (e *keyExplainer) sources(position int32, horizon int64) (sources []int32, overwriter int32) {
	last, since := e.lastOverwrite(e.op(position).Call)
	overwriter = noOp
	ingredients, _ := e.ingredients(position)
	for _, ingredient := range ingredients {
		for _, crashed := range []bool{false, true} {
			inTime, _ := e.supply(supplierList(ingredient, crashed), min(horizon, e.returnOf(position)))
			before := len(sources)
			for n := len(inTime) - 1; n >= 0 && inTime[n].reach >= since; n-- {
				if e.meter.used++; e.returnOf(inTime[n].op) >= since {
					sources = append(sources, inTime[n].op)
				}
			}
			if len(sources)-before < len(inTime) {
				overwriter = last
			}
		}
	}
	return sources, overwriter
}

func positionsOf(claims []keyClaim) []int32 {
	positions := make([]int32, len(claims))
	for n, claim := range claims {
		positions[n] = claim.op
	}
	return slices.Compact(positions)
}

// support lists the operations that the claims rest on, up to the moment when the last of them returns.
func (e *keyExplainer) support(claims []keyClaim) (positions []int32, horizon int64) {
	horizon = beforeAll
	for _, claim := range claims {
		if op := e.op(claim.op); op.Outcome == OK {
			horizon = max(horizon, op.Return)
		}
	}
	positions = positionsOf(claims)
	included := make(map[int32]bool)
	for _, claim := range claims {
		if !claim.finds {
			continue
		}
		sources, overwriter := e.sources(claim.op, horizon)
		for _, i := range append(sources, overwriter) {
			if i != noOp && !included[i] {
				included[i], positions = true, append(positions, i)
			}
		}
		if !e.meter.spend(1) {
			return nil, horizon
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions), horizon
}

// fails reports whether the claims are shown to contradict each other. They are in order of position.
func (e *keyExplainer) fails(claims []keyClaim) bool {
	const stepsPerOp = 16
	positions, horizon := e.support(claims)
	if !e.meter.spend(stepsPerOp * len(positions)) {
		return false
	}
	ops, ids := make([]Op, len(positions)), make([]int32, len(positions))
	for n, position := range positions {
		op, finds := e.asRegister(position), false
		for ; len(claims) > 0 && claims[0].op == position; claims = claims[1:] {
			finds = finds || claims[0].finds
		}
		if op.Kind == CAS && !finds {
			op.Kind = Write
		}
		if op.Return > horizon {
			op.Outcome = Crashed
		}
		ops[n], ids[n] = op, int32(n)
	}
	v, _ := e.checker.decideWithin(e.meter, e.perTry, ops, ids, nil)
	return v.verdict == Fails
}

func (e *keyExplainer) claimsAround(near []int32, radius int) []keyClaim {
	var claims []keyClaim
	next := 0
	for _, centre := range slices.Sorted(slices.Values(near)) {
		for next = max(next, int(centre)-radius); next <= min(int(centre)+radius, len(e.ids)-1); next++ {
			kind := e.op(int32(next)).Kind
			if kind != Read {
				claims = append(claims, keyClaim{int32(next), false})
			}
			if kind != Write && kind != Append {
				claims = append(claims, keyClaim{int32(next), true})
			}
		}
	}
	return claims
}

// shrink drops runs of claims of halving length, later ones first, until each claim is needed or the budget ends.
func (e *keyExplainer) shrink(claims []keyClaim) []keyClaim {
	for size := len(claims); size > 1; {
		size = (min(size, len(claims)) + 1) / 2
		for end := len(claims); end > 0 && e.meter.spend(1); end -= size {
			if rest := slices.Concat(claims[:max(0, end-size)], claims[end:]); e.fails(rest) {
				claims = rest
			}
		}
	}
	return claims
}
