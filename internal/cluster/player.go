package cluster

import (
	"context"
	"errors"
	"time"

	"example.com/dsx/internal/names"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

const (
	// Patience is how many of a protocol's Timeouts a calm may last without
	// progress. Randomised contests end within a few, so that a correct protocol
	// does not use it up in any number of runs that can be made.
	Patience = 200
	// maxCalmSteps ends a calm in which messages multiply or time stands still.
	maxCalmSteps = 200_000
)

// The random streams of a trial, beside those of the simulator.
const (
	setupStream = iota + 100
	faultStream
	clientStream
)

// Player takes a cluster through one run, and checks it after every step. Once
// there is a Violation, its methods take no more steps.
type Player[M any] struct {
	Protocol  Protocol[M]
	Spec      Spec
	Setup     Setup
	System    System[M]
	World     *sim.Sim[M]
	Violation *Violation
	// Undecided is the check that Finish gave up on, if any.
	Undecided *Violation
	// Steps counts the steps taken, the nodes' first starts included.
	Steps int

	// Trace is the steps so far if the run is recorded, and Scenes has one for each.
	Trace  sim.Trace[M]
	Scenes []Scene
	// CalmFrom is how many steps came before Settle, or 0 if it has not been called.
	CalmFrom int

	recording bool
	stalled   bool
	taken     [sim.Heal + 1]int // steps, by kind
	states    []diagram.State   // the latest of each node, if recording
	clients   random.Stream
	move      sim.Move[M] // the step in progress, kept here so that it is not allocated
	// react, if set, hears of each notable moment.
	react func(sim.NodeID, Moment)
}

// Scene is what a protocol says about one step.
type Scene struct {
	Text   string         // or "", for a general account
	State  *diagram.State // of its node afterwards; nil if the step did not run it
	Moment Moment
}

// Play starts every node of a new cluster on a calm network, and records the run.
func Play[M any](protocol Protocol[M], setup Setup, seed uint64) (*Player[M], error) {
	p := &Player[M]{Protocol: protocol, Spec: protocol.Spec(), Setup: setup}
	return p, p.begin(sim.Config{Network: calmNetwork(p.Spec.Timeout)}, seed, told)
}

// detail is how much of a run is kept.
type detail uint8

const (
	unrecorded detail = iota
	traced            // the Trace
	told              // the Trace and the Scenes
)

func calmNetwork(timeout time.Duration) sim.Network {
	return sim.Network{Delay: sim.Uniform{Min: timeout / 50, Max: timeout / 20}}
}

func (p *Player[M]) begin(world sim.Config, seed uint64, keep detail) (err error) {
	if p.System, err = p.Protocol.Build(p.Setup); err != nil {
		return err
	}
	world.Seed = seed
	if p.World, err = sim.New(world, p.System.Nodes()); err != nil {
		return err
	}
	p.clients.Reset(seed, clientStream)
	if keep >= traced {
		p.World.Record(&p.Trace)
	}
	if p.recording = keep == told; p.recording {
		p.states = make([]diagram.State, p.Setup.Nodes)
	}
	for node := range sim.NodeID(p.Setup.Nodes) {
		if err := p.Apply(sim.Step{Kind: sim.Start, Node: node}); err != nil {
			return err
		}
	}
	return nil
}

// Apply takes a step. The error wraps sim.ErrImpossible if the step cannot be
// taken, in which case nothing has changed and the run can go on.
func (p *Player[M]) Apply(step sim.Step) error { return p.Take(sim.Move[M]{Step: step}) }

// Take is Apply for any step, a Submit included.
func (p *Player[M]) Take(move sim.Move[M]) error {
	if p.Violation != nil {
		return nil
	}
	p.move = move
	return p.take()
}

func (p *Player[M]) take() error {
	if err := p.World.Take(&p.move); err != nil {
		return err
	}
	p.Steps++
	p.taken[p.move.Kind]++
	var moment Moment
	observed := p.move.Kind.RunsNode() || p.move.Kind == sim.Crash
	if observed {
		moment, p.Violation = p.System.Observe(p.World, &p.move)
	}
	if p.recording {
		p.describe(observed, moment)
	}
	if moment != 0 && p.react != nil {
		p.react(p.move.Node, moment)
	}
	return nil
}

func (p *Player[M]) describe(observed bool, moment Moment) {
	scene := Scene{Moment: moment}
	if event := &p.Trace[len(p.Trace)-1]; observed {
		state := p.System.State(event.Node)
		scene.Text, scene.State = p.System.Tell(event, p.states[event.Node]), &state
		p.states[event.Node] = state
	}
	p.Scenes = append(p.Scenes, scene)
}

// advance takes the step that is due first, unless there is none by the given time.
func (p *Player[M]) advance(until time.Duration) (moved bool, err error) {
	step, ok := p.World.Next()
	if !ok || step.At > until || p.Violation != nil {
		return false, nil
	}
	p.move = sim.Move[M]{Step: step}
	return true, p.take()
}

// RunUntil takes steps as they fall due, up to and including the given time or
// until the run has maxSteps in all. Clients make no new requests.
func (p *Player[M]) RunUntil(ctx context.Context, until time.Duration, maxSteps int) error {
	const stepsPerLook = 1024
	for p.Steps < maxSteps {
		if p.Steps%stepsPerLook == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if moved, err := p.advance(until); !moved || err != nil {
			return err
		}
	}
	return nil
}

// offer submits a client's next request at the given time, if there is one and its node is up.
func (p *Player[M]) offer(at time.Duration) error {
	to, request, ok := p.System.Request(&p.clients.Rand)
	if !ok || !p.World.Up(to) {
		return nil
	}
	return p.Take(sim.Move[M]{Step: sim.Step{Kind: sim.Submit, At: at, Node: to}, Request: request})
}

// Settle ends every fault, and runs with clients until there is progress. If
// there is none for Patience timeouts, that is the Violation.
func (p *Player[M]) Settle(ctx context.Context) error {
	if p.Violation != nil {
		return nil
	}
	p.CalmFrom, p.react = p.Steps, nil
	if err := p.repair(); err != nil {
		return err
	}
	p.System.Calm()
	at, maxSteps := p.World.Now(), p.Steps+maxCalmSteps
	for range 2 * Patience {
		if err := p.offer(at); err != nil {
			return err
		}
		at += p.Spec.Timeout / 2
		if err := p.RunUntil(ctx, at, maxSteps); err != nil || p.Violation != nil || p.System.Stalled() == nil {
			return err
		}
	}
	p.Violation = p.System.Stalled()
	p.stalled = true
	return nil
}

func (p *Player[M]) repair() error {
	if err := p.World.SetNetwork(calmNetwork(p.Spec.Timeout)); err != nil {
		return err
	}
	if !p.World.Connected() {
		if err := p.Apply(sim.Step{Kind: sim.Heal, Node: sim.Nobody}); err != nil {
			return err
		}
	}
	for node := range sim.NodeID(p.Setup.Nodes) {
		step := sim.Step{Kind: sim.Start, Node: node}
		if p.World.Paused(node) {
			step.Kind = sim.Resume
		}
		if !p.World.Up(node) {
			if err := p.Apply(step); err != nil {
				return err
			}
		}
	}
	return nil
}

// Stalled reports whether the Violation is a lack of progress in Settle.
func (p *Player[M]) Stalled() bool { return p.stalled }

// Finish makes the checks that are left to the end of a run, and returns the Violation, if any.
func (p *Player[M]) Finish() *Violation {
	if p.Violation != nil {
		return p.Violation
	}
	if v := p.System.Finish(); v != nil && v.Undecided {
		p.Undecided = v
	} else {
		p.Violation = v
	}
	return p.Violation
}

// Replay plays a run to its end or its first Violation, passing over the moves that are impossible.
func Replay[M any](ctx context.Context, protocol Protocol[M], run Run[M]) (*Player[M], error) {
	p, err := Play(protocol, run.Setup, run.Seed)
	if err != nil {
		return nil, err
	}
	for _, move := range run.Moves {
		if err := p.Take(move); err != nil && !errors.Is(err, sim.ErrImpossible) {
			return nil, err
		}
	}
	return p, p.end(ctx, run.Settle)
}

func (p *Player[M]) end(ctx context.Context, settle bool) error {
	if settle {
		if err := p.Settle(ctx); err != nil {
			return err
		}
	}
	p.Finish()
	return nil
}

// Narration tells the recorded run, for Diagram.
func (p *Player[M]) Narration() Narration[M] {
	n := Narration[M]{Kinds: p.Spec.Messages, Roles: p.Spec.Roles, KindOf: p.Protocol.KindOf}
	for node := range p.Setup.Nodes {
		n.Names = append(n.Names, names.Letters(node))
	}
	n.Describe = func(i int, event *diagram.Event) {
		event.State = p.Scenes[i].State
		if text := p.Scenes[i].Text; text != "" {
			event.Text = text
		}
	}
	return n
}

// Names spells nodes as a Player's narration and its scenarios do.
func Names(nodes ...sim.NodeID) []string {
	spelled := make([]string, len(nodes))
	for i, node := range nodes {
		spelled[i] = names.Letters(int(node))
	}
	return spelled
}
