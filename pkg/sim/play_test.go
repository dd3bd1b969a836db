package sim_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"example.com/dsx/pkg/sim"
)

func TestAScriptStopsWhereItIsTold(t *testing.T) {
	script := []sim.Move[int]{
		{Step: sim.Step{Kind: sim.Submit}, Request: 7},
		{Step: sim.Step{At: time.Second, Kind: sim.Cut, Peer: 1}},
		{Step: sim.Step{At: 2 * time.Second, Kind: sim.Heal}},
	}
	all := []string{"0s: submit at node 0", "1s: cut between nodes 0 and 1", "2s: heal"}
	for _, c := range []struct {
		until time.Duration
		last  sim.Kind
		moves int
	}{{time.Minute, 0, 3}, {time.Second, 0, 2}, {time.Minute, sim.Submit, 1}, {time.Minute, sim.Start, 0}} {
		var seen []string
		must(t, chat(t, rough, 2, chatter{}).Play(t.Context(), script, c.until, func(step sim.Step) bool {
			if step.Kind == sim.Submit || step.Kind.ChangesLinks() {
				seen = append(seen, step.String())
			}
			return step.Kind != c.last
		}))
		if !slices.Equal(seen, all[:c.moves]) {
			t.Errorf("%+v: took %q", c, seen)
		}
	}
}

func TestAScriptThatCannotBePlayedIsAnError(t *testing.T) {
	crash := sim.Move[int]{Step: sim.Step{At: time.Second, Kind: sim.Crash}}
	s := chat(t, rough, 2, chatter{})
	if err := s.Play(t.Context(), []sim.Move[int]{crash, {Step: sim.Step{Kind: sim.Heal}}}, time.Minute, nil); err == nil || s.Now() != 0 {
		t.Errorf("a script out of order gave %v, at %v", err, s.Now())
	}
	if err := s.Play(t.Context(), []sim.Move[int]{crash, crash}, time.Minute, nil); !errors.Is(err, sim.ErrImpossible) {
		t.Errorf("crashing twice gave %v", err)
	}
}

func TestARequestNeedNotWaitForTheNodesToBeStarted(t *testing.T) {
	heard := 0
	s := chat(t, sim.Config{Down: []sim.NodeID{2}}, 3, chatter{onReceive: func(*sim.Env[int]) error {
		heard++
		return nil
	}})
	must(t, s.Submit(0, 0, 7))
	if heard != 1 || !s.Up(1) || s.Up(2) {
		t.Errorf("%d requests were heard; nodes 1 and 2 are up: %v, %v", heard, s.Up(1), s.Up(2))
	}
}
