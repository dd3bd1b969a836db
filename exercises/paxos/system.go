package paxos

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/pkg/paxos"
	"example.com/dsx/pkg/sim"
)

// What a run counts, so that a pass cannot come from doing nothing.
const (
	ballots = iota
	preemptions
	refusals
	adoptions
	decisions
	counters
)

var counterNames = [counters]string{"ballots", "preemptions", "refusals", "adoptions", "decisions"}

// system is one cluster with its clients and its checker.
type system struct {
	multi    bool
	quorums  paxos.Quorums
	nodes    []*paxos.Node
	patch    patch
	checker  *paxos.Checker
	counts   [counters]int
	requests int
	calm     bool
	// goal is the slot that every node must learn, with all before it, once the network is calm.
	goal   paxos.Slot
	events []paxos.Event // of the latest step
}

func newSystem(size int, flaw patch, config paxos.Config) (*system, error) {
	config.Rules = flaw.rules
	nodes, err := paxos.NewCluster(size, config)
	if err != nil {
		return nil, err
	}
	return &system{multi: config.Multi, quorums: config.Quorums, nodes: nodes, patch: flaw, checker: paxos.NewChecker(nodes[0])}, nil
}

func (s *system) Nodes() []sim.Node[paxos.Message] {
	nodes := make([]sim.Node[paxos.Message], len(s.nodes))
	for i, node := range s.nodes {
		nodes[i] = node
		if s.patch.wrap != nil {
			nodes[i] = s.patch.wrap(node)
		}
	}
	return nodes
}

// Request draws values in no order, so that a later one is not always the larger.
func (s *system) Request(r *rand.Rand) (sim.NodeID, paxos.Message, bool) {
	const letters = "uvwxyz"
	to, letter := sim.NodeID(r.IntN(len(s.nodes))), r.IntN(len(letters))
	value := letters[letter : letter+1]
	if !s.multi {
		to = s.firstPromiser(to)
		return to, paxos.Request{Value: paxos.Value(value)}, s.nodes[to].Status().FirstUnlearned == 0
	}
	// Clients wait for a node that is busy or behind: a long backlog makes runs slow, and finds no more bugs.
	const window = 3
	if status := s.nodes[to].Status(); status.Phase == paxos.Preparing || len(s.nodes[to].Acceptor.Votes)-int(status.FirstUnlearned) >= window {
		return to, nil, false
	}
	s.requests++
	return to, paxos.Request{Value: paxos.Value(value + strconv.Itoa(s.requests))}, true
}

// firstPromiser returns the first node, counting from the given one, that has made a promise,
// if any has: a proposer that starts right after promising is the most likely to conflict.
func (s *system) firstPromiser(from sim.NodeID) sim.NodeID {
	for i := 0; i < len(s.nodes) && !s.calm; i++ {
		if id := (int(from) + i) % len(s.nodes); s.nodes[id].Acceptor.Promised > 0 {
			return sim.NodeID(id)
		}
	}
	return from
}

func (s *system) Observe(_ *sim.Sim[paxos.Message], move *sim.Move[paxos.Message]) (cluster.Moment, *cluster.Violation) {
	s.events = s.nodes[move.Node].Events()
	var moment cluster.Moment
	for i := range s.events {
		moment |= s.count(s.events[i].Action)
	}
	if violation := s.checker.Observe(move.Node, s.events); violation != nil {
		return moment, s.explain(move.Node, violation)
	}
	s.counts[decisions] += len(s.checker.Fresh())
	return moment, nil
}

// count counts an action, and returns the moment that it makes.
func (s *system) count(action paxos.Action) cluster.Moment {
	switch action {
	case paxos.Began:
		s.counts[ballots]++
	case paxos.Preempted:
		s.counts[preemptions]++
	case paxos.Refused:
		s.counts[refusals]++
	case paxos.Adopted:
		s.counts[adoptions]++
	case paxos.Promised:
		return cluster.Voted
	case paxos.Prepared:
		return cluster.Won
	case paxos.Voted:
		return cluster.Accepted
	case paxos.Learned:
		return cluster.Committed
	case paxos.Requested, paxos.Proposed:
	}
	return 0
}

func (s *system) Finish() *cluster.Violation { return nil }

// Calm asks of Multi-Paxos a decision in a slot where nobody has voted yet.
func (s *system) Calm() {
	s.calm = true
	if s.multi {
		s.goal = s.slots()
	}
}

// slots is how many slots have been voted in.
func (s *system) slots() paxos.Slot {
	slots := 0
	for _, node := range s.nodes {
		slots = max(slots, len(node.Acceptor.Votes))
	}
	return paxos.Slot(slots)
}

func (s *system) Stalled() *cluster.Violation {
	for id, node := range s.nodes {
		if known := node.Status().FirstUnlearned; known <= s.goal {
			return &cluster.Violation{Property: progress, Detail: name(sim.NodeID(id)) + " has learned no value" + s.inSlot(known) + "."}
		}
	}
	return nil
}

func (s *system) Coverage() []int {
	return s.counts[:]
}

func (s *system) explain(id sim.NodeID, v *paxos.Violation) *cluster.Violation {
	offending, where := v.Offending, s.inSlot(v.Offending.Slot)
	switch {
	case v.Property == paxos.Validity:
		return &cluster.Violation{Property: validity, Detail: fmt.Sprintf("%s is chosen%s, but no client proposed it.", formatValue(offending.Value), where)}
	case offending.Ballot > 0:
		return &cluster.Violation{
			Property: agreement, Detail: fmt.Sprintf("Two values are chosen%s: %s, and %s.", where, formatChoice(v.Earlier), formatChoice(offending)),
		}
	}
	chosen := "nothing"
	if v.Earlier.Ballot > 0 {
		chosen = formatValue(v.Earlier.Value)
	}
	return &cluster.Violation{Property: agreement, Detail: fmt.Sprintf("%s learns %s%s, but %s is chosen.", name(id), formatValue(offending.Value), where, chosen)}
}
