package paxos

import (
	"fmt"
	"reflect"
	"testing"

	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

// printState prints every field of a node's state by reflection, and so is
// independent of the lists of fields in Clone and Equal.
func printState(n *Node) string {
	state := *n
	state.config, state.events = nil, nil
	return fmt.Sprintf("%+v", state)
}

// forEachState calls visit with each node after every few steps of random runs in every mode.
func forEachState(t *testing.T, visit func(id sim.NodeID, node *Node)) {
	t.Helper()
	for trial := range uint64(16) {
		config := Config{Multi: trial%4 > 0, Thrifty: trial%3 == 0, VoteLast: trial%2 == 0}
		r, draw := newRig(t, 5, config), random.New(3, trial)
		for range 60 {
			r.takeRandomSteps(draw, 5)
			for id, node := range r.nodes {
				visit(sim.NodeID(id), node)
			}
		}
	}
}

func TestACloneIsEqualAndSharesNothingThatChanges(t *testing.T) {
	forEachState(t, func(id sim.NodeID, node *Node) {
		before, clone := printState(node), node.Clone()
		if printState(clone) != before || !clone.Equal(node) {
			t.Fatalf("the clone of %s is %s", before, printState(clone))
		}
		if path := sharedSlice(reflect.ValueOf(*node), reflect.ValueOf(*clone)); path != "" {
			t.Fatalf("the clone shares %s", path)
		}
		env := &sim.Env[Message]{Self: id, Nodes: 5, Rand: random.New(1)}
		accept := Accept{Proposal: Proposal{Ballot: 1000, Value: "other"}, FirstUnlearned: 1}
		if err := clone.Receive(env, (id+1)%5, accept); err != nil || printState(node) != before || clone.Equal(node) {
			t.Fatalf("after a step of its clone, %s is %s (error %v)", before, printState(node), err)
		}
	})
}

// sharedSlice returns the path to a slice whose array both values use, or "".
func sharedSlice(a, b reflect.Value) string {
	switch a.Kind() {
	case reflect.Struct:
		for i := range a.NumField() {
			if path := sharedSlice(a.Field(i), b.Field(i)); path != "" {
				return "." + a.Type().Field(i).Name + path
			}
		}
	case reflect.Slice:
		if a.Cap() > 0 && b.Cap() > 0 && a.Pointer() == b.Pointer() {
			return "[]"
		}
		for i := range a.Len() {
			if path := sharedSlice(a.Index(i), b.Index(i)); path != "" {
				return "[]" + path
			}
		}
	default:
	}
	return ""
}

func TestEqualAgreesWithComparingEveryField(t *testing.T) {
	var nodes []*Node
	var printed []string
	forEachState(t, func(_ sim.NodeID, node *Node) {
		nodes, printed = append(nodes, node.Clone()), append(printed, printState(node))
	})
	for i := range nodes {
		for j := range i {
			if got, want := nodes[i].Equal(nodes[j]), printed[i] == printed[j]; got != want {
				t.Fatalf("Equal is %v for\n%s\n%s", got, printed[i], printed[j])
			}
		}
	}
}

func TestAResetNodeEqualsANewOne(t *testing.T) {
	unused := newRig(t, 5, Config{}).nodes[0]
	forEachState(t, func(_ sim.NodeID, node *Node) {
		clone := node.Clone()
		if clone.Reset(); !clone.Equal(unused) {
			t.Fatalf("a reset node is %s", printState(clone))
		}
	})
}

// Random runs seldom reach two states that differ in only one of these fields.
func TestEqualNoticesAChangeInOneField(t *testing.T) {
	node := &Node{}
	node.instances.proposers = make([]proposer, 1)
	for i, change := range []func(*Node){
		func(n *Node) { n.Acceptor.Promised++ },
		func(n *Node) { n.Acceptor.Votes = []Proposal{{1, "x"}} },
		func(n *Node) { n.learner.log = []decision{{"x", true}} },
		func(n *Node) { n.learner.firstUnlearned++ },
		func(n *Node) { n.highestBallot++ },
		func(n *Node) { n.proposer.phase++ },
		func(n *Node) { n.proposer.ballot++ },
		func(n *Node) { n.proposer.promisers.add(1) },
		func(n *Node) { n.proposer.reported = []Proposal{{1, "x"}} },
		func(n *Node) { n.instances.first++ },
		func(n *Node) { n.instances.proposers[0].value = "x" },
	} {
		clone := node.Clone()
		if change(clone); clone.Equal(node) {
			t.Errorf("change %d is not noticed: %s", i, printState(clone))
		}
	}
}
