package election

import (
	"context"
	"slices"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// scripted returns s with a scripted opening: the fewest candidates that can split
// the vote evenly time out together, and the other nodes wait as long as they may.
func (s setup) scripted() setup {
	s.candidates = 2
	if (s.up()+1)/2 >= raft.Majority(s.Nodes) {
		s.candidates = 3
	}
	s.nodes = slices.Clone(s.nodes)
	for i := range s.nodes {
		s.nodes[i].FirstTimeout = s.timeout.Max
		if i < s.candidates {
			s.nodes[i].FirstTimeout = s.timeout.Min
		}
	}
	return s
}

// runScripted runs one trial of a scripted setup.
func (s setup) runScripted(ctx context.Context, trial int) (Outcome, error) {
	c, err := newSystem(s)
	if err != nil {
		return Outcome{}, err
	}
	execution, err := search.NewExecution(c.Cluster(), s.simConfig(trial))
	if err != nil {
		return Outcome{}, err
	}
	err = c.play(ctx, execution, func() bool { return false })
	return c.finish(execution.Steps, execution.World), err
}

// play runs a trial, with its scripted opening if it has one, until a leader is established, time is up or enough is true.
func (c *system) play(ctx context.Context, execution *search.Execution[raft.Message], enough func() bool) error {
	script, world := cluster.NewScript(ctx, execution), execution.World
	done := func() bool { return c.outcome.Elected || enough() }
	for c.setup.candidates > 0 && !script.Stopped() && !done() {
		step, ok := world.Next()
		if !ok || step.At > c.setup.timeout.Min+c.setup.Delay.Max {
			break
		}
		script.Do(c.divideVotes(world, step))
	}
	script.Await(c.setup.TimeCap(), done)
	return script.Err()
}

// divideVotes changes the first delivery to each node, so that the candidates get the nodes' votes in turn.
func (c *system) divideVotes(world *sim.Sim[raft.Message], step sim.Step) sim.Step {
	if step.Kind != sim.Deliver || c.nodes[step.Node].Status().Term > 0 {
		return step
	}
	for packet := range world.Inbound(step.Node) {
		if packet.From == step.Node%sim.NodeID(c.setup.candidates) {
			step.Message = packet.ID
			break
		}
	}
	return step
}
