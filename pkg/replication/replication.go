// Package replication is a key-value store under each classic design, as state
// machines for package sim: [SingleLeader], [MultiLeader], [Leaderless] and [Raft].
//
// All take the same requests. Submit [Ask] to any replica, which does whatever its
// design needs and sends an [Answer] to [sim.Outside]. A request that cannot be served
// gets no answer and is not retried, so a write without one may still take effect.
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

// Answer says that the request with this Client and ID is done.
type Answer struct {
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
	// Holds returns this node's own copy of a key, or false if it is not meant to have one.
	Holds(key Key) ([]Value, bool)
}

// Design is a way to replicate: one of the four in this package. Only Leaderless has no usable zero value.
type Design interface {
	replica(c Cluster, self sim.NodeID) (Replica, error)
}

// Cluster is what all designs share.
type Cluster struct {
	Nodes, Keys int
	// MaxDelay is the longest that a message takes on a healthy network. Every timer is a multiple of it.
	MaxDelay time.Duration
}

// heartbeat is how often a leader asserts itself, and longer than a round trip.
func (c Cluster) heartbeat() time.Duration { return 3 * c.MaxDelay }

// patience is how long a follower goes without a leader before it tries to take
// over. Nodes try in turn, so that every design with a leader picks the same one.
func (c Cluster) patience(self sim.NodeID) time.Duration {
	return 10*c.MaxDelay + time.Duration(self)*c.heartbeat()
}

// exchangePeriod is how often a node starts anti-entropy.
func (c Cluster) exchangePeriod() time.Duration { return 25 * c.MaxDelay }

// New returns the replicas of a design, for [sim.New]. Where there is one leader, node 0 is the first.
func New(c Cluster, design Design) ([]Replica, error) {
	if c.Nodes < 2 || c.Keys < 1 || c.Keys > 256 || c.MaxDelay <= 0 {
		return nil, fmt.Errorf("replication: %+v needs at least 2 nodes, 1 to 256 keys and a positive delay", c)
	}
	if design == nil {
		return nil, errors.New("replication: there is no design")
	}
	replicas := make([]Replica, c.Nodes)
	for i := range replicas {
		replica, err := design.replica(c, sim.NodeID(i))
		if err != nil {
			return nil, err
		}
		replicas[i] = keyChecked{replica, c.Keys}
	}
	return replicas, nil
}

// keyChecked refuses a request for a key that the cluster does not have.
type keyChecked struct {
	Replica
	keys int
}

func (k keyChecked) Holds(key Key) ([]Value, bool) {
	if int(key) >= k.keys {
		return nil, false
	}
	return k.Replica.Holds(key)
}

func (k keyChecked) Receive(env *Env, from sim.NodeID, m Message) error {
	if int(m.request.Key) >= k.keys {
		return fmt.Errorf("replication: key %d is not one of the %d keys", m.request.Key, k.keys)
	}
	return k.Replica.Receive(env, from, m)
}

// Env is the world as a replica sees it.
type Env = sim.Env[Message]

type kind uint8

const (
	ask kind = iota + 1
	answer
	ship     // a leader's data
	shipped  // its acknowledgement
	canvass  // a follower wants to take over
	support  // the reply, with the sender's data
	fenceOff // the receiver's epoch is over
	push     // copies to merge
	exchange // copies to merge, and to answer with a push
	store    // a copy to merge and acknowledge
	fetch
	fetched // answers store and fetch
	handOff // a stand-in's copy, for the node that it was meant for
	handedOff
	consensus
)

// Message is any design's message. Nothing that it points at is ever changed.
type Message struct {
	kind     kind
	home     sim.NodeID // in a store: the replica that the copy is meant for
	epoch    int        // in support and fenceOff
	request  Request
	values   []Value
	snapshot snapshot
	version  version
	copies   []keyedCopy
	raft     raft.Message
}

// Ask is the message that submits a request.
func Ask(request Request) Message { return Message{kind: ask, request: request} }

// Answer is the content of a message that a replica sent to [sim.Outside].
func (m *Message) Answer() Answer {
	return Answer{Client: m.request.Client, ID: m.request.ID, Values: m.values, Context: m.request.Context}
}

// caller is a request, and the node that passed it on or else sim.Outside.
type caller struct {
	Request
	from sim.NodeID
}

func (c caller) answer(env *Env, values []Value) {
	env.Send(c.from, Message{kind: answer, request: c.Request, values: values})
}

// forward passes a client's request to the leader, if one is known.
func forward(env *Env, from, leader sim.NodeID, m Message) {
	if from == sim.Outside && leader != sim.Nobody {
		env.Send(leader, m)
	}
}

// only is the result of reading a register that holds value.
func only(value Value) []Value {
	if value == 0 {
		return nil
	}
	return []Value{value}
}

// anyPeer draws a node other than this one.
func anyPeer(env *Env) sim.NodeID {
	return sim.NodeID((int(env.Self) + 1 + env.Rand.IntN(env.Nodes-1)) % env.Nodes)
}
