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
	maxReplays         = 6000
	maxLivenessReplays = 300
)

// attempts is how often a nondeterministic protocol's shrunk run is replayed before it is taken not to repeat.
const attempts = 5

// recordedMove is a move, with what is needed to find a substitute for its message.
type recordedMove[M any] struct {
	sim.Move[M]
	from sim.NodeID
	kind string // empty until a replay has met the message
}

// shrinker replays parts of one failing trial.
type shrinker[M any] struct {
	*searcher[M]
	run    Run[M] // without its Moves
	broken Violation
	taken  []recordedMove[M] // by the latest replay
}

// shrink returns a shorter failure of the same property, or f itself if no replay fails.
// When the context shrinking ends, it stops with the shortest run so far.
func (s *searcher[M]) shrink(ctx, shrinking context.Context, f *Failure[M]) (*Failure[M], error) {
	k := shrinker[M]{searcher: s, run: f.Run, broken: f.Violation}
	moves, err := k.shrink(ctx, shrinking, f.Run.Moves)
	if errors.Is(err, shrink.ErrPasses) {
		return f, nil
	} else if err != nil {
		return nil, err
	}
	k.run.Moves = nil
	for _, move := range moves {
		k.run.Moves = append(k.run.Moves, move.Move)
	}
	for range attempts {
		outcome, err := s.replay(ctx, k.run)
		if err != nil {
			return nil, err
		}
		if k.isSame(outcome.Violation) {
			return &Failure[M]{Violation: *outcome.Violation, Run: k.run, TrialSteps: f.TrialSteps, Trace: outcome.Trace, Repeated: 1}, nil
		}
	}
	return f, nil
}

// shrink starts from the simplest form of the trial that still fails.
func (k *shrinker[M]) shrink(ctx, shrinking context.Context, moves []sim.Move[M]) ([]recordedMove[M], error) {
	whole := make([]recordedMove[M], len(moves))
	for i, move := range moves {
		whole[i].Move = move
	}
	budget := maxReplays
	if k.run.Recover {
		budget = maxLivenessReplays
	}
	test := func(candidate []recordedMove[M]) ([]recordedMove[M], bool, error) {
		fails, err := k.fails(ctx, candidate)
		return k.taken, fails, err
	}
	for _, form := range [][]recordedMove[M]{untimed(essential(whole)), essential(whole), untimed(whole), whole} {
		if fails, err := k.fails(ctx, form); err != nil {
			return nil, err
		} else if !fails {
			continue
		}
		result, err := shrink.List(shrinking, k.taken, budget, test)
		switch {
		case ctx.Err() == nil && shrinking.Err() != nil, errors.Is(err, shrink.ErrPasses):
			return result.Items, nil
		case err != nil:
			return nil, err
		}
		return result.Items, k.restoreDefaults(ctx, result.Items)
	}
	return nil, shrink.ErrPasses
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

// fails replays moves, and reports whether they break the same property as the trial did.
func (k *shrinker[M]) fails(ctx context.Context, moves []recordedMove[M]) (fails bool, _ error) {
	k.taken = slices.Grow(k.taken[:0], 1) // to shrink.List, nil would mean all of moves
	err := k.execute(k.run.Setup, k.reliable(k.run.Seed), func(e *Execution[M]) error {
		if err := e.Start(); err != nil {
			return err
		}
		for i := 0; i < len(moves) && e.Violation == nil; i++ {
			move := moves[i]
			if hasMessage := move.Message.Cause != 0; (!hasMessage || k.findMessage(e.World, &move)) && e.Take(move.Move) == nil {
				k.taken = append(k.taken, move)
			}
		}
		err := k.end(ctx, e, k.run.Recover)
		fails = k.isSame(e.Violation)
		return err
	})
	return fails, err
}

func (k *shrinker[M]) isSame(v *Violation) bool {
	return v != nil && v.Property == k.broken.Property && (v.When == InRecovery) == k.run.Recover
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
