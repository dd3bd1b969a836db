package swim

import "example.com/dsx/pkg/sim"

// announce queues a member's status in place of any earlier news of it.
func (n *Node) announce(env *Env, m *member) {
	n.news.put(&n.view, m)
	n.wakeGossip(env)
}

// wakeGossip sets the timer for the next tick. Ticks without news would do
// nothing, so the timer sleeps through them and keeps its phase.
func (n *Node) wakeGossip(env *Env) {
	if every := n.shared.GossipInterval; every > 0 && !n.gossiping && n.news.waiting > 0 {
		n.gossiping = true
		env.SetTimer(gossipTimer, every-(env.Now+n.gossipPhase)%every)
	}
}

func (n *Node) gossip(env *Env) {
	fit := func(id sim.NodeID) bool {
		m := n.view.find(id)
		return m.state != Dead || env.Now-m.since < n.shared.GossipToDead
	}
	for to := range pick(env, n.shared.GossipNodes, fit) {
		if updates := n.takeNews(); len(updates) > 0 {
			n.post(env, to, Message{Kind: Gossip, Updates: updates})
		}
	}
	n.gossiping = false
	n.wakeGossip(env)
}

// startSync picks among the dead too: nothing else joins up the sides of a long partition.
func (n *Node) startSync(env *Env) {
	n.sendView(env, other(env, env.Rand.IntN(env.Nodes-1)), Sync)
	if every := n.shared.SyncEvery(env.Nodes); every > 0 {
		env.SetTimer(syncTimer, every)
	}
}

func (n *Node) sendView(env *Env, to sim.NodeID, kind Kind) {
	n.post(env, to, Message{Kind: kind, Updates: n.view.updates()})
}

func (n *Node) takeNews() []Update {
	return n.news.take(&n.view, n.shared.MaxUpdates, n.shared.retransmits)
}

// send piggybacks news on a message of a probe.
func (n *Node) send(env *Env, to sim.NodeID, m Message) {
	m.Updates = n.takeNews()
	n.post(env, to, m)
}

func (n *Node) post(env *Env, to sim.NodeID, m Message) {
	m.Incarnation, m.Opinion = n.Status(env.Self).Incarnation, n.Status(to)
	env.Send(to, m)
}
