package raft_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

const (
	tick          = 100 * time.Millisecond
	electionTicks = 10
)

// driven is a follower of node 0 among three, whose ticks and messages the test supplies.
type driven struct {
	*raft.Ticked
	t   *testing.T
	env *raft.Env
}

func drive(t *testing.T, seed uint64) driven {
	t.Helper()
	node, err := raft.NewTicked(raft.TickedConfig{Tick: tick, ElectionTicks: electionTicks, Established: true})
	must(t, err)
	d := driven{Ticked: node, t: t, env: &raft.Env{Self: 1, Nodes: 3, Rand: random.New(seed)}}
	must(t, node.Start(d.env))
	return d
}

func (d driven) tick() (sent bool) {
	d.env.Clear()
	must(d.t, d.Timeout(d.env, 0))
	return len(d.env.Messages) > 0
}

func (d driven) hear(from sim.NodeID, m raft.Message) (answered bool) {
	d.env.Clear()
	must(d.t, d.Receive(d.env, from, m))
	return len(d.env.Messages) > 0
}

// wait counts the ticks until the node asks for votes.
func (d driven) wait() int {
	ticks := 1
	for !d.tick() {
		ticks++
	}
	return ticks
}

func TestTickedWaitsTenToNineteenTicksAndKeepsItsDraw(t *testing.T) {
	waits := map[int]bool{}
	for seed := range uint64(100) {
		d := drive(t, seed)
		d.tick()
		d.hear(0, raft.AppendEntries{Term: 1, LeaderID: 0})
		first := d.wait()
		if fresh, again := drive(t, seed).wait(), d.wait(); first != fresh || again != first {
			t.Fatalf("waited %d ticks at first, %d after a heartbeat and %d as pre-candidate", fresh, first, again)
		}
		waits[first] = true
	}
	if got := slices.Sorted(maps.Keys(waits)); !slices.Equal(got, []int{10, 11, 12, 13, 14, 15, 16, 17, 18, 19}) {
		t.Errorf("waits = %v", got)
	}
}

func TestTickedDrawsAgainInANewTermOrRole(t *testing.T) {
	for name, event := range map[string]func(driven){
		"a new term":     func(d driven) { d.hear(2, raft.AppendEntries{Term: 2, LeaderID: 2}) },
		"a leader heard": func(d driven) { d.hear(0, raft.AppendEntries{Term: 1, LeaderID: 0}) },
		"a lost pre-vote": func(d driven) {
			d.hear(0, raft.PreVoteReply{Term: 1})
			d.hear(2, raft.PreVoteReply{Term: 1})
		},
	} {
		changed := 0
		for seed := range uint64(50) {
			d := drive(t, seed)
			first := d.wait()
			if event(d); d.wait() != first {
				changed++
			}
		}
		if changed < 35 {
			t.Errorf("%s changed %d of 50 timeouts, want about 45", name, changed)
		}
	}
}

func TestTickedIgnoresCandidatesForTenTicks(t *testing.T) {
	d := drive(t, 1)
	for elapsed := range electionTicks + 1 {
		if answered := d.hear(2, raft.PreVote{Term: 2, CandidateID: 2}); answered != (elapsed == electionTicks) {
			t.Errorf("after %d ticks, answered = %v", elapsed, answered)
		}
		d.tick()
	}
}

func TestTickedMissesTheTicksOfAPauseAndKeepsItsPhase(t *testing.T) {
	d := drive(t, 1)
	phase := d.env.Timers[0].After
	d.env.Now = phase + time.Minute + 30*time.Millisecond
	if d.tick() {
		t.Error("one late tick started an election")
	}
	if next := d.env.Timers[0].After; next != 70*time.Millisecond {
		t.Errorf("the next tick is in %v", next)
	}
}

func TestTickedClusterElectsALeaderThatStepsDownWhenCutOff(t *testing.T) {
	nodes := make([]*raft.Ticked, 3)
	for i := range nodes {
		var err error
		nodes[i], err = raft.NewTicked(raft.TickedConfig{Tick: tick, ElectionTicks: electionTicks})
		must(t, err)
	}
	world, err := sim.New(sim.Config{Network: sim.Network{Delay: sim.Fixed(time.Millisecond)}}, nodes)
	must(t, err)
	must(t, world.Run(t.Context(), 10*time.Second, nil))
	first, term := nodes[0].Leader()
	if first == sim.Nobody {
		t.Fatal("nobody was elected")
	}
	must(t, world.Apply(sim.Split([]sim.NodeID{first})))
	must(t, world.Run(t.Context(), 20*time.Second, nil))
	if state := nodes[first].View(); state.Role == raft.Leader || state.Term != term {
		t.Errorf("the leader that was cut off in term %d is %+v", term, state.Status)
	}
	if next, _ := nodes[(first+1)%3].Leader(); next == first || next == sim.Nobody {
		t.Errorf("the others follow %d", next)
	}
}
