package crdt

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/dsx/pkg/crdt"
	"example.com/dsx/pkg/sim"
)

// Only the ratios of these times matter.
const (
	delay       = 10 * time.Millisecond
	resendAfter = 3 * delay // longer than a round trip, so that a fault-free network causes no resend
	longestHold = 5 * delay // of a message that is reordered
	longestGap  = delay     // between two updates of a replica
)

// updateTimer makes the next update. Timer k, from 1, resends the message of update k.
const updateTimer sim.Timer = 0

// Delivery is what the replicas build on top of the network. Each level includes those before it.
type Delivery int

// The levels of delivery.
const (
	SentOnce    Delivery = iota
	AtLeastOnce          // resend until acknowledged
	ExactlyOnce          // ignore a message that has come before
	Causal               // hold a message until all that its sender had applied is applied
)

func (d Delivery) String() string {
	return [...]string{"sent once", "at least once", "exactly once", "exactly once, causal"}[d]
}

// Scheme is one way to replicate: what an update sends, and how it is delivered.
type Scheme struct {
	Operations bool // and not the whole state
	Delivery   Delivery
}

// message is a state, an operation or an acknowledgement. It is never changed once sent.
type message[S any] struct {
	Number int   `json:"n,omitzero"` // of the update at its origin, from 1
	Ack    int   `json:"ack,omitzero"`
	After  []int `json:"after,omitzero"`
	State  S     `json:"state,omitzero"`
	operation

	bytes int
	past  past // read only by the oracle
}

// environment is what the nodes of one trial share: their scheme, the oracle and the traffic counts.
type environment[S crdt.State[S]] struct {
	kind            implementation[S]
	scheme          Scheme
	names           []string
	ops             int           // updates per replica
	acks            []*message[S] // by number - 1
	history         *history
	messages, bytes int
}

// node is one replica on the simulated network.
type node[S crdt.State[S]] struct {
	*environment[S]
	state   S
	sent    []*message[S]
	acked   [][]bool        // [peer][number - 1]
	arrived [][]*message[S] // [origin][number - 1]
	applied []int           // how many of each origin's updates, under causal delivery
}

func (n *node[S]) Reset() {
	n.state, n.sent, n.applied = n.kind.empty(), n.sent[:0], make([]int, len(n.names))
	n.acked, n.arrived = n.acked[:0], n.arrived[:0]
	for range n.names {
		n.acked, n.arrived = append(n.acked, make([]bool, n.ops)), append(n.arrived, make([]*message[S], n.ops))
	}
}

func (n *node[S]) Start(env *sim.Env[*message[S]]) error {
	env.SetTimer(updateTimer, gap(env.Rand))
	return nil
}

func gap(rng *rand.Rand) time.Duration { return sim.Uniform{Max: longestGap}.Draw(rng) }

func (n *node[S]) Timeout(env *sim.Env[*message[S]], timer sim.Timer) error {
	if timer == updateTimer {
		return n.update(env)
	}
	// A newer state holds all that an older one did, so only the newest is resent.
	if number := int(timer); n.scheme.Operations || number == len(n.sent) {
		n.offer(env, number)
	}
	return nil
}

func (n *node[S]) update(env *sim.Env[*message[S]]) error {
	step := n.kind.random(env.Rand)
	step.Replica = int(env.Self)
	op, err := n.kind.update(n.state, n.names[env.Self], step)
	if err != nil {
		return err
	}
	n.history.add(step)
	m := &message[S]{past: slices.Clone(n.history.received[env.Self])}
	if n.scheme.Operations {
		m.operation = op
	} else {
		m.State = n.state.Clone()
	}
	if n.scheme.Delivery >= AtLeastOnce {
		m.Number = len(n.sent) + 1
	}
	if n.scheme.Delivery == Causal {
		m.After = slices.Clone(n.applied)
		n.applied[env.Self]++
	}
	if n.sent = append(n.sent, m); len(n.sent) < n.ops {
		env.SetTimer(updateTimer, gap(env.Rand))
	}
	err = m.measure()
	n.offer(env, len(n.sent))
	return err
}

func (m *message[S]) measure() error {
	encoded, err := json.Marshal(m)
	m.bytes = len(encoded)
	return err
}

// offer sends the message of one update to each peer that has not acknowledged it.
func (n *node[S]) offer(env *sim.Env[*message[S]], number int) {
	waiting := false
	for peer := range sim.NodeID(env.Nodes) {
		if peer != env.Self && !n.acked[peer][number-1] {
			n.send(env, peer, n.sent[number-1])
			waiting = true
		}
	}
	if waiting && n.scheme.Delivery >= AtLeastOnce {
		env.SetTimer(sim.Timer(number), resendAfter)
	}
}

func (n *node[S]) send(env *sim.Env[*message[S]], to sim.NodeID, m *message[S]) {
	n.messages++
	n.bytes += m.bytes
	env.Send(to, m)
}

func (n *node[S]) Receive(env *sim.Env[*message[S]], from sim.NodeID, m *message[S]) error {
	if m.Ack > 0 {
		n.acked[from][m.Ack-1] = true
		return nil
	}
	if n.scheme.Delivery >= AtLeastOnce {
		n.send(env, from, n.acks[m.Number-1])
	}
	if n.scheme.Delivery >= ExactlyOnce {
		if n.arrived[from][m.Number-1] != nil {
			return nil
		}
		n.arrived[from][m.Number-1] = m
	}
	if n.scheme.Delivery == Causal {
		return n.release(int(env.Self))
	}
	return n.take(int(env.Self), int(from), m)
}

// release applies buffered messages whose causal dependencies are met, until none is left.
func (n *node[S]) release(self int) error {
	for progress := true; progress; {
		progress = false
		for origin, next := range n.applied {
			if next == n.ops || !n.ready(n.arrived[origin][next]) {
				continue
			}
			if err := n.take(self, origin, n.arrived[origin][next]); err != nil {
				return err
			}
			n.applied[origin]++
			progress = true
		}
	}
	return nil
}

func (n *node[S]) ready(m *message[S]) bool {
	if m == nil {
		return false
	}
	for origin, count := range m.After {
		if count > n.applied[origin] {
			return false
		}
	}
	return true
}

func (n *node[S]) take(self, origin int, m *message[S]) error {
	n.history.deliver(self, m.past)
	if n.scheme.Operations {
		return n.kind.apply(n.state, n.names[origin], m.operation)
	}
	n.state.Merge(m.State)
	return nil
}
