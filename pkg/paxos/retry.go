package paxos

import "example.com/dsx/pkg/sim"

// The timers of a node.
const (
	RetryTimer     sim.Timer = iota // runs out when a ballot, or the leader, has been silent too long
	HeartbeatTimer                  // runs at a Multi-Paxos leader
)

// owner is the only node that may use a ballot (§2.5).
func (n *Node) owner(ballot Ballot) sim.NodeID { return sim.NodeID((ballot - 1) % Ballot(n.size)) }

// nextBallot is the lowest ballot that the node owns above all that it knows.
func (n *Node) nextBallot(self sim.NodeID) Ballot {
	ballot := n.highestBallot + 1
	for n.owner(ballot) != self {
		ballot++
	}
	return ballot
}

// startBallot is phase 1a. One Prepare covers every slot that the node has not learned (§3).
func (n *Node) startBallot(env *environment) {
	m := Prepare{Ballot: n.nextBallot(env.Self), FirstSlot: n.learner.firstUnlearned}
	n.highestBallot = m.Ballot
	n.ballotState = ballotState{proposer: newProposer(m.Ballot, n.config.Quorums), retrying: n.proposer.phase != Idle}
	n.record(Event{Action: Began, Slot: m.FirstSlot, Ballot: m.Ballot})
	n.resetRetryTimer(env)
	n.sendPrepare(env, m)
}

// onHigherBallot abandons the node's own ballot (§2.2), and leaves the owner of the
// higher one time to finish: two proposers that retry at once can preempt each
// other for ever (§2.4).
func (n *Node) onHigherBallot(env *environment, ballot Ballot) {
	if n.proposer.phase != Idle {
		n.record(Event{Action: Preempted, Ballot: n.proposer.ballot})
		env.StopTimer(HeartbeatTimer)
		n.resetRetryTimer(env)
	}
	n.highestBallot = ballot
	n.ballotState = ballotState{}
}

// resetRetryTimer restarts the retry timer with a random timeout (§2.4), unless
// the node has nothing left to learn.
func (n *Node) resetRetryTimer(env *environment) {
	if !n.mode().finished() {
		env.SetTimer(RetryTimer, n.config.Retry.Draw(env.Rand))
	}
}
