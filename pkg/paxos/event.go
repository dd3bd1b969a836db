package paxos

// Action is something that a node does in one of its roles.
type Action uint8

// The actions, with the fields of an [Event] that each one sets.
const (
	Requested Action = iota + 1 // was asked to get Value chosen
	Began                       // began phase 1 of Ballot
	Promised                    // promised Ballot
	Refused                     // rejected a message of Ballot
	Prepared                    // gathered a quorum of promises for Ballot
	Proposed                    // proposed Value, its own or NoOp, for Slot in Ballot
	Adopted                     // proposed Value, which a promise reported, for Slot in Ballot
	Voted                       // accepted Value for Slot in Ballot
	Preempted                   // gave up Ballot for a higher one
	Learned                     // learned that Value is chosen for Slot
)

// Event is an action that a node took. One step may take several.
type Event struct {
	Action Action
	Slot   Slot
	Ballot Ballot
	Value  Value
}

// Events returns what the node has done since the last call, in order. The result
// is valid until its next step. Call it after every step, or the events accumulate.
func (n *Node) Events() []Event {
	events := n.events
	n.events = n.events[:0]
	return events
}

func (n *Node) record(e Event) { n.events = append(n.events, e) }
