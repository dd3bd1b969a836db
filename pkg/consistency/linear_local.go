package consistency

// failsLocally tests whether the operations around the stuck one fail by themselves. Backtracking
// alone would prove a failure only by exhausting every choice since the start of the history. Each
// test waits four times as long as the last, and may take four times the steps (BenchmarkHeuristics/local-check).
func (s *linearSearch) failsLocally() bool {
	const leastWait = 1 << 14
	p := &s.progress
	wait := int64(leastWait+len(s.ops)) << (2 * p.localChecks)
	if s.local == nil || s.meter.used-p.steps < wait || disabled == "local-check" {
		return false
	}
	p.localChecks++
	share := &meter{ctx: s.meter.ctx, limit: min(wait/4, s.meter.limit-s.meter.used)}
	near, fails := s.local.failureNear(p.stuck, share)
	s.meter.used += share.used
	if fails {
		p.stuck = near
	}
	return fails
}

// localCheck tests parts of a key while the search of the whole is under way.
type localCheck struct {
	h         *History
	ids       []int32
	explainer *keyExplainer // made when it is first needed
}

// failureNear looks for a failure near the stuck operation, and says where it looked. The
// first time it looks at a stale read instead, if there is one: the search might never reach
// that (BenchmarkHeuristics/stale-read-scan).
func (c *localCheck) failureNear(stuck int32, m *meter) (near int32, fails bool) {
	near = stuck
	if c.explainer == nil {
		c.explainer = newKeyExplainer(c.h, c.ids, m)
		if stale := c.explainer.firstStaleRead(); stale != none && disabled != "stale-read-scan" {
			near = stale
		}
	}
	c.explainer.meter, c.explainer.perTry = m, m.limit/2
	_, fails = c.explainer.failureAround([]int32{near})
	return near, fails
}

// firstStaleRead finds an operation for which every write of its value came too late or had been overwritten.
func (e *keyExplainer) firstStaleRead() int32 {
	for i := range int32(len(e.ids)) {
		op := e.asRegister(i)
		value, finds := foundValue(&op)
		if !finds || op.Outcome != OK || e.trie != nil {
			continue
		}
		last, since := e.lastOverwrite(op.Call)
		completed, _ := e.writersOf(int32(value), false, op.Return)
		crashed, _ := e.writersOf(int32(value), true, op.Return)
		written := len(crashed) > 0 || len(completed) > 0 && completed[len(completed)-1].latestReturn >= since
		if !written && (last != none || value != e.h.Initial) {
			return i
		}
	}
	return none
}
