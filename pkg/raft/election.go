package raft

import (
	"slices"

	"example.com/dsx/pkg/sim"
)

// becomeCandidate starts an election: the node increments currentTerm, votes for
// itself, resets its election timer and sends RequestVote to all others (§5.2).
func (n *Node) becomeCandidate(env *Env) {
	n.setRole(Candidate, sim.Nobody)
	n.CurrentTerm++
	n.VotedFor = env.Self
	n.resetElectionTimer(env)
	env.Broadcast(n.requestVote(env, n.CurrentTerm))
	if n.recordVote(env, env.Self) { // a single node is its own majority
		n.becomeLeader(env)
	}
}

func (n *Node) requestVote(env *Env, term Term) RequestVote {
	last := n.Log.Last()
	return RequestVote{Term: term, CandidateID: env.Self, LastLogIndex: last.Index, LastLogTerm: last.Term}
}

// handleRequestVote grants at most one vote per term (§5.2), and only to a
// candidate whose log is at least as up to date as the voter's (§5.4.1).
func (n *Node) handleRequestVote(env *Env, m RequestVote) RequestVoteReply {
	n.updateTerm(env, m.Term)
	if m.Term < n.CurrentTerm {
		return RequestVoteReply{Term: n.CurrentTerm, VoteGranted: false}
	}
	granted := n.config.Rules.MayVote(n.VotedFor, m.CandidateID) && n.candidateIsUpToDate(m)
	if granted {
		n.VotedFor = m.CandidateID
		n.resetElectionTimer(env)
	}
	return RequestVoteReply{Term: n.CurrentTerm, VoteGranted: granted}
}

func (n *Node) candidateIsUpToDate(m RequestVote) bool {
	return n.config.Rules.UpToDate(Position{Index: m.LastLogIndex, Term: m.LastLogTerm}, n.Log.Last())
}

// handleRequestVoteReply counts a vote only in the term that it was granted in:
// in a later term, the voter may have voted for another candidate.
func (n *Node) handleRequestVoteReply(env *Env, voter sim.NodeID, m RequestVoteReply) {
	n.updateTerm(env, m.Term)
	if n.Role != Candidate || m.Term != n.CurrentTerm || !m.VoteGranted {
		return
	}
	if n.recordVote(env, voter) {
		n.becomeLeader(env)
	}
}

// recordVote adds a voter to VotesGranted, and reports whether they are a majority.
// Each voter counts once, because the network can duplicate a reply.
func (n *Node) recordVote(env *Env, voter sim.NodeID) (majority bool) {
	if n.VotesGranted == nil {
		n.VotesGranted = make([]sim.NodeID, 0, Majority(env.Nodes))
	}
	if i, found := slices.BinarySearch(n.VotesGranted, voter); !found {
		n.VotesGranted = slices.Insert(n.VotesGranted, i, voter)
	}
	return len(n.VotesGranted) >= Majority(env.Nodes)
}
