package search

import (
	"context"
	"errors"
	"maps"
	"slices"

	"example.com/dsx/pkg/shrink"
	"example.com/dsx/pkg/sim"
)

// The most replays that one failing trial gets. A liveness failure has
// fewer, since each replay that fails waits out the whole recovery phase.
const (
	maxReplays          = 6000
	maxLivenessReplays  = 300
	maxStepLimitReplays = 10 // for a failure with ErrStepLimit
)

func (r *Run[M]) replayBudget() int {
	if r.Recover {
		return maxLivenessReplays
	}
	return maxReplays
}

// attempts is how often a nondeterministic protocol's shrunk run is replayed before it is taken not to repeat.
const attempts = 5

// recordedMove is a move, with what is needed to find a substitute for its message.
type recordedMove[M any] struct {
	sim.Move[M]
	from sim.NodeID
	kind string // empty until a replay has met the message
}

// shrinker replays parts of one failing run.
type shrinker[M any] struct {
	*searcher[M]
	run   Run[M]                         // without its Moves
	same  func(*Violation) (bool, error) // whether a replay failed as the run did
	taken []recordedMove[M]              // by the latest replay
}

// Shrink removes moves from a failing run that did not come from [Random], such as a scripted one. After each
// replay it calls same with the violation, or nil, to ask whether that is the run's failure. An error from
// same ends the shrinking, so a caller can set a budget of its own, and is returned with the shortest run
// so far. If no replay fails, the error is [shrink.ErrPasses].
func Shrink[M any](ctx context.Context, protocol Protocol[M], run Run[M], same func(*Violation) (bool, error)) (_ Run[M], err error) {
	s, err := newSearcher(protocol, 1)
	if err != nil {
		return run, err
	}
	defer func() { err = errors.Join(err, s.clusters.close()) }()
	run.Setup = s.complete(run.Setup)
	k := shrinker[M]{searcher: s, run: run, same: same}
	moves, err := k.shrink(ctx, ctx, run.Moves, run.replayBudget())
	if moves != nil {
		k.run.Moves = plainMoves(moves)
	}
	return k.run, err
}

func plainMoves[M any](recorded []recordedMove[M]) (moves []sim.Move[M]) {
	for _, move := range recorded {
		moves = append(moves, move.Move)
	}
	return moves
}

// shrink returns a shorter failure of the same property, or f itself if no replay fails.
// When the context shrinking ends, it stops with the shortest run so far.
func (s *searcher[M]) shrink(ctx, shrinking context.Context, f *Failure[M]) (*Failure[M], error) {
	k := shrinker[M]{searcher: s, run: f.Run, same: func(v *Violation) (bool, error) { return f.isSame(v), nil }}
	budget := f.Run.replayBudget()
	if f.reachedStepLimit() {
		budget = maxStepLimitReplays
	}
	moves, err := k.shrink(ctx, shrinking, f.Run.Moves, budget)
	if errors.Is(err, shrink.ErrPasses) {
		return f, nil
	} else if err != nil {
		return nil, err
	}
	k.run.Moves = plainMoves(moves)
	for range attempts {
		outcome, err := s.replay(ctx, k.run)
		if err != nil {
			return nil, err
		}
		if f.isSame(outcome.Violation) {
			return &Failure[M]{Violation: *outcome.Violation, Run: k.run, TrialSteps: f.TrialSteps, Trace: outcome.Trace, Repeated: 1}, nil
		}
	}
	return f, nil
}

// shrink starts from the simplest form of the trial that still fails.
func (k *shrinker[M]) shrink(ctx, shrinking context.Context, moves []sim.Move[M], budget int) ([]recordedMove[M], error) {
	whole := make([]recordedMove[M], len(moves))
	for i, move := range moves {
		whole[i].Move = move
	}
	for _, form := range [][]recordedMove[M]{untimed(essential(whole)), essential(whole), untimed(whole), whole} {
		if fails, err := k.fails(ctx, form); err != nil {
			return nil, err
		} else if !fails {
			continue
		}
		return k.minimize(ctx, shrinking, k.taken, budget)
	}
	return nil, shrink.ErrPasses
}

// minimize deletes moves and restores default settings in turn, since each can make room for the other.
func (k *shrinker[M]) minimize(ctx, shrinking context.Context, moves []recordedMove[M], budget int) ([]recordedMove[M], error) {
	test := func(candidate []recordedMove[M]) ([]recordedMove[M], bool, error) {
		fails, err := k.fails(ctx, candidate)
		return k.taken, fails, err
	}
	for {
		result, err := shrink.List(shrinking, moves, budget, test)
		switch {
		case ctx.Err() == nil && shrinking.Err() != nil, errors.Is(err, shrink.ErrPasses):
			return result.Items, nil //nolint:nilerr // out of time, or a failure that did not repeat: keep the shortest so far
		case err != nil:
			return result.Items, err
		}
		settings := k.run.Setup.Settings
		moves, budget = result.Items, budget-result.Tests
		if err := k.restoreDefaults(ctx, moves); err != nil || maps.Equal(settings, k.run.Setup.Settings) {
			return moves, err
		}
	}
}

// essential removes drops, partitions, pauses and crashes. They only keep other steps from happening, and a replay
// takes no step that it is not given. A node that is down does nothing, so only its restart matters.
func essential[M any](moves []recordedMove[M]) (kept []recordedMove[M]) {
	for _, move := range moves {
		if move.Kind == sim.Start {
			move.Kind = sim.Restart
		}
		if move.Kind.RunsNode() || move.Kind == sim.Duplicate {
			kept = append(kept, move)
		}
	}
	return kept
}

// untimed removes the timestamps.
func untimed[M any](moves []recordedMove[M]) []recordedMove[M] {
	moves = slices.Clone(moves)
	for i := range moves {
		moves[i].At = 0
	}
	return moves
}

// restoreDefaults puts back each setting that plays no part in the failure.
func (k *shrinker[M]) restoreDefaults(ctx context.Context, moves []recordedMove[M]) error {
	for _, setting := range k.Settings {
		drawn := k.run.Setup.Settings
		k.run.Setup.Settings = maps.Clone(drawn)
		k.run.Setup.Settings[setting.Name] = setting.Default
		fails, err := k.fails(ctx, moves)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// Build may refuse the mixture of settings.
		if err != nil || !fails || !slices.EqualFunc(moves, k.taken, func(a, b recordedMove[M]) bool { return a.Step == b.Step }) {
			k.run.Setup.Settings = drawn
		}
	}
	return nil
}

// fails replays moves, and reports whether they fail as the whole run did.
func (k *shrinker[M]) fails(ctx context.Context, moves []recordedMove[M]) (fails bool, _ error) {
	k.taken = slices.Grow(k.taken[:0], 1) // to shrink.List, nil would mean all of moves
	err := k.execute(k.run.Setup, k.replayConfig(&k.run), func(e *Execution[M]) error {
		if err := k.run.start(e); err != nil {
			return err
		}
		for i := 0; i < len(moves) && e.Violation == nil; i++ {
			move := moves[i]
			if hasMessage := move.Message.Cause != 0; (!hasMessage || k.findMessage(e.World, &move)) && e.Take(move.Move) == nil {
				k.taken = append(k.taken, move)
			}
		}
		err := k.end(ctx, e, k.run.Recover)
		if err == nil {
			fails, err = k.same(e.Violation)
		}
		return err
	})
	return fails, err
}

func (f *Failure[M]) isSame(v *Violation) bool {
	return v != nil && v.Property == f.Property && (v.When == InRecovery) == f.Run.Recover
}

// findMessage reports whether a move has a message. If its own was never sent, it takes the latest of the
// same kind on the same link, so that removing one round of a protocol does not invalidate all that follows.
func (k *shrinker[M]) findMessage(world *sim.Sim[M], move *recordedMove[M]) bool {
	var latest sim.MessageID
	for packet := range world.Inbound(move.Node) {
		switch id := packet.ID; {
		case move.kind == "" && id == move.Message:
			move.from, move.kind = packet.From, k.Kind(packet.Body)
			return true
		case packet.From != move.from || k.Kind(packet.Body) != move.kind:
		case id == move.Message:
			return true
		case id.Cause > latest.Cause || id.Cause == latest.Cause && id.Nth > latest.Nth:
			latest = id
		}
	}
	move.Message = latest
	return latest.Cause != 0
}
