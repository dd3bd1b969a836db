package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

// Both Rafts run in this world, with a no-op on election and without PreVote or CheckQuorum.
const (
	raftNodes       = 5
	raftDelay       = 5 * time.Millisecond
	raftHeartbeat   = 50 * time.Millisecond
	electionTimeout = 150 * time.Millisecond // and up to twice that
)

// raftCluster is five nodes of either Raft, in virtual time.
type raftCluster interface {
	// write proposes a value at the leader, and runs until the leader has applied it.
	write(ctx context.Context, value int32) error
	// value is what the leader's state machine holds.
	value() int32
}

// election builds a new cluster, and runs it until a node wins.
type election[C raftCluster] func(ctx context.Context, seed uint64) (C, error)

// raftComparisons build the nodes and all else inside the timed work, on both sides.
func raftComparisons() []comparison {
	both := func(dsx, peer contender) func() ([]job, error) {
		const turns = 15 // so that a slow moment of the machine falls on both sides
		return func() ([]job, error) {
			return slices.Repeat([]job{{input: "five nodes", dsx: dsx, peer: peer, oneThread: true}}, turns), nil
		}
	}
	return []comparison{
		{"raft-elections", "etcd", 10, both(coldElections(electInDsx), coldElections(electInEtcd))},
		{"raft-commits", "etcd", 5, both(commits(electInDsx), commits(electInEtcd))},
	}
}

// coldElections keeps nothing from one election to the next.
func coldElections[C raftCluster](elect election[C]) contender {
	const elections = 10_000 // enough for several collections of dsx's garbage too
	return func(ctx context.Context) (string, error) {
		for seed := range uint64(elections) {
			if _, err := elect(ctx, seed); err != nil {
				return "", err
			}
		}
		return fmt.Sprint(elections, " leaders"), nil
	}
}

// commits writes one value at a time, and sums what the leader holds after each.
func commits[C raftCluster](elect election[C]) contender {
	const writes = 20_000
	return func(ctx context.Context) (string, error) {
		c, err := elect(ctx, 1)
		if err != nil {
			return "", err
		}
		sum := 0
		for value := range int32(writes) {
			if err := c.write(ctx, value+1); err != nil {
				return "", err
			}
			sum += int(c.value())
		}
		return fmt.Sprint("values that sum to ", sum), nil
	}
}

type dsxCluster struct {
	sim    *sim.Sim[raft.Message]
	leader *raft.Node
	id     sim.NodeID // of the leader
}

func electInDsx(ctx context.Context, seed uint64) (c dsxCluster, _ error) {
	nodes, err := raft.NewCluster(raftNodes, raft.Config{
		ElectionTimeout: sim.Uniform{Min: electionTimeout, Max: 2 * electionTimeout}, Heartbeat: raftHeartbeat,
	})
	if err != nil {
		return c, err
	}
	world, err := sim.New(sim.Config{Seed: seed, Network: sim.Network{Delay: sim.Uniform{Min: raftDelay, Max: raftDelay}}}, nodes)
	if err != nil {
		return c, err
	}
	err = world.Run(ctx, sim.Forever, func(step sim.Step) bool {
		c.id, _ = nodes[step.Node].Leader()
		return c.id != step.Node
	})
	if err == nil {
		c.sim, c.leader = world, nodes[c.id]
	}
	return c, err
}

func (c dsxCluster) write(ctx context.Context, value int32) error {
	if err := c.sim.Submit(0, c.id, raft.ClientRequest{Command: raft.Command{Op: raft.Put, Value: value}}); err != nil {
		return err
	}
	return c.sim.Run(ctx, sim.Forever, func(sim.Step) bool { return c.value() != value })
}

func (c dsxCluster) value() int32 { return c.leader.Value(0) }
