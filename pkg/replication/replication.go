// Package replication is a key-value store under each classic design, as state
// machines for package sim: [SingleLeader], [MultiLeader], [Leaderless] and [Raft].
//
// All take the same requests. Submit a [ClientRequest] to any replica, which does whatever its
// design needs and sends a [Reply] to [sim.Outside]. A request that cannot be served
// gets no reply and is not retried, so a write without one may still take effect.
package replication

import (
	"errors"
	"fmt"
	"time"

	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

// Key names a register, from 0.
type Key uint8

// Value is what a write stores. It must not be 0, which stands for no write.
type Value int32

// Request is a read, or a write if it has a Value.
type Request struct {
	// Client makes one request at a time, and ID rises with each of them, from 1.
	Client uint16
	ID     uint32
	Key    Key
	Value  Value
	// Context is that of the read on which a write is based. Only [Siblings] uses it.
	Context Context
}

// Reply says that the request with this Client and ID is done.
type Reply struct {
	Client uint16
	ID     uint32
	// Values is what a read found, in rising order: nothing if the key was never
	// written, and several only under [Siblings] and [GrowingSet]. Do not change it.
	Values  []Value
	Context Context
}

// Replica is one node of the store. Its data survives a crash.
type Replica interface {
	sim.Node[Message]
	// LocalValues returns this node's own copy of a key, or false if it is not meant to have one.
	LocalValues(key Key) ([]Value, bool)
}

// Design is a way to replicate: one of the four in this package. Only Leaderless has no usable zero value.
type Design interface {
	replica(c cluster, self sim.NodeID) (Replica, error)
}

// Config describes a store.
type Config struct {
	Design Design
	Keys   int // 1 to 256
	// MaxDelay is the longest that a message takes on a healthy network. Every timer is a multiple of it.
	MaxDelay time.Duration
}

// cluster is a Config with its number of nodes.
type cluster struct {
	Config
	Nodes int
}

// heartbeat is the time between a leader's heartbeats, which is longer than a round trip.
func (c cluster) heartbeat() time.Duration { return 3 * c.MaxDelay }

// electionTimeout is how long a follower waits for a leader before it starts an
// election. It grows with the node's number, so that every design with a leader picks the same one.
func (c cluster) electionTimeout(self sim.NodeID) time.Duration {
	return 10*c.MaxDelay + time.Duration(self)*c.heartbeat()
}

// exchangePeriod is how often a node starts anti-entropy.
func (c cluster) exchangePeriod() time.Duration { return 25 * c.MaxDelay }

// NewCluster returns the replicas of a store, for [sim.New]. In a design with one leader, node 0 is the first leader.
func NewCluster(size int, config Config) ([]Replica, error) {
	if size < 2 || config.Keys < 1 || config.Keys > 256 || config.MaxDelay <= 0 {
		return nil, fmt.Errorf("replication: a cluster needs at least 2 nodes, 1 to 256 keys and a positive delay, not %d, %d and %v",
			size, config.Keys, config.MaxDelay)
	}
	if config.Design == nil {
		return nil, errors.New("replication: there is no design")
	}
	replicas := make([]Replica, size)
	for i := range replicas {
		replica, err := config.Design.replica(cluster{config, size}, sim.NodeID(i))
		if err != nil {
			return nil, err
		}
		replicas[i] = keyChecked{replica, config.Keys}
	}
	return replicas, nil
}

// keyChecked refuses a request for a key that the cluster does not have.
type keyChecked struct {
	Replica
	keys int
}

func (k keyChecked) LocalValues(key Key) ([]Value, bool) {
	if int(key) >= k.keys {
		return nil, false
	}
	return k.Replica.LocalValues(key)
}

func (k keyChecked) Receive(env *Env, from sim.NodeID, m Message) error {
	if int(m.request.Key) >= k.keys {
		return fmt.Errorf("replication: key %d is not one of the %d keys", m.request.Key, k.keys)
	}
	return k.Replica.Receive(env, from, m)
}

// Env is a replica's interface to the simulator.
type Env = sim.Env[Message]

type kind uint8

const (
	clientRequest kind = iota + 1
	clientReply

	// SingleLeader
	replicate    // a leader's data
	replicateAck // a follower has stored it
	requestVote  // a follower starts an election
	vote         // the reply, with the voter's data
	staleEpoch   // the receiver's epoch is over

	// MultiLeader and Leaderless
	push     // copies to merge
	exchange // copies to merge, and to answer with a push

	// Leaderless
	store        // a copy to merge and acknowledge
	fetch        // asks for a copy
	replicaReply // the reply to store and fetch
	handOff      // a fallback node's copy, for the node that it was meant for
	handOffAck

	// Raft
	consensus
)

// Message is any design's message. Nothing that it points at is ever changed.
type Message struct {
	kind      kind
	preferred sim.NodeID // in a store: the replica that the copy is meant for
	epoch     int        // in vote and staleEpoch
	request   Request
	values    []Value
	snapshot  snapshot
	version   version
	copies    []keyedCopy
	raft      raft.Message
}

// ClientRequest is the message that submits a request.
func ClientRequest(request Request) Message { return Message{kind: clientRequest, request: request} }

// Reply is the content of a message that a replica sent to [sim.Outside].
func (m *Message) Reply() Reply {
	return Reply{Client: m.request.Client, ID: m.request.ID, Values: m.values, Context: m.request.Context}
}

// caller is a request, and the node that passed it on or else sim.Outside.
type caller struct {
	Request
	from sim.NodeID
}

func (c caller) reply(env *Env, values []Value) {
	env.Send(c.from, Message{kind: clientReply, request: c.Request, values: values})
}

// forward passes a client's request to the leader, if one is known.
func forward(env *Env, from, leader sim.NodeID, m Message) {
	if from == sim.Outside && leader != sim.Nobody {
		env.Send(leader, m)
	}
}

// valuesOf is the result of reading a register that holds value.
func valuesOf(value Value) []Value {
	if value == 0 {
		return nil
	}
	return []Value{value}
}

// randomPeer draws a node other than this one.
func randomPeer(env *Env) sim.NodeID {
	return sim.NodeID((int(env.Self) + 1 + env.Rand.IntN(env.Nodes-1)) % env.Nodes)
}
