package raft

import (
	"time"

	"example.com/dsx/pkg/sim"
)

// PreVote and CheckQuorum keep a leader in office when only some links have
// failed (Ongaro's dissertation, §9.6, §6.2 and §4.2.3). Safety needs neither.

// canvass asks who would vote for the node in the next term, without entering it.
func (n *Node) canvass(env *Env) {
	n.askForVotes(env, PreCandidate, PreVoteRequest, n.saved.Term+1)
	n.collectVote(env, env.Self)
}

// onPreVoteRequest answers as a vote would go, and changes nothing, except that
// a node with a current leader refuses (§9.6). A refusal bears the voter's own
// term, so that a candidate that is behind catches up.
func (n *Node) onPreVoteRequest(env *Env, candidate sim.NodeID, m *Message) {
	rules := n.config.Rules
	free := m.Term > n.saved.Term ||
		m.Term == n.saved.Term && n.leader == sim.Nobody && rules.MayVote(n.saved.VotedFor, candidate)
	keepsLeader := n.config.usesPreVoteLease() && n.HasCurrentLeader()
	if free && !keepsLeader && rules.UpToDate(m.Last, n.last()) {
		post(env, candidate, PreVoteReply, m.Term).Granted = true
	} else {
		post(env, candidate, PreVoteReply, n.saved.Term)
	}
}

func (n *Node) onPreVoteReply(env *Env, voter sim.NodeID, m *Message) {
	if n.role == PreCandidate && m.Granted && m.Term == n.saved.Term+1 {
		n.collectVote(env, voter)
	}
}

func (c *Config) usesPreVoteLease() bool { return c.PreVote && !c.SkipPreVoteLease }

// leaseDuration is how long a follower counts its leader as current after hearing from it, or 0 without leases.
func (c *Config) leaseDuration() time.Duration {
	switch {
	case c.CheckQuorum > 0:
		return c.CheckQuorum
	case !c.usesPreVoteLease():
		return 0
	case c.MinElectionTimeout != 0:
		return c.MinElectionTimeout
	}
	switch timeout := c.ElectionTimeout.(type) {
	case sim.Uniform:
		return timeout.Min
	case sim.Exponential:
		return timeout.Min
	}
	return 0
}

// renewLease uses a timer, not the clock, so that the order of a run's steps alone decides what happens.
func (n *Node) renewLease(env *Env) {
	if lease := n.config.leaseDuration(); lease > 0 {
		n.leased = true
		env.SetTimer(LeaseTimer, lease)
	}
}

// HasCurrentLeader reports whether the node is the leader or holds a lease. A
// lease ends with LeaseTimer, the node's own election timeout, a newer term or a restart.
func (n *Node) HasCurrentLeader() bool {
	return n.role == Leader || n.leased && n.leader != sim.Nobody
}

// trustsLeader reports whether the node ignores candidates of later terms.
func (n *Node) trustsLeader() bool {
	return n.config.CheckQuorum > 0 && n.HasCurrentLeader()
}

// checkQuorum resigns unless a majority has answered since the last check. The
// few followers that still hear this leader would otherwise never vote for another.
func (n *Node) checkQuorum(env *Env) {
	if !n.office.majority(func(p *peer) bool { return p.heard }) {
		n.follow(env, n.saved.Term, sim.Nobody)
		return
	}
	for i := range n.office.peers {
		n.office.peers[i].heard = false
	}
	env.SetTimer(QuorumTimer, n.config.CheckQuorum)
}
