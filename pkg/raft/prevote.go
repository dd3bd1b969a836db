package raft

import "example.com/dsx/pkg/sim"

// Pre-Vote (Ongaro's dissertation, §9.6) stops a node that cannot win an election
// from raising its term, and so from deposing the leader. Safety does not need it.

// startPreVote asks who would vote for the node in the next term, without entering that term.
func (n *Node) startPreVote(env *Env) {
	n.setRole(PreCandidate, sim.Nobody)
	n.resetElectionTimer(env)
	env.Broadcast(PreVote(n.requestVote(env, n.CurrentTerm+1)))
	if n.recordVote(env, env.Self) {
		n.becomeCandidate(env)
	}
}

// handlePreVote answers as handleRequestVote would, except that a node with a
// current leader refuses. It changes no state. A refusal carries the voter's own
// term, so that a pre-candidate that is behind catches up.
func (n *Node) handlePreVote(m PreVote) PreVoteReply {
	mayVote := m.Term > n.CurrentTerm ||
		m.Term == n.CurrentTerm && n.LeaderID == sim.Nobody && n.config.Rules.MayVote(n.VotedFor, m.CandidateID)
	keepsLeader := n.config.usesPreVoteLease() && n.HasCurrentLeader()
	if mayVote && !keepsLeader && n.candidateIsUpToDate(RequestVote(m)) {
		return PreVoteReply{Term: m.Term, VoteGranted: true}
	}
	return PreVoteReply{Term: n.CurrentTerm, VoteGranted: false}
}

// handlePreVoteReply starts the election once a majority would vote for the node.
// The term of a granted pre-vote has not begun, so only a refusal updates currentTerm.
func (n *Node) handlePreVoteReply(env *Env, voter sim.NodeID, m PreVoteReply) {
	if !m.VoteGranted {
		n.updateTerm(env, m.Term)
		return
	}
	if n.Role != PreCandidate || m.Term != n.CurrentTerm+1 {
		return
	}
	if n.recordVote(env, voter) {
		n.becomeCandidate(env)
	}
}
