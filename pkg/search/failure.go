package search

import (
	"context"
	"slices"

	"example.com/dsx/pkg/parallel"
	"example.com/dsx/pkg/sim"
)

// Failure is the shortest failing run that a search came to.
type Failure[M any] struct {
	Violation
	// Run comes from the trial whose seed is Run.Seed, and which had TrialSteps steps.
	Run        Run[M]
	TrialSteps int
	// Trace is what happened in Run. It starts with the nodes' first starts.
	Trace sim.Trace[M]
	// FirstSeed is the seed of the first trial that failed.
	FirstSeed uint64
	// Repeated is how many of the failing trials failed again in a replay, and so could be shrunk. If it is 0,
	// Run is the first as it happened: the nodes are nondeterministic, or the failure needs their clocks to drift.
	Repeated int
}

// shortest shrinks some failures, and returns the best result.
func (s *searcher[M]) shortest(ctx context.Context, failures []*Failure[M], options Options) (*Failure[M], error) {
	shrinking := ctx
	if options.ShrinkTime > 0 {
		var cancel context.CancelFunc
		shrinking, cancel = context.WithTimeout(ctx, options.ShrinkTime)
		defer cancel()
	}
	// A liveness failure is slow to replay, and would lose to a safety failure anyway.
	firstSeed, isLiveness := failures[0].FirstSeed, func(f *Failure[M]) bool { return f.Run.Recover }
	if safety := slices.DeleteFunc(slices.Clone(failures), isLiveness); len(safety) > 0 {
		failures = safety
	}
	best, repeated := failures[0], 0
	err := parallel.InOrder(ctx, len(failures), options.Workers, func(i int) (*Failure[M], error) {
		if i > 0 && shrinking.Err() != nil {
			return failures[i], nil //nolint:nilerr // the end of ShrinkTime is not an error
		}
		return s.shrink(ctx, shrinking, failures[i])
	}, func(f *Failure[M]) error {
		if repeated += f.Repeated; f.isBetterThan(best) {
			best = f
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if best.Trace == nil { // the protocol is deterministic, so its trial can be run again
		t := trial[M]{searcher: s, traced: true}
		if err := t.run(ctx, best.Run.Seed); err != nil {
			return nil, err
		}
		best.Trace = t.trace
	}
	best.FirstSeed, best.Repeated = firstSeed, repeated
	return best, nil
}

// isBetterThan prefers a run that repeats, then fewer steps and nodes.
func (f *Failure[M]) isBetterThan(other *Failure[M]) bool {
	switch a, b := &f.Run, &other.Run; {
	case f.Repeated == 0 || other.Repeated == 0:
		return f.Repeated > 0
	case len(a.Moves) != len(b.Moves):
		return len(a.Moves) < len(b.Moves)
	default:
		return a.Setup.Nodes < b.Setup.Nodes
	}
}
