package replication

import (
	"fmt"
	"slices"

	"example.com/dsx/pkg/sim"
)

// Leaderless keeps key k on its N preferred nodes (Dynamo's preference list): node k and those after it on the ring.
// The node that takes a request sends it to all N, and answers when W have stored
// a write or R have answered a read. The last write wins, by that node's clock.
type Leaderless struct {
	N, W, R int
	// ReadRepair sends the newest value that a read found to the preferred nodes that gave an
	// older one. The read does not wait for that.
	ReadRepair bool
	// AntiEntropy makes each node periodically exchange the keys that it shares with another.
	AntiEntropy bool
	// Sloppy turns to the other nodes when too few preferred ones answer. Such a fallback node
	// counts towards W or R, and keeps a write until it can hand it off to a preferred node.
	Sloppy bool
}

func (d Leaderless) replica(c cluster, self sim.NodeID) (Replica, error) {
	if d.N > c.Nodes || min(d.W, d.R) < 1 || max(d.W, d.R) > d.N {
		return nil, fmt.Errorf("replication: W = %d and R = %d must be from 1 to N = %d, and N at most the %d nodes", d.W, d.R, d.N, c.Nodes)
	}
	return &leaderless{Leaderless: d, cluster: c, self: self}, nil
}

// hint is a write that a fallback node keeps for a preferred node.
type hint struct {
	preferred sim.NodeID
	key       Key
	version
}

// operation is a request that this node coordinates.
type operation struct {
	caller
	newest    version // the write, or the newest that the read has found
	responses []response
	replied   bool
}

type response struct {
	from sim.NodeID
	version
}

func (op *operation) hasResponded(node sim.NodeID) bool {
	return slices.ContainsFunc(op.responses, func(r response) bool { return r.from == node })
}

const (
	handOffTimer        = exchangeTimer + 1 + iota
	firstOperationTimer // and one more for each later index in operations
)

type leaderless struct {
	Leaderless
	cluster cluster
	self    sim.NodeID

	// What survives a crash.
	data   []version // by key
	hints  []hint
	writes uint32 // that it has coordinated

	operations  []operation    // the latest of each client
	operationOf map[uint16]int // by client
}

func (n *leaderless) Reset() { n.data, n.hints, n.writes = make([]version, n.cluster.Keys), nil, 0 }

// nodeAt is the node that is steps after a key's first preferred node.
func (n *leaderless) nodeAt(key Key, steps int) sim.NodeID {
	return sim.NodeID((int(key) + steps) % n.cluster.Nodes)
}

func (n *leaderless) isPreferred(node sim.NodeID, key Key) bool {
	return (int(node-n.nodeAt(key, 0))+n.cluster.Nodes)%n.cluster.Nodes < n.N
}

func (n *leaderless) LocalValues(key Key) ([]Value, bool) {
	return valuesOf(n.data[key].value), n.isPreferred(n.self, key)
}

func (n *leaderless) Start(env *Env) error {
	if n.operations, n.operationOf = nil, map[uint16]int{}; n.AntiEntropy {
		startExchanges(env, n.cluster)
	}
	n.handOffHints(env)
	return nil
}

func (n *leaderless) Timeout(env *Env, timer sim.Timer) error {
	switch timer {
	case exchangeTimer:
		n.share(env, randomPeer(env), exchange)
		env.SetTimer(exchangeTimer, n.cluster.exchangePeriod())
	case handOffTimer:
		n.handOffHints(env)
	default:
		n.contactFallbacks(env, &n.operations[timer-firstOperationTimer])
	}
	return nil
}

func (n *leaderless) Receive(env *Env, from sim.NodeID, m Message) error {
	n.handle(env, from, &m)
	return nil
}

// send skips the network for a message to this node itself.
func (n *leaderless) send(env *Env, to sim.NodeID, m Message) {
	if to == n.self {
		n.handle(env, to, &m)
	} else {
		env.Send(to, m)
	}
}

func (n *leaderless) handle(env *Env, from sim.NodeID, m *Message) {
	key := m.request.Key
	switch m.kind {
	case clientRequest:
		n.begin(env, caller{m.request, from})
	case store, fetch:
		if m.kind == store {
			n.keep(env, hint{m.preferred, key, m.version})
		}
		n.send(env, from, Message{kind: replicaReply, request: m.request, version: n.newestHeld(key)})
	case replicaReply:
		if at, known := n.operationOf[m.request.Client]; known && n.operations[at].ID == m.request.ID && !n.operations[at].hasResponded(from) {
			n.onResponse(env, &n.operations[at], response{from, m.version})
		}
	case push, exchange:
		for _, theirs := range m.copies {
			n.keep(env, hint{n.self, theirs.key, theirs.copy.(version)})
		}
		if m.kind == exchange {
			n.share(env, from, push)
		}
	case handOff:
		n.keep(env, hint{n.self, key, m.version})
		env.Send(from, Message{kind: handOffAck, request: m.request, version: m.version})
	case handOffAck:
		n.hints = slices.DeleteFunc(n.hints, func(h hint) bool { return h == hint{from, key, m.version} })
	}
}

func (n *leaderless) begin(env *Env, c caller) {
	at, known := n.operationOf[c.Client]
	if !known {
		at, n.operations = len(n.operations), append(n.operations, operation{})
		n.operationOf[c.Client] = at
	}
	op := &n.operations[at]
	if *op = (operation{caller: c, responses: op.responses[:0]}); c.Value != 0 {
		n.writes++
		op.newest = version{at: env.Now, node: n.self, count: n.writes, value: c.Value}
	}
	for steps := range n.N {
		preferred := n.nodeAt(c.Key, steps)
		n.contact(env, op, preferred, preferred)
	}
	if n.Sloppy {
		env.SetTimer(firstOperationTimer+sim.Timer(at), n.cluster.heartbeat())
	}
}

// contact sends an operation to a node, which is the preferred node or a fallback for it.
func (n *leaderless) contact(env *Env, op *operation, node, preferred sim.NodeID) {
	m := Message{kind: fetch, request: op.Request}
	if op.Value != 0 {
		m.kind, m.preferred, m.version = store, preferred, op.newest
	}
	n.send(env, node, m)
}

// contactFallbacks assigns the unresponsive preferred nodes to all the other nodes, since any of those may be unreachable too.
func (n *leaderless) contactFallbacks(env *Env, op *operation) {
	if op.replied {
		return
	}
	var unresponsive []sim.NodeID
	for steps := range n.N {
		if preferred := n.nodeAt(op.Key, steps); !op.hasResponded(preferred) {
			unresponsive = append(unresponsive, preferred)
		}
	}
	for steps := n.N; steps < n.cluster.Nodes; steps++ {
		n.contact(env, op, n.nodeAt(op.Key, steps), unresponsive[(steps-n.N)%len(unresponsive)])
	}
}

func (n *leaderless) onResponse(env *Env, op *operation, latest response) {
	op.responses = append(op.responses, latest)
	if op.Value != 0 {
		if len(op.responses) == n.W {
			op.replied = true
			op.reply(env, nil)
		}
		return
	}
	if op.newest = op.newest.newest(latest.version); len(op.responses) == n.R {
		op.replied = true
		op.reply(env, valuesOf(op.newest.value))
	}
	if op.replied && n.ReadRepair {
		n.repair(env, op)
	}
}

func (n *leaderless) repair(env *Env, op *operation) {
	for i := range op.responses {
		if behind := &op.responses[i]; op.newest.after(behind.version) && n.isPreferred(behind.from, op.Key) {
			behind.version = op.newest
			n.send(env, behind.from, Message{kind: push, copies: []keyedCopy{{op.Key, op.newest}}})
		}
	}
}

// keep stores a version as this node's own, or else as a hint for its preferred node.
func (n *leaderless) keep(env *Env, h hint) {
	if h.preferred == n.self {
		n.data[h.key] = n.data[h.key].newest(h.version)
		return
	}
	if len(n.hints) == 0 {
		env.SetTimer(handOffTimer, n.cluster.exchangePeriod())
	}
	if at := slices.IndexFunc(n.hints, func(old hint) bool { return old.preferred == h.preferred && old.key == h.key }); at >= 0 {
		n.hints[at].version = n.hints[at].newest(h.version)
	} else {
		n.hints = append(n.hints, h)
	}
}

func (n *leaderless) newestHeld(key Key) version {
	held := n.data[key]
	for _, h := range n.hints {
		if h.key == key {
			held = held.newest(h.version)
		}
	}
	return held
}

func (n *leaderless) handOffHints(env *Env) {
	for _, h := range n.hints {
		env.Send(h.preferred, Message{kind: handOff, request: Request{Key: h.key}, version: h.version})
	}
	if len(n.hints) > 0 {
		env.SetTimer(handOffTimer, n.cluster.exchangePeriod())
	}
}

// share sends a peer the keys for which both are preferred nodes.
func (n *leaderless) share(env *Env, peer sim.NodeID, as kind) {
	var copies []keyedCopy
	for i, held := range n.data {
		if key := Key(i); n.isPreferred(n.self, key) && n.isPreferred(peer, key) {
			copies = append(copies, keyedCopy{key, held})
		}
	}
	if copies != nil {
		env.Send(peer, Message{kind: as, copies: copies})
	}
}
