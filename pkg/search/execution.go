package search

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

const (
	// RecoveryTimeouts is how many of a protocol's timeouts may pass without progress once the faults have
	// ended. Randomised elections end within a few, so no feasible number of correct runs uses it up.
	RecoveryTimeouts = 200
	// maxRecoverySteps ends a recovery in which messages multiply or time stands still.
	maxRecoverySteps = 200_000
)

// The random streams of a trial, beside those of the simulator.
const (
	setupStream = iota + 100
	faultStream
	clientStream
)

// ReliableNetwork is the network of the recovery phase and of replays, for a protocol with the given timeout.
func ReliableNetwork(timeout time.Duration) sim.Network {
	return sim.Network{Delay: sim.Uniform{Min: timeout / 50, Max: timeout / 20}}
}

// Execution takes a cluster through one run, step by step, and checks its
// properties. Once there is a Violation, its methods take no more steps.
type Execution[M any] struct {
	Cluster   Cluster[M]
	World     *sim.Sim[M]
	Violation *Violation
	// Undecided is the final check that gave up, if one did.
	Undecided *Violation
	// Steps counts the steps taken, the nodes' first starts included.
	Steps int
	// Hint is what Observe said of the latest step.
	Hint Hint
	// AfterStep, if set, is called after each step has been checked. It must not keep move.
	AfterStep func(move *sim.Move[M])

	clients random.Stream
	move    sim.Move[M] // the latest step, kept here so that it is not allocated
}

// NewExecution puts a cluster on a simulator. Its nodes have yet to [Execution.Start].
func NewExecution[M any](cluster Cluster[M], config sim.Config) (*Execution[M], error) {
	if err := cluster.validate(); err != nil {
		return nil, err
	}
	world, err := sim.New(config, cluster.Nodes)
	if err != nil {
		return nil, err
	}
	e := &Execution[M]{Cluster: cluster, World: world}
	e.clients.Reset(config.Seed, clientStream)
	return e, nil
}

// Start starts each node that is not running, in order.
func (e *Execution[M]) Start() error {
	for node := range e.nodes() {
		step := sim.Step{Kind: sim.Start, Node: node}
		if e.World.Paused(node) {
			step.Kind = sim.Resume
		}
		if !e.World.Up(node) {
			if err := e.Apply(step); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Execution[M]) nodes() sim.NodeID { return sim.NodeID(len(e.Cluster.Nodes)) }

// Apply takes a step. The only error wraps [sim.ErrImpossible], in which case nothing
// has changed and the run can go on. A node's error or panic is a Violation of [NoNodeError].
func (e *Execution[M]) Apply(step sim.Step) error { return e.Take(sim.Move[M]{Step: step}) }

// Take is Apply for any step, a Submit included.
func (e *Execution[M]) Take(move sim.Move[M]) error {
	if e.Violation != nil {
		return nil
	}
	e.move, e.Hint = move, 0
	switch err := e.takeRecovering(); {
	case err != nil && errors.Is(err, sim.ErrImpossible):
		return err
	case err != nil:
		e.Violation = &Violation{Property: NoNodeError, Err: err}
	case move.Kind.RunsNode() || move.Kind == sim.Crash:
		if e.Cluster.Observe != nil {
			e.Hint = e.Cluster.Observe(e.World, &e.move)
		}
		e.Violation = e.Check(AfterEachStep)
	}
	if e.Steps++; e.AfterStep != nil {
		e.AfterStep(&e.move)
	}
	return nil
}

// takeRecovering turns a node's panic into an error, so that it is found and shrunk like any other failure.
func (e *Execution[M]) takeRecovering() (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{Node: e.move.Node, Value: value, Stack: debug.Stack()}
		}
	}()
	return e.World.Take(&e.move)
}

// Check returns the first of the properties checked at a point that does not hold now, or nil. It changes nothing.
func (e *Execution[M]) Check(when When) *Violation { return firstBroken(e.Cluster.Properties, when) }

// RunUntil takes steps as they fall due, up to and including the given time or
// until the run has maxSteps in all. Clients make no new requests.
func (e *Execution[M]) RunUntil(ctx context.Context, until time.Duration, maxSteps int) error {
	const stepsPerContextCheck = 1024
	for e.Steps < maxSteps && e.Violation == nil {
		if e.Steps%stepsPerContextCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		step, ok := e.World.Next()
		if !ok || step.At > until {
			break
		}
		if err := e.Apply(step); err != nil {
			return err
		}
	}
	return nil
}

// NextRequest draws a client's next request, if there is one and its node is up.
func (e *Execution[M]) NextRequest() (sim.Move[M], bool) {
	if e.Cluster.Request == nil {
		return sim.Move[M]{}, false
	}
	to, request, ok := e.Cluster.Request(&e.clients.Rand)
	if !ok {
		return sim.Move[M]{}, false
	}
	return sim.Move[M]{Step: sim.Step{Kind: sim.Submit, Node: to}, Request: request}, e.World.Up(to)
}

// submit hands over a client's next request at the given time, and reports whether there was one.
func (e *Execution[M]) submit(at time.Duration) (bool, error) {
	move, ok := e.NextRequest()
	if move.Node >= e.nodes() {
		return false, fmt.Errorf("search: Request chose node %d, but there are %d nodes, numbered from 0", move.Node, e.nodes())
	}
	if !ok {
		return false, nil
	}
	move.At = at
	return true, e.Take(move)
}

// Recover ends every fault, and then waits for progress.
func (e *Execution[M]) Recover(ctx context.Context, timeout time.Duration) error {
	if err := e.World.SetNetwork(ReliableNetwork(timeout)); err != nil {
		return err
	}
	if !e.World.Connected() {
		if err := e.Apply(sim.Step{Kind: sim.Heal, Node: sim.Nobody}); err != nil {
			return err
		}
	}
	if err := e.Start(); err != nil {
		return err
	}
	return e.AwaitProgress(ctx, e.World.Now(), timeout)
}

// AwaitProgress runs the cluster as it stands from the given time on, with a client's request every half timeout,
// until every liveness property holds. One that does not within [RecoveryTimeouts] is the Violation.
func (e *Execution[M]) AwaitProgress(ctx context.Context, from, timeout time.Duration) error {
	if e.Violation != nil {
		return nil
	}
	if e.Cluster.Recovering != nil {
		e.Cluster.Recovering()
	}
	var stalled *Violation
	at, maxSteps := from, e.Steps+maxRecoverySteps
	for range 2 * RecoveryTimeouts {
		if _, err := e.submit(at); err != nil {
			return err
		}
		at += timeout / 2
		if err := e.RunUntil(ctx, at, maxSteps); err != nil || e.Violation != nil {
			return err
		}
		if stalled = e.Check(InRecovery); stalled == nil || e.Steps >= maxSteps {
			break
		}
	}
	if e.Steps >= maxSteps {
		if stalled == nil {
			stalled = &Violation{Property: BoundedSteps, When: InRecovery, Err: errors.New("the nodes never stop taking steps")}
		}
		stalled.Err = fmt.Errorf("%w (%w at %v, with %d messages in flight)", stalled.Err, ErrStepLimit, e.World.Now(), e.World.Backlog())
	}
	e.Violation = stalled
	return nil
}

// Finish makes the checks that are left to the end of a run, and returns the Violation, if any.
func (e *Execution[M]) Finish() *Violation {
	for i := 0; i < len(e.Cluster.Properties) && e.Violation == nil; i++ {
		if v := firstBroken(e.Cluster.Properties[i:i+1], AtEnd); v != nil && errors.Is(v.Err, ErrUndecided) {
			e.Undecided = v
		} else {
			e.Violation = v
		}
	}
	return e.Violation
}
