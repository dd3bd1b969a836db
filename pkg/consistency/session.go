package consistency

import "slices"

// sessions checks one session guarantee (Terry et al., "Session guarantees for weakly
// consistent replicated data", 1994). The guarantee names the writes that a
// process is obliged to know at each read. It holds if each process can order the
// writes, respecting causality, so that each read's source is the last of those on its key.
//
//   - Read your writes: the process's own earlier writes.
//   - Monotonic reads: the writes that it has read.
//   - Monotonic writes: what the writer of one that it has read had written before.
//   - Writes follow reads: what the writer of one that it has read had read before.
//
// Under the last two, a write that it has read also rules out those earlier ones on the same key.
type sessions struct {
	g         *causalOrder
	level     Level
	m         *meter
	stale     []staleSession
	column    []int32 // by node, as from causalOrder.columns
	prevOnKey []int32 // by node: the process's previous successful operation on its key

	// The marks hold the number of the session that set them.
	session                     int32
	walked, keyWalk, superseded []int32
	supersededSince             []int32

	floors      []int32      // by place in the session
	obligations []obligation // in order
	known       [][]conflict // by key
	latest      []int32      // by column: scratch for latestOfEachProcess
}

// An obligation is a write that a process must know from one of its nodes on.
type obligation struct{ write, key, since int32 }

// newSessions makes the tables that the four guarantees share.
func newSessions(g *causalOrder) *sessions {
	n := len(g.op)
	column, width := g.columns()
	return &sessions{
		g: g, stale: g.staleSessions(), column: column, latest: make([]int32, width), known: make([][]conflict, len(g.writes)),
		walked: make([]int32, n), keyWalk: make([]int32, n),
		superseded: make([]int32, n), supersededSince: make([]int32, n), prevOnKey: g.programOrderByKey(),
	}
}

func (g *causalOrder) sessionGuarantee(level Level, m *meter) Result {
	if g.sessions == nil {
		g.sessions = newSessions(g)
	}
	s := g.sessions
	s.level, s.m = level, m
	for _, session := range s.stale {
		if result := s.check(session.nodes); result.Verdict != Holds {
			return result
		}
	}
	return holdsUnless(NoReason, m)
}

// staleSession is a process that has a stale read. No other can break a guarantee.
type staleSession struct {
	nodes []int32
	reach int32 // how far back its oldest read goes
}

// staleSessions lists those with the oldest reads first, since they are the likeliest to fail
// and checking one can take a pass over the history (BenchmarkMillionOperations in exercises/check).
func (g *causalOrder) staleSessions() (stale []staleSession) {
	for _, nodes := range g.nodes {
		if g.lowestStale(nodes) == notStale {
			continue
		}
		session := staleSession{nodes: nodes}
		for _, v := range nodes {
			if g.isRead(v) {
				session.reach = max(session.reach, v-g.source[v])
			}
		}
		stale = append(stale, session)
	}
	slices.SortStableFunc(stale, func(a, b staleSession) int { return int(b.reach - a.reach) })
	return stale
}

func (g *causalOrder) programOrderByKey() []int32 {
	// In the history's order, since a crashed write may be numbered after later operations of its process.
	node := g.nodeOfOp()
	byKey := groupBy(len(node), len(g.writes), func(i int32) int32 {
		if node[i] == none {
			return none
		}
		return g.h.Ops[i].Key
	})
	prev, latest := slices.Repeat([]int32{none}, len(g.op)), slices.Repeat([]int32{none}, len(g.nodes))
	for _, i := range slices.Concat(byKey...) {
		op := &g.h.Ops[i]
		if u := latest[op.Process]; u != none && g.key[u] == op.Key {
			prev[node[i]] = u
		}
		if op.Outcome == OK {
			latest[op.Process] = node[i]
		}
	}
	return prev
}

// check decides one session. It first learns only enough to find the reads that go
// against the numbering, and then, if there are any, all that lies in their cycle regions.
func (s *sessions) check(nodes []int32) Result {
	g := s.g
	if v := s.learnAll(nodes, g.staleFrom); v != none {
		return g.failure(OverwrittenValue, v, s.evidence(conflict{write: g.source[v], since: s.supersededSince[g.source[v]]})...)
	}
	var spans []interval
	var missed *conflict
	s.replay(nodes, func(r int32, known []conflict) []conflict {
		top := slices.MaxFunc(known, func(a, b conflict) int { return int(a.write - b.write) })
		if source := g.source[r]; source == none && missed == nil {
			missed = &conflict{top.write, r, top.since}
		} else if top.write > source {
			spans = append(spans, interval{source, top.write})
		}
		return append(known[:0], top)
	})
	if missed != nil {
		return g.failure(MissedWrite, missed.read, s.evidence(*missed)...)
	}
	if len(spans) == 0 {
		return holdsUnless(NoReason, s.m)
	}
	regions := mergeIntervals(spans)
	s.learnAll(nodes, func(v int32) int32 {
		if at, inside := regions.find(g.source[v]); inside {
			return regions[at].lo
		}
		return notStale
	})
	conflicts, stopped := s.conflicts(nodes, regions)
	links, used := g.cycle(conflicts, regions, s.m)
	if len(used) == 0 {
		return holdsUnless(stopped, s.m)
	}
	reason, witness := ConflictingOrders, none
	if len(used) == 1 {
		reason = OverwrittenValue
	}
	for _, d := range used {
		links, witness = append(append(links, d.read), s.evidence(d)...), max(witness, d.read)
	}
	return g.failure(reason, witness, links...)
}

// learnAll lists a session's obligations, given the lowest write that matters to each of its nodes.
// It stops at a read whose value it knows to have been replaced, and gives that or none.
func (s *sessions) learnAll(nodes []int32, lowest func(int32) int32) int32 {
	s.session++
	s.obligations, s.floors = s.obligations[:0], make([]int32, len(nodes))
	floor := notStale
	for n, v := range slices.Backward(nodes) {
		floor = min(floor, lowest(v))
		s.floors[n] = floor
	}
	for n, v := range nodes {
		s.learn(v, s.floors[n])
		if source := s.g.source[v]; source >= 0 && s.superseded[source] == s.session {
			return v
		}
	}
	return none
}

// learn notes what the process is obliged to know from node v on, down to a floor that never falls.
func (s *sessions) learn(v, floor int32) {
	g, seen := s.g, s.g.source[v]
	switch {
	case s.level == ReadYourWrites && seen == notARead:
		s.oblige(obligation{v, g.key[v], v}, floor)
	case s.level == ReadYourWrites || seen < floor:
	case s.level == MonotonicReads:
		s.oblige(obligation{seen, g.key[v], v}, floor)
	default:
		for u := g.prev[seen]; u >= floor && s.walked[u] != s.session; u = g.prev[u] {
			s.walked[u] = s.session
			s.oblige(obligation{s.dependency(u), g.key[u], v}, floor)
		}
		for u := s.prevOnKey[seen]; u >= floor && s.keyWalk[u] != s.session; u = s.prevOnKey[u] {
			s.keyWalk[u] = s.session
			if w := s.dependency(u); w >= 0 {
				s.superseded[w], s.supersededSince[w] = s.session, v
			}
		}
	}
}

// dependency gives the write, if any, on which the later writes of u's process depend because of u.
func (s *sessions) dependency(u int32) int32 {
	if s.level == WritesFollowReads {
		return s.g.source[u]
	}
	if s.g.isRead(u) {
		return none
	}
	return u
}

func (s *sessions) oblige(d obligation, floor int32) {
	if s.m.used++; d.write >= floor {
		s.obligations = append(s.obligations, d)
	}
}

// replay shows visit each read with the writes to its key that it must know, if there are any.
// What visit returns stands for them from then on.
func (s *sessions) replay(nodes []int32, visit func(read int32, known []conflict) []conflict) {
	g, obligations := s.g, s.obligations
	for _, v := range nodes {
		for ; len(obligations) > 0 && obligations[0].since <= v; obligations = obligations[1:] {
			d := obligations[0]
			s.known[d.key] = append(s.known[d.key], conflict{write: d.write, since: d.since})
		}
		if key := g.key[v]; g.isRead(v) && len(s.known[key]) > 0 {
			s.known[key] = visit(v, s.known[key])
		}
	}
	for _, d := range s.obligations {
		s.known[d.key] = s.known[d.key][:0]
	}
}

// conflicts lists the session's conflicts inside the cycle regions, and why the list is short if it is.
func (s *sessions) conflicts(nodes []int32, regions cycleRegions) (conflicts []conflict, stopped Reason) {
	lastRead := slices.Repeat([]int32{none}, len(regions))
	for _, r := range nodes {
		if at, inside := regions.find(s.g.source[r]); inside {
			lastRead[at] = r
		}
	}
	s.obligations = slices.DeleteFunc(s.obligations, func(d obligation) bool {
		_, inside := regions.find(d.write)
		return !inside
	})
	s.replay(nodes, func(r int32, known []conflict) []conflict {
		source := s.g.source[r]
		at, inside := regions.find(source)
		if !inside || !s.m.spend(len(known)) {
			return known
		}
		if len(conflicts) >= maxConflicts {
			stopped = OutOfMemory
			return known
		}
		kept := known[:0]
		for _, d := range s.latestOfEachProcess(known) {
			region, _ := regions.find(d.write)
			if region == at && d.write != source {
				conflicts = append(conflicts, conflict{d.write, r, d.since})
			}
			if lastRead[region] > r {
				kept = append(kept, d)
			}
		}
		return kept
	})
	return conflicts, stopped
}

// latestOfEachProcess drops the writes that precede another of the list in program order, since their conflicts follow from
// the other's. Without it the conflicts grow as the square of a region's size (BenchmarkMillionOperations in exercises/check).
func (s *sessions) latestOfEachProcess(known []conflict) []conflict {
	for _, d := range known {
		s.latest[s.column[d.write]] = none
	}
	for _, d := range known {
		s.latest[s.column[d.write]] = max(s.latest[s.column[d.write]], d.write)
	}
	kept := known[:0]
	for _, d := range known {
		if latest := &s.latest[s.column[d.write]]; d.write == *latest {
			kept, *latest = append(kept, d), none // so that a repeat is dropped too
		}
	}
	return kept
}

// evidence gives the nodes that show why the process had to know of d's write.
func (s *sessions) evidence(d conflict) []int32 {
	nodes := []int32{d.write, d.since}
	if s.level == WritesFollowReads {
		u := s.g.source[d.since]
		for s.g.source[u] != d.write {
			u = s.g.prev[u]
		}
		nodes = append(nodes, u)
	}
	return nodes
}
