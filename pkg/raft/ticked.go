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
	// Established begins a run in term 1 with node 0 in office, instead of with an election.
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

// State is as [Node.State].
func (t *Ticked) State() State { return t.node.State() }

// Reset returns the node to the state in which NewTicked made it.
func (t *Ticked) Reset() { t.node.Reset() }

// Start boots the node and its clock.
func (t *Ticked) Start(env *Env) error {
	n := t.node
	if err := n.Start(env); err != nil {
		return err
	}
	if t.config.Established && n.saved.Term == 0 {
		n.follow(env, 1, 0)
		n.saved.VotedFor = 0
		if env.Self == 0 {
			n.seekOffice(env)
			n.takeOffice(env)
		}
	}
	t.redraw(env)
	wait := sim.Uniform{Max: t.config.Tick}.Draw(env.Rand)
	t.due = env.Now + wait
	env.Timers = env.Timers[:0]
	env.SetTimer(tickTimer, wait)
	return nil
}

// Timeout handles a tick. The count of ticks stands in for the inner node's timers, which are discarded.
func (t *Ticked) Timeout(env *Env, _ sim.Timer) error {
	n := t.node
	role, term := n.role, n.saved.Term
	t.elapsed++
	switch {
	case role == Leader:
		if t.elapsed >= t.config.ElectionTicks {
			t.elapsed = 0
			n.checkQuorum(env)
		}
		if n.role == Leader {
			n.sendHeartbeat(env)
		}
	case t.elapsed >= t.timeout:
		t.elapsed, t.refusers = 0, t.refusers[:0]
		n.canvass(env)
	}
	t.settle(env, role, term)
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
	role, term := n.role, n.saved.Term
	n.leased = t.elapsed < t.config.ElectionTicks
	if err := n.Receive(env, from, m); err != nil {
		return err
	}
	answered := n.role == Candidate && m.Kind == VoteReply || n.role == PreCandidate && m.Kind == PreVoteReply
	if answered && !m.Granted && m.Term == term {
		t.countRefusal(env, from)
	}
	for _, change := range env.Timers {
		if change.Timer == ElectionTimer {
			t.elapsed = 0
		}
	}
	t.settle(env, role, term)
	return nil
}

// countRefusal ends a candidacy that can no longer reach a majority.
func (t *Ticked) countRefusal(env *Env, voter sim.NodeID) {
	if !slices.Contains(t.refusers, voter) {
		t.refusers = append(t.refusers, voter)
	}
	if n := t.node; env.Nodes-len(t.refusers) < Majority(env.Nodes) {
		n.follow(env, n.saved.Term, sim.Nobody)
	}
}

// settle ends a step that began in the given role and term. Becoming a
// pre-candidate is the one change of either that keeps the timeout.
func (t *Ticked) settle(env *Env, role Role, term Term) {
	if n := t.node; n.saved.Term != term || n.role != role && n.role != PreCandidate {
		t.redraw(env)
	}
	env.Timers = env.Timers[:0]
}

func (t *Ticked) redraw(env *Env) {
	t.elapsed, t.refusers = 0, t.refusers[:0]
	t.timeout = t.config.ElectionTicks + env.Rand.IntN(t.config.ElectionTicks)
}
