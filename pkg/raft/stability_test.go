package raft_test

import (
	"testing"
	"time"

	"example.com/dsx/pkg/raft"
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
		must(t, w.sim.Submit(0, 0, raft.Request(raft.Command{Op: raft.Put})))
		w.wait(t, 2*time.Second)
		must(t, w.sim.Apply(sim.Step{Kind: sim.Heal}))
		w.wait(t, 2*time.Second)
		if got := w.servers[4].Status(); (got.Term == 1) != preVote || got.Leader == sim.Nobody {
			t.Errorf("PreVote %v: the node ends as %+v", preVote, got)
		}
	}
}

func TestCheckQuorumMakesALeaderWithoutAMajorityResign(t *testing.T) {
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
	must(t, node.Receive(env, 1, appendRequest(1, raft.Position{}, 0)))
	for _, want := range []int{0, 2} {
		env.Clear()
		for _, kind := range []raft.Kind{raft.PreVoteRequest, raft.VoteRequest} {
			must(t, node.Receive(env, 2, raft.Message{Kind: kind, Term: 2}))
		}
		if len(env.Messages) != want || want > 0 && (!env.Messages[0].Body.Granted || !env.Messages[1].Body.Granted) {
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
