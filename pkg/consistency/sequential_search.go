package consistency

// worthTrying reports whether change i is legal now and could lead to a full order, and the state that it leaves.
func (s *interleaving) worthTrying(i int32, m *meter) (int32, bool) {
	op := &s.h.Ops[i]
	from := s.current[op.Key]
	if s.of[i].need != noNode && s.of[i].need != from {
		return 0, false
	}
	to := s.after(i, from)
	if unseen := s.unseen[op.Key]; unseen != noNode {
		m.used += 4
		// With nothing left to overwrite it, a text only grows.
		lost := to != from && s.demand[from].needs > 0 || to == unseen && s.finders[op.Key] > 0
		if op.Kind == Append && lost && s.overwrites[op.Key] == 0 {
			return 0, false
		}
		return to, op.Outcome == OK || to != from && to != unseen
	}
	// A crashed operation holds nothing up, so it can wait until its effect is wanted.
	if op.Outcome == Crashed && (to == from || s.demand[to].wanted == 0) {
		return 0, false
	}
	needs := s.demand[from].needs
	if s.of[i].need == from && op.Outcome == OK {
		needs--
	}
	return to, to == from || needs == 0 || s.demand[from].makers > 0
}

// unneeded reports whether nothing to come depends on what key holds now.
func (s *interleaving) unneeded(key int32) bool {
	state := &s.demand[s.current[key]]
	return s.unseen[key] == noNode && state.needs+state.hopes == 0
}

// choice is a point at which the search can take another change.
type choice struct{ trail, nextRank int32 }

// advance takes the next change that c has not tried, and the reads that it lets through.
func (s *interleaving) advance(c *choice, m *meter) bool {
	for rank := s.enabled.from(c.nextRank); rank != noNode; rank = s.enabled.from(rank + 1) {
		m.used += 2
		i := s.ranked[rank]
		to, worth := s.worthTrying(i, m)
		if !worth {
			continue
		}
		key := s.h.Ops[i].Key
		spare := s.of[i].need == noNode && s.unneeded(key)
		s.take(i, to)
		s.wake(to)
		var buffer [1]int32
		for _, state := range s.legalFollowers(buffer[:0], i) {
			s.wake(state)
		}
		m.used += int64(stepsPerTaken * (len(s.trail) - int(c.trail)))
		c.nextRank = rank + 1
		if spare && s.unneeded(key) {
			// This write and its readers can be moved to the front of any order, so no other change can do better.
			c.nextRank = int32(len(s.ranked))
		}
		return true
	}
	return false
}

// run gives the verdict. The witness of a failure is where the search got stuck.
// If it runs out of steps, it can go on with another meter.
func (s *interleaving) run(m *meter) Result {
	for s.remaining > 0 {
		if len(s.choices) == 0 {
			return Result{Verdict: Fails, Reason: NoLegalOrder, Witness: s.stuck}
		}
		if !m.spend(1) {
			return Result{Reason: OutOfBudget}
		}
		c := &s.choices[len(s.choices)-1]
		if s.undo(int(c.trail)); !s.advance(c, m) {
			s.giveUpChoice()
			m.used += searchStepsPerState
		} else if _, dead := s.deadEnds[s.print]; !dead {
			s.choices = append(s.choices, choice{trail: int32(len(s.trail))})
		}
	}
	order := make([]int, len(s.trail))
	for at, t := range s.trail {
		order[at] = int(t.op)
	}
	return Result{Verdict: Holds, Order: order}
}

func (s *interleaving) giveUpChoice() {
	if len(s.trail) > s.deepest {
		s.deepest, s.stuck = len(s.trail), s.blocked()
	}
	if len(s.deadEnds) >= maxRemembered {
		clear(s.deadEnds)
	}
	s.deadEnds[s.print], s.choices = struct{}{}, s.choices[:len(s.choices)-1]
}

// blocked gives an operation near where the search is: the most overdue change, or the last one taken.
func (s *interleaving) blocked() int {
	for rank := s.enabled.from(0); rank != noNode; rank = s.enabled.from(rank + 1) {
		if i := s.ranked[rank]; s.h.Ops[i].Outcome == OK {
			return int(i)
		}
	}
	if len(s.trail) == 0 {
		return 0
	}
	return int(s.trail[len(s.trail)-1].op)
}
