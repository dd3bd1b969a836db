// Package benor is Ben-Or's randomised consensus on one bit (1983), as a state
// machine for package sim. It needs no clock: of n nodes fewer than half may
// crash, messages may take any time, and the rest decide with probability 1.
//
// A round has two phases, and in each a node waits for n-f messages. First it
// reports its value, and proposes one that more than n/2 reports carry. Then it
// decides a value with f+1 proposals, adopts one with any, or else flips a coin.
//
// Messages may be reordered and duplicated. Lost ones are the caller's to resend.
package benor

import (
	"fmt"
	"math/bits"

	"example.com/dsx/pkg/sim"
)

// MaxNodes is the largest cluster.
const MaxNodes = 64

// Value is a bit, or None.
type Value uint8

// The values.
const (
	Zero Value = iota
	One
	None // proposed by a node that saw no majority
)

// Message is a node's report or proposal in one round.
type Message struct {
	Round    int // from 1
	Proposal bool
	Value    Value
}

// tally counts the first n-f messages of one phase.
type tally struct {
	senders uint64 // a bit for each, so that a duplicate counts once
	values  [None + 1]int
}

func (t *tally) received() int { return bits.OnesCount64(t.senders) }

// mostFrequent returns the bit that more messages carry, and how many do.
func (t *tally) mostFrequent() (Value, int) {
	if t.values[One] > t.values[Zero] {
		return One, t.values[One]
	}
	return Zero, t.values[Zero]
}

// Node is one participant. It implements [sim.Node], and all its state is durable.
type Node struct {
	size     int
	input    Value
	value    Value
	round    int
	proposed bool
	decided  bool
	tallies  []tally // of the current phase, and of later ones whose messages came early
}

// Config is the settings of a cluster.
type Config struct {
	Inputs []Value // by node, each Zero or One
}

// NewCluster returns the nodes of a cluster, or an error that names the setting that is out of range.
func NewCluster(size int, config Config) ([]*Node, error) {
	if size < 1 || size > MaxNodes {
		return nil, fmt.Errorf("benor: a cluster of %d nodes is out of range (1 to %d)", size, MaxNodes)
	}
	if len(config.Inputs) != size {
		return nil, fmt.Errorf("benor: a cluster of %d nodes needs as many inputs, not %d", size, len(config.Inputs))
	}
	nodes := make([]*Node, size)
	for i, input := range config.Inputs {
		if input > One {
			return nil, fmt.Errorf("benor: the input %d is not 0 or 1", input)
		}
		nodes[i] = &Node{size: size, input: input}
	}
	return nodes, nil
}

// Tolerated is f, how many nodes of a cluster may crash.
func Tolerated(nodes int) int { return (nodes - 1) / 2 }

// Decision returns what the node decided and in which round, or None and 0.
func (n *Node) Decision() (value Value, round int) {
	if !n.decided {
		return None, 0
	}
	return n.value, n.round
}

// Reset forgets everything but the settings.
func (n *Node) Reset() { *n = Node{size: n.size, input: n.input, tallies: n.tallies[:0]} }

// Start begins the first round, unless the node has run before.
func (n *Node) Start(env *sim.Env[Message]) error {
	if env.Nodes != n.size {
		return fmt.Errorf("benor: a node set up for a cluster of %d is in one of %d", n.size, env.Nodes)
	}
	if n.round == 0 {
		n.round, n.value = 1, n.input
		sendToAll(env, Message{Round: 1, Value: n.value})
	}
	return nil
}

// Timeout does nothing, since a node sets no timer.
func (*Node) Timeout(*sim.Env[Message], sim.Timer) error { return nil }

// Receive counts a message, and ends each phase that has enough of them.
func (n *Node) Receive(env *sim.Env[Message], from sim.NodeID, m Message) error {
	if from < 0 || m.Value > None {
		return fmt.Errorf("benor: %+v from %d is not a node's report or proposal", m, from)
	}
	ahead := phaseNumber(m.Round, m.Proposal) - phaseNumber(n.round, n.proposed)
	if n.decided || ahead < 0 {
		return nil
	}
	for len(n.tallies) <= ahead {
		n.tallies = append(n.tallies, tally{})
	}
	quorum := env.Nodes - Tolerated(env.Nodes)
	if t := &n.tallies[ahead]; t.received() < quorum && t.senders>>from&1 == 0 {
		t.senders |= 1 << from
		t.values[m.Value]++
	}
	for !n.decided && len(n.tallies) > 0 && n.tallies[0].received() == quorum {
		value, count := n.tallies[0].mostFrequent()
		n.tallies = append(n.tallies[:0], n.tallies[1:]...)
		if n.proposed {
			n.endRound(env, value, count)
		} else {
			n.propose(env, value, count)
		}
	}
	return nil
}

// propose needs a majority of all nodes, not of those received, so that a round's proposals never differ.
func (n *Node) propose(env *sim.Env[Message], value Value, reports int) {
	if 2*reports <= env.Nodes {
		value = None
	}
	n.proposed = true
	sendToAll(env, Message{Round: n.round, Proposal: true, Value: value})
}

func (n *Node) endRound(env *sim.Env[Message], value Value, proposals int) {
	if proposals == 0 {
		value = Value(env.Rand.IntN(2))
	}
	n.value = value
	sendToAll(env, Message{Round: n.round + 1, Value: value})
	if proposals <= Tolerated(env.Nodes) {
		n.round, n.proposed = n.round+1, false
		return
	}
	// Every node receives one of these f+1 proposals, so the next round is unanimous and
	// the last. Sending its proposal now lets this node stop without leaving the others waiting.
	n.decided = true
	sendToAll(env, Message{Round: n.round + 1, Proposal: true, Value: value})
}

// phaseNumber numbers the phases of all rounds in order.
func phaseNumber(round int, proposal bool) int {
	if proposal {
		return 2*round + 1
	}
	return 2 * round
}

// sendToAll includes the sender, whose own message need not be among the first that it receives.
func sendToAll(env *sim.Env[Message], m Message) {
	for to := range sim.NodeID(env.Nodes) {
		env.Send(to, m)
	}
}
