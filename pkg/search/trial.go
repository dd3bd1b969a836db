package search

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

// Either of these ends the fault phase early, in a trial whose messages multiply.
const (
	maxFaultSteps = 5000
	maxInFlight   = 400
)

// trial is one seed's run: a fault phase, and then a recovery phase. It can be used again for another seed.
type trial[M any] struct {
	*searcher[M]
	*Execution[M]
	seed  uint64
	setup Setup
	r     *rand.Rand // draws the faults

	moves      []sim.Move[M] // since the nodes first started
	faultMoves int           // how many of them the fault phase has
	traced     bool
	trace      sim.Trace[M]
	counts     []int // as in Result.Coverage
}

// run runs the trial that a seed determines. Its fault phase either follows the clock or is played in rounds.
func (t *trial[M]) run(ctx context.Context, seed uint64) error {
	t.seed, t.setup, t.r = seed, t.drawSetup(random.New(seed, setupStream)), random.New(seed, faultStream)
	t.moves, t.trace = t.moves[:0], nil
	config, faultPhase := t.reliable(seed), t.runRounds
	if t.chance(timedShare) {
		profile := drawFaultProfile(t.r, t.Timeout, t.setup.Nodes)
		config.Network, config.Drift = profile.network, profile.drift
		faultPhase = func() error { return t.runTimed(profile) }
	}
	return t.execute(t.setup, config, func(e *Execution[M]) error {
		if t.Execution = e; t.traced {
			e.World.Record(&t.trace)
		}
		if err := e.Start(); err != nil {
			return err
		}
		e.AfterStep = func(move *sim.Move[M]) { t.moves = append(t.moves, *move) }
		if err := faultPhase(); err != nil {
			return err
		}
		t.faultMoves = len(t.moves)
		err := t.end(ctx, e, true)
		t.count()
		return err
	})
}

// timedShare is the share of trials whose fault phase follows the clock.
const timedShare = 0.4

func (t *trial[M]) count() {
	t.counts = append(t.counts[:0], make([]int, len(t.Counters))...)
	if t.Cluster.Counts != nil {
		copy(t.counts, t.Cluster.Counts())
	}
	var taken [sim.Heal + 1]int
	for i := range t.moves {
		taken[t.moves[i].Kind]++
	}
	for _, steps := range counted {
		times := 0
		for _, kind := range steps.kinds {
			times += taken[kind]
		}
		t.counts = append(t.counts, times)
	}
}

// failure describes the trial, which has failed. The steps of a recovery without progress are left
// to the simulator, so that shrinking cannot make a liveness failure by leaving out deliveries.
func (t *trial[M]) failure() *Failure[M] {
	run := Run[M]{Setup: t.setup, Seed: t.seed, Moves: t.moves, Recover: t.Violation.When == InRecovery}
	if run.Recover {
		run.Moves = run.Moves[:t.faultMoves]
	}
	run.Moves = slices.Clone(run.Moves)
	return &Failure[M]{Violation: *t.Violation, Run: run, Trace: t.trace, FirstSeed: t.seed, TrialSteps: len(run.Moves)}
}

func (t *trial[M]) inFaultPhase() bool {
	return t.Violation == nil && t.Steps < maxFaultSteps && t.World.Backlog() < maxInFlight
}

func (t *trial[M]) chance(p float64) bool { return p > 0 && t.r.Float64() < p }

func (t *trial[M]) anyNode() sim.NodeID { return sim.NodeID(t.r.IntN(t.setup.Nodes)) }

// otherThan returns node itself only in a cluster of one.
func (t *trial[M]) otherThan(node sim.NodeID) sim.NodeID {
	return (node + 1 + sim.NodeID(t.r.IntN(max(t.setup.Nodes-1, 1)))) % t.nodes()
}

// fireTimer fires one of a node's running timers early, as a clock that jumps would.
func (t *trial[M]) fireTimer(node sim.NodeID, at time.Duration) error {
	step, running := sim.Step{Kind: sim.Timeout, At: at, Node: node}, 0
	for timer := range t.World.RunningTimers(node) {
		if running++; t.r.IntN(running) == 0 {
			step.Timer = timer
		}
	}
	if running == 0 {
		return nil
	}
	return t.Apply(step)
}

// submitSome submits a few requests at one time, and returns the node that got the last, or sim.Nobody.
func (t *trial[M]) submitSome(at time.Duration) (to sim.NodeID, _ error) {
	const most, another = 4, 0.5
	to = sim.Nobody
	for count := 0; count < most && (count == 0 || t.chance(another)); count++ {
		if submitted, err := t.submit(at); !submitted || err != nil {
			return to, err
		}
		to = t.move.Node
	}
	return to, nil
}

// byKind gives each kind of message a value of its own, which is drawn when a message of that kind first needs it.
type byKind[T any] struct {
	draw   func() T
	kinds  []string
	values []T
}

func (b *byKind[T]) of(kind string) T {
	at := slices.Index(b.kinds, kind)
	if at < 0 {
		at, b.kinds, b.values = len(b.kinds), append(b.kinds, kind), append(b.values, b.draw())
	}
	return b.values[at]
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }
