package paxos

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

var testRetry = sim.Uniform{Min: 150 * time.Millisecond, Max: 300 * time.Millisecond}

// rig is a cluster that a test drives step by step.
type rig struct {
	t         *testing.T
	world     *sim.Sim[Message]
	nodes     []*Node
	checker   *Checker
	violation *Violation
	ballots   int
}

func newRig(t *testing.T, size int, config Config) *rig {
	t.Helper()
	config.Retry = testRetry
	r := &rig{t: t}
	var err error
	r.nodes, err = NewCluster(size, config)
	r.must(err)
	r.world, err = sim.New[Message](sim.Config{Network: sim.Network{Delay: sim.Fixed(time.Millisecond)}}, r.nodes)
	r.must(err)
	r.checker = NewChecker(r.nodes[0])
	r.run(0)
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) observe(step sim.Step) bool {
	events := r.nodes[step.Node].Events()
	if slices.ContainsFunc(events, func(e Event) bool { return e.Action == Began }) {
		r.ballots++
	}
	if violation := r.checker.Observe(step.Node, events); r.violation == nil {
		r.violation = violation
	}
	return true
}

func (r *rig) run(span time.Duration) {
	r.must(r.world.Run(r.t.Context(), r.world.Now()+span, r.observe))
}

func (r *rig) apply(step sim.Step) {
	r.must(r.world.Apply(step))
	r.observe(step)
}

func (r *rig) submit(to sim.NodeID, value Value) {
	r.must(r.world.Submit(0, to, Request{Value: value}))
	r.observe(sim.Step{Node: to})
}

// deliver hands over what is in flight from one node to another, of the given kind.
func (r *rig) deliver(kind string, from, to sim.NodeID) {
	for _, packet := range r.world.InFlight() {
		if packet.Body.Kind() == kind && packet.From == from && packet.To == to {
			r.apply(packet.Step(sim.Deliver))
		}
	}
}

// takeRandomSteps takes steps with no regard for time, until a property breaks.
func (r *rig) takeRandomSteps(draw *rand.Rand, steps int) {
	for i := 0; i < steps && r.violation == nil; i++ {
		id, flight, roll := sim.NodeID(draw.IntN(len(r.nodes))), r.world.InFlight(), draw.IntN(100)
		switch timer := sim.Timer(draw.IntN(2)); {
		case roll < 10:
			r.submit(id, Value(fmt.Sprint("v", i)))
		case roll < 13:
			r.apply(sim.Step{Kind: sim.Restart, Node: id})
		case roll < 22 && r.world.TimerSet(id, timer):
			r.apply(sim.Step{Kind: sim.Timeout, Node: id, Timer: timer})
		case len(flight) > 0:
			kinds := []sim.Kind{sim.Deliver, sim.Deliver, sim.Deliver, sim.Deliver, sim.Drop, sim.Drop, sim.Duplicate}
			r.apply(flight[draw.IntN(len(flight))].Step(kinds[draw.IntN(len(kinds))]))
		}
	}
}

func (r *rig) log(id sim.NodeID) (values []Value) {
	for slot := range r.nodes[id].Status().FirstUnlearned {
		value, _ := r.nodes[id].Learned(slot)
		values = append(values, value)
	}
	return values
}

func TestAnyIntersectingQuorumsSurviveFaultsAndThenDecide(t *testing.T) {
	for trial := range uint64(300) {
		draw := random.New(1, trial)
		nodes := 1 + draw.IntN(5)
		phase1 := 1 + draw.IntN(nodes)
		config := Config{Multi: trial%2 == 0, Quorums: Quorums{Phase1: phase1, Phase2: nodes + 1 - phase1}}
		config.Thrifty, config.VoteLast = trial%3 == 0, trial%5 < 2
		r := newRig(t, nodes, config)
		r.takeRandomSteps(draw, 200)
		r.run(2 * time.Second)
		r.submit(0, "last")
		r.run(2 * time.Second)
		want := r.log(0)
		if r.violation != nil || len(want) == 0 || config.Multi && want[len(want)-1] != "last" {
			t.Fatalf("trial %d, %+v: violation %v, log %q", trial, config, r.violation, want)
		}
		for id := range sim.NodeID(nodes) {
			if got := r.log(id); !slices.Equal(got, want) {
				t.Fatalf("trial %d, %+v: node %d learned %q, and node 0 %q", trial, config, id, got, want)
			}
		}
	}
}

func TestTheCheckerCatchesEachProperty(t *testing.T) {
	invent := Rules{Choose: func(Value, []Proposal) Value { return "invented" }}
	for _, c := range []struct {
		config Config
		want   Property
	}{
		{Config{Rules: invent}, Validity},
		{Config{Rules: invent, Multi: true}, Validity},
		{Config{Rules: Rules{Choose: func(Value, []Proposal) Value { return NoOp }}}, Validity},
		{Config{Rules: Rules{Choose: func(own Value, _ []Proposal) Value { return own }}}, Agreement},
		{Config{Quorums: Quorums{Phase1: 1, Phase2: 2}}, Agreement},
		{Config{Quorums: Quorums{Phase1: 2, Phase2: 1}, Multi: true}, Agreement},
	} {
		var found *Violation
		for trial := uint64(0); trial < 200 && found == nil; trial++ {
			r := newRig(t, 3, c.config)
			r.takeRandomSteps(random.New(2, trial), 200)
			found = r.violation
		}
		if found == nil || found.Property != c.want {
			t.Errorf("%+v: found %v, want a violation of %s", c.config, found, c.want)
		}
	}
}

func TestLearningWhatIsNotChosenBreaksAgreement(t *testing.T) {
	checker := newRig(t, 3, Config{}).checker
	vote := Event{Action: Voted, Ballot: 1, Value: "x"}
	// The same acceptor twice is no quorum.
	violation := checker.Observe(0, []Event{{Action: Requested, Value: "x"}, vote, vote, {Action: Learned, Value: "x"}})
	if violation == nil || violation.Error() != `"x" is learned for slot 0, but is not chosen` {
		t.Errorf("got %v", violation)
	}
	if violation = checker.Observe(1, []Event{vote, {Action: Learned, Value: "x"}}); violation != nil {
		t.Errorf("got %v after a second vote", violation)
	}
}

func TestAStableLeaderPreparesOnce(t *testing.T) {
	r := newRig(t, 5, Config{Multi: true})
	var want []Value
	for i := range 100 {
		want = append(want, Value(fmt.Sprint("v", i)))
		r.submit(sim.NodeID(i%5), want[i])
		r.run(100 * time.Millisecond)
	}
	if got := r.log(4); r.ballots != 1 || !slices.Equal(got, want) {
		t.Errorf("%d ballots, log %q", r.ballots, got)
	}
}

func TestANewLeaderFillsAGapWithNoOp(t *testing.T) {
	r := newRig(t, 3, Config{Multi: true})
	r.submit(0, "lost")
	r.deliver("prepare", 0, 1)
	r.deliver("promise", 1, 0)
	for _, packet := range r.world.InFlight() {
		r.apply(packet.Step(sim.Drop))
	}
	r.submit(0, "kept")
	r.deliver("accept", 0, 1)
	r.apply(sim.Step{Kind: sim.Crash, Node: 0})
	r.run(time.Second)
	if got := r.log(2); r.violation != nil || !slices.Equal(got, []Value{NoOp, "kept"}) {
		t.Errorf("violation %v, log %q", r.violation, got)
	}
}

func TestARestartedProposerUsesANewBallot(t *testing.T) {
	r := newRig(t, 3, Config{})
	r.submit(1, "x")
	r.apply(sim.Step{Kind: sim.Restart, Node: 1})
	r.submit(1, "y")
	if got := r.nodes[1].Status().Ballot; got != 5 {
		t.Errorf("the second ballot of the second of three nodes is %d, want 5", got)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, c := range []struct {
		size   int
		config Config
	}{
		{0, Config{Retry: testRetry}},
		{MaxNodes + 1, Config{Retry: testRetry}},
		{3, Config{}},
		{3, Config{Retry: testRetry, Quorums: Quorums{Phase1: 4}}},
		{3, Config{Retry: testRetry, Quorums: Quorums{Phase2: -1}}},
	} {
		if _, err := NewCluster(c.size, c.config); err == nil || !strings.HasPrefix(err.Error(), "paxos: ") {
			t.Errorf("%+v: error %v", c, err)
		}
	}
}

func TestBadMessagesAreRefused(t *testing.T) {
	for _, m := range []Message{nil, Request{Value: NoOp}, &Request{Value: "x"}} {
		if err := newRig(t, 3, Config{}).world.Submit(0, 0, m); err == nil {
			t.Errorf("%#v is accepted", m)
		}
	}
}
