package swim

import "example.com/dsx/pkg/sim"

// State is what one node believes about another.
type State uint8

// The states, from the weakest claim to the strongest.
const (
	Alive State = iota
	Suspect
	Dead
)

// String is the state's name in lower case.
func (s State) String() string { return [...]string{"alive", "suspect", "dead"}[s] }

// Status is a claim about a node. Only the node itself raises its incarnation,
// which is how it refutes a suspicion. Every node starts with the zero Status.
type Status struct {
	Incarnation uint32
	State       State
}

// Overrides reports whether s replaces old: it has a later incarnation, or the same
// and a stronger state. The order is total, so nodes that have heard the same claims
// agree, whichever came first.
func (s Status) Overrides(old Status) bool {
	return s.Incarnation > old.Incarnation || s.Incarnation == old.Incarnation && s.State > old.State
}

// Update is a claim about a node, as it is disseminated.
type Update struct {
	Status
	Node        sim.NodeID
	SuspectedBy sim.NodeID // for Suspect: whose probe failed
}

// Kind says what a message asks for.
type Kind uint8

// The kinds of message.
const (
	Ping      Kind = iota + 1
	Ack            // answers a Ping; a helper passes it on to Origin
	PingReq        // asks a helper to ping Target
	Gossip         // carries only updates
	Sync           // carries the sender's whole view, and asks for the receiver's
	SyncReply      // carries the sender's whole view
)

// Message is what nodes exchange.
type Message struct {
	Kind     Kind
	Sequence uint32     // for Ping, Ack and PingReq: which of Origin's probes
	Origin   sim.NodeID // who is probing
	Target   sim.NodeID // who is being probed
	// Incarnation is the sender's own, and ReceiverStatus is what it believes about the receiver.
	// With these, a node can refute a claim about it that is no longer being disseminated.
	Incarnation    uint32
	ReceiverStatus Status
	Updates        []Update // never changed once sent
}

// Observer is told each time that a node changes the state that it records for another.
type Observer func(node, about sim.NodeID, was, is State)
