package raft

import (
	"fmt"
	"slices"
	"time"

	"example.com/dsx/pkg/sim"
)

// tickTimer is the only timer of a Ticked node.
const tickTimer sim.Timer = 0

// TickedConfig is the settings of a [Ticked] node.
type TickedConfig struct {
	// Tick is the unit of time, and how often a leader sends heartbeats.
	Tick time.Duration
	// ElectionTicks is the shortest wait for a leader. The longest is twice that, less one.
	ElectionTicks int
	// Established begins a run in term 1 with node 0 as leader, instead of with an election.
	Established bool
}

// Ticked is a [Node] that keeps time as etcd does, with PreVote and CheckQuorum.
// It counts the ticks of a clock that has a random phase of its own, and misses
// those that fall in a pause. It draws its timeout when its term or role is
// reset, and keeps it from one heartbeat to the next. It implements [sim.Node].
type Ticked struct {
	config TickedConfig
	node   *Node

	due      time.Duration // of its next tick
	elapsed  int           // ticks since it heard a leader, voted or, as leader, checked its quorum
	timeout  int           // in ticks
	refusers []sim.NodeID  // in its latest candidacy
}

// NewTicked returns a node that has not started yet.
func NewTicked(config TickedConfig) (*Ticked, error) {
	if config.ElectionTicks < 2 {
		return nil, fmt.Errorf("raft: ElectionTicks is %d; it must be at least 2", config.ElectionTicks)
	}
	timeout := time.Duration(config.ElectionTicks) * config.Tick
	node, err := NewNode(Config{
		ElectionTimeout: sim.Fixed(timeout), Heartbeat: config.Tick, CheckQuorum: timeout, PreVote: true, EmptyHeartbeats: true,
	})
	if err != nil {
		return nil, err
	}
	return &Ticked{config: config, node: node}, nil
}

// Leader is as [Node.Leader].
func (t *Ticked) Leader() (sim.NodeID, Term) { return t.node.Leader() }

// View is as [Node.View].
func (t *Ticked) View() View { return t.node.View() }

// Reset returns the node to the state in which NewTicked made it.
func (t *Ticked) Reset() { t.node.Reset() }

// Start boots the node and its clock.
func (t *Ticked) Start(env *Env) error {
	n := t.node
	if err := n.Start(env); err != nil {
		return err
	}
	if t.config.Established && n.CurrentTerm == 0 {
		n.CurrentTerm, n.VotedFor, n.LeaderID = 1, 0, 0
		if env.Self == 0 {
			n.becomeLeader(env)
		}
	}
	t.drawTimeout(env)
	wait := sim.Uniform{Max: t.config.Tick}.Draw(env.Rand)
	t.due = env.Now + wait
	env.Timers = env.Timers[:0]
	env.SetTimer(tickTimer, wait)
	return nil
}

// Timeout handles a tick. The count of ticks replaces the inner node's timers, which are discarded.
func (t *Ticked) Timeout(env *Env, _ sim.Timer) error {
	n := t.node
	role, term := n.Role, n.CurrentTerm
	t.elapsed++
	switch {
	case role == Leader:
		if t.elapsed >= t.config.ElectionTicks {
			t.elapsed = 0
			n.checkQuorum(env)
		}
		if n.Role == Leader {
			n.sendHeartbeats(env)
		}
	case t.elapsed >= t.timeout:
		t.elapsed, t.refusers = 0, t.refusers[:0]
		n.startPreVote(env)
	}
	t.finishStep(env, role, term)
	t.due += t.config.Tick
	if overdue := env.Now - t.due; overdue >= 0 {
		t.due += (overdue/t.config.Tick + 1) * t.config.Tick
	}
	env.SetTimer(tickTimer, t.due-env.Now)
	return nil
}

// Receive handles a message.
func (t *Ticked) Receive(env *Env, from sim.NodeID, m Message) error {
	n := t.node
	role, term := n.Role, n.CurrentTerm
	n.HasLease = n.LeaderID != sim.Nobody && t.elapsed < t.config.ElectionTicks
	if err := n.Receive(env, from, m); err != nil {
		return err
	}
	if isRefusal(m, n.Role) && TermOf(m) == term {
		t.countRefusal(env, from)
	}
	for _, change := range env.Timers {
		if change.Timer == ElectionTimer {
			t.elapsed = 0
		}
	}
	t.finishStep(env, role, term)
	return nil
}

// isRefusal reports whether a message refuses the kind of vote that a node in the given role is asking for.
func isRefusal(message Message, role Role) bool {
	switch m := message.(type) {
	case RequestVoteReply:
		return role == Candidate && !m.VoteGranted
	case PreVoteReply:
		return role == PreCandidate && !m.VoteGranted
	}
	return false
}

// countRefusal ends a candidacy that can no longer reach a majority.
func (t *Ticked) countRefusal(env *Env, voter sim.NodeID) {
	if !slices.Contains(t.refusers, voter) {
		t.refusers = append(t.refusers, voter)
	}
	if n := t.node; env.Nodes-len(t.refusers) < Majority(env.Nodes) {
		n.becomeFollower(env, sim.Nobody)
	}
}

// finishStep ends a step that began in the given role and term. Becoming a
// pre-candidate is the one change of either that keeps the timeout.
func (t *Ticked) finishStep(env *Env, role Role, term Term) {
	if n := t.node; n.CurrentTerm != term || n.Role != role && n.Role != PreCandidate {
		t.drawTimeout(env)
	}
	env.Timers = env.Timers[:0]
}

func (t *Ticked) drawTimeout(env *Env) {
	t.elapsed, t.refusers = 0, t.refusers[:0]
	t.timeout = t.config.ElectionTicks + env.Rand.IntN(t.config.ElectionTicks)
}
