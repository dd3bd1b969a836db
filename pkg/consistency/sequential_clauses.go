package consistency

import (
	"cmp"
	"slices"
)

// writeOrder says that one blind write comes before another of its key.
type writeOrder struct{ first, second int32 }

// clause is a set of write orders that no legal order has all of: a learned clause, or nogood.
// The empty clause proves that there is no legal order.
type clause struct {
	orders []writeOrder
	// The derivation, for explaining a failure: the operations on a cycle of waits, and the earlier clauses used.
	ops      []int32
	premises []*clause
}

// learnedClauses is the clause database of a clauseSearch.
type learnedClauses struct {
	byFirst map[int32][]*clause // by the write that comes first in one of a clause's orders
	bytes   int
}

func (l *learnedClauses) add(c *clause) {
	const bytesPerClause, bytesPerOrder = 128, 24
	for n, order := range c.orders {
		if n == 0 || order.first != c.orders[n-1].first {
			l.byFirst[order.first] = append(l.byFirst[order.first], c)
		}
	}
	l.bytes += bytesPerClause + bytesPerOrder*len(c.orders) + 4*len(c.ops) + 8*len(c.premises)
}

// violatedBy finds a clause that taking a write now would violate, and another write that could come first instead.
func (l *learnedClauses) violatedBy(write int32, position []int32, m *meter) (violated *clause, instead int32) {
	for _, c := range slices.Backward(l.byFirst[write]) {
		instead = none
		for _, order := range c.orders {
			m.used++
			if order.first == write && position[order.second] == notTaken {
				instead = order.second
			} else if position[order.first] >= position[order.second] {
				instead = none
				break
			}
		}
		if instead != none {
			return c, instead
		}
	}
	return nil, none
}

// resolveConflict gets the search out of a cycle of waits: it learns a clause and backjumps to
// the latest write order in it. If there is no way out, it returns the empty clause.
func (s *clauseSearch) resolveConflict(stuck int32) (empty *clause) {
	c, free := s.analyseConflict(stuck)
	if free != none {
		s.take(free)
		return nil
	}
	if len(c.orders) == 0 {
		return c
	}
	s.clauses.add(c)
	latest := none
	for _, order := range c.orders {
		latest = max(latest, s.position[order.first])
		s.meter.used += 4
	}
	s.backjump(latest)
	return nil
}

// analyseConflict derives a clause from all that an operation waits for. If one of
// those operations waits for nothing, there is no conflict yet, and it returns that instead.
func (s *clauseSearch) analyseConflict(stuck int32) (c *clause, free int32) {
	c = &clause{}
	s.walk++
	s.stack = s.stack[:0]
	reach := func(i int32) {
		if s.mark[i] != s.walk {
			s.stack, s.mark[i] = append(s.stack, i), s.walk
		}
	}
	for reach(stuck); len(s.stack) > 0; s.meter.used += 4 {
		i := s.stack[len(s.stack)-1]
		s.stack = s.stack[:len(s.stack)-1]
		w := s.waitOf(i)
		switch {
		case w.on == none:
			return nil, i
		case w.clause != nil: // any of several writes may come first
			c.premises = append(c.premises, w.clause)
			for _, order := range w.clause.orders {
				if order.first == i {
					reach(order.second)
				} else {
					c.orders = append(c.orders, order)
				}
			}
		case !w.inProcess:
			c.ops = append(c.ops, i, w.on)
			if w.behind != none {
				c.orders = append(c.orders, writeOrder{w.behind, i})
			}
		}
		reach(w.on)
	}
	slices.SortFunc(c.orders, func(a, b writeOrder) int { return cmp.Or(int(a.first-b.first), int(a.second-b.second)) })
	c.orders = slices.Clone(slices.Compact(c.orders)) // so as not to keep the room of the duplicates
	return c, none
}

// culprits lists the operations from which a clause is derived, and those that they depend on.
func (s *clauseSearch) culprits(last *clause) (culprits []int) {
	var ops []int32
	cited := map[*clause]bool{}
	for clauses := []*clause{last}; len(clauses) > 0; clauses = clauses[1:] {
		if c := clauses[0]; !cited[c] {
			cited[c], ops, clauses = true, append(ops, c.ops...), append(clauses, c.premises...)
		}
	}
	for s.walk++; len(ops) > 0; ops = ops[1:] {
		if i := ops[0]; s.mark[i] != s.walk {
			s.mark[i], culprits = s.walk, append(culprits, int(i))
			ops = s.appendSupport(ops, i)
		}
	}
	return culprits
}

// appendSupport appends the setter of the state that operation i needs. If only being
// seen fixes i's effect, as for a crashed write, it also appends an operation that saw it.
func (s *clauseSearch) appendSupport(ops []int32, i int32) []int32 {
	op := s.of[i]
	if op.need != none && s.setter[op.need] != none {
		ops = append(ops, s.setter[op.need])
	}
	isCertain := func(i int32) bool { return s.h.Ops[i].Outcome == OK && s.h.Ops[i].Kind != Append }
	if isCertain(i) || op.set == none {
		return ops
	}
	readers := s.readers[op.set]
	if at := slices.IndexFunc(readers, isCertain); at >= 0 {
		readers = readers[at : at+1]
	}
	return append(ops, readers...)
}
