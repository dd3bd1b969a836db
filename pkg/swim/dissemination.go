package swim

import "example.com/dsx/pkg/sim"

// disseminate queues a member's status in place of any earlier update about it.
func (n *Node) disseminate(env *Env, m *member) {
	n.updates.put(m)
	n.setGossipTimer(env)
}

// setGossipTimer sets the timer for the next tick. A tick without updates would do
// nothing, so the timer is not set for those, but keeps its phase.
func (n *Node) setGossipTimer(env *Env) {
	if every := n.config.GossipInterval; every > 0 && !n.gossipTimerSet && n.updates.len > 0 {
		n.gossipTimerSet = true
		env.SetTimer(gossipTimer, every-(env.Now+n.gossipPhase)%every)
	}
}

func (n *Node) gossip(env *Env) {
	eligible := func(id sim.NodeID) bool {
		return n.Status(id).State != Dead || env.Now-n.view.member(id).since < n.config.GossipToDead
	}
	for _, to := range randomNodes(env, n.config.GossipNodes, eligible) {
		if updates := n.updates.take(n.config.MaxUpdates); len(updates) > 0 {
			n.send(env, to, Message{Kind: Gossip, Updates: updates})
		}
	}
	n.gossipTimerSet = false
	n.setGossipTimer(env)
}

// startSync may choose a dead node, because nothing else reconnects the sides of a long partition.
func (n *Node) startSync(env *Env) {
	n.sendView(env, otherNode(env, env.Rand.IntN(env.Nodes-1)), Sync)
	if every := n.config.SyncEvery(env.Nodes); every > 0 {
		env.SetTimer(syncTimer, every)
	}
}

func (n *Node) sendView(env *Env, to sim.NodeID, kind Kind) {
	n.send(env, to, Message{Kind: kind, Updates: n.view.updates()})
}

// sendWithUpdates piggybacks updates on a ping, a ping-req or an ack (SWIM §4.1).
func (n *Node) sendWithUpdates(env *Env, to sim.NodeID, m Message) {
	m.Updates = n.updates.take(n.config.MaxUpdates)
	n.send(env, to, m)
}

func (n *Node) send(env *Env, to sim.NodeID, m Message) {
	m.Incarnation, m.ReceiverStatus = n.Status(env.Self).Incarnation, n.Status(to)
	env.Send(to, m)
}
