package replication

import (
	"fmt"
	"slices"

	"example.com/dsx/pkg/sim"
)

// Leaderless keeps key k on its N homes: node k and those after it round the ring.
// The node that takes a request sends it to all N, and answers when W have stored
// a write or R have answered a read. The last write wins, by that node's clock.
type Leaderless struct {
	N, W, R int
	// ReadRepair sends the newest value that a read met to the homes that gave an
	// older one. The read does not wait for that.
	ReadRepair bool
	// AntiEntropy makes each node now and then exchange the keys that it shares with another.
	AntiEntropy bool
	// Sloppy turns to the other nodes when too few homes answer. Such a stand-in
	// counts towards W or R, and keeps a write until it can hand it off to a home.
	Sloppy bool
}

func (d Leaderless) replica(c Cluster, self sim.NodeID) (Replica, error) {
	if d.N > c.Nodes || min(d.W, d.R) < 1 || max(d.W, d.R) > d.N {
		return nil, fmt.Errorf("replication: W = %d and R = %d must be from 1 to N = %d, and N at most the %d nodes", d.W, d.R, d.N, c.Nodes)
	}
	return &leaderless{Leaderless: d, cluster: c, self: self}, nil
}

// hint is a write that a stand-in keeps for a home.
type hint struct {
	home sim.NodeID
	key  Key
	version
}

// round is a request that this node coordinates.
type round struct {
	caller
	newest   version // the write, or the best that the read has met
	replies  []reply
	answered bool
}

type reply struct {
	from sim.NodeID
	version
}

func (r *round) heard(node sim.NodeID) bool {
	return slices.ContainsFunc(r.replies, func(reply reply) bool { return reply.from == node })
}

const (
	handOffTimer    = exchangeTimer + 1 + iota
	firstRoundTimer // and one more for each later place in rounds
)

type leaderless struct {
	Leaderless
	cluster Cluster
	self    sim.NodeID

	// What survives a crash.
	data   []version // by key
	hints  []hint
	writes uint32 // that it has coordinated

	rounds  []round        // the latest of each client
	roundOf map[uint16]int // by client
}

func (n *leaderless) Reset() { n.data, n.hints, n.writes = make([]version, n.cluster.Keys), nil, 0 }

// place is the node that comes so many steps after a key's first home.
func (n *leaderless) place(key Key, steps int) sim.NodeID {
	return sim.NodeID((int(key) + steps) % n.cluster.Nodes)
}

func (n *leaderless) isHome(node sim.NodeID, key Key) bool {
	return (int(node-n.place(key, 0))+n.cluster.Nodes)%n.cluster.Nodes < n.N
}

func (n *leaderless) Holds(key Key) ([]Value, bool) {
	return only(n.data[key].value), n.isHome(n.self, key)
}

func (n *leaderless) Start(env *Env) error {
	if n.rounds, n.roundOf = nil, map[uint16]int{}; n.AntiEntropy {
		startExchanges(env, n.cluster)
	}
	n.offerHints(env)
	return nil
}

func (n *leaderless) Timeout(env *Env, timer sim.Timer) error {
	switch timer {
	case exchangeTimer:
		n.share(env, anyPeer(env), exchange)
		env.SetTimer(exchangeTimer, n.cluster.exchangePeriod())
	case handOffTimer:
		n.offerHints(env)
	default:
		n.askStandIns(env, &n.rounds[timer-firstRoundTimer])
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
	case ask:
		n.begin(env, caller{m.request, from})
	case store, fetch:
		if m.kind == store {
			n.keep(env, hint{m.home, key, m.version})
		}
		n.send(env, from, Message{kind: fetched, request: m.request, version: n.newestHeld(key)})
	case fetched:
		if at, known := n.roundOf[m.request.Client]; known && n.rounds[at].ID == m.request.ID && !n.rounds[at].heard(from) {
			n.onReply(env, &n.rounds[at], reply{from, m.version})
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
		env.Send(from, Message{kind: handedOff, request: m.request, version: m.version})
	case handedOff:
		n.hints = slices.DeleteFunc(n.hints, func(h hint) bool { return h == hint{from, key, m.version} })
	}
}

func (n *leaderless) begin(env *Env, c caller) {
	at, known := n.roundOf[c.Client]
	if !known {
		at, n.rounds = len(n.rounds), append(n.rounds, round{})
		n.roundOf[c.Client] = at
	}
	r := &n.rounds[at]
	if *r = (round{caller: c, replies: r.replies[:0]}); c.Value != 0 {
		n.writes++
		r.newest = version{at: env.Now, node: n.self, count: n.writes, value: c.Value}
	}
	for steps := range n.N {
		home := n.place(c.Key, steps)
		n.consult(env, r, home, home)
	}
	if n.Sloppy {
		env.SetTimer(firstRoundTimer+sim.Timer(at), n.cluster.heartbeat())
	}
}

// consult asks a node to play the part of a home in a round.
func (n *leaderless) consult(env *Env, r *round, node, home sim.NodeID) {
	m := Message{kind: fetch, request: r.Request}
	if r.Value != 0 {
		m.kind, m.home, m.version = store, home, r.newest
	}
	n.send(env, node, m)
}

// askStandIns shares out the silent homes among all the other nodes, since it cannot know which of those it reaches.
func (n *leaderless) askStandIns(env *Env, r *round) {
	if r.answered {
		return
	}
	var silent []sim.NodeID
	for steps := range n.N {
		if home := n.place(r.Key, steps); !r.heard(home) {
			silent = append(silent, home)
		}
	}
	for steps := n.N; steps < n.cluster.Nodes; steps++ {
		n.consult(env, r, n.place(r.Key, steps), silent[(steps-n.N)%len(silent)])
	}
}

func (n *leaderless) onReply(env *Env, r *round, latest reply) {
	r.replies = append(r.replies, latest)
	if r.Value != 0 {
		if len(r.replies) == n.W {
			r.answered = true
			r.answer(env, nil)
		}
		return
	}
	if r.newest = r.newest.newest(latest.version); len(r.replies) == n.R {
		r.answered = true
		r.answer(env, only(r.newest.value))
	}
	if r.answered && n.ReadRepair {
		n.repair(env, r)
	}
}

func (n *leaderless) repair(env *Env, r *round) {
	for i := range r.replies {
		if behind := &r.replies[i]; r.newest.after(behind.version) && n.isHome(behind.from, r.Key) {
			behind.version = r.newest
			n.send(env, behind.from, Message{kind: push, copies: []keyedCopy{{r.Key, r.newest}}})
		}
	}
}

// keep stores a version as this node's own, or else as a hint for its home.
func (n *leaderless) keep(env *Env, h hint) {
	if h.home == n.self {
		n.data[h.key] = n.data[h.key].newest(h.version)
		return
	}
	if len(n.hints) == 0 {
		env.SetTimer(handOffTimer, n.cluster.exchangePeriod())
	}
	if at := slices.IndexFunc(n.hints, func(old hint) bool { return old.home == h.home && old.key == h.key }); at >= 0 {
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

func (n *leaderless) offerHints(env *Env) {
	for _, h := range n.hints {
		env.Send(h.home, Message{kind: handOff, request: Request{Key: h.key}, version: h.version})
	}
	if len(n.hints) > 0 {
		env.SetTimer(handOffTimer, n.cluster.exchangePeriod())
	}
}

// share sends a peer the keys that both are homes of.
func (n *leaderless) share(env *Env, peer sim.NodeID, as kind) {
	var copies []keyedCopy
	for i, held := range n.data {
		if key := Key(i); n.isHome(n.self, key) && n.isHome(peer, key) {
			copies = append(copies, keyedCopy{key, held})
		}
	}
	if copies != nil {
		env.Send(peer, Message{kind: as, copies: copies})
	}
}
