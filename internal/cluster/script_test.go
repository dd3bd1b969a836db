package cluster_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/testkit/ballot"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

func newScript(ctx context.Context, t *testing.T, flaws ballot.Flaws) (*cluster.Script[ballot.Message], *search.Execution[ballot.Message]) {
	t.Helper()
	execution, err := search.NewExecution(flaws.NewSystem(3).Cluster(), sim.Config{Network: sim.Network{Delay: sim.Fixed(time.Millisecond)}})
	if err == nil {
		err = execution.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	return cluster.NewScript(ctx, execution), execution
}

func never() bool { return false }

func TestAScriptKeepsItsFirstErrorAndTakesNoMoreSteps(t *testing.T) {
	script, execution := newScript(t.Context(), t, ballot.Flaws{})
	script.Do(sim.Step{Kind: sim.Start}) // it is running already
	script.Fail(errors.New("later"))
	script.Do(sim.Step{Kind: sim.Crash})
	if script.Await(time.Hour, never) || !errors.Is(script.Err(), sim.ErrImpossible) || execution.Steps != 3 {
		t.Errorf("got %v after %d steps", script.Err(), execution.Steps)
	}
}

func TestAViolationStopsAScriptWithoutAnError(t *testing.T) {
	script, execution := newScript(t.Context(), t, ballot.Flaws{FailsOnGrant: true})
	script.Await(time.Hour, never)
	if script.Fail(errors.New("later")); !script.Stopped() || script.Err() != nil || execution.Violation == nil {
		t.Errorf("got %v and %+v", script.Err(), execution.Violation)
	}
}

func TestAwaitEndsAtItsConditionItsDeadlineOrCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	script, execution := newScript(ctx, t, ballot.Flaws{})
	if script.Await(0, never) || script.Stopped() || execution.Steps != 3 {
		t.Errorf("%d steps by time 0, and %v", execution.Steps, script.Err())
	}
	if !script.Await(time.Hour, func() bool { return execution.Steps >= 5 }) || execution.Steps != 5 {
		t.Errorf("stopped after %d steps, not 5", execution.Steps)
	}
	cancel()
	if script.Await(time.Hour, never); !errors.Is(script.Err(), context.Canceled) {
		t.Errorf("got %v", script.Err())
	}
}

func TestDeliverCopiesDeliversOnlyTheMessagesThatMatch(t *testing.T) {
	script, execution := newScript(t.Context(), t, ballot.Flaws{})
	script.Do(sim.Step{Kind: sim.Timeout})
	var delivered [3]int
	execution.AfterStep = func(move *sim.Move[ballot.Message]) {
		if move.Kind == sim.Deliver {
			delivered[move.Node]++
		}
	}
	script.DeliverCopies(2, func(p sim.Packet[ballot.Message]) bool { return p.To != 2 })
	if script.Stopped() || delivered != [3]int{0, 2, 0} { // the replies were sent too late to match
		t.Errorf("delivered %v, with %v", delivered, script.Err())
	}
}
