package raft_test

import (
	"errors"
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
	w := newWorld(tb, size, raft.Config{Rules: rules, SkipNoOp: true}, sim.Network{Delay: sim.Fixed(5 * ms)})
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

// sent returns message i of the outbox, which must have type M.
func sent[M raft.Message](t *testing.T, env *raft.Env, i int) M {
	t.Helper()
	m, ok := env.Messages[i].Body.(M)
	if !ok {
		t.Fatalf("message %d is a %T, not a %T", i, env.Messages[i].Body, m)
	}
	return m
}

func TestOnlyAnUpToDateCandidateGetsAVoteAndRestartsTheTimer(t *testing.T) {
	for last, want := range map[raft.Position]bool{
		{}: false, {Index: 9, Term: 1}: false, {Index: 2, Term: 2}: false,
		{Index: 3, Term: 2}: true, {Index: 4, Term: 2}: true, {Index: 1, Term: 3}: true,
	} {
		node, env := alone(t, raft.Config{Log: []raft.Entry{{Term: 1}, {Term: 2}, {Term: 2}}})
		must(t, node.Receive(env, 1, raft.RequestVote{Term: 4, CandidateID: 1, LastLogIndex: last.Index, LastLogTerm: last.Term}))
		if reply := sent[raft.RequestVoteReply](t, env, 0); reply.VoteGranted != want || reply.Term != 4 || (len(env.Timers) > 0) != want {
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
		must(t, node.Receive(env, request.from, raft.RequestVote{Term: request.term, CandidateID: request.from}))
		if got := sent[raft.RequestVoteReply](t, env, i).VoteGranted; got != request.want {
			t.Errorf("request %d, %+v: granted = %v", i, request, got)
		}
	}
}

func TestACandidateCountsEachVoterOnceAndOnlyInItsOwnTerm(t *testing.T) {
	node, env := alone(t, raft.Config{})
	for range 2 { // to term 2
		must(t, node.Timeout(env, raft.ElectionTimer))
	}
	for i, reply := range []struct {
		from sim.NodeID
		term raft.Term
		want raft.Role
	}{{3, 2, raft.Candidate}, {3, 2, raft.Candidate}, {1, 1, raft.Candidate}, {1, 2, raft.Leader}} {
		must(t, node.Receive(env, reply.from, raft.RequestVoteReply{Term: reply.term, VoteGranted: true}))
		if node.Role != reply.want {
			t.Errorf("reply %d, %+v, made a %v", i, reply, node.Role)
		}
	}
}

func TestALeaderStaysLeaderUntilItCrashes(t *testing.T) {
	s, nodes := newCluster(t, 5, raft.Rules{})
	must(t, s.Run(t.Context(), 2*time.Second, nil))
	first := nodes[0].Status()
	must(t, s.Run(t.Context(), time.Minute, nil))
	if got := nodes[0].Status(); got != first || first.Leader == sim.Nobody {
		t.Fatalf("without faults %+v became %+v", first, got)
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
		must(t, node.Receive(env, voter, raft.RequestVoteReply{Term: 1, VoteGranted: true}))
	}
	env.Clear()
	must(t, node.Receive(env, 3, raft.AppendEntriesReply{Term: 2}))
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
			if elections.Observe(s.Now(), step.Node, nodes[step.Node].Status()); elections.Check() != nil {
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
	if !breaksSafety(t, raft.Rules{MayVote: func(_, _ sim.NodeID) bool { return true }}) {
		t.Error("voting twice went unnoticed")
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

func TestAMessageThatNoNodeCouldHaveSentIsAnError(t *testing.T) {
	node, env := alone(t, raft.Config{})
	for _, c := range []struct {
		from    sim.NodeID
		message raft.Message
	}{
		{1, nil},
		{1, raft.ClientReply{}},
		{1, &raft.RequestVote{}},
		{5, raft.AppendEntriesReply{}},
		{sim.Outside, raft.RequestVote{}},
		{sim.Outside, raft.ClientRequest{Command: raft.Command{Op: raft.Get + 1}}},
	} {
		if node.Receive(env, c.from, c.message) == nil {
			t.Errorf("accepted %#v from %d", c.message, c.from)
		}
	}
}
