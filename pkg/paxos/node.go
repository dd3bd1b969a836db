package paxos

import (
	"errors"
	"fmt"
	"time"

	"example.com/dsx/pkg/sim"
)

// The timers of a node.
const (
	RetryTimer     sim.Timer = iota // runs out when a ballot, or the leader, has been silent too long
	HeartbeatTimer                  // runs at a Multi-Paxos leader
)

// Config is the settings of a cluster.
type Config struct {
	Nodes int
	// Quorums that do not intersect are allowed, and break agreement. A size of zero is a majority.
	Quorums Quorums
	// Multi fills a log under a stable leader, instead of choosing one value.
	Multi bool
	// Thrifty sends each phase to just a quorum, unless the last ballot timed out.
	// That saves messages, and costs a timeout when one of those acceptors is away.
	Thrifty bool
	// Silent keeps a single decree's result from being passed on, so that a node
	// learns it only by proposing (§2.3). Multi-Paxos ignores it.
	Silent bool
	// VoteLast makes a proposer's own acceptor wait until its vote would complete
	// the quorum, instead of voting first. Either order is safe.
	VoteLast bool
	// Retry is how long a node waits before it begins a higher ballot. It must vary
	// by more than two round trips, or proposers can preempt each other for ever (§2.4).
	Retry sim.Uniform
	// Heartbeat is the pause between a leader's heartbeats. Zero is a third of the shortest Retry.
	Heartbeat time.Duration
	Rules     Rules
}

// Phase is how far a node has come as a proposer.
type Phase uint8

// The phases.
const (
	Idle      Phase = iota
	Preparing       // phase 1: it waits for promises
	Leading         // phase 2: it proposes
)

// String is the phase's name in lower case.
func (p Phase) String() string { return [...]string{"idle", "preparing", "leading"}[p] }

// Status is a node's state. Votes is valid until the node's next step.
type Status struct {
	Durable
	Phase    Phase
	Ballot   Ballot // the highest that it knows, which is its own unless it is Idle
	Promises int    // for that ballot, unless it is Idle
	Known    Slot   // it has learned every slot before this one
}

type environment = sim.Env[Message]

// Node is a proposer, an acceptor and a learner. It implements [sim.Node], and
// takes a client's value as a [Request] message.
//
// A restart keeps its acceptor's state, what it has learned and the highest ballot
// that it knows, so it never uses a ballot twice. A request can be lost, and one
// that arrives twice can fill two slots: retrying and deduplicating are the client's.
type Node struct {
	config   *Config
	acceptor Acceptor
	learner  learner
	proposer proposer
	highest  Ballot
	events   []Event
}

// NewCluster returns the nodes of a cluster, or an error that names the setting that is out of range.
func NewCluster(config Config) ([]*Node, error) {
	if config.Nodes < 1 || config.Nodes > MaxNodes {
		return nil, fmt.Errorf("a cluster of %d nodes is out of range (1 to %d)", config.Nodes, MaxNodes)
	}
	for _, size := range []*int{&config.Quorums.Phase1, &config.Quorums.Phase2} {
		if *size == 0 {
			*size = Majorities(config.Nodes).Phase1
		}
		if *size < 1 || *size > config.Nodes {
			return nil, fmt.Errorf("a quorum of %d is out of range (1 to %d)", *size, config.Nodes)
		}
	}
	if config.Heartbeat == 0 {
		config.Heartbeat = config.Retry.Min / 3
	}
	if config.Retry.Min <= 0 || config.Heartbeat <= 0 {
		return nil, fmt.Errorf("the retry timeout (%v) and the heartbeat (%v) must be above 0", config.Retry.Min, config.Heartbeat)
	}
	config.Rules = config.Rules.completed()
	nodes := make([]*Node, config.Nodes)
	for i := range nodes {
		nodes[i] = &Node{config: &config, acceptor: NewAcceptor(config.Rules)}
	}
	return nodes, nil
}

// Status returns the node's state.
func (n *Node) Status() Status {
	return Status{
		Durable: n.acceptor.Durable, Phase: n.proposer.phase, Ballot: n.highest,
		Promises: n.proposer.promisers.size(), Known: n.learner.known,
	}
}

// Events returns what the node has done since the last call, in order. The result
// is valid until its next step. Call it after every step, or the events pile up.
func (n *Node) Events() []Event {
	events := n.events
	n.events = n.events[:0]
	return events
}

func (n *Node) did(action Action, slot Slot, ballot Ballot, value Value) {
	n.events = append(n.events, Event{Action: action, Slot: slot, Ballot: ballot, Value: value})
}

// Reset forgets everything, durable state too.
func (n *Node) Reset() {
	n.acceptor.Durable = Durable{Votes: n.acceptor.Votes[:0]}
	n.learner = learner{log: n.learner.log[:0]}
	n.proposer.forget()
	n.highest, n.events = 0, n.events[:0]
}

// Start boots the node from its durable state.
func (n *Node) Start(env *sim.Env[Message]) error {
	if env.Nodes != n.config.Nodes {
		return fmt.Errorf("a node set up for a cluster of %d is in one of %d", n.config.Nodes, env.Nodes)
	}
	n.acceptor.Restart()
	n.proposer.forget()
	n.wait(env)
	return nil
}

// Timeout handles a timer that has run out.
func (n *Node) Timeout(env *sim.Env[Message], timer sim.Timer) error {
	switch {
	case timer == HeartbeatTimer:
		n.heartbeat(env)
	case n.config.Multi || len(n.proposer.pending) > 0:
		n.begin(env)
	case !n.config.Silent: // with nothing to propose, it need not disturb those that have
		env.Broadcast(Message{Kind: Ask})
		n.wait(env)
	}
	return nil
}

// Receive handles a message.
func (n *Node) Receive(env *sim.Env[Message], from sim.NodeID, m Message) error {
	if m.Ballot > n.highest {
		n.giveWay(env, m.Ballot)
	}
	switch m.Kind {
	case Request:
		if m.Value == NoOp {
			return errors.New("the empty value cannot be requested")
		}
		n.onRequest(env, m.Value)
	case Prepare:
		n.onPrepare(env, from, m.Ballot, m.Slot)
	case Promise:
		n.onPromise(env, from, m.Ballot, m.Votes)
	case Accept:
		n.onAccept(env, from, &m)
	case Accepted:
		n.onAccepted(env, from, m.Ballot, m.Slot)
	case Heartbeat:
		n.onHeartbeat(env, from, &m)
	case Ask:
		n.onAsk(env, from, m.Slot)
	case Learn:
		for i, value := range m.Values {
			n.learn(env, m.Slot+Slot(i), value)
		}
	case Refuse: // its ballot is all that it says
	default:
		return fmt.Errorf("%v is not a kind of message", m.Kind)
	}
	return nil
}

func (n *Node) onPrepare(env *environment, from sim.NodeID, ballot Ballot, first Slot) {
	votes, promised := n.acceptor.Prepare(ballot, first)
	if !promised {
		if ballot < n.acceptor.Promised { // and not merely a duplicate
			n.refuse(env, from, ballot)
		}
		return
	}
	n.did(Promised, first, ballot, NoOp)
	if from == env.Self {
		n.onPromise(env, from, ballot, votes)
		return
	}
	env.Send(from, Message{Kind: Promise, Ballot: ballot, Slot: first, Votes: votes})
	n.wait(env)
}

func (n *Node) onAccept(env *environment, from sim.NodeID, m *Message) {
	if !n.acceptor.Accept(m.Slot, Proposal{Ballot: m.Ballot, Value: m.Value}) {
		n.refuse(env, from, m.Ballot)
		return
	}
	n.did(Voted, m.Slot, m.Ballot, m.Value)
	if from == env.Self {
		n.onAccepted(env, from, m.Ballot, m.Slot)
		return
	}
	env.Send(from, Message{Kind: Accepted, Ballot: m.Ballot, Slot: m.Slot, Value: m.Value})
	if m.Ballot == n.highest {
		n.follow(env, from, m)
	}
}

func (n *Node) refuse(env *environment, proposer sim.NodeID, ballot Ballot) {
	n.did(Refused, 0, ballot, NoOp)
	env.Send(proposer, Message{Kind: Refuse, Ballot: n.highest})
}

// wait restarts the retry timer, unless the only decision has been learned.
func (n *Node) wait(env *environment) {
	if !n.finished() {
		env.SetTimer(RetryTimer, n.config.Retry.Draw(env.Rand))
	}
}

func (n *Node) finished() bool { return !n.config.Multi && n.learner.known > 0 }
