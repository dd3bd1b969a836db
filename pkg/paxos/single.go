package paxos

import "example.com/dsx/pkg/sim"

// decreeSlot is the only slot of single-decree Paxos.
const decreeSlot Slot = 0

// singleDecree is how a node uses its proposer to choose one value (§2.2).
type singleDecree struct{ *Node }

// onRequest takes the first value requested as the node's own, and starts phase 1.
func (n singleDecree) onRequest(env *environment, m Request) {
	if n.finished() || len(n.pending) > 0 {
		return
	}
	n.pending = append(n.pending, m.Value)
	n.startBallot(env)
}

// onPromise starts phase 2 once a quorum has promised.
func (n singleDecree) onPromise(env *environment, from sim.NodeID, m Promise) {
	if n.proposer.countPromise(from, m.Ballot, m.Vote(decreeSlot)) {
		n.record(Event{Action: Prepared, Ballot: m.Ballot})
		n.propose(env, &n.proposer, decreeSlot, n.pending[0])
	}
}

// onAccepted makes the proposer the distinguished learner of its ballot (§2.3):
// it is the first to learn the value, and tells the other nodes.
func (n singleDecree) onAccepted(env *environment, from sim.NodeID, m Accepted) {
	p := &n.proposer
	if !p.countAccepted(from, m.Ballot) {
		return
	}
	if !p.chosen() {
		n.castOwnVote(env, p, decreeSlot)
		return
	}
	n.announce(env, p.value)
	n.learn(env, decreeSlot, p.value)
}

// onLeaderAccept gives another node's ballot time to finish.
func (n singleDecree) onLeaderAccept(env *environment, _ Accept) { n.resetRetryTimer(env) }

// onRetryTimeout tries a higher ballot. A node with no value of its own only asks
// for the result, so that it does not preempt the nodes that have one.
func (n singleDecree) onRetryTimeout(env *environment) {
	if len(n.pending) > 0 {
		n.startBallot(env)
	} else {
		n.askForResult(env)
	}
}

func (n singleDecree) finished() bool { return n.learner.firstUnlearned > decreeSlot }
