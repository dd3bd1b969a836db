package raft_test

import (
	"slices"
	"testing"
	"time"

	"example.com/dsx/pkg/consistency"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

const linearizability raft.Property = "linearizability"

// world is a cluster watched by the checkers. Each command has a client of its own.
type world struct {
	sim       *sim.Sim[raft.Message]
	servers   []*raft.Node
	safety    raft.Safety
	violation *raft.Violation

	commands []raft.Command
	history  consistency.History
	answered int
}

func newWorld(tb testing.TB, size int, config raft.Config, network sim.Network) *world {
	tb.Helper()
	servers, err := raft.NewCluster(size, timed(config))
	must(tb, err)
	s, err := sim.New(sim.Config{Network: network}, servers)
	must(tb, err)
	return &world{sim: s, servers: servers, history: consistency.History{Timed: true}}
}

func (w *world) moment() int64 { return int64(len(w.commands) + w.answered) }

// call begins an operation, which counts as crashed until it is answered.
func (w *world) call(op raft.Op, value int32) raft.Command {
	client, now := len(w.commands), w.moment()
	called := consistency.Op{Call: now, Return: now, Process: int32(client), Kind: consistency.Read, Outcome: consistency.Crashed}
	if op == raft.Put {
		called.Kind, called.Value = consistency.Write, consistency.Value(value)
	}
	w.history.Ops = append(w.history.Ops, called)
	w.commands = append(w.commands, raft.Command{Op: op, Value: value, Client: uint16(client), Seq: 1})
	return w.commands[client]
}

// offer sends a command to every node. More than one may take itself for the leader.
func (w *world) offer(tb testing.TB, command raft.Command) {
	tb.Helper()
	for id := range sim.NodeID(len(w.servers)) {
		if w.sim.Up(id) {
			must(tb, w.sim.Submit(0, id, raft.ClientRequest{Command: command}))
			w.observe(sim.Step{Kind: sim.Submit, Node: id})
		}
	}
}

func (w *world) observe(step sim.Step) bool {
	if w.violation == nil && step.Kind.RunsNode() {
		w.violation = w.safety.Observe(w.sim.Now(), step.Node, w.servers[step.Node].View())
	}
	for _, message := range w.sim.Replies() {
		reply, _ := message.(raft.ClientReply)
		if op := &w.history.Ops[reply.Command.Client]; reply.Success && op.Outcome != consistency.OK {
			op.Return, op.Value, op.Outcome = w.moment(), consistency.Value(reply.Command.Value), consistency.OK
			w.answered++
		}
	}
	return w.violation == nil
}

func (w *world) wait(tb testing.TB, d time.Duration) {
	tb.Helper()
	must(tb, w.sim.Run(tb.Context(), w.sim.Now()+d, w.observe))
}

// runWithFaults runs clients under random faults, then without any, and returns the property that broke, if any.
func runWithFaults(t *testing.T, seed uint64, rules raft.Rules) (*world, raft.Property) {
	t.Helper()
	r := random.New(seed)
	size := []int{1, 2, 3, 3, 3, 3, 5, 5}[r.IntN(8)]
	w := newWorld(t, size, raft.Config{
		Batch: 1 << r.IntN(4), EmptyHeartbeats: r.IntN(2) == 0, SkipNoOp: r.IntN(2) == 0,
		PreVote: r.IntN(3) == 0, CheckQuorum: time.Duration(r.IntN(3)/2) * 150 * ms, Rules: rules,
	}, sim.Network{Delay: sim.Exponential{Min: ms, Mean: time.Duration(2+r.IntN(40)) * ms}, Loss: r.Float64() / 4, Duplication: r.Float64() / 4})
	w.sim.Reset(seed)
	w.wait(t, 0)
	for value := range int32(60) {
		step := sim.Step{Kind: sim.Timeout, Node: sim.NodeID(r.IntN(size)), Timer: raft.ElectionTimer}
		switch r.IntN(8) {
		case 0:
			step.Kind = sim.Restart
		case 1:
			step = sim.Split([]sim.NodeID{step.Node})
		case 2:
			if len(w.commands) > 0 { // a retry
				w.offer(t, w.commands[max(0, len(w.commands)-1-r.IntN(3))])
			}
			continue
		case 3:
			step.Kind = sim.Heal
		case 4, 5:
			w.offer(t, w.call(raft.Put+raft.Op(r.IntN(2)), value+1))
			continue
		}
		if step.Kind != sim.Timeout || w.sim.TimerSet(step.Node, step.Timer) {
			must(t, w.sim.Apply(step))
			w.observe(step)
		}
		w.wait(t, time.Duration(r.IntN(120))*ms)
	}
	must(t, w.sim.Apply(sim.Step{Kind: sim.Heal}))
	must(t, w.sim.SetNetwork(sim.Network{Delay: sim.Fixed(ms)}))
	w.wait(t, time.Second)
	w.call(raft.Put, 61) // without a no-op, a new leader commits nothing until it has a command
	for _, command := range w.commands {
		w.offer(t, command)
	}
	w.wait(t, time.Second)
	if w.violation != nil {
		return w, w.violation.Property
	}
	result, err := consistency.Check(t.Context(), &w.history, consistency.Linearizable, consistency.Options{})
	must(t, err)
	if result.Verdict != consistency.Holds {
		return w, linearizability
	}
	return w, ""
}

func TestRaftIsSafeUnderFaultsAndAnswersEveryoneAfterThem(t *testing.T) {
	answered, truncations := 0, 0
	for seed := range uint64(1500) {
		w, broken := runWithFaults(t, seed, raft.Rules{})
		if broken != "" || w.answered != len(w.commands) {
			t.Fatalf("seed %d: broke %q (%v), and answered %d of %d", seed, broken, w.violation, w.answered, len(w.commands))
		}
		answered += w.answered
		for _, server := range w.servers {
			state, first := server.View(), w.servers[0].View()
			truncations += state.Truncations
			if state.CommitIndex != first.CommitIndex || !slices.Equal(state.Log[:state.CommitIndex], first.Log[:first.CommitIndex]) || server.Value(0) != w.servers[0].Value(0) {
				t.Fatalf("seed %d: servers end as %+v and %+v", seed, first, state)
			}
		}
	}
	if answered < 10_000 || truncations < 100 {
		t.Errorf("only %d answers and %d truncations", answered, truncations)
	}
}

func TestBreakingARuleOfReplicationBreaksAProperty(t *testing.T) {
	for name, flaw := range map[string]struct {
		rules  raft.Rules
		breaks raft.Property
	}{
		"UpToDate":  {raft.Rules{UpToDate: func(c, v raft.Position) bool { return c.Index >= v.Index }}, raft.LeaderCompleteness},
		"MayCommit": {raft.Rules{MayCommit: func(_, _ raft.Term) bool { return true }}, raft.LeaderCompleteness},
		"IsRepeat":  {raft.Rules{IsRepeat: func(_, _ uint32) bool { return false }}, linearizability},
	} {
		found := false
		for seed := uint64(0); seed < 20_000 && !found; seed++ {
			_, broken := runWithFaults(t, seed, flaw.rules)
			if found = broken == flaw.breaks; found {
				t.Logf("%s: seed %d", name, seed)
			}
		}
		if !found {
			t.Errorf("a wrong %s never broke %s", name, flaw.breaks)
		}
	}
}
