package search_test

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"runtime"
	"testing"

	"example.com/dsx/internal/testkit/ballot"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

func searchBallot(t *testing.T, flaws ballot.Flaws, seed uint64, trials int) *search.Result[ballot.Message] {
	t.Helper()
	sweep, err := search.Random(t.Context(), flaws.Protocol(), search.Options{Seed: seed, Trials: trials})
	if err != nil {
		t.Fatal(err)
	}
	return sweep
}

func TestACorrectProtocolPassesRunsThatCoverEveryFault(t *testing.T) {
	sweep := searchBallot(t, ballot.Flaws{}, 1, 1000)
	if sweep.Failure != nil || sweep.Trials != 1000 {
		t.Fatalf("after %d trials: %+v", sweep.Trials, sweep.Failure)
	}
	for _, count := range sweep.Coverage {
		always := count.Name == "elections" || count.Name == "requests"
		if count.Trials < 25 || count.Total < count.Trials || !always && count.Trials > 950 {
			t.Errorf("%+v: every fault should be in some trials and missing from others", count)
		}
	}
}

func TestEachFlawShrinksToItsKnownMinimum(t *testing.T) {
	for _, c := range []struct {
		protocol     ballot.Flaws
		property     string
		nodes, steps int
	}{
		// Two nodes time out, ask a third and get its grant; it restarts in between.
		{ballot.Flaws{ForgetsVote: true}, "one winner", 3, 7},
		// Two nodes time out and ask one other, whose grant is copied and arrives twice.
		{ballot.Flaws{CountsCopies: true}, "one winner", 5, 10},
		// Two of three nodes restart.
		{ballot.Flaws{StaysIdle: true}, "progress", 3, 2},
		{ballot.Flaws{FailsAudit: true}, "audit", 3, 2},
	} {
		failure := searchBallot(t, c.protocol, 1, 3000).Failure
		if failure == nil {
			t.Fatalf("%+v was not found", c.protocol)
		}
		run := failure.Run
		if failure.Property != c.property || run.Setup.Nodes != c.nodes || len(run.Moves) != c.steps || run.Setup.Settings["idle"] != 1 {
			t.Errorf("%+v broke %q in %d steps with %+v", c.protocol, failure.Property, len(run.Moves), run.Setup)
		}
		if again, err := search.Replay(t.Context(), c.protocol.Protocol(), run); err != nil || !reflect.DeepEqual(again.Trace, failure.Trace) || again.Violation.Property != c.property {
			t.Errorf("%+v: a replay ends in %+v, %v", c.protocol, again.Violation, err)
		}
		if p, err := search.Replay(t.Context(), ballot.Flaws{}.Protocol(), run); err != nil || p.Violation != nil {
			t.Errorf("%+v: without the flaw, the run gives %+v, %v", c.protocol, p.Violation, err)
		}
	}
}

func TestASearchIsTheSameOnAnyNumberOfCores(t *testing.T) {
	on := func(cores int) *search.Result[ballot.Message] {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		return searchBallot(t, ballot.Flaws{ForgetsVote: true}, 9, 2000)
	}
	if one, many := on(1), on(7); !reflect.DeepEqual(one, many) {
		t.Errorf("one core: %+v\nseven: %+v", one, many)
	}
}

func TestASweepSplitsBySeedRange(t *testing.T) {
	whole, head, tail := searchBallot(t, ballot.Flaws{}, 40, 70), searchBallot(t, ballot.Flaws{}, 40, 33), searchBallot(t, ballot.Flaws{}, 73, 37)
	if whole.Steps != head.Steps+tail.Steps {
		t.Errorf("%d steps in all, but %d and %d in the parts", whole.Steps, head.Steps, tail.Steps)
	}
}

func TestTheFirstFailingSeedFailsAloneAndNoneBeforeIt(t *testing.T) {
	flawed := ballot.Flaws{ForgetsVote: true}
	first := searchBallot(t, flawed, 1, 300).Failure.FirstSeed
	if alone, upTo := searchBallot(t, flawed, first, 1), searchBallot(t, flawed, 1, int(first)); alone.Failed != 1 || upTo.Failed != 1 {
		t.Errorf("seed %d: %d failed alone, %d up to it", first, alone.Failed, upTo.Failed)
	}
}

func TestWithholdingMessagesAndNodesMakesNoStall(t *testing.T) {
	run := search.Run[ballot.Message]{Setup: search.Setup{Nodes: 3}, Recover: true}
	for _, step := range []sim.Step{{Kind: sim.Timeout}, {Kind: sim.Crash, Node: 1}, {Kind: sim.Pause, Node: 2}, sim.Split([]sim.NodeID{0}, []sim.NodeID{1})} {
		run.Moves = append(run.Moves, sim.Move[ballot.Message]{Step: step})
	}
	p, err := search.Replay(t.Context(), ballot.Flaws{}.Protocol(), run)
	if err != nil || p.Violation != nil || len(p.Trace) <= 3+len(run.Moves) {
		t.Errorf("got %+v, %v", p.Violation, err)
	}
}

func TestCancellationStopsASearch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := search.Random(ctx, ballot.Flaws{}.Protocol(), search.Options{Trials: 1 << 30}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkTrial(b *testing.B) {
	b.ReportAllocs()
	if _, err := search.Random(b.Context(), ballot.Flaws{}.Protocol(), search.Options{Trials: b.N}); err != nil {
		b.Fatal(err)
	}
}

// fragile is a site of two-phase commit that panics when it is told to commit.
type fragile struct{ sim.Node[string] }

func (f fragile) Receive(env *sim.Env[string], from sim.NodeID, message string) error {
	if message == "commit" {
		panic("no room")
	}
	return f.Node.Receive(env, from, message)
}

func TestANodesPanicIsFoundAndShrunk(t *testing.T) {
	build := func(setup search.Setup) (search.Cluster[string], error) {
		cluster, err := twoPhaseCommit(setup)
		cluster.Nodes[1], cluster.Properties = fragile{cluster.Nodes[1]}, nil
		return cluster, err
	}
	result, err := search.Random(t.Context(), search.Protocol[string]{Build: build, Sizes: []int{2}}, search.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// The steps are begin, prepare, yes and commit.
	panicked, ok := errors.AsType[*search.PanicError](result.Failure.Err)
	if !ok || panicked.Node != 1 || !bytes.Contains(panicked.Stack, []byte("fragile.Receive")) || len(result.Failure.Run.Moves) != 4 {
		t.Errorf("got %+v", result.Failure)
	}
}
