package search

import (
	"context"
	"errors"

	"example.com/dsx/pkg/sim"
)

// Run is a run in which only the listed moves happen, by default once every node has started.
// A message that no move delivers stays in flight.
type Run[M any] struct {
	Setup Setup
	Seed  uint64 // of the nodes' own random streams
	Moves []sim.Move[M]
	// Recover says that the moves are followed by a recovery phase, in which there must be progress.
	Recover bool
	// StartsDown says that every node is down until one of the moves starts it.
	StartsDown bool
}

// Outcome is what happened in a run.
type Outcome[M any] struct {
	Violation *Violation // nil if every property held
	Trace     sim.Trace[M]
}

// Replay takes a run's moves on a new cluster, up to the first Violation. It passes over the moves that are
// impossible, so a run that a bug has caused can also be tried on the corrected protocol.
func Replay[M any](ctx context.Context, protocol Protocol[M], run Run[M]) (_ Outcome[M], err error) {
	s, err := newSearcher(protocol, 1)
	if err != nil {
		return Outcome[M]{}, err
	}
	defer func() { err = errors.Join(err, s.clusters.close()) }()
	run.Setup = s.complete(run.Setup)
	return s.replay(ctx, run)
}

func (s *searcher[M]) replay(ctx context.Context, run Run[M]) (outcome Outcome[M], _ error) {
	err := s.execute(run.Setup, s.replayConfig(&run), func(e *Execution[M]) error {
		e.World.Record(&outcome.Trace)
		if err := run.start(e); err != nil {
			return err
		}
		for _, move := range run.Moves {
			_ = e.Take(move) // an impossible move changes nothing
		}
		err := s.end(ctx, e, run.Recover)
		outcome.Violation = e.Violation
		return err
	})
	return outcome, err
}

func (s *searcher[M]) reliable(seed uint64) sim.Config {
	return sim.Config{Seed: seed, Network: ReliableNetwork(s.Timeout)}
}

func (s *searcher[M]) replayConfig(run *Run[M]) sim.Config {
	config := s.reliable(run.Seed)
	if run.StartsDown {
		for node := range sim.NodeID(run.Setup.Nodes) {
			config.Down = append(config.Down, node)
		}
	}
	return config
}

func (r *Run[M]) start(e *Execution[M]) error {
	if r.StartsDown {
		return nil
	}
	return e.Start()
}

// end runs the recovery phase, if there is one, and the final checks.
func (s *searcher[M]) end(ctx context.Context, e *Execution[M], recovers bool) error {
	if recovers {
		if err := e.Recover(ctx, s.Timeout); err != nil {
			return err
		}
	}
	e.Finish()
	return ctx.Err() // a node that is another process fails when ctx ends, which is no violation
}
