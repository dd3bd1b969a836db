package swim

import (
	"errors"
	"fmt"
	"math"
	"time"

	"example.com/dsx/pkg/sim"
)

// Heartbeat is the message of all-to-all heartbeats.
type Heartbeat struct{}

// HeartbeatConfig holds the settings of all-to-all heartbeats.
type HeartbeatConfig struct {
	// Interval is the time between a node's heartbeats. It is suspected after one interval without any.
	Interval time.Duration
	// Misses is how many intervals in a row without a heartbeat make a node dead, from 1 to 254.
	Misses int
	// Observer, unless it is nil, is told of every change of state.
	Observer Observer
}

// HeartbeatNode is the detector that SWIM replaces: every node sends a heartbeat to every
// other each interval, and judges each of them alone. It counts silence in its own
// ticks, so waking from a pause does not make it declare all the others dead.
// Only [NewHeartbeatCluster] makes one that can start.
type HeartbeatNode struct {
	config HeartbeatConfig
	ticks  []uint8 // since each node's last heartbeat
}

// NewHeartbeatCluster returns the nodes of a cluster, for [sim.New].
func NewHeartbeatCluster(size int, config HeartbeatConfig) ([]*HeartbeatNode, error) {
	if err := checkSize(size); err != nil {
		return nil, err
	}
	if config.Interval <= 0 || config.Misses < 1 || config.Misses >= math.MaxUint8 {
		return nil, errors.New("swim: heartbeats need an interval above 0 and 1 to 254 misses")
	}
	nodes := make([]*HeartbeatNode, size)
	for i := range nodes {
		nodes[i] = &HeartbeatNode{config: config, ticks: make([]uint8, size)}
	}
	return nodes, nil
}

// Reset implements [sim.Node].
func (h *HeartbeatNode) Reset() {}

// Start implements [sim.Node].
func (h *HeartbeatNode) Start(env *sim.Env[Heartbeat]) error {
	if len(h.ticks) != env.Nodes {
		return fmt.Errorf("swim: this node was not made by NewHeartbeatCluster for a cluster of %d", env.Nodes)
	}
	clear(h.ticks)
	env.SetTimer(periodTimer, sim.Uniform{Max: h.config.Interval}.Draw(env.Rand))
	return nil
}

// Receive implements [sim.Node].
func (h *HeartbeatNode) Receive(env *sim.Env[Heartbeat], from sim.NodeID, _ Heartbeat) error {
	if from != sim.Outside {
		h.set(env.Self, from, 0)
	}
	return nil
}

// Timeout implements [sim.Node].
func (h *HeartbeatNode) Timeout(env *sim.Env[Heartbeat], _ sim.Timer) error {
	for id, ticks := range h.ticks {
		if sim.NodeID(id) != env.Self && int(ticks) <= h.config.Misses {
			h.set(env.Self, sim.NodeID(id), ticks+1)
		}
	}
	env.Broadcast(Heartbeat{})
	env.SetTimer(periodTimer, h.config.Interval)
	return nil
}

func (h *HeartbeatNode) set(self, id sim.NodeID, ticks uint8) {
	was, is := h.state(h.ticks[id]), h.state(ticks)
	h.ticks[id] = ticks
	if was != is && h.config.Observer != nil {
		h.config.Observer(self, id, was, is)
	}
}

// state allows for the first tick after a heartbeat, which ends no whole interval.
func (h *HeartbeatNode) state(ticks uint8) State {
	switch {
	case int(ticks) > h.config.Misses:
		return Dead
	case ticks > 1:
		return Suspect
	}
	return Alive
}
