package election

import (
	"context"
	"time"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// setup is everything that determines a series of trials.
type setup struct {
	Config
	timeout input.Range // in place of Config.Timeout, which still sets the time cap
	nodes   []raft.Config
	// candidates is how many nodes a script makes time out together, or 0 without a script.
	candidates int
}

func (c Config) setup(timeout input.Range) setup {
	nodes := make([]raft.Config, c.Nodes)
	for i := range nodes {
		nodes[i] = raft.Config{ElectionTimeout: sim.Uniform(timeout), Heartbeat: timeout.Min / 2, SkipNoOp: true}
	}
	return setup{Config: c, timeout: timeout, nodes: nodes}
}

// bytes is about the most memory that a trial holds: its requests and their replies, in a queue that doubles.
func (s setup) bytes() int64 {
	const perRequest = 600
	return perRequest * int64(s.backlog()+s.Nodes*s.Nodes)
}

// Outcome is how one trial went.
type Outcome struct {
	Split bool // the first term elected nobody
	// Elected says that a leader was established: every running node accepted it
	// at once. A winner that is deposed before then does not count.
	Elected   bool
	Victory   raft.Victory // that leader's
	Violation error        // of Election Safety, which ends the trial
	Steps     int
	Backlog   int // messages still in flight at the end
}

// cost is the work of the trial, in steps, and at least 1. Under a long delay
// most of it goes into messages that never arrive.
func (o Outcome) cost() int { return max(o.Steps+o.Backlog, 1) }

// system is the nodes of a setup, with the outcome of their trial so far.
type system struct {
	setup     setup
	nodes     []*raft.Node
	elections raft.Elections
	outcome   Outcome
}

func newSystem(s setup) (*system, error) {
	c := &system{setup: s}
	for _, config := range s.nodes {
		node, err := raft.NewNode(config)
		if err != nil {
			return nil, err
		}
		c.nodes = append(c.nodes, node)
	}
	return c, nil
}

func (s setup) trialSeed(trial int) uint64 { return random.Derive(s.Seed, uint64(trial)) }

func (s setup) simConfig(trial int) sim.Config {
	return sim.Config{
		Seed: s.trialSeed(trial), Down: cluster.NodeIDs(s.Nodes)[s.up():],
		Network: sim.Network{Delay: sim.Uniform(s.Delay), Loss: s.Loss},
	}
}

// Cluster is the system as a search.Execution takes it.
func (c *system) Cluster() search.Cluster[raft.Message] {
	searchable := search.Cluster[raft.Message]{
		Properties: []search.Property{search.Always(string(raft.ElectionSafety), c.elections.Check)},
		Observe: func(_ *sim.Sim[raft.Message], move *sim.Move[raft.Message]) search.Hint {
			c.observe(move.Node, move.At)
			return 0
		},
	}
	for _, node := range c.nodes {
		searchable.Nodes = append(searchable.Nodes, node)
	}
	return searchable
}

// observe looks at the node that has just taken a step.
func (c *system) observe(id sim.NodeID, now time.Duration) {
	leader, term := c.nodes[id].Leader()
	if leader == id {
		c.elections.Observe(now, id, c.nodes[id].Status())
	}
	if leader != sim.Nobody && c.allAccept(leader, term) {
		c.outcome.Victory, c.outcome.Elected = c.elections.Winner(term)
	}
}

// finish completes the outcome of a trial that has ended.
func (c *system) finish(steps int, world *sim.Sim[raft.Message]) Outcome {
	_, won := c.elections.Winner(1)
	c.outcome.Split, c.outcome.Violation = !won, c.elections.Check()
	c.outcome.Steps, c.outcome.Backlog = steps, world.Backlog()
	return c.outcome
}

// allAccept reports whether every running node has this leader in this term.
// No node has then reached a later term, so only missed heartbeats can
// depose that leader.
func (c *system) allAccept(leader sim.NodeID, term raft.Term) bool {
	for _, node := range c.nodes[:c.setup.up()] {
		if its, itsTerm := node.Leader(); its != leader || itsTerm != term {
			return false
		}
	}
	return true
}

// runner runs the unscripted trials of a setup one after another, in the same memory.
type runner struct {
	*system
	sim *sim.Sim[raft.Message]
}

func newRunner(s setup) (*runner, error) {
	c, err := newSystem(s)
	if err != nil {
		return nil, err
	}
	world, err := sim.New(s.simConfig(0), c.nodes)
	return &runner{system: c, sim: world}, err
}

// run runs a trial from a cold start until a leader is established or time is up.
func (r *runner) run(ctx context.Context, trial int) (Outcome, error) {
	r.sim.Reset(r.setup.trialSeed(trial))
	r.elections.Reset()
	r.outcome = Outcome{}
	steps := 0
	err := r.sim.Run(ctx, r.setup.TimeCap(), func(step sim.Step) bool {
		steps++
		r.observe(step.Node, step.At)
		return !r.outcome.Elected && r.elections.Check() == nil
	})
	return r.finish(steps, r.sim), err
}
