// Package swim is the SWIM membership protocol (Das, Gupta and Motivala, 2002) as a
// state machine for package sim, with all-to-all heartbeats to compare it with.
//
// Each period a node pings one other, and asks a few helpers to try if there is no
// answer. If that fails too it suspects the target, which is declared dead unless it
// refutes the suspicion in time. News rides on the probes.
//
// From hashicorp/memberlist come the presets, the gossip timer, the full sync and
// the suspicion that shortens as others confirm it. Its TCP ping and local health
// score are left out. The set of nodes is fixed: they crash and rejoin, but none is new.
package swim

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"example.com/dsx/pkg/sim"
)

// Env is what a node sees during a step.
type Env = sim.Env[Message]

const (
	periodTimer sim.Timer = iota
	ackTimer
	gossipTimer
	syncTimer
	suspicionTimer
)

// Node is one member. It stores only what differs from "all alive", so its memory
// and its work grow with the news, not with the cluster. A crash loses all of it,
// the node's own incarnation too. Only [New] makes one that can start.
type Node struct {
	// Steps visit the nodes in no order, so a large cluster pays for each cache line that
	// a step reads. While there is little news, all that it reads is here or shared.
	shared    *shared
	booted    bool // a later start is a rejoin
	gossiping bool
	order     round
	probe     probe
	probes    Probes

	view        view
	news        newsQueue
	gossipPhase time.Duration
	// All suspicions share one timer, set for alarm, which is no later than any deadline.
	// Most are refuted, and so never cost the simulator anything.
	alarm    time.Duration
	accusers []sim.NodeID // of each suspect, before the latest
}

// shared is what the nodes of a cluster have in common. It never changes.
type shared struct {
	Config
	nodes, retransmits int
	timeouts           []time.Duration // of a suspicion, by confirmations
	observe            Observer
}

// New returns the nodes of a cluster, for [sim.New]. They report to observe, unless that is nil.
func New(nodes int, config Config, observe Observer) ([]*Node, error) {
	if err := cmp.Or(checkSize(nodes), config.validate()); err != nil {
		return nil, err
	}
	common := &shared{Config: config, nodes: nodes, retransmits: config.RetransmitLimit(nodes), observe: observe}
	for confirmations := range config.confirmationsWanted(nodes) + 1 {
		common.timeouts = append(common.timeouts, config.SuspicionTimeout(nodes, confirmations))
	}
	cluster := make([]*Node, nodes)
	for i := range cluster {
		cluster[i] = &Node{shared: common}
		cluster[i].Reset()
	}
	return cluster, nil
}

func checkSize(nodes int) error {
	if nodes < 2 {
		return fmt.Errorf("swim: a cluster needs at least 2 nodes, not %d", nodes)
	}
	return nil
}

// Status is what this node holds of the given one, which may be itself.
func (n *Node) Status(id sim.NodeID) Status { return n.view.find(id).status() }

// Reset implements [sim.Node].
func (n *Node) Reset() {
	n.booted, n.probes = false, Probes{}
	n.forget()
}

func (n *Node) forget() {
	n.alarm, n.order, n.probe, n.gossiping = sim.Forever, round{}, probe{}, false
	n.accusers = n.accusers[:0]
	n.view.clear()
	n.news.clear()
}

// Start implements [sim.Node]. Timers begin at a random phase, as those of separate
// machines do. After a crash the node syncs at once, to learn what was said of it.
func (n *Node) Start(env *Env) error {
	if n.shared == nil || n.shared.nodes != env.Nodes {
		return fmt.Errorf("swim: this node was not made by New for a cluster of %d", env.Nodes)
	}
	n.forget()
	env.SetTimer(periodTimer, sim.Uniform{Max: n.shared.ProbeInterval}.Draw(env.Rand))
	n.gossipPhase = sim.Uniform{Max: n.shared.GossipInterval}.Draw(env.Rand)
	if n.booted {
		n.startSync(env)
	} else if every := n.shared.SyncEvery(env.Nodes); every > 0 {
		env.SetTimer(syncTimer, sim.Uniform{Max: every}.Draw(env.Rand))
	}
	n.booted = true
	return nil
}

// Receive implements [sim.Node].
func (n *Node) Receive(env *Env, from sim.NodeID, m Message) error {
	for _, update := range m.Updates {
		if update.Node < 0 || int(update.Node) >= env.Nodes {
			return fmt.Errorf("swim: news of node %d, but there are %d nodes, numbered from 0", update.Node, env.Nodes)
		}
		n.view.fetch(update.Node)
	}
	n.learn(env, Update{Node: env.Self, Status: m.Opinion})
	n.learn(env, Update{Node: from, Status: Status{Incarnation: m.Incarnation}})
	for _, update := range m.Updates {
		// A view may be old, as after a partition, so those it calls dead get a chance to refute.
		if update.State == Dead && (m.Kind == Sync || m.Kind == SyncReply) {
			update.State = Suspect
		}
		n.learn(env, update)
	}
	switch m.Kind {
	case Ping:
		n.send(env, from, m.as(Ack))
	case PingReq:
		n.send(env, m.Target, m.as(Ping))
	case Ack:
		n.onAck(env, m)
	case Sync:
		n.sendView(env, from, SyncReply)
	case Gossip, SyncReply:
	}
	return nil
}

// Timeout implements [sim.Node].
func (n *Node) Timeout(env *Env, timer sim.Timer) error {
	switch timer {
	case periodTimer:
		n.finishProbe(env)
		n.startProbe(env)
	case ackTimer:
		n.askHelpers(env)
	case gossipTimer:
		n.gossip(env)
	case syncTimer:
		n.startSync(env)
	case suspicionTimer:
		n.expireSuspicions(env)
	}
	return nil
}

// pick draws up to count different nodes that are fit, other than this one. It gives
// up after a while, so that the cost does not grow with the cluster when few are.
func pick(env *Env, count int, fit func(sim.NodeID) bool) iter.Seq[sim.NodeID] {
	const triesEach, usualCount = 16, 8
	return func(yield func(sim.NodeID) bool) {
		count, picked := min(count, env.Nodes-1), make([]sim.NodeID, 0, usualCount)
		for tries := triesEach * count; tries > 0 && len(picked) < count; tries-- {
			if id := other(env, env.Rand.IntN(env.Nodes-1)); !slices.Contains(picked, id) && fit(id) {
				if picked = append(picked, id); !yield(id) {
					return
				}
			}
		}
	}
}

// other numbers the nodes from 0 to Nodes-2, leaving this one out.
func other(env *Env, index int) sim.NodeID {
	return sim.NodeID((int(env.Self) + 1 + index) % env.Nodes)
}
