package search_test

import (
	"errors"
	"testing"

	"example.com/dsx/internal/testkit/ballot"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/shrink"
	"example.com/dsx/pkg/sim"
)

// longRun starts three nodes and ends, after a restart that plays no part, with the first node's timeout.
func longRun() search.Run[ballot.Message] {
	run := search.Run[ballot.Message]{Setup: search.Setup{Nodes: 3}, StartsDown: true}
	for _, step := range []sim.Step{
		{Kind: sim.Start, Node: 0}, {Kind: sim.Start, Node: 1}, {Kind: sim.Start, Node: 2},
		{Kind: sim.Restart, Node: 1}, {Kind: sim.Timeout, Node: 0},
	} {
		run.Moves = append(run.Moves, sim.Move[ballot.Message]{Step: step})
	}
	return run
}

// noTimeouts is a protocol whose property breaks at the first timeout.
func noTimeouts(setup search.Setup) (search.Cluster[ballot.Message], error) {
	var err error
	return search.Cluster[ballot.Message]{
		Nodes:      ballot.Flaws{}.NewSystem(setup.Nodes).Cluster().Nodes,
		Properties: []search.Property{search.Always("no timeouts", func() error { return err })},
		Observe: func(_ *sim.Sim[ballot.Message], move *sim.Move[ballot.Message]) search.Hint {
			if move.Kind == sim.Timeout {
				err = errors.New("a node timed out")
			}
			return 0
		},
	}, nil
}

func TestShrinkStartsOnlyTheNodesThatAGivenRunNeeds(t *testing.T) {
	protocol := search.Protocol[ballot.Message]{Build: noTimeouts}
	run, err := search.Shrink(t.Context(), protocol, longRun(), func(v *search.Violation) (bool, error) { return v != nil, nil })
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := search.Replay(t.Context(), protocol, run)
	if err != nil || outcome.Violation == nil || len(run.Moves) != 2 || len(outcome.Trace) != 2 {
		t.Errorf("%v gives %+v, %v; want a start and a timeout", run.Moves, outcome, err)
	}
}

func TestShrinkEndsWithItsCallersErrorOrIfNoReplayFails(t *testing.T) {
	protocol, spent, replays := search.Protocol[ballot.Message]{Build: noTimeouts}, errors.New("spent"), 0
	run, err := search.Shrink(t.Context(), protocol, longRun(), func(v *search.Violation) (bool, error) {
		if replays++; replays == 3 {
			return false, spent
		}
		return v != nil, nil
	})
	if !errors.Is(err, spent) || replays != 3 || len(run.Moves) != len(longRun().Moves) {
		t.Errorf("got %v and %v after %d replays", run.Moves, err, replays)
	}
	_, err = search.Shrink(t.Context(), protocol, longRun(), func(*search.Violation) (bool, error) { return false, nil })
	if !errors.Is(err, shrink.ErrPasses) {
		t.Errorf("got %v", err)
	}
}
