// Package swim is the SWIM membership protocol (Das, Gupta and Motivala, 2002) as a
// state machine for package sim, with all-to-all heartbeats to compare it with.
//
// Each period a node pings one other, and asks a few helpers to try if there is no
// answer. If that fails too it suspects the target, which is declared dead unless it
// refutes the suspicion in time. Updates are piggybacked on the probes. The paper's
// failure detector is in probe.go, its dissemination component in dissemination.go and
// its suspicion mechanism in suspicion.go. Its Confirm message is called Dead here.
//
// From hashicorp/memberlist come the presets, the gossip timer, the full sync and
// the suspicion that shortens as others confirm it. Its TCP ping and local health
// score are left out. The set of nodes is fixed: they crash and rejoin, but none is new.
package swim

import (
	"cmp"
	"fmt"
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

// Node is one member of the group. A crash loses all its state, its own incarnation
// too. Only [NewCluster] makes one that can start.
type Node struct {
	config  *clusterConfig
	started bool // a later start is a rejoin
	view    view

	// The failure detector.
	targets roundRobin
	probe   probe
	probes  Probes

	// Dissemination.
	updates        updateQueue
	gossipPhase    time.Duration
	gossipTimerSet bool

	// Suspicion.
	nextDeadline time.Duration // when suspicionTimer runs out, which is no later than any suspect's deadline
}

// clusterConfig is a Config with what follows from the size of the cluster. The nodes share it, and it never changes.
type clusterConfig struct {
	Config
	size              int
	suspicionTimeouts []time.Duration // by the number of confirmations
}

// NewCluster returns the nodes of a cluster, for [sim.New].
func NewCluster(size int, config Config) ([]*Node, error) {
	if err := cmp.Or(checkSize(size), config.validate()); err != nil {
		return nil, err
	}
	shared := &clusterConfig{Config: config, size: size}
	for confirmations := range config.confirmationsWanted(size) + 1 {
		shared.suspicionTimeouts = append(shared.suspicionTimeouts, config.SuspicionTimeout(size, confirmations))
	}
	nodes := make([]*Node, size)
	for i := range nodes {
		nodes[i] = &Node{config: shared, updates: newUpdateQueue(config.RetransmitLimit(size))}
		nodes[i].Reset()
	}
	return nodes, nil
}

func checkSize(nodes int) error {
	if nodes < 2 {
		return fmt.Errorf("swim: a cluster needs at least 2 nodes, not %d", nodes)
	}
	return nil
}

// Status is what this node believes about the given one, which may be itself.
func (n *Node) Status(id sim.NodeID) Status { return n.view.status(id) }

// Reset implements [sim.Node].
func (n *Node) Reset() {
	n.started, n.probes = false, Probes{}
	n.clearState()
}

func (n *Node) clearState() {
	n.nextDeadline, n.targets, n.probe, n.gossipTimerSet = sim.Forever, roundRobin{}, probe{}, false
	n.view.clear()
	n.updates.clear()
}

// Start implements [sim.Node]. Timers begin at a random phase, as those of separate
// machines do. After a crash the node syncs at once, to learn whether it was declared dead.
func (n *Node) Start(env *Env) error {
	if n.config == nil || n.config.size != env.Nodes {
		return fmt.Errorf("swim: this node was not made by NewCluster for a cluster of %d", env.Nodes)
	}
	n.clearState()
	env.SetTimer(periodTimer, sim.Uniform{Max: n.config.ProbeInterval}.Draw(env.Rand))
	n.gossipPhase = sim.Uniform{Max: n.config.GossipInterval}.Draw(env.Rand)
	if n.started {
		n.startSync(env)
	} else if every := n.config.SyncEvery(env.Nodes); every > 0 {
		env.SetTimer(syncTimer, sim.Uniform{Max: every}.Draw(env.Rand))
	}
	n.started = true
	return nil
}

// Receive implements [sim.Node].
func (n *Node) Receive(env *Env, from sim.NodeID, m Message) error {
	for _, update := range m.Updates {
		if update.Node < 0 || int(update.Node) >= env.Nodes {
			return fmt.Errorf("swim: an update about node %d, but there are %d nodes, numbered from 0", update.Node, env.Nodes)
		}
	}
	n.handleUpdate(env, Update{Node: env.Self, Status: m.ReceiverStatus})
	n.handleUpdate(env, Update{Node: from, Status: Status{Incarnation: m.Incarnation}})
	for _, update := range m.Updates {
		// A view may be old, as after a partition, so those it calls dead get a chance to refute.
		if update.State == Dead && (m.Kind == Sync || m.Kind == SyncReply) {
			update.State = Suspect
		}
		n.handleUpdate(env, update)
	}
	switch m.Kind {
	case Ping:
		n.sendWithUpdates(env, from, m.followUp(Ack))
	case PingReq:
		n.sendWithUpdates(env, m.Target, m.followUp(Ping))
	case Ack:
		n.handleAck(env, m)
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
		n.sendPingReqs(env)
	case gossipTimer:
		n.gossip(env)
	case syncTimer:
		n.startSync(env)
	case suspicionTimer:
		n.expireSuspicions(env)
	}
	return nil
}

// randomNodes draws up to count different eligible nodes, other than this one. It gives
// up after a while, so that the cost does not grow with the cluster when few are eligible.
func randomNodes(env *Env, count int, eligible func(sim.NodeID) bool) []sim.NodeID {
	const triesEach = 16
	count = min(count, env.Nodes-1)
	nodes := make([]sim.NodeID, 0, count)
	for tries := triesEach * count; tries > 0 && len(nodes) < count; tries-- {
		if id := otherNode(env, env.Rand.IntN(env.Nodes-1)); !slices.Contains(nodes, id) && eligible(id) {
			nodes = append(nodes, id)
		}
	}
	return nodes
}

// otherNode numbers the nodes from 0 to Nodes-2, leaving this one out.
func otherNode(env *Env, index int) sim.NodeID {
	return sim.NodeID((int(env.Self) + 1 + index) % env.Nodes)
}
