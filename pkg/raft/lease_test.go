package raft_test

import (
	"slices"
	"testing"
	"time"

	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

// led returns five servers that follow node 0.
func led(t *testing.T, config raft.Config) *world {
	t.Helper()
	w := newWorld(t, 5, config, sim.Network{Delay: sim.Fixed(5 * ms)})
	must(t, w.sim.Run(t.Context(), 0, nil))
	must(t, w.sim.Apply(sim.Step{Kind: sim.Timeout, Timer: raft.ElectionTimer}))
	w.wait(t, time.Second)
	return w
}

func TestPreVoteStopsAReturningNodeFromDeposingTheLeader(t *testing.T) {
	for _, preVote := range []bool{false, true} {
		w := led(t, raft.Config{PreVote: preVote})
		must(t, w.sim.Apply(sim.Split([]sim.NodeID{4})))
		must(t, w.sim.Submit(0, 0, raft.ClientRequest{Command: raft.Command{Op: raft.Put}}))
		w.wait(t, 2*time.Second)
		must(t, w.sim.Apply(sim.Step{Kind: sim.Heal}))
		w.wait(t, 2*time.Second)
		if got := w.servers[4].Status(); (got.Term == 1) != preVote || got.Leader == sim.Nobody {
			t.Errorf("PreVote %v: the node ends as %+v", preVote, got)
		}
	}
}

// No entry is added while the follower is away, so only a lease can refuse it.
func TestALeaseStopsAnUpToDateNodeFromDeposingTheLeader(t *testing.T) {
	const seeds = 100
	for _, skip := range []bool{false, true} {
		deposed := 0
		for seed := range uint64(seeds) {
			w := newWorld(t, 3+int(seed%3), raft.Config{PreVote: true, SkipPreVoteLease: skip}, sim.Network{Delay: sim.Uniform{Min: ms, Max: 10 * ms}})
			w.sim.Reset(seed)
			w.wait(t, 2*time.Second)
			leader, term := w.servers[0].Leader()
			away := (leader + 1) % sim.NodeID(len(w.servers))
			must(t, w.sim.Apply(sim.Split([]sim.NodeID{away})))
			w.wait(t, time.Second)
			must(t, w.sim.Apply(sim.Step{Kind: sim.Heal}))
			w.wait(t, time.Second)
			if its, itsTerm := w.servers[away].Leader(); its != leader || itsTerm != term {
				deposed++
			}
		}
		if (deposed > 0) != skip {
			t.Errorf("SkipPreVoteLease %v: the leader was deposed in %d of %d runs", skip, deposed, seeds)
		}
	}
}

func TestALeaseDoesNotDelayTheElectionAfterALeaderCrashes(t *testing.T) {
	failover := func(seed uint64, skip bool) time.Duration {
		w := newWorld(t, 3+int(seed%3), raft.Config{PreVote: true, SkipPreVoteLease: skip}, sim.Network{Delay: sim.Fixed(5 * ms)})
		w.sim.Reset(seed)
		w.wait(t, 2*time.Second)
		old, term := w.servers[0].Leader()
		must(t, w.sim.Apply(sim.Step{Kind: sim.Crash, Node: old}))
		survivor := w.servers[(int(old)+1)%len(w.servers)]
		waiting := func(sim.Step) bool {
			leader, now := survivor.Leader()
			return leader == sim.Nobody || now == term
		}
		if must(t, w.sim.Run(t.Context(), 5*time.Second, waiting)); waiting(sim.Step{}) {
			t.Fatalf("seed %d: no new leader", seed)
		}
		return w.sim.Now()
	}
	for seed := range uint64(50) {
		if with, without := failover(seed, false), failover(seed, true); with != without {
			t.Errorf("seed %d: the new leader comes at %v with leases and %v without", seed, with, without)
		}
	}
}

func grantsPreVote(t *testing.T, node *raft.Node, env *raft.Env) bool {
	t.Helper()
	env.Clear()
	before := node.Status()
	must(t, node.Receive(env, 2, raft.PreVote{Term: 9, CandidateID: 2, LastLogIndex: 9, LastLogTerm: 8}))
	if after := node.Status(); after != before || len(env.Timers) > 0 {
		t.Errorf("a pre-vote changed %+v to %+v, and set the timers %+v", before, after, env.Timers)
	}
	return sent[raft.PreVoteReply](t, env, 0).VoteGranted
}

func TestALeaderRefusesPreVotes(t *testing.T) {
	for _, skip := range []bool{false, true} {
		leader := led(t, raft.Config{PreVote: true, SkipPreVoteLease: skip}).servers[0]
		if granted := grantsPreVote(t, leader, &raft.Env{Nodes: 5}); granted != skip {
			t.Errorf("SkipPreVoteLease %v: granted = %v", skip, granted)
		}
	}
}

func TestAFollowerRefusesPreVotesUntilItsLeaseEnds(t *testing.T) {
	for name, end := range map[string]func(*raft.Node, *raft.Env) error{
		"the lease timer":    func(n *raft.Node, env *raft.Env) error { return n.Timeout(env, raft.LeaseTimer) },
		"the election timer": func(n *raft.Node, env *raft.Env) error { return n.Timeout(env, raft.ElectionTimer) },
		"a restart":          (*raft.Node).Start,
		"a newer term": func(n *raft.Node, env *raft.Env) error {
			return n.Receive(env, 3, raft.RequestVote{Term: 2, CandidateID: 3})
		},
	} {
		node, env := alone(t, raft.Config{PreVote: true})
		must(t, node.Receive(env, 1, appendEntries(1, raft.Position{}, 0)))
		if grantsPreVote(t, node, env) {
			t.Error("granted right after a heartbeat")
		}
		if must(t, end(node, env)); !grantsPreVote(t, node, env) {
			t.Errorf("refused after %s", name)
		}
	}
}

// customDistribution is a distribution whose least value a Config cannot know.
type customDistribution struct{ sim.Uniform }

func TestALeaseLastsTheShortestElectionTimeout(t *testing.T) {
	for _, c := range []struct {
		timeout     sim.Distribution
		given, want time.Duration // 0 for not given, and for an error
	}{
		{timeout: sim.Uniform{Min: 150 * ms, Max: 300 * ms}, want: 150 * ms},
		{timeout: sim.Exponential{Min: 200 * ms, Mean: 300 * ms}, want: 200 * ms},
		{timeout: customDistribution{sim.Fixed(time.Second)}, given: time.Second, want: time.Second},
		{timeout: customDistribution{sim.Fixed(time.Second)}},
	} {
		node, err := raft.NewNode(raft.Config{ElectionTimeout: c.timeout, MinElectionTimeout: c.given, Heartbeat: 50 * ms, PreVote: true})
		if (err != nil) != (c.want == 0) {
			t.Fatalf("%+v: error %v", c, err)
		} else if err != nil {
			continue
		}
		env := &raft.Env{Nodes: 3, Rand: random.New(1)}
		must(t, node.Receive(env, 1, appendEntries(1, raft.Position{}, 0)))
		var want raft.Env
		if want.SetTimer(raft.LeaseTimer, c.want); !slices.Contains(env.Timers, want.Timers[0]) {
			t.Errorf("%+v: timers %+v", c, env.Timers)
		}
	}
}

func TestCheckQuorumMakesALeaderWithoutAMajorityStepDown(t *testing.T) {
	for period, want := range map[time.Duration]bool{0: true, 150 * ms: false} {
		w := led(t, raft.Config{CheckQuorum: period})
		must(t, w.sim.Apply(sim.Split([]sim.NodeID{0, 1})))
		w.wait(t, 300*ms)
		if got := w.servers[0].Status(); (got.Role == raft.Leader) != want {
			t.Errorf("CheckQuorum %v: the leader ends as %+v", period, got)
		}
	}
}

func TestAFollowerIgnoresCandidatesUntilItsLeaseEnds(t *testing.T) {
	node, env := alone(t, raft.Config{CheckQuorum: 150 * ms})
	must(t, node.Receive(env, 1, appendEntries(1, raft.Position{}, 0)))
	for _, want := range []int{0, 2} {
		env.Clear()
		must(t, node.Receive(env, 2, raft.PreVote{Term: 2, CandidateID: 2}))
		must(t, node.Receive(env, 2, raft.RequestVote{Term: 2, CandidateID: 2}))
		if len(env.Messages) != want || want > 0 && (!sent[raft.PreVoteReply](t, env, 0).VoteGranted || !sent[raft.RequestVoteReply](t, env, 1).VoteGranted) {
			t.Errorf("replied %+v, want %d grants", env.Messages, want)
		}
		must(t, node.Timeout(env, raft.LeaseTimer))
	}
}

// The leader reaches only node 1, whose log it keeps ahead of those of nodes 2 and 3. Node 4 is down.
func TestALeaderWithOneFollowerStallsPreVoteUntilCheckQuorumIsOn(t *testing.T) {
	for period, want := range map[time.Duration]int{0: 0, 150 * ms: 1} {
		w := led(t, raft.Config{PreVote: true, CheckQuorum: period})
		for _, step := range []sim.Step{{Kind: sim.Crash, Node: 4}, {Kind: sim.Cut, Peer: 2}, {Kind: sim.Cut, Peer: 3}} {
			must(t, w.sim.Apply(step))
		}
		put := w.call(raft.Put, 1)
		for range 10 {
			w.offer(t, put)
			w.wait(t, time.Second)
		}
		if w.answered != want {
			t.Errorf("CheckQuorum %v: %d answers, want %d", period, w.answered, want)
		}
	}
}
