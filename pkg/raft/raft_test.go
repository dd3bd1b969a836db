package raft_test

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

const ms = time.Millisecond

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func timed(config raft.Config) raft.Config {
	config.ElectionTimeout, config.Heartbeat = sim.Uniform{Min: 150 * ms, Max: 300 * ms}, 75*ms
	return config
}

func newNode(tb testing.TB, config raft.Config) *raft.Node {
	tb.Helper()
	node, err := raft.NewNode(timed(config))
	must(tb, err)
	return node
}

func newCluster(tb testing.TB, size int, rules raft.Rules) (*sim.Sim[raft.Message], []*raft.Node) {
	tb.Helper()
	w := newWorld(tb, size, raft.Config{Rules: &rules, SkipNoOp: true}, sim.Network{Delay: sim.Fixed(5 * ms)})
	return w.sim, w.servers
}

// alone starts node 0 of five without a simulator.
func alone(t *testing.T, config raft.Config) (*raft.Node, *raft.Env) {
	t.Helper()
	node, env := newNode(t, config), &raft.Env{Nodes: 5, Rand: random.New(1)}
	must(t, node.Start(env))
	env.Clear()
	return node, env
}

func TestOnlyAnUpToDateCandidateGetsAVoteAndRestartsTheTimer(t *testing.T) {
	for last, want := range map[raft.Position]bool{
		{}: false, {Index: 9, Term: 1}: false, {Index: 2, Term: 2}: false,
		{Index: 3, Term: 2}: true, {Index: 4, Term: 2}: true, {Index: 1, Term: 3}: true,
	} {
		node, env := alone(t, raft.Config{Log: []raft.Entry{{Term: 1}, {Term: 2}, {Term: 2}}})
		must(t, node.Receive(env, 1, raft.Message{Kind: raft.VoteRequest, Term: 4, Last: last}))
		if reply := env.Messages[0].Body; reply.Granted != want || reply.Term != 4 || (len(env.Timers) > 0) != want {
			t.Errorf("log ending at %+v: replied %+v with timers %+v, want granted = %v", last, reply, env.Timers, want)
		}
	}
}

func TestANodeVotesForOneCandidatePerTerm(t *testing.T) {
	node, env := alone(t, raft.Config{})
	for i, request := range []struct {
		from sim.NodeID
		term raft.Term
		want bool
	}{{1, 2, true}, {2, 2, false}, {1, 2, true}, {1, 1, false}, {2, 3, true}} {
		must(t, node.Receive(env, request.from, raft.Message{Kind: raft.VoteRequest, Term: request.term}))
		if got := env.Messages[i].Body.Granted; got != request.want {
			t.Errorf("request %d, %+v: granted = %v", i, request, got)
		}
	}
}

func TestARepeatedGrantCountsOnce(t *testing.T) {
	roleAfterRepeat := func(rules raft.Rules) raft.Role {
		node, env := alone(t, raft.Config{Rules: &rules})
		must(t, node.Timeout(env, raft.ElectionTimer))
		for range 2 {
			must(t, node.Receive(env, 1, raft.Message{Kind: raft.VoteReply, Term: 1, Granted: true}))
		}
		return node.Status().Role
	}
	if role := roleAfterRepeat(raft.Rules{}); role != raft.Candidate {
		t.Errorf("two votes of five made a %v", role)
	}
	if role := roleAfterRepeat(raft.Rules{Tally: func(_, grants int) int { return grants }}); role != raft.Leader {
		t.Errorf("counting replies made a %v, so the rule is not used", role)
	}
}

func TestALeaderKeepsOfficeUntilItCrashes(t *testing.T) {
	s, nodes := newCluster(t, 5, raft.Rules{})
	must(t, s.Run(t.Context(), 2*time.Second, nil))
	first := nodes[0].Status()
	must(t, s.Run(t.Context(), time.Minute, nil))
	if got := nodes[0].Status(); got != first || first.Leader == sim.Nobody {
		t.Fatalf("on a calm network %+v became %+v", first, got)
	}
	must(t, s.Apply(sim.Step{Kind: sim.Crash, Node: first.Leader}))
	must(t, s.Run(t.Context(), 2*time.Minute, nil))
	must(t, s.Apply(sim.Step{Kind: sim.Start, Node: first.Leader}))
	must(t, s.Run(t.Context(), 3*time.Minute, nil))
	if got := nodes[first.Leader].Status(); got.Role != raft.Follower || got.Term <= first.Term || got.Leader == sim.Nobody {
		t.Errorf("the old leader came back as %+v", got)
	}
}

func TestALeaderThatHearsOfALaterTermSwapsItsTimers(t *testing.T) {
	node, env := alone(t, raft.Config{})
	must(t, node.Timeout(env, raft.ElectionTimer))
	for _, voter := range []sim.NodeID{1, 2} {
		must(t, node.Receive(env, voter, raft.Message{Kind: raft.VoteReply, Term: 1, Granted: true}))
	}
	env.Clear()
	must(t, node.Receive(env, 3, raft.Message{Kind: raft.AppendReply, Term: 2}))
	if node.Status().Role != raft.Follower || len(env.Timers) != 2 || !env.Timers[0].Stop || env.Timers[1].Timer != raft.ElectionTimer {
		t.Errorf("status %+v, timers %+v", node.Status(), env.Timers)
	}
}

// breaksSafety lets an adversary order messages, fire timers and restart nodes at random.
func breaksSafety(t *testing.T, rules raft.Rules) bool {
	t.Helper()
	s, nodes := newCluster(t, 3, rules)
	var elections raft.Elections
	for seed := range uint64(3000) {
		s.Reset(seed)
		elections.Reset()
		must(t, s.Run(t.Context(), 0, nil))
		r := random.New(seed)
		for range 40 {
			step := sim.Step{Kind: sim.Timeout, Node: sim.NodeID(r.IntN(len(nodes))), Timer: raft.ElectionTimer}
			if packets, choice := s.InFlight(), r.IntN(10); choice == 0 {
				must(t, s.Apply(sim.Step{Kind: sim.Crash, Node: step.Node}))
				step.Kind = sim.Start
			} else if choice > 2 && len(packets) > 0 {
				step = packets[r.IntN(len(packets))].Step(sim.Deliver)
			}
			if err := s.Apply(step); !errors.Is(err, sim.ErrImpossible) {
				must(t, err)
			}
			if elections.Observe(s.Now(), step.Node, nodes[step.Node].Status()) != nil {
				return true
			}
		}
	}
	return false
}

func TestElectionSafetyHoldsUnlessARuleIsBroken(t *testing.T) {
	if breaksSafety(t, raft.Rules{}) {
		t.Error("correct Raft elected two leaders in a term")
	}
	for name, rules := range map[string]raft.Rules{
		"voting twice":       {MayVote: func(_, _ sim.NodeID) bool { return true }},
		"counting old votes": {CountsGrant: func(_, _ raft.Term) bool { return true }},
		"clearing the vote":  {KeepsVote: func(_, _ raft.Term) bool { return false }},
		"losing the vote": {Restore: func(saved raft.Durable) raft.Durable {
			saved.VotedFor = sim.Nobody
			return saved
		}},
	} {
		if !breaksSafety(t, rules) {
			t.Errorf("%s went unnoticed", name)
		}
	}
}

func TestAnUnusableConfigIsRefused(t *testing.T) {
	for _, config := range []raft.Config{
		{Heartbeat: ms},
		{ElectionTimeout: sim.Fixed(ms)},
		{ElectionTimeout: sim.Fixed(ms), Heartbeat: ms, Batch: raft.MaxBatch + 1},
		{ElectionTimeout: sim.Fixed(ms), Heartbeat: ms, CheckQuorum: ms},
	} {
		if _, err := raft.NewNode(config); err == nil {
			t.Errorf("accepted %+v", config)
		}
	}
	if _, err := raft.NewCluster(0, timed(raft.Config{})); err == nil {
		t.Error("made a cluster of no nodes")
	}
}

func TestAMessageKeepsNothingOfWhatTheOutboxHeld(t *testing.T) {
	dirty := appendRequest(9, raft.Position{Index: 9, Term: 9}, 9, 9)
	dirty.Granted, dirty.Round, dirty.Command = true, 9, raft.Command{Value: 9}
	for field, value := range reflect.ValueOf(dirty).Fields() {
		if value.IsZero() {
			t.Fatalf("this test leaves %s clean", field.Name)
		}
	}
	node, env := alone(t, raft.Config{})
	env.Broadcast(dirty)
	env.Clear()
	must(t, node.Timeout(env, raft.ElectionTimer))
	if got, want := env.Messages[0].Body, (raft.Message{Kind: raft.VoteRequest, Term: 1}); got != want {
		t.Errorf("sent %+v, want %+v", got, want)
	}
}

func TestAnElectionInAUsedClusterAllocatesNothing(t *testing.T) {
	s, _ := newCluster(t, 7, raft.Rules{})
	allocations := testing.AllocsPerRun(3, func() {
		s.Reset(1)
		must(t, s.Run(t.Context(), time.Second, nil))
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
