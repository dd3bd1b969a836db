package search_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// reactor is a node without state, which handles every message with one function.
type reactor func(env *sim.Env[any], from sim.NodeID) error

func (reactor) Reset()                                 {}
func (reactor) Start(*sim.Env[any]) error              { return nil }
func (reactor) Timeout(*sim.Env[any], sim.Timer) error { return nil }

func (r reactor) Receive(env *sim.Env[any], from sim.NodeID, _ any) error { return r(env, from) }

// protocol has nodes that all are r, and requests for node 0. Each cluster is then passed to edit.
func (r reactor) protocol(edit func(*search.Cluster[any])) search.Protocol[any] {
	return search.Protocol[any]{Build: func(setup search.Setup) (cluster search.Cluster[any], _ error) {
		for range setup.Nodes {
			cluster.Nodes = append(cluster.Nodes, r)
		}
		cluster.Request = func(*rand.Rand) (sim.NodeID, any, bool) { return 0, nil, true }
		if edit != nil {
			edit(&cluster)
		}
		return cluster, nil
	}}
}

func forwardNil(env *sim.Env[any], from sim.NodeID) error {
	if from == sim.Outside {
		env.Broadcast(nil)
	}
	return nil
}

func TestAnInvalidProtocolIsRefusedWithItsMistake(t *testing.T) {
	with := reactor(forwardNil).protocol
	for want, protocol := range map[string]search.Protocol[any]{
		"no Build":                     {},
		"Sizes has 0":                  {Build: with(nil).Build, Sizes: []int{3, 0}},
		"Timeout is -1ns":              {Build: with(nil).Build, Timeout: -1},
		"it must be from 0 to 1000h":   {Build: with(nil).Build, Timeout: sim.Forever},
		"node 1 of the cluster is nil": with(func(c *search.Cluster[any]) { c.Nodes[1] = nil }),
		`"safe" has no Check`:          with(func(c *search.Cluster[any]) { c.Properties = []search.Property{{Name: "safe"}} }),
		"Request chose node 5": with(func(c *search.Cluster[any]) {
			c.Request = func(*rand.Rand) (sim.NodeID, any, bool) { return 5, nil, true }
		}),
	} {
		if _, err := search.Random(t.Context(), protocol, search.Options{Trials: 10}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMessageMayBeNil(t *testing.T) {
	result, err := search.Random(t.Context(), reactor(forwardNil).protocol(nil), search.Options{Trials: 50})
	if err != nil || result.Failed != 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestUndeclaredNondeterminismIsAnErrorNotAWrongTrace(t *testing.T) {
	var failed atomic.Bool
	once := errors.New("only once")
	protocol := reactor(func(*sim.Env[any], sim.NodeID) error {
		if failed.Swap(true) {
			return nil
		}
		return once
	}).protocol(nil)
	_, err := search.Random(t.Context(), protocol, search.Options{Trials: 10})
	if !errors.Is(err, once) || !strings.Contains(err.Error(), "Protocol.Nondeterministic") {
		t.Errorf("got %v", err)
	}
}

func TestARecoveryThatRunsOutOfStepsSaysSoAndGetsFewReplays(t *testing.T) {
	var runs atomic.Int32
	protocol := reactor(func(env *sim.Env[any], _ sim.NodeID) error {
		env.Broadcast(nil)
		return nil
	}).protocol(func(c *search.Cluster[any]) {
		runs.Add(1)
		c.Properties = []search.Property{search.Eventually("progress", func() error { return errors.New("none") })}
	})
	protocol.Sizes = []int{2}
	result, err := search.Random(t.Context(), protocol, search.Options{Trials: 2})
	if err != nil {
		t.Fatal(err)
	}
	if !errors.Is(result.Failure.Err, search.ErrStepLimit) || runs.Load() > 20 {
		t.Errorf("got %v after %d runs", result.Failure.Err, runs.Load())
	}
}

func TestASettingThatARunOmitsHasItsDefault(t *testing.T) {
	protocol := reactor(func(*sim.Env[any], sim.NodeID) error { return errors.New("refused") }).protocol(nil)
	build := protocol.Build
	protocol.Settings = []search.Setting{{Name: "batch", Default: 8}}
	protocol.Build = func(setup search.Setup) (search.Cluster[any], error) {
		if setup.Settings["batch"] != 8 {
			t.Errorf("Build got %+v", setup)
		}
		return build(setup)
	}
	run := search.Run[any]{Setup: search.Setup{Nodes: 1}, Moves: []sim.Move[any]{{Step: sim.Step{Kind: sim.Submit}}}}
	if outcome, err := search.Replay(t.Context(), protocol, run); err != nil || outcome.Violation == nil {
		t.Errorf("Replay gives %+v, %v", outcome, err)
	}
	short, err := search.Shrink(t.Context(), protocol, run, func(v *search.Violation) (bool, error) { return v != nil, nil })
	if err != nil || len(short.Moves) != 1 {
		t.Errorf("Shrink gives %+v, %v", short, err)
	}
}

func TestMessagesThatMultiplyFailWithoutALivenessProperty(t *testing.T) {
	protocol := reactor(func(env *sim.Env[any], _ sim.NodeID) error {
		env.Broadcast(nil)
		return nil
	}).protocol(func(*search.Cluster[any]) {})
	protocol.Sizes = []int{4}
	result, err := search.Random(t.Context(), protocol, search.Options{Failures: 1, Workers: 1, ShrinkTime: 1})
	if err != nil || result.Failure == nil || result.Failure.Property != search.BoundedSteps {
		t.Errorf("got %+v, %v", result, err)
	}
}
