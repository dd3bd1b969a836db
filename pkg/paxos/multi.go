package paxos

import "example.com/dsx/pkg/sim"

// multiPaxos is how a node fills a log (§3). Each slot is a separate instance of
// single-decree Paxos with a proposer of its own, but one Prepare does phase 1 for
// all of them. The node's own proposer stands for the infinitely many slots that
// are not in use yet, and a slot's proposer starts as a copy of it.
type multiPaxos struct{ *Node }

// instances is the state of a Multi-Paxos ballot in the slots that are in use.
type instances struct {
	first     Slot       // the first slot that the ballot's Prepare covers
	proposers []proposer // by slot, from first
}

// end is the first slot that is not in use.
func (in *instances) end() Slot { return in.first + Slot(len(in.proposers)) }

func (in *instances) at(slot Slot) *proposer { return &in.proposers[slot-in.first] }

// openSlot brings the next slot into use. No promise so far has reported a vote in it.
func (n multiPaxos) openSlot() Slot {
	n.instances.proposers = append(n.instances.proposers, n.proposer)
	return n.instances.end() - 1
}

// onRequest has the leader propose a value. A node that knows no leader tries to become one.
func (n multiPaxos) onRequest(env *environment, m Request) {
	switch {
	case n.following:
		env.Send(n.owner(n.highestBallot), m)
	case n.proposer.phase == Leading:
		n.proposeInNewSlot(env, m.Value)
	default:
		n.pending = append(n.pending, m.Value)
		if n.proposer.phase == Idle {
			n.startBallot(env)
		}
	}
}

// onPromise counts one promise in every slot.
func (n multiPaxos) onPromise(env *environment, from sim.NodeID, m Promise) {
	if n.proposer.phase != Preparing || m.Ballot != n.proposer.ballot {
		return
	}
	n.instances.first = m.FirstSlot
	for len(n.instances.proposers) < len(m.Votes) {
		n.openSlot()
	}
	for slot := n.instances.first; slot < n.instances.end(); slot++ {
		n.instances.at(slot).countPromise(from, m.Ballot, m.Vote(slot))
	}
	if n.proposer.countPromise(from, m.Ballot, Proposal{}) {
		n.becomeLeader(env)
	}
}

// becomeLeader starts phase 2 in every slot up to the last in which a promise
// reported a vote. Pending values fill the gaps, or else no-ops do, and the
// remaining pending values go into new slots.
func (n multiPaxos) becomeLeader(env *environment) {
	n.record(Event{Action: Prepared, Slot: n.instances.first, Ballot: n.proposer.ballot})
	for slot := n.instances.first; slot < n.instances.end(); slot++ {
		own := NoOp
		if len(n.pending) > 0 {
			own = n.pending[0]
		}
		p := n.instances.at(slot)
		n.propose(env, p, slot, own)
		if own != NoOp && p.value == own {
			n.pending = n.pending[1:]
		}
	}
	for _, own := range n.pending {
		n.proposeInNewSlot(env, own)
	}
	n.pending = nil
	n.startHeartbeats(env)
}

// proposeInNewSlot needs only phase 2, which is what a stable leader saves.
func (n multiPaxos) proposeInNewSlot(env *environment, value Value) {
	slot := n.openSlot()
	n.propose(env, n.instances.at(slot), slot, value)
}

// onAccepted learns a slot's value once it is chosen. The followers learn it from
// the FirstUnlearned of the leader's next message.
func (n multiPaxos) onAccepted(env *environment, from sim.NodeID, m Accepted) {
	if m.Slot < n.instances.first || m.Slot >= n.instances.end() {
		return
	}
	p := n.instances.at(m.Slot)
	if !p.countAccepted(from, m.Ballot) {
		return
	}
	if !p.chosen() {
		n.castOwnVote(env, p, m.Slot)
		return
	}
	n.learn(env, m.Slot, p.value)
}

func (n multiPaxos) onLeaderAccept(env *environment, m Accept) { n.follow(env, m.FirstUnlearned) }

// onRetryTimeout suspects that the leader has failed, and tries to replace it.
func (n multiPaxos) onRetryTimeout(env *environment) { n.startBallot(env) }

// finished is never true, since a log has no last slot.
func (multiPaxos) finished() bool { return false }
