// Package raftcheck checks a Raft cluster by what can be seen of its nodes, whoever wrote them:
// a Monitor follows one run on the simulator, and a History is part of a state of an exhaustive search.
package raftcheck

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/cluster/rafttext"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// Progress is the name of the liveness property.
const Progress = "Progress"

// SafetyProperties are those of the paper's Figure 3.
var SafetyProperties = []raft.Property{
	raft.ElectionSafety, raft.LeaderAppendOnly, raft.LogMatching, raft.LeaderCompleteness, raft.StateMachineSafety,
}

// How many shortest election timeouts a leader must last to count as progress.
// Across broken links, a node that misses it may have to start two elections to pass
// its term, and the news then takes a heartbeat to reach it.
const stableTimeouts, stableTimeoutsWithCuts = 4, 6

// Seen is a node as of its latest step.
type Seen struct {
	rafttext.Summary
	Since time.Duration // when it last won
}

// Monitor checks the safety and the progress of one run, whose messages are of type M.
type Monitor[M any] struct {
	World     *sim.Sim[M] // nil until the first step
	Nodes     []Seen
	Before    Seen // the node of the latest step, until that step
	Elections int

	timeout   time.Duration // the shortest election timeout
	safety    raft.Safety
	violation *raft.Violation // of the latest step

	recoveryFrom            time.Duration
	electionsBeforeRecovery int
}

// NewMonitor returns the monitor of a cluster whose shortest election timeout is given.
func NewMonitor[M any](nodes int, timeout time.Duration) *Monitor[M] {
	return &Monitor[M]{Nodes: make([]Seen, nodes), timeout: timeout, safety: raft.Safety{Name: cluster.Name}}
}

// Observe takes in a move, and the view of its node after it.
func (m *Monitor[M]) Observe(world *sim.Sim[M], move *sim.Move[M], view raft.View) search.Hint {
	node, committed := &m.Nodes[move.Node], m.Committed()
	if move.Kind == sim.Crash {
		view.Role = raft.Follower // it leads no longer, though it forgets that only when it restarts
	}
	m.World, m.Before = world, *node
	node.Summary = rafttext.Summarize(view)
	m.violation = m.safety.Observe(world.Now(), move.Node, view)
	hint := hintOf(move.Node, &m.Before, node)
	if hint&search.Elected != 0 {
		m.Elections++
		node.Since = world.Now()
	}
	if m.Committed() > committed {
		hint |= search.Committed
	}
	return hint
}

func hintOf(id sim.NodeID, before, after *Seen) (hint search.Hint) {
	if after.VotedFor != sim.Nobody && after.VotedFor != id && (after.VotedFor != before.VotedFor || after.Term != before.Term) {
		hint |= search.Voted
	}
	if after.Role == raft.Leader && (before.Role != raft.Leader || after.Term != before.Term) {
		hint |= search.Elected
	}
	if after.Entries > before.Entries || after.Truncations > before.Truncations {
		hint |= search.Accepted
	}
	return hint
}

// Safety returns the checks of some SafetyProperties.
func (m *Monitor[M]) Safety(checked ...raft.Property) (properties []search.Property) {
	for _, property := range checked {
		properties = append(properties, search.Always(string(property), func() error { return breaks(m.violation, property) }))
	}
	return properties
}

func breaks(violation *raft.Violation, property raft.Property) error {
	if violation != nil && violation.Property == property {
		return errors.New(violation.Detail)
	}
	return nil
}

// Committed is how many entries any node has committed.
func (m *Monitor[M]) Committed() int { return m.safety.Committed() }

// Truncations is how often a log has lost entries.
func (m *Monitor[M]) Truncations() (count int) {
	for i := range m.Nodes {
		count += m.Nodes[i].Truncations
	}
	return count
}

// Leads reports whether a node is running and takes itself for the leader.
func (m *Monitor[M]) Leads(id sim.NodeID) bool {
	return m.Nodes[id].Role == raft.Leader && m.World.Up(id)
}

// Down reports whether a node has crashed, and not restarted.
func (m *Monitor[M]) Down(id sim.NodeID) bool { return m.World.Down(id) }

// Leader is the running leader of the latest term, or sim.Nobody.
func (m *Monitor[M]) Leader() sim.NodeID {
	latest := sim.Nobody
	for id := range sim.NodeID(len(m.Nodes)) {
		if m.Leads(id) && (latest == sim.Nobody || m.Nodes[id].Term > m.Nodes[latest].Term) {
			latest = id
		}
	}
	return latest
}

// DrawReceiver picks the node for a client's request: any that takes itself for
// the leader, deposed or not, and now and then another. Without a leader it may pick none.
func (m *Monitor[M]) DrawReceiver(r *rand.Rand) (to sim.NodeID, ok bool) {
	to = sim.NodeID(r.IntN(len(m.Nodes)))
	if r.IntN(20) == 0 {
		return to, true
	}
	leaders := 0
	for id := range sim.NodeID(len(m.Nodes)) {
		if !m.Leads(id) {
			continue
		}
		leaders++
		if r.IntN(leaders) == 0 {
			to = id
		}
	}
	return to, leaders > 0
}

// BeginRecovery notes that progress is due from now on.
func (m *Monitor[M]) BeginRecovery() {
	m.recoveryFrom, m.electionsBeforeRecovery = m.World.Now(), m.Elections
}

// NoNewWrite is the failure of a recovery in which no write has been committed.
func (m *Monitor[M]) NoNewWrite() error {
	leader := m.Leader()
	if leader == sim.Nobody {
		return errors.New("no new write was committed, and no node leads")
	}
	return fmt.Errorf("no new write was committed, though %s still leads term %d", cluster.Name(leader), m.Nodes[leader].Term)
}

// CheckProgress asks for a leader that lasts, and so many committed entries on every node that it has a link with.
func (m *Monitor[M]) CheckProgress(committed int) error {
	leader, stablePeriod := m.Leader(), stableTimeouts*m.timeout
	if !m.World.Connected() {
		stablePeriod = stableTimeoutsWithCuts * m.timeout
	}
	if leader == sim.Nobody || m.World.Now()-max(m.recoveryFrom, m.Nodes[leader].Since) < stablePeriod {
		return fmt.Errorf("no leader lasted for %s, in %s", report.Duration(stablePeriod), report.Plural(m.Elections-m.electionsBeforeRecovery, "election"))
	}
	for id := range sim.NodeID(len(m.Nodes)) {
		linked := m.World.Up(id) && m.World.Reaches(leader, id) && m.World.Reaches(id, leader)
		if commit := m.Nodes[id].Commit; linked && commit < committed {
			return fmt.Errorf("%s never caught up with its leader %s: it has committed %d of %d entries", cluster.Name(id), cluster.Name(leader), commit, committed)
		}
	}
	return nil
}
