package benor_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/dsx/pkg/benor"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

func TestSurvivorsAgreeOnAnInputDespiteCrashesDuplicatesAndReordering(t *testing.T) {
	network := sim.Network{Delay: sim.Exponential{Mean: time.Millisecond}, Duplication: 0.3, Reordering: 0.2, Holdup: sim.Uniform{Max: 50 * time.Millisecond}}
	for seed := range uint64(1500) {
		r := random.New(seed)
		inputs := make([]benor.Value, 1+r.IntN(6))
		for i := range inputs {
			inputs[i] = benor.Value(r.IntN(2))
		}
		nodes, err := benor.NewCluster(len(inputs), benor.Config{Inputs: inputs})
		if err != nil {
			t.Fatal(err)
		}
		world, err := sim.New[benor.Message](sim.Config{Network: network}, nodes)
		if err != nil {
			t.Fatal(err)
		}
		world.Reset(seed)
		crashes := r.IntN(benor.Tolerated(len(nodes)) + 1)
		if err := world.Run(t.Context(), time.Hour, func(step sim.Step) bool {
			if crashes > 0 && r.IntN(20) == 0 && world.Apply(sim.Step{Kind: sim.Crash, Node: step.Node}) == nil {
				crashes--
			}
			return true
		}); err != nil {
			t.Fatal(err)
		}
		decided := map[benor.Value]bool{}
		for i, node := range nodes {
			if value, _ := node.Decision(); value != benor.None || world.Up(sim.NodeID(i)) {
				if decided[value] = true; !slices.Contains(inputs, value) || len(decided) > 1 {
					t.Fatalf("seed %d: inputs %v, decisions %v", seed, inputs, decided)
				}
			}
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for size, inputs := range map[int][]benor.Value{
		0: nil, 1: {benor.None}, 2: {benor.One}, benor.MaxNodes + 1: make([]benor.Value, benor.MaxNodes+1),
	} {
		if _, err := benor.NewCluster(size, benor.Config{Inputs: inputs}); err == nil || !strings.HasPrefix(err.Error(), "benor: ") {
			t.Errorf("%d nodes with inputs %v: error %v", size, inputs, err)
		}
	}
}

func TestANodeRefusesAnotherClusterSizeAndAValueThatIsNotABit(t *testing.T) {
	nodes, err := benor.NewCluster(3, benor.Config{Inputs: make([]benor.Value, 3)})
	if err != nil {
		t.Fatal(err)
	}
	if nodes[0].Start(&sim.Env[benor.Message]{Nodes: 4}) == nil {
		t.Error("a node of a cluster of 3 started in one of 4")
	}
	if nodes[0].Receive(&sim.Env[benor.Message]{Nodes: 3}, 1, benor.Message{Round: 1, Value: 7}) == nil {
		t.Error("a report of 7 was counted")
	}
}
