package cluster_test

import (
	"strconv"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/internal/testkit/ballot"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// protocol gives package ballot the words that a lab needs.
type protocol ballot.Flaws

func (protocol) Spec() cluster.Spec {
	return cluster.Spec{
		Name: "ballot", Sizes: []int{3, 5}, Timeout: ballot.Timeout, Counters: []string{"elections"},
		Settings: []cluster.Setting{{Name: "idle", Default: 1, Min: 1, Max: 9, Choices: []int{7, 8}}},
		Timers:   []string{"round"}, Messages: []diagram.MessageKind{{Name: "ask"}, {Name: "grant"}},
	}
}

func (p protocol) Build(setup search.Setup) (cluster.System[ballot.Message], error) {
	return system{ballot.Flaws(p).NewSystem(setup.Nodes)}, nil
}

func (protocol) KindOf(m ballot.Message) string        { return m.Kind }
func (protocol) FormatRequest(m ballot.Message) string { return m.Kind }
func (protocol) ParseRequest(text string) (ballot.Message, error) {
	return ballot.Message{Kind: text}, nil
}

type system struct{ *ballot.System }

func (s system) State(node sim.NodeID, _ int) diagram.State {
	return diagram.State{Epoch: strconv.Itoa(s.Voters[node].Voted)}
}

func (system) Tell(*sim.Event[ballot.Message], diagram.State) string { return "" }
