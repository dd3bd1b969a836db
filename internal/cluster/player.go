package cluster

import (
	"cmp"
	"slices"

	"example.com/dsx/internal/names"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// Player is an execution that is recorded, with the protocol's account of each step.
type Player[M any] struct {
	*search.Execution[M]
	Spec   Spec
	Setup  search.Setup
	System System[M]
	// Trace is the steps so far, and Accounts has one for each.
	Trace    sim.Trace[M]
	Accounts []Account
	// OnStep, if set, is called after each step has got its account. It must not keep move.
	OnStep func(move *sim.Move[M])

	kindOf func(M) string
	states []*diagram.State // the latest of each node
}

// Account is what a protocol says about one step.
type Account struct {
	Text  string         // or "", for a general account
	State *diagram.State // of its node afterwards; nil if the step did not run it
	Hint  search.Hint

	// These are set only in a scenario.
	changes []Change
	sender  sim.NodeID // of the message that the step delivers
}

// Play starts every node of a new cluster, on a reliable network.
func Play[M any](protocol Playable[M], setup search.Setup, seed uint64) (*Player[M], error) {
	return PlayOn(protocol, setup, sim.Config{Seed: seed, Network: search.ReliableNetwork(protocol.Spec().Timeout)})
}

// PlayOn is Play with the simulator's own settings. It does not start the nodes that config has down.
func PlayOn[M any](protocol Playable[M], setup search.Setup, config sim.Config) (*Player[M], error) {
	system, err := protocol.Build(setup)
	if err != nil {
		return nil, err
	}
	execution, err := search.NewExecution(system.Cluster(), config)
	if err != nil {
		return nil, err
	}
	p := &Player[M]{
		Execution: execution, Spec: protocol.Spec(), Setup: setup, System: system,
		kindOf: protocol.KindOf, states: make([]*diagram.State, setup.Nodes),
	}
	p.World.Record(&p.Trace)
	p.AfterStep = func(move *sim.Move[M]) {
		if p.describe(); p.OnStep != nil {
			p.OnStep(move)
		}
	}
	for _, node := range NodeIDs(setup.Nodes) {
		if !slices.Contains(config.Down, node) {
			if err := p.Apply(sim.Step{Kind: sim.Start, Node: node}); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// describe adds the account of the latest step.
func (p *Player[M]) describe() {
	account := Account{Hint: p.Hint}
	if event := &p.Trace[len(p.Trace)-1]; event.Kind.RunsNode() || event.Kind == sim.Crash {
		before := cmp.Or(p.states[event.Node], &diagram.State{})
		if account.State = new(p.System.State(event.Node, DrawnEntries)); account.State.Equal(before) {
			account.State = before // most events of a long run change nothing, and then take no memory
		}
		account.Text, p.states[event.Node] = p.System.Tell(event, *before), account.State
	}
	p.Accounts = append(p.Accounts, account)
}

// Counts is what the run has done so far, in the order of the Spec's Counters.
func (p *Player[M]) Counts() []int { return p.Cluster.Counts() }

// Checks gives the verdict on each safety property: the one that broke or, if none did, all of them.
func (p *Player[M]) Checks() []report.Check { return p.checks(false) }

func (p *Player[M]) checks(withLiveness bool) (checks []report.Check) {
	if v := p.Violation; v != nil {
		return []report.Check{{Name: v.Property, Verdict: report.Fails, Detail: Detail(v)}}
	}
	for _, property := range p.Cluster.Properties {
		check := report.Check{Name: property.Name, Verdict: report.Holds}
		if p.Undecided != nil && p.Undecided.Property == property.Name {
			check.Verdict, check.Detail = report.Unknown, Detail(p.Undecided)
		}
		if (withLiveness || property.When != search.InRecovery) && !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	return checks
}

// Narration tells the recorded run, for Diagram.
func (p *Player[M]) Narration() Narration[M] {
	n := Narration[M]{Kinds: p.Spec.Messages, Roles: p.Spec.Roles, KindOf: p.kindOf, Names: Names(NodeIDs(p.Setup.Nodes)...)}
	n.Describe = func(i int, event *diagram.Event) {
		event.State = p.Accounts[i].State
		if text := p.Accounts[i].Text; text != "" {
			event.Text = text
		}
	}
	return n
}

// Name spells a node as a Player's narration and its scenarios do.
func Name(node sim.NodeID) string { return names.Letters(int(node)) }

// Names is Name for several nodes.
func Names(nodes ...sim.NodeID) []string {
	spelled := make([]string, len(nodes))
	for i, node := range nodes {
		spelled[i] = Name(node)
	}
	return spelled
}
