package raft

import (
	"time"

	"example.com/dsx/pkg/sim"
)

// Leases and CheckQuorum keep a working leader when only some links have failed
// (Ongaro's dissertation, §4.2.3 and §6.2). Safety needs neither.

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
		n.HasLease = true
		env.SetTimer(LeaseTimer, lease)
	}
}

// HasCurrentLeader reports whether the node is the leader or holds a lease. A
// lease ends with LeaseTimer, the node's own election timeout, a newer term or a restart.
func (n *Node) HasCurrentLeader() bool { return n.Role == Leader || n.HasLease }

// ignoresCandidate reports whether the node drops a request for its vote in the
// given term. Under CheckQuorum, a node with a current leader enters no later term for a candidate.
func (n *Node) ignoresCandidate(term Term) bool {
	return n.config.CheckQuorum > 0 && term > n.CurrentTerm && n.HasCurrentLeader()
}

// checkQuorum steps down unless a majority has replied since the last check. The
// few followers that still hear this leader would otherwise never vote for another.
func (n *Node) checkQuorum(env *Env) {
	if !majorityAgrees(env, func(follower sim.NodeID) bool { return n.Peers[follower].RecentActive }) {
		n.becomeFollower(env, sim.Nobody)
		return
	}
	for i := range n.Peers {
		n.Peers[i].RecentActive = false
	}
	env.SetTimer(QuorumTimer, n.config.CheckQuorum)
}
