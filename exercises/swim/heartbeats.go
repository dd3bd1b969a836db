package swim

import (
	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/sim"
	"example.com/dsx/pkg/swim"
)

// bystander is a node other than the victim. It sends heartbeats only while they are being measured. Each node
// judges each peer independently, so these heartbeats do not affect the victim's state, and they are all but
// 1/n of the messages.
type bystander struct {
	*swim.HeartbeatNode
	heard input.Range
}

func (b bystander) Timeout(env *sim.Env[swim.Heartbeat], timer sim.Timer) error {
	err := b.HeartbeatNode.Timeout(env, timer)
	if env.Now < b.heard.Min || env.Now > b.heard.Max {
		env.Messages = env.Messages[:0]
	}
	return err
}

func (c *cluster) simulateHeartbeats(world sim.Config) (*sim.Sim[swim.Heartbeat], error) {
	all, err := swim.NewHeartbeatCluster(c.Nodes, swim.HeartbeatConfig{Interval: c.protocol.ProbeInterval, Misses: c.suspicionPeriods(), Observer: c.observe})
	if err != nil {
		return nil, err
	}
	nodes := []sim.Node[swim.Heartbeat]{victim: all[victim]}
	for _, node := range all[victim+1:] {
		nodes = append(nodes, bystander{node, c.heard})
	}
	return sim.New[swim.Heartbeat](world, nodes)
}
