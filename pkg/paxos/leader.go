package paxos

import "example.com/dsx/pkg/sim"

// maxResent bounds how many slots one heartbeat or one Learn message repairs.
const maxResent = 64

// startHeartbeats replaces a new leader's retry timer with its heartbeat timer.
func (n *Node) startHeartbeats(env *environment) {
	env.StopTimer(RetryTimer)
	env.SetTimer(HeartbeatTimer, n.config.Heartbeat)
	if len(n.instances.proposers) == 0 { // no Accept has told the other nodes who leads
		n.sendHeartbeat(env)
	}
}

// sendHeartbeat keeps the followers from timing out, and resends the Accepts that still lack a quorum.
func (n *Node) sendHeartbeat(env *environment) {
	first := n.learner.firstUnlearned
	env.SetTimer(HeartbeatTimer, n.config.Heartbeat)
	env.Broadcast(Heartbeat{Ballot: n.highestBallot, FirstUnlearned: first})
	for slot := first; slot < min(n.instances.end(), first+maxResent); slot++ {
		if _, learned := n.Learned(slot); learned {
			continue
		}
		p := n.instances.at(slot)
		for to := range sim.NodeID(env.Nodes) {
			if to != env.Self && !p.voters.has(to) {
				env.Send(to, n.acceptFor(p, slot))
			}
		}
	}
}

// onHeartbeat follows the leader, and asks it for the chosen values that the node still lacks.
func (n *Node) onHeartbeat(env *environment, leader sim.NodeID, m Heartbeat) {
	if m.Ballot < n.highestBallot {
		n.refuse(env, leader, m.Ballot)
		return
	}
	n.follow(env, m.FirstUnlearned)
	if n.learner.firstUnlearned < m.FirstUnlearned {
		env.Send(leader, Ask{FirstSlot: n.learner.firstUnlearned})
	}
}

// follow handles an Accept or a Heartbeat from the leader of the highest ballot,
// which has learned every slot before leaderFirstUnlearned.
func (n *Node) follow(env *environment, leaderFirstUnlearned Slot) {
	n.resetRetryTimer(env)
	n.following = true
	for _, value := range n.pending {
		env.Send(n.owner(n.highestBallot), Request{Value: value})
	}
	n.pending = nil
	// A leader abandons its ballot before it learns anything from a higher one. So in
	// a slot that it has learned, a vote in its ballot is a vote for the chosen value.
	for n.learner.firstUnlearned < leaderFirstUnlearned {
		vote := n.Acceptor.Vote(n.learner.firstUnlearned)
		if vote.Ballot != n.highestBallot {
			break
		}
		n.learn(env, n.learner.firstUnlearned, vote.Value)
	}
}
