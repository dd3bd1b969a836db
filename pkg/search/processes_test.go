package search_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/dsx/internal/testkit/ballot"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// These tests cover what nodes need that are other processes.

// census counts the clusters of a protocol, and fails a test that uses one after closing it.
type census struct{ built, closed, reset atomic.Int64 }

func (c *census) protocol(t *testing.T, flaws ballot.Flaws, reusable bool) search.Protocol[ballot.Message] {
	t.Helper()
	protocol := flaws.Protocol()
	protocol.Settings = nil
	protocol.Build = func(setup search.Setup) (search.Cluster[ballot.Message], error) {
		system, closed := flaws.NewSystem(setup.Nodes), false
		cluster := system.Cluster()
		c.built.Add(1)
		cluster.Close = func() error {
			if c.closed.Add(1); closed {
				t.Error("a cluster was closed twice")
			}
			closed = true
			return nil
		}
		if reusable {
			cluster.Reset = func() {
				if c.reset.Add(1); closed {
					t.Error("a closed cluster was used again")
				}
				system.Reset()
			}
		}
		return cluster, nil
	}
	return protocol
}

func TestReuseChangesNoResultAndEveryClusterIsClosed(t *testing.T) {
	var fresh, reused census
	options := search.Options{Seed: 1, Trials: 500, Failures: 3, Workers: 2}
	want, err1 := search.Random(t.Context(), fresh.protocol(t, ballot.Flaws{ForgetsVote: true}, false), options)
	got, err2 := search.Random(t.Context(), reused.protocol(t, ballot.Flaws{ForgetsVote: true}, true), options)
	if err1 != nil || err2 != nil || want.Failure == nil || !reflect.DeepEqual(got, want) {
		t.Errorf("with reuse: %+v, %v\nwithout: %+v, %v", got, err2, want, err1)
	}
	if built := reused.built.Load(); built > 4 || reused.reset.Load() < 100 {
		t.Errorf("two workers built %d clusters of two sizes, and reset them %d times", built, reused.reset.Load())
	}
	for _, c := range []*census{&fresh, &reused} {
		if c.built.Load() != c.closed.Load() {
			t.Errorf("%d clusters were built and %d closed", c.built.Load(), c.closed.Load())
		}
	}
}

func TestANodesErrorIsShrunkLikeAnyFailureAndItsClusterIsNotReused(t *testing.T) {
	var c census
	result, err := search.Random(t.Context(), c.protocol(t, ballot.Flaws{FailsOnGrant: true}, true), search.Options{Failures: 2, Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	// A node times out, another gets its request, and it gets the grant.
	if f := result.Failure; f.Property != search.NoNodeError || len(f.Run.Moves) != 3 || !strings.Contains(f.Err.Error(), "no handler") {
		t.Errorf("got %+v", f)
	}
	if c.built.Load() < 3 || c.built.Load() != c.closed.Load() {
		t.Errorf("%d clusters were built and %d closed", c.built.Load(), c.closed.Load())
	}
}

func TestCancellationClosesEveryCluster(t *testing.T) {
	var c census
	ctx, cancel := context.WithCancel(t.Context())
	_, err := search.Random(ctx, c.protocol(t, ballot.Flaws{}, true), search.Options{Trials: 1 << 30, Progress: func(int) { cancel() }})
	if !errors.Is(err, context.Canceled) || c.built.Load() == 0 || c.built.Load() != c.closed.Load() {
		t.Errorf("got %v, with %d clusters built and %d closed", err, c.built.Load(), c.closed.Load())
	}
}

func TestAnErrorInClosingIsReported(t *testing.T) {
	stuck, protocol := errors.New("stuck"), ballot.Flaws{}.Protocol()
	protocol.Build = func(setup search.Setup) (search.Cluster[ballot.Message], error) {
		cluster := ballot.Flaws{}.NewSystem(setup.Nodes).Cluster()
		cluster.Close = func() error { return stuck }
		return cluster, nil
	}
	if _, err := search.Random(t.Context(), protocol, search.Options{Trials: 1}); !errors.Is(err, stuck) {
		t.Errorf("got %v", err)
	}
}

func TestWithoutTimeToShrinkTheFailureStillReplays(t *testing.T) {
	protocol := ballot.Flaws{ForgetsVote: true}.Protocol()
	result, err := search.Random(t.Context(), protocol, search.Options{Seed: 1, ShrinkTime: time.Nanosecond})
	if err != nil {
		t.Fatal(err)
	}
	const minimum = 7
	outcome, err := search.Replay(t.Context(), protocol, result.Failure.Run)
	if err != nil || outcome.Violation == nil || len(result.Failure.Run.Moves) <= minimum {
		t.Errorf("%d moves give %+v, %v", len(result.Failure.Run.Moves), outcome.Violation, err)
	}
}

func TestAFailureThatNeverRepeatsIsKeptAsItHappened(t *testing.T) {
	var failed atomic.Bool
	protocol := ballot.Flaws{}.Protocol()
	protocol.Nondeterministic = true
	protocol.Build = func(setup search.Setup) (search.Cluster[ballot.Message], error) {
		cluster := ballot.Flaws{}.NewSystem(setup.Nodes).Cluster()
		cluster.Properties = append(cluster.Properties, search.Always("luck", func() error {
			if cluster.Counts()[0] > 0 && !failed.Swap(true) {
				return errors.New("just once")
			}
			return nil
		}))
		return cluster, nil
	}
	result, err := search.Random(t.Context(), protocol, search.Options{Trials: 10})
	if err != nil {
		t.Fatal(err)
	}
	f := result.Failure
	last := f.Trace[len(f.Trace)-1]
	if f.Property != "luck" || f.Repeated != 0 || len(f.Trace) != f.Run.Setup.Nodes+f.TrialSteps || last.Kind != sim.Deliver || last.Packet.Body.Kind != "grant" {
		t.Errorf("got %+v, which ends with %v", f.Violation, last)
	}
}

func TestAProtocolThatCannotRunIsAnError(t *testing.T) {
	tooFew := func(search.Setup) (search.Cluster[string], error) { return twoPhaseCommit(search.Setup{Nodes: 1}) }
	for want, protocol := range map[string]search.Protocol[string]{"no Build": {}, "Build made 1 nodes": {Build: tooFew}} {
		if _, err := search.Random(t.Context(), protocol, search.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
