package consistency

import (
	"cmp"
	"slices"
)

// sessions checks one session guarantee. The guarantee names the writes that a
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
	column    []int32
	doubtful  []doubtfulSession
	prevOnKey []int32 // by node: the process's previous successful operation on its key

	// The marks hold the number of the session that set them.
	session                  int32
	walked, keyWalk, outdone []int32
	outdoneSince             []int32

	floors []int32    // by place in the session
	duties []duty     // in order
	known  [][]demand // by key
	best   []int32    // by column: scratch for lastOfColumns
}

// duty is a write that a process must know from one of its nodes on.
type duty struct{ write, key, since int32 }

// newSessions makes the tables that the four guarantees share.
func newSessions(g *causalOrder) *sessions {
	n := len(g.op)
	column, width := g.columns()
	return &sessions{
		g: g, column: column, best: make([]int32, width), doubtful: g.doubtfulSessions(), known: make([][]demand, g.writes.count()),
		walked: make([]int32, n), keyWalk: make([]int32, n),
		outdone: make([]int32, n), outdoneSince: make([]int32, n), prevOnKey: g.programOrderByKey(),
	}
}

func (g *causalOrder) sessionGuarantee(level Level, m *meter) Result {
	if g.sessions == nil {
		g.sessions = newSessions(g)
	}
	s := g.sessions
	s.level, s.m = level, m
	for _, session := range s.doubtful {
		if result := s.check(g.nodes.of(session.process)); result.Verdict != Holds {
			return result
		}
	}
	return holdsUnless(NoReason, m)
}

// doubtfulSession is a process for whose reads the numbering is not itself a legal order.
type doubtfulSession struct {
	process int32
	reach   int32 // how far back its reads go
}

// doubtfulSessions lists those with the oldest reads first. Checking one can take a
// pass over the history, so the likeliest to fail should come first.
func (g *causalOrder) doubtfulSessions() (doubtful []doubtfulSession) {
	for p := range g.nodes.count() {
		if g.firstDoubt(g.nodes.of(p)) == noDoubt {
			continue
		}
		session := doubtfulSession{process: p}
		for _, v := range g.nodes.of(p) {
			if g.isRead(v) {
				session.reach = max(session.reach, v-g.source[v])
			}
		}
		doubtful = append(doubtful, session)
	}
	slices.SortFunc(doubtful, func(a, b doubtfulSession) int { return cmp.Or(int(b.reach-a.reach), int(a.process-b.process)) })
	return doubtful
}

func (g *causalOrder) programOrderByKey() []int32 {
	// In the history's order, since a crashed write may be numbered after later operations of its process.
	node := g.nodeOfOp()
	byKey := groupBy(len(node), g.writes.count(), func(i int32) int32 {
		if node[i] == noNode {
			return noNode
		}
		return g.h.Ops[i].Key
	})
	prev, latest := slices.Repeat([]int32{noNode}, len(g.op)), slices.Repeat([]int32{noNode}, int(g.nodes.count()))
	for _, i := range byKey.members {
		op := &g.h.Ops[i]
		if u := latest[op.Process]; u != noNode && g.key[u] == op.Key {
			prev[node[i]] = u
		}
		if op.Outcome == OK {
			latest[op.Process] = node[i]
		}
	}
	return prev
}

// check decides one session. It first learns only enough to find the reads that go
// against the numbering, and then, if there are any, all that lies in their tangles.
func (s *sessions) check(nodes []int32) Result {
	g := s.g
	if v := s.learnAll(nodes, g.doubt); v != noNode {
		return g.failure(OverwrittenValue, v, s.evidence(demand{write: g.source[v], since: s.outdoneSince[g.source[v]]})...)
	}
	var spans []stretch
	var missed *demand
	s.replay(nodes, func(r int32, known []demand) []demand {
		top := slices.MaxFunc(known, func(a, b demand) int { return int(a.write - b.write) })
		if source := g.source[r]; source == noNode && missed == nil {
			missed = &demand{top.write, r, top.since}
		} else if top.write > source {
			spans = append(spans, stretch{source, top.write})
		}
		return append(known[:0], top)
	})
	if missed != nil {
		return g.failure(MissedWrite, missed.read, s.evidence(*missed)...)
	}
	if len(spans) == 0 {
		return holdsUnless(NoReason, s.m)
	}
	t := mergeTangles(spans)
	s.learnAll(nodes, func(v int32) int32 {
		if at, tangled := t.find(g.source[v]); tangled {
			return t[at].lo
		}
		return noDoubt
	})
	demands, stopped := s.demands(nodes, t)
	links, used := g.cycle(demands, t, s.m)
	if len(used) == 0 {
		return holdsUnless(stopped, s.m)
	}
	reason, witness := ConflictingOrders, noNode
	if len(used) == 1 {
		reason = OverwrittenValue
	}
	for _, d := range used {
		links, witness = append(append(links, d.read), s.evidence(d)...), max(witness, d.read)
	}
	return g.failure(reason, witness, links...)
}

// learnAll lists a session's duties, given the lowest write that matters to each of its nodes.
// It stops at a read whose value it knows to have been replaced, and gives that or noNode.
func (s *sessions) learnAll(nodes []int32, lowest func(int32) int32) int32 {
	s.session++
	s.duties, s.floors = s.duties[:0], zeroed(s.floors, len(nodes))
	floor := noDoubt
	for n, v := range slices.Backward(nodes) {
		floor = min(floor, lowest(v))
		s.floors[n] = floor
	}
	for n, v := range nodes {
		s.learn(v, s.floors[n])
		if source := s.g.source[v]; source >= 0 && s.outdone[source] == s.session {
			return v
		}
	}
	return noNode
}

// learn notes what the process is obliged to know from node v on, down to a floor that never falls.
func (s *sessions) learn(v, floor int32) {
	g, seen := s.g, s.g.source[v]
	switch {
	case s.level == ReadYourWrites && seen == notARead:
		s.oblige(duty{v, g.key[v], v}, floor)
	case s.level == ReadYourWrites || seen < floor:
	case s.level == MonotonicReads:
		s.oblige(duty{seen, g.key[v], v}, floor)
	default:
		for u := g.prev[seen]; u >= floor && s.walked[u] != s.session; u = g.prev[u] {
			s.walked[u] = s.session
			s.oblige(duty{s.passedOn(u), g.key[u], v}, floor)
		}
		for u := s.prevOnKey[seen]; u >= floor && s.keyWalk[u] != s.session; u = s.prevOnKey[u] {
			s.keyWalk[u] = s.session
			if w := s.passedOn(u); w >= 0 {
				s.outdone[w], s.outdoneSince[w] = s.session, v
			}
		}
	}
}

// passedOn gives the write, if any, that the later writes of u's process carry with them because of u.
func (s *sessions) passedOn(u int32) int32 {
	if s.level == WritesFollowReads {
		return s.g.source[u]
	}
	if s.g.isRead(u) {
		return noNode
	}
	return u
}

func (s *sessions) oblige(d duty, floor int32) {
	if s.m.used++; d.write >= floor {
		s.duties = append(s.duties, d)
	}
}

// replay shows visit each read with the writes to its key that it must know, if there are any.
// What visit returns stands for them from then on.
func (s *sessions) replay(nodes []int32, visit func(read int32, known []demand) []demand) {
	g, duties := s.g, s.duties
	for _, v := range nodes {
		for ; len(duties) > 0 && duties[0].since <= v; duties = duties[1:] {
			d := duties[0]
			s.known[d.key] = append(s.known[d.key], demand{write: d.write, since: d.since})
		}
		if key := g.key[v]; g.isRead(v) && len(s.known[key]) > 0 {
			s.known[key] = visit(v, s.known[key])
		}
	}
	for _, d := range s.duties {
		s.known[d.key] = s.known[d.key][:0]
	}
}

// demands lists the session's demands inside tangles, and why the list is short if it is.
func (s *sessions) demands(nodes []int32, t tangles) (demands []demand, stopped Reason) {
	lastRead := slices.Repeat([]int32{noNode}, len(t))
	for _, r := range nodes {
		if at, tangled := t.find(s.g.source[r]); tangled {
			lastRead[at] = r
		}
	}
	s.duties = slices.DeleteFunc(s.duties, func(d duty) bool {
		_, tangled := t.find(d.write)
		return !tangled
	})
	s.replay(nodes, func(r int32, known []demand) []demand {
		source := s.g.source[r]
		at, tangled := t.find(source)
		if !tangled || !s.m.spend(len(known)) {
			return known
		}
		if len(demands) >= maxDemands {
			stopped = OutOfMemory
			return known
		}
		kept := known[:0]
		for _, d := range s.lastOfColumns(known) {
			home, _ := t.find(d.write)
			if home == at && d.write != source {
				demands = append(demands, demand{d.write, r, d.since})
			}
			if lastRead[home] > r {
				kept = append(kept, d)
			}
		}
		return kept
	})
	return demands, stopped
}

// lastOfColumns drops the writes that precede another of the list in program order, and repeats.
func (s *sessions) lastOfColumns(known []demand) []demand {
	for _, d := range known {
		s.best[s.column[d.write]] = noNode
	}
	for _, d := range known {
		s.best[s.column[d.write]] = max(s.best[s.column[d.write]], d.write)
	}
	last := known[:0]
	for _, d := range known {
		if best := &s.best[s.column[d.write]]; d.write == *best {
			last, *best = append(last, d), noNode
		}
	}
	return last
}

// evidence gives the nodes that show why the process had to know of d's write.
func (s *sessions) evidence(d demand) []int32 {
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
