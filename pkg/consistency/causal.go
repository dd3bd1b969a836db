package consistency

import "slices"

// decide checks a level from Sequential to WritesFollowReads. A failure has a witness, and may have culprits.
func (g *causalOrder) decide(level Level, m *meter) Result {
	switch {
	case level == Sequential && g.unusable.Verdict != Fails:
		return checkSequential(g.h, m)
	case g.unusable.Reason != NoReason:
		return g.unusable
	case level == Causal:
		return g.causalMemory(m)
	case level == CausalConvergence:
		return g.findConflicts(m).result
	case level == WeakCausal:
		return g.weakCausal(m)
	}
	return g.sessionGuarantee(level, m)
}

// conflicts is what weak causality and causal convergence both rest on: a write
// that is causally before a read must be ordered before the read's source.
type conflicts struct {
	demands []demand // those that could be on a cycle
	result  Result   // the verdict on causal convergence
	partial Reason   // why some demands are missing
	steps   int
}

// findConflicts works once, but charges every level that asks.
func (g *causalOrder) findConflicts(m *meter) *conflicts {
	if g.conflicts == nil {
		own := m.fresh()
		g.conflicts = &conflicts{}
		g.conflicts.result = g.conflicts.decide(g, own)
		g.conflicts.steps = int(own.used)
	}
	m.spend(g.conflicts.steps)
	return g.conflicts
}

// decide makes two passes, so as to keep only the demands inside tangles.
func (c *conflicts) decide(g *causalOrder, m *meter) Result {
	past := newCausalPasts(g)
	var spans []stretch
	var missed *demand
	var widest demand // against the numbering
	stopped := past.sweep(m, func(r int32) bool {
		s := g.source[r]
		if rivals := past.rivals(r, s+1, m); len(rivals) > 0 && s == noNode {
			missed = &demand{write: rivals[0], read: r}
		} else if len(rivals) > 0 {
			top := slices.Max(rivals)
			if len(spans) == 0 || top-s > widest.write-g.source[widest.read] {
				widest = demand{write: top, read: r}
			}
			spans = append(spans, stretch{s, top})
		}
		return missed == nil
	})
	switch {
	case missed != nil:
		return g.failure(MissedWrite, missed.read, g.causalPath(missed.write, missed.read, m.fresh())...)
	case stopped != NoReason:
		return Result{Reason: stopped}
	case len(spans) == 0:
		return Result{Verdict: Holds}
	}
	// One very old read would make a tangle of the whole history, and is quicker to judge by itself.
	if result := g.overwritten(widest, m); result.Verdict == Fails {
		return result
	}
	t := mergeTangles(spans)
	stopped = past.sweep(m, func(r int32) bool {
		if at, tangled := t.find(g.source[r]); tangled {
			for _, w := range past.rivals(r, t[at].lo, m) {
				c.demands = append(c.demands, demand{write: w, read: r})
			}
		}
		return len(c.demands) < maxDemands
	})
	// A cycle among some of the demands is one among all.
	links, used := g.cycle(c.demands, t, m)
	c.partial = stopped
	if len(used) == 0 {
		return holdsUnless(stopped, m)
	}
	witness, tracing := noNode, m.fresh()
	for _, d := range used {
		links, witness = append(links, g.causalPath(d.write, d.read, tracing)...), max(witness, d.read)
	}
	return g.failure(ConflictingOrders, witness, links...)
}

// holdsUnless is the result of a search that has found no fault.
func holdsUnless(stopped Reason, m *meter) Result {
	switch {
	case stopped != NoReason:
		return Result{Reason: stopped}
	case !m.spend(1):
		return Result{Reason: OutOfBudget}
	}
	return Result{Verdict: Holds}
}

// weakCausal looks among the conflicts for a write that causally follows the source that it must precede.
func (g *causalOrder) weakCausal(m *meter) Result {
	c := g.findConflicts(m)
	if c.result.Reason != ConflictingOrders {
		return c.result
	}
	tried := map[[2]int32]bool{}
	for _, d := range c.demands {
		s := g.source[d.read]
		if d.write < s || tried[[2]int32{s, d.write}] {
			continue
		}
		tried[[2]int32{s, d.write}] = true
		if result := g.overwritten(d, m); result.Verdict == Fails {
			return result
		}
		if !m.spend(searchStepsPerState) {
			break
		}
	}
	return holdsUnless(c.partial, m)
}

// overwritten fails if d's write causally follows the source that it must precede.
func (g *causalOrder) overwritten(d demand, m *meter) Result {
	links := g.causalPath(g.source[d.read], d.write, m)
	if links == nil {
		return Result{}
	}
	return g.failure(OverwrittenValue, d.read, append(links, g.causalPath(d.write, d.read, m.fresh())...)...)
}
