package raft

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// errStopped ends a story early: a property broke, or what it waited for did not come.
var errStopped = errors.New("the story cannot go on")

// driver runs a recorded cluster in the order of simulated time, and acts as its client.
// After its first error it does nothing, so a script checks only at the end of a part.
type driver struct {
	*cluster.Player[raft.Message]
	ctx    context.Context
	system *system
	err    error
}

func newDriver(ctx context.Context, cfg Config, p protocol) (*driver, error) {
	player, err := cluster.Play(p, cfg.setup(), cfg.Seed)
	if err != nil {
		return nil, err
	}
	built, _ := player.System.(*system) // it is what p builds
	return &driver{Player: player, ctx: ctx, system: built}, player.World.SetNetwork(cfg.network())
}

func (d *driver) take(move sim.Move[raft.Message]) {
	if d.err == nil {
		d.err = cmp.Or(d.ctx.Err(), d.Take(move))
	}
	if d.err == nil && d.Violation != nil {
		d.err = errStopped
	}
}

func (d *driver) apply(step sim.Step) { d.take(sim.Move[raft.Message]{Step: step}) }

func (d *driver) patience() time.Duration { return search.RecoveryTimeouts * d.Spec.Timeout }

// await takes steps as they fall due, until done.
func (d *driver) await(done func() bool) {
	for deadline := d.World.Now() + d.patience(); d.err == nil && !done(); {
		step, ok := d.World.Next()
		if !ok || step.At > deadline {
			d.err = errStopped
		}
		d.apply(step)
	}
}

// submit hands a node a request, and returns the clients' latest operation.
func (d *driver) submit(to sim.NodeID, request raft.Message) (op int) {
	d.take(sim.Move[raft.Message]{Step: sim.Step{Kind: sim.Submit, Node: to}, Request: request})
	return len(d.system.clients.commands) - 1
}

// call has a command carried out, and returns its operation. Should the leader
// change first, it repeats a put, and starts a get afresh.
func (d *driver) call(request raft.Message) (op int) {
	var asked raft.Term
	d.await(func() bool {
		if leader := d.system.leader(); leader != sim.Nobody && d.view(leader).Term != asked {
			op, asked = d.submit(leader, request), d.view(leader).Term
			if command := commandOf(request); command.Op == raft.Put {
				request = retry(command.Key, command.Value)
			}
		}
		return asked != 0 && d.system.clients.answered(op)
	})
	return op
}

func (d *driver) view(node sim.NodeID) view { return d.system.servers[node].seen }

// awaitStableLeader waits until a leader, and every node that it reaches, has committed all of its log, and returns it.
func (d *driver) awaitStableLeader() (leader sim.NodeID) {
	d.await(func() bool {
		if leader = d.system.leader(); leader == sim.Nobody {
			return false
		}
		return !slices.ContainsFunc(d.allNodes(), func(node sim.NodeID) bool {
			own, led := d.view(node), d.view(leader)
			return d.World.Up(node) && d.World.Reaches(leader, node) && (own.Term != led.Term || own.commit < led.entries)
		})
	})
	return max(leader, 0) // after an error, any node will do
}

func (d *driver) allNodes() []sim.NodeID {
	nodes := make([]sim.NodeID, d.Setup.Nodes)
	for i := range nodes {
		nodes[i] = sim.NodeID(i)
	}
	return nodes
}
