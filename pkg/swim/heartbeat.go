package swim

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/dsx/pkg/sim"
)

// Beat is the message of all-to-all heartbeats.
type Beat struct{}

// Heartbeater is the detector that SWIM replaces: every node sends a beat to every
// other each interval, and judges each of them alone. It counts silence in its own
// ticks, so waking from a pause does not make it declare all the others dead.
// Only [NewHeartbeaters] makes one that can start.
type Heartbeater struct {
	interval time.Duration
	observe  Observer
	ticks    []uint8 // since each node's last beat
	misses   uint8
}

// NewHeartbeaters returns the nodes of a cluster, for [sim.New]. Each suspects another after one interval without
// its beat, and declares it dead after misses in a row, at most 254. They report to observe, unless that is nil.
func NewHeartbeaters(nodes int, interval time.Duration, misses int, observe Observer) ([]*Heartbeater, error) {
	if err := checkSize(nodes); err != nil {
		return nil, err
	}
	if interval <= 0 || misses < 1 || misses >= math.MaxUint8 {
		return nil, errors.New("swim: heartbeats need an interval above 0 and 1 to 254 misses")
	}
	cluster, ticks := make([]*Heartbeater, 0, nodes), make([]uint8, nodes*nodes)
	for own := range slices.Chunk(ticks, nodes) {
		cluster = append(cluster, &Heartbeater{interval: interval, observe: observe, ticks: own, misses: uint8(misses)})
	}
	return cluster, nil
}

// Reset implements [sim.Node].
func (h *Heartbeater) Reset() {}

// Start implements [sim.Node].
func (h *Heartbeater) Start(env *sim.Env[Beat]) error {
	if len(h.ticks) != env.Nodes {
		return fmt.Errorf("swim: this node was not made by NewHeartbeaters for a cluster of %d", env.Nodes)
	}
	clear(h.ticks)
	env.SetTimer(periodTimer, sim.Uniform{Max: h.interval}.Draw(env.Rand))
	return nil
}

// Receive implements [sim.Node].
func (h *Heartbeater) Receive(env *sim.Env[Beat], from sim.NodeID, _ Beat) error {
	if from != sim.Outside {
		h.set(env.Self, from, 0)
	}
	return nil
}

// Timeout implements [sim.Node].
func (h *Heartbeater) Timeout(env *sim.Env[Beat], _ sim.Timer) error {
	for id, ticks := range h.ticks {
		if sim.NodeID(id) != env.Self && ticks <= h.misses {
			h.set(env.Self, sim.NodeID(id), ticks+1)
		}
	}
	env.Broadcast(Beat{})
	env.SetTimer(periodTimer, h.interval)
	return nil
}

func (h *Heartbeater) set(self, id sim.NodeID, ticks uint8) {
	was, is := h.state(h.ticks[id]), h.state(ticks)
	h.ticks[id] = ticks
	if was != is && h.observe != nil {
		h.observe(self, id, was, is)
	}
}

// state allows for the first tick after a beat, which ends no whole interval.
func (h *Heartbeater) state(ticks uint8) State {
	switch {
	case ticks > h.misses:
		return Dead
	case ticks > 1:
		return Suspect
	}
	return Alive
}
