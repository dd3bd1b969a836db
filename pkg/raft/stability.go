package raft

import "example.com/dsx/pkg/sim"

// PreVote and CheckQuorum keep a leader in office when only some links have
// failed (Ongaro's dissertation, §9.6, §6.2 and §4.2.3). Safety needs neither.

// canvass asks who would vote for the node in the next term, without entering it.
func (n *Node) canvass(env *Env) {
	n.askForVotes(env, PreCandidate, PreVoteRequest, n.saved.Term+1)
	n.collectVote(env, env.Self)
}

// onPreVoteRequest answers as a vote would go, and changes nothing. A refusal
// bears the voter's own term, so that a candidate that is behind catches up.
func (n *Node) onPreVoteRequest(env *Env, candidate sim.NodeID, m *Message) {
	rules := n.config.Rules
	free := m.Term > n.saved.Term ||
		m.Term == n.saved.Term && n.leader == sim.Nobody && rules.MayVote(n.saved.VotedFor, candidate)
	if free && rules.UpToDate(m.Last, n.last()) {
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

// renewLease uses a timer, not the clock, so that the order of a run's steps alone decides what happens.
func (n *Node) renewLease(env *Env) {
	if n.config.CheckQuorum > 0 {
		n.leased = true
		env.SetTimer(LeaseTimer, n.config.CheckQuorum)
	}
}

// trustsLeader reports whether the node ignores candidates of later terms.
func (n *Node) trustsLeader() bool {
	return n.config.CheckQuorum > 0 && (n.role == Leader || n.leased && n.leader != sim.Nobody)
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
