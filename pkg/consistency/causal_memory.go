package consistency

// causalMemory looks for WriteHBInitRead and CyclicHB. A process has neither exactly when there
// is one order of all writes and its own reads that is legal and respects causality.
//
// It orders only the nodes from a floor up to the process's last, and lowers the floor when
// that is not enough. Most processes of a Jepsen run are short (BenchmarkHeuristics/view-floor).
func (g *causalOrder) causalMemory(m *meter) Result {
	// The weaker level names the simpler pattern, however far apart its operations lie.
	if weak := g.weakCausal(m.fresh()); weak.Verdict == Fails {
		return weak
	}
	n, keys := len(g.op), len(g.writes)
	v := &processView{g: g, successors: make([]int32, n), nextBlocked: make([]int32, n), keys: make([]viewKey, keys)}
	for p := range int32(len(g.nodes)) {
		nodes := g.nodes[p]
		for floor := g.lowestStale(nodes); floor != notStale; {
			if disabled == "view-floor" {
				floor = 0
			}
			last := nodes[len(nodes)-1]
			if !m.spend(int(last - floor + 1)) {
				return Result{Reason: OutOfBudget}
			}
			reason, read := v.build(nodes, floor)
			if reason != NoReason {
				return Result{Verdict: Fails, Reason: reason, Witness: int(g.op[read])}
			}
			if read == none {
				break
			}
			floor = max(0, min(g.source[read], floor-(last-floor)))
		}
	}
	return holdsUnless(NoReason, m)
}

// processView builds one process's order from its end, in linear time. Whatever
// can be placed after the next read is, which leaves just what happens before it.
// The read then pins its key: no other write to it can be placed until its source is.
type processView struct {
	g           *causalOrder
	floor       int32
	successors  []int32 // by node: its successors that are still to be placed
	nextBlocked []int32
	keys        []viewKey
	ready       []int32
	unplaced    int32
}

type viewKey struct {
	unplaced int32 // writes
	pinned   int32 // the write that must be placed next
	blocked  int32 // the first of the writes that wait for it
}

// build orders the nodes from floor on, taking those below as numbered. It gives the reason
// and the read for a failure, or just a read whose source must come above the floor too.
func (v *processView) build(nodes []int32, floor int32) (Reason, int32) {
	v.start(nodes, floor)
	witness := none
	for i := len(nodes) - 1; i >= 0 && nodes[i] >= floor; i-- {
		r := nodes[i]
		s, key := v.g.source[r], &v.keys[v.g.key[r]]
		switch {
		case s == notARead:
			continue
		case v.successors[r] > 1:
			return ConflictingOrders, witness
		case s == none && key.unplaced > 0:
			return MissedWrite, r
		case s < floor && key.unplaced > 0:
			return NoReason, r
		case s < floor:
		case key.pinned != none && key.pinned != s:
			return ConflictingOrders, r
		default:
			key.pinned, witness = s, r
		}
		v.release(r)
		v.place()
	}
	if v.unplaced > 0 {
		return ConflictingOrders, witness
	}
	return NoReason, none
}

func (v *processView) start(nodes []int32, floor int32) {
	g, last := v.g, nodes[len(nodes)-1]
	v.floor, v.unplaced = floor, last-floor+1
	g.countLinks(v.successors, floor, last)
	for _, key := range g.key[floor : last+1] {
		v.keys[key] = viewKey{pinned: none, blocked: none}
	}
	for _, r := range nodes {
		if g.isRead(r) {
			v.successors[r]++ // until its turn
		}
	}
	for u := floor; u <= last; u++ {
		if !g.isRead(u) {
			v.keys[g.key[u]].unplaced++
		}
		if v.successors[u] == 0 {
			v.ready = append(v.ready, u)
		}
	}
	v.place()
}

func (v *processView) release(u int32) {
	if u >= v.floor {
		if v.successors[u]--; v.successors[u] == 0 {
			v.ready = append(v.ready, u)
		}
	}
}

// place places every node that it can.
func (v *processView) place() {
	for len(v.ready) > 0 {
		u := v.ready[len(v.ready)-1]
		v.ready = v.ready[:len(v.ready)-1]
		if key := &v.keys[v.g.key[u]]; !v.g.isRead(u) {
			if key.pinned != none && key.pinned != u {
				v.nextBlocked[u], key.blocked = key.blocked, u
				continue
			}
			for ; key.blocked != none; key.blocked = v.nextBlocked[key.blocked] {
				v.ready = append(v.ready, key.blocked)
			}
			key.pinned = none
			key.unplaced--
		}
		v.unplaced--
		v.release(v.g.prev[u])
		v.release(v.g.source[u])
	}
}
