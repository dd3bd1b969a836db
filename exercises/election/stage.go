package election

import (
	"context"
	"slices"

	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

// staged returns s with a scripted opening: the fewest candidates that can split
// the vote evenly time out together, and the other nodes wait as long as they may.
func (s setup) staged() setup {
	s.rivals = 2
	if (s.up()+1)/2 >= raft.Majority(s.Nodes) {
		s.rivals = 3
	}
	s.nodes = slices.Clone(s.nodes)
	for i := range s.nodes {
		s.nodes[i].FirstTimeout = s.timeout.Max
		if i < s.rivals {
			s.nodes[i].FirstTimeout = s.timeout.Min
		}
	}
	return s
}

// play runs a trial that has begun: its scripted opening, if it has one, and then the rest.
func (c *cluster) play(ctx context.Context, proceed func(sim.Step) bool) error {
	for c.setup.rivals > 0 {
		step, ok := c.sim.Next()
		if !ok || step.At > c.setup.timeout.Min+c.setup.Delay.Max {
			break
		}
		step = c.shareOut(step)
		if err := c.sim.Apply(step); err != nil || !proceed(step) {
			return err
		}
	}
	return c.sim.Run(ctx, c.setup.TimeCap(), proceed)
}

// shareOut makes the first request that a node gets come from the rival whose turn it is.
func (c *cluster) shareOut(step sim.Step) sim.Step {
	if step.Kind != sim.Deliver || c.nodes[step.Node].Status().Term > 0 {
		return step
	}
	rival := step.Node % sim.NodeID(c.setup.rivals)
	for packet := range c.sim.Matching(func(p *sim.Packet[raft.Message]) bool { return p.To == step.Node && p.From == rival }) {
		step.Message = packet.ID
		break
	}
	return step
}
