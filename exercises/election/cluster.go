package election

import (
	"context"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

// setup is everything that determines a series of trials.
type setup struct {
	Config
	timeout input.Range // in place of Config.Timeout, which still sets the time cap
	nodes   []raft.Config
	rivals  int // how many candidates a script makes stand together; 0 without one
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
	// Elected says that a leader kept office: every running node accepted it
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

// cluster runs the trials of a setup one after another, in the same memory.
type cluster struct {
	setup     setup
	sim       *sim.Sim[raft.Message]
	nodes     []*raft.Node
	elections raft.Elections
	outcome   Outcome
}

func newCluster(s setup) (*cluster, error) {
	c := &cluster{setup: s}
	world := sim.Config{Network: sim.Network{Delay: sim.Uniform(s.Delay), Loss: s.Loss}}
	for i, config := range s.nodes {
		node, err := raft.NewNode(config)
		if err != nil {
			return nil, err
		}
		c.nodes = append(c.nodes, node)
		if i >= s.up() {
			world.Down = append(world.Down, sim.NodeID(i))
		}
	}
	var err error
	c.sim, err = sim.New(world, c.nodes)
	return c, err
}

// run runs a trial from a cold start until a leader keeps office or time is up.
func (c *cluster) run(ctx context.Context, trial int) (Outcome, error) {
	c.begin(trial)
	err := c.play(ctx, c.observe)
	_, won := c.elections.Winner(1)
	c.outcome.Split, c.outcome.Backlog = !won, c.sim.Backlog()
	return c.outcome, err
}

func (c *cluster) begin(trial int) {
	c.sim.Reset(random.Derive(c.setup.Seed, uint64(trial)))
	c.elections.Reset()
	c.outcome = Outcome{}
}

// observe checks the node that has just taken a step, and reports whether the trial goes on.
func (c *cluster) observe(step sim.Step) bool {
	c.outcome.Steps++
	leader, term := c.nodes[step.Node].Leader()
	if leader == step.Node {
		c.elections.Observe(step.At, leader, c.nodes[leader].Status())
		if c.outcome.Violation = c.elections.Check(); c.outcome.Violation != nil {
			return false
		}
	}
	if leader != sim.Nobody && c.allAccept(leader, term) {
		c.outcome.Victory, c.outcome.Elected = c.elections.Winner(term)
	}
	return !c.outcome.Elected
}

// allAccept reports whether every running node has this leader in this term.
// No node has then stood in a later term, so only missed heartbeats can
// depose that leader.
func (c *cluster) allAccept(leader sim.NodeID, term raft.Term) bool {
	for _, node := range c.nodes[:c.setup.up()] {
		if its, itsTerm := node.Leader(); its != leader || itsTerm != term {
			return false
		}
	}
	return true
}
