package paxos

import "example.com/dsx/pkg/sim"

// This file decides who is sent each message, and when. Paxos is safe whatever it
// decides, since the network may lose or delay any message. By default a message
// goes to every node, and a proposer's own acceptor answers at once. Config.Thrifty,
// Config.VoteLast and Config.Silent vary that, and no other file reads them.

// sendPrepare sends a Prepare to the acceptors, the node's own included.
func (n *Node) sendPrepare(env *environment, m Prepare) {
	n.sendToOthers(env, m, n.config.Quorums.Phase1-1, 0)
	n.onPrepare(env, env.Self, m)
}

// sendAccept sends a slot's proposal to the acceptors, the node's own included.
func (n *Node) sendAccept(env *environment, p *proposer, slot Slot) {
	n.sendToOthers(env, n.acceptFor(p, slot), n.config.Quorums.Phase2-1, n.config.Quorums.Phase1-1)
	n.castOwnVote(env, p, slot)
}

// sendToOthers sends a message to every other node. With Thrifty, it sends to just
// count of them, unless the last ballot timed out. To spread the load, those begin
// after skip others, and shift by one with each ballot that the node owns.
func (n *Node) sendToOthers(env *environment, m Message, count, skip int) {
	if !n.config.Thrifty || n.retrying {
		env.Broadcast(m)
		return
	}
	shift := int(n.proposer.ballot-1) / n.size
	for i := range count {
		to := sim.NodeID((shift + skip + i) % (n.size - 1))
		if to >= env.Self {
			to++
		}
		env.Send(to, m)
	}
}

// castOwnVote has the node's acceptor vote for the node's proposal, if it has not
// yet. With VoteLast, it waits until that vote completes the quorum.
func (n *Node) castOwnVote(env *environment, p *proposer, slot Slot) {
	completesQuorum := p.voters.size()+1 == p.quorums.Phase2
	if !p.voters.has(env.Self) && (completesQuorum || !n.config.VoteLast) {
		n.onAccept(env, env.Self, n.acceptFor(p, slot))
	}
}

// announce tells the other nodes the result of a single decree, unless Silent is set.
func (n *Node) announce(env *environment, value Value) {
	if !n.config.Silent {
		env.Broadcast(Learn{Ballot: n.highestBallot, Values: []Value{value}})
	}
}

// askForResult asks the other nodes for the result of a single decree, unless Silent is set.
func (n *Node) askForResult(env *environment) {
	if !n.config.Silent {
		env.Broadcast(Ask{})
		n.resetRetryTimer(env)
	}
}
