package raft

import "example.com/dsx/pkg/sim"

// stand starts an election in the next term, with the node's own vote (§5.2).
func (n *Node) stand(env *Env) {
	n.saved.Term++
	n.saved.VotedFor = env.Self
	n.askForVotes(env, Candidate, VoteRequest, n.saved.Term)
	n.collectVote(env, env.Self)
}

func (n *Node) askForVotes(env *Env, role Role, kind Kind, term Term) {
	n.role, n.leader = role, sim.Nobody
	n.seekOffice(env)
	n.restartElectionTimer(env)
	last := n.last()
	for voter := range sim.NodeID(env.Nodes) {
		if voter != env.Self {
			post(env, voter, kind, term).Last = last
		}
	}
}

// onVoteRequest grants at most one vote per term (§5.2), and only to a
// candidate whose log is as new as ours (§5.4.1).
func (n *Node) onVoteRequest(env *Env, candidate sim.NodeID, m *Message) {
	rules := n.config.Rules
	granted := m.Term == n.saved.Term && rules.MayVote(n.saved.VotedFor, candidate) && rules.UpToDate(m.Last, n.last())
	if granted {
		n.saved.VotedFor = candidate
		n.restartElectionTimer(env)
	}
	post(env, candidate, VoteReply, n.saved.Term).Granted = granted
}

func (n *Node) onVoteReply(env *Env, voter sim.NodeID, m *Message) {
	if n.role == Candidate && m.Granted && n.config.Rules.CountsGrant(m.Term, n.saved.Term) {
		n.collectVote(env, voter)
	}
}

// collectVote counts a vote or a pre-vote, and moves on if it makes a majority.
func (n *Node) collectVote(env *Env, voter sim.NodeID) {
	o := n.office
	if o.grants++; !o.peers[voter].voted {
		o.peers[voter].voted = true
		o.voters++
	}
	o.votes = n.config.Rules.Tally(o.voters, o.grants)
	switch {
	case o.votes < Majority(env.Nodes):
	case n.role == PreCandidate:
		n.stand(env)
	default:
		n.takeOffice(env)
	}
}

// follow makes the node a follower in term. A running election timer runs on:
// were a newer term enough to restart it, a candidate that cannot win could
// keep the nodes that can from ever standing.
func (n *Node) follow(env *Env, term Term, leader sim.NodeID) {
	if !n.config.Rules.KeepsVote(n.saved.Term, term) {
		n.saved.VotedFor = sim.Nobody
	}
	if n.role == Leader {
		env.StopTimer(HeartbeatTimer)
		if n.config.CheckQuorum > 0 {
			env.StopTimer(QuorumTimer)
		}
		n.restartElectionTimer(env)
	}
	n.saved.Term, n.role, n.leader = term, Follower, leader
}

func (n *Node) restartElectionTimer(env *Env) {
	env.SetTimer(ElectionTimer, n.config.ElectionTimeout.Draw(env.Rand))
}
