package raft

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/format/scenario"
	"example.com/dsx/internal/names"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

const (
	// How many shortest election timeouts a leader must last to count as progress.
	// Across broken links, a node that misses it may have to start two elections to pass
	// its term, and the news then takes a heartbeat to reach it.
	tenureTimeouts, cutTenureTimeouts = 4, 6
	// shortHistory is the most operations that are checked at each read, which
	// names the very step that fails. A longer history is checked at the end.
	shortHistory = 8
	// maxClients leaves room for a scenario's own commands among the numbers that clients can have.
	maxClients = math.MaxUint16 - scenario.MaxSteps
)

func name(node sim.NodeID) string { return names.Letters(int(node)) }

// view is what can change about a node in one step.
type view struct {
	raft.Status
	entries, commit, truncations int
	since                        time.Duration // when it last won
}

// system is one cluster with its clients and checkers. It implements cluster.System.
type system struct {
	servers []server
	clients clients
	safety  raft.Safety
	world   *sim.Sim[raft.Message]
	before  view // of the node that took the latest step

	elections int
	timeout   time.Duration
	calm      calm
	// preVoteLease says that a node with a current leader refuses pre-votes.
	preVoteLease bool
}

// calm is what has happened since progress became due.
type calm struct {
	from      time.Duration
	firstOp   int
	elections int // before it
	writes    int // submitted and answered in it
	committed int // entries, when the first of those was answered
}

func (s *system) Nodes() []sim.Node[raft.Message] {
	nodes := make([]sim.Node[raft.Message], len(s.servers))
	for i := range s.servers {
		nodes[i] = &s.servers[i]
	}
	return nodes
}

// Request goes to any node that takes itself for the leader, deposed or not, and now and then to another.
func (s *system) Request(r *rand.Rand) (sim.NodeID, raft.Message, bool) {
	to, leaders := sim.NodeID(r.IntN(len(s.servers))), 0
	if r.IntN(20) > 0 {
		for id := range sim.NodeID(len(s.servers)) {
			if s.leads(id) {
				if leaders++; r.IntN(leaders) == 0 {
					to = id
				}
			}
		}
		if leaders == 0 {
			return sim.Nobody, nil, false
		}
	}
	return to, s.clients.next(r), len(s.clients.current) < maxClients
}

func (s *system) leads(id sim.NodeID) bool {
	return s.servers[id].seen.Role == raft.Leader && s.world.Up(id)
}

// leader is the running leader of the latest term, or sim.Nobody.
func (s *system) leader() sim.NodeID {
	latest := sim.Nobody
	for id := range sim.NodeID(len(s.servers)) {
		if s.leads(id) && (latest == sim.Nobody || s.servers[id].seen.Term > s.servers[latest].seen.Term) {
			latest = id
		}
	}
	return latest
}

func (s *system) Observe(world *sim.Sim[raft.Message], move *sim.Move[raft.Message]) (cluster.Moment, *cluster.Violation) {
	node := &s.servers[move.Node]
	state, committed := node.raft.View(), s.safety.Committed()
	if move.Kind == sim.Crash {
		state.Role = raft.Follower // it leads no longer, though it forgets that only when it restarts
	}
	s.world, s.before = world, node.seen
	node.seen = view{Status: state.Status, entries: len(state.Log), commit: int(state.CommitIndex), truncations: state.Truncations, since: s.before.since}
	broken := s.safety.Observe(world.Now(), move.Node, state)
	moment := momentOf(move.Node, &s.before, &node.seen)
	if moment&cluster.Won != 0 {
		s.elections++
		node.seen.since = world.Now()
	}
	if s.safety.Committed() > committed {
		moment |= cluster.Committed
	}
	reads := s.clients.reads
	s.hear(world.Replies())
	switch {
	case broken != nil:
		return moment, &cluster.Violation{Property: string(broken.Property), Detail: sentence(broken.Detail)}
	case s.clients.reads > reads && len(s.clients.commands) <= shortHistory:
		if v := s.clients.check(); v != nil && !v.Undecided { // what is undecided is left to Finish
			return moment, v
		}
	}
	return moment, nil
}

func momentOf(id sim.NodeID, before, after *view) (moment cluster.Moment) {
	if after.VotedFor != sim.Nobody && after.VotedFor != id && (after.VotedFor != before.VotedFor || after.Term != before.Term) {
		moment |= cluster.Voted
	}
	if after.Role == raft.Leader && (before.Role != raft.Leader || after.Term != before.Term) {
		moment |= cluster.Won
	}
	if after.entries > before.entries || after.truncations > before.truncations {
		moment |= cluster.Accepted
	}
	return moment
}

func (s *system) hear(replies []raft.Message) {
	for _, reply := range replies {
		op, completed := s.clients.hear(reply, s.world.Now())
		if completed && op >= s.calm.firstOp && s.clients.commands[op].Op == raft.Put {
			if s.calm.writes++; s.calm.writes == 1 {
				s.calm.committed = s.safety.Committed()
			}
		}
	}
}

func (s *system) Finish() *cluster.Violation { return s.clients.check() }

func (s *system) Calm() {
	s.calm = calm{from: s.world.Now(), firstOp: len(s.clients.commands), elections: s.elections}
}

// Stalled asks for a new write, a leader that lasts, and that write on every node that the leader has a link with.
func (s *system) Stalled() *cluster.Violation {
	stalled := func(format string, args ...any) *cluster.Violation {
		return &cluster.Violation{Property: progress, Detail: fmt.Sprintf(format, args...)}
	}
	leader, tenure := s.leader(), tenureTimeouts*s.timeout
	if !s.world.Connected() {
		tenure = cutTenureTimeouts * s.timeout
	}
	switch {
	case s.calm.writes == 0 && leader == sim.Nobody:
		return stalled("No new write was committed, and no node leads.")
	case s.calm.writes == 0:
		return stalled("No new write was committed, though %s still leads term %d.", name(leader), s.servers[leader].seen.Term)
	case leader == sim.Nobody || s.world.Now()-max(s.calm.from, s.servers[leader].seen.since) < tenure:
		return stalled("No leader lasted for %s. There were %s, and writes got through only in the gaps.",
			report.Duration(tenure), report.Plural(s.elections-s.calm.elections, "election"))
	}
	for id := range sim.NodeID(len(s.servers)) {
		linked := s.world.Up(id) && s.world.Reaches(leader, id) && s.world.Reaches(id, leader)
		if commit := s.servers[id].seen.commit; linked && commit < s.calm.committed {
			return stalled("%s never caught up with its leader %s: it has committed %d of %d entries.", name(id), name(leader), commit, s.calm.committed)
		}
	}
	return nil
}

func (s *system) Coverage() []int {
	truncations := 0
	for i := range s.servers {
		truncations += s.servers[i].seen.truncations
	}
	return []int{s.elections, s.safety.Committed(), truncations, s.clients.reads, s.clients.retries}
}
