package raft_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

func logOf(terms ...raft.Term) []raft.Entry {
	log := make([]raft.Entry, len(terms))
	for i, term := range terms {
		log[i].Term = term
	}
	return log
}

func appendRequest(term raft.Term, previous raft.Position, commit raft.Index, entries ...raft.Term) raft.Message {
	m := raft.Message{Kind: raft.AppendRequest, Term: term, Last: previous, Index: commit}
	m.SetEntries(logOf(entries...))
	return m
}

func acknowledge(t *testing.T, leader *raft.Node, env *raft.Env, index raft.Index, round uint32, followers ...sim.NodeID) {
	t.Helper()
	for _, from := range followers {
		must(t, leader.Receive(env, from, raft.Message{Kind: raft.AppendReply, Term: leader.Status().Term, Granted: true, Index: index, Round: round}))
	}
}

// elected is node 0 of five, just after it has won.
func elected(t *testing.T, config raft.Config) (*raft.Node, *raft.Env) {
	t.Helper()
	node, env := alone(t, config)
	must(t, node.Timeout(env, raft.ElectionTimer))
	env.Clear()
	for _, voter := range []sim.NodeID{1, 2} {
		must(t, node.Receive(env, voter, raft.Message{Kind: raft.VoteReply, Term: node.Status().Term, Granted: true}))
	}
	return node, env
}

func TestALeaderRepairsTheLogsOfFigure7InARefusalPerTerm(t *testing.T) {
	logs := [][]raft.Entry{
		logOf(1, 1, 1, 4, 4, 5, 5, 6, 6, 6),
		logOf(1, 1, 1, 4, 4, 5, 5, 6, 6),
		logOf(1, 1, 1, 4),
		logOf(1, 1, 1, 4, 4, 5, 5, 6, 6, 6, 6),
		logOf(1, 1, 1, 4, 4, 5, 5, 6, 6, 6, 7, 7),
		logOf(1, 1, 1, 4, 4, 4, 4),
		logOf(1, 1, 1, 2, 2, 2, 3, 3, 3, 3, 3),
	}
	for _, batch := range []int{1, 2, raft.MaxBatch} {
		nodes := make([]*raft.Node, len(logs))
		for i, log := range logs {
			nodes[i] = newNode(t, raft.Config{Log: log, Batch: batch})
		}
		s, err := sim.New(sim.Config{Network: sim.Network{Delay: sim.Fixed(ms)}}, nodes)
		must(t, err)
		must(t, s.Run(t.Context(), 0, nil))
		for range 2 { // to term 8
			must(t, s.Apply(sim.Step{Kind: sim.Timeout, Timer: raft.ElectionTimer}))
		}
		var trace sim.Trace[raft.Message]
		s.Record(&trace)
		must(t, s.Run(t.Context(), 100*ms, nil))
		refusals := make([]int, len(nodes))
		for _, event := range trace {
			if m := event.Packet.Body; m.Kind == raft.AppendReply && !m.Granted {
				refusals[event.Packet.From]++
			} else if len(m.Entries()) > batch {
				t.Errorf("a batch of %d holds %d entries", batch, len(m.Entries()))
			}
		}
		if want := []int{0, 1, 1, 0, 0, 2, 2}; !slices.Equal(refusals, want) {
			t.Errorf("batch %d: refusals %v, want %v", batch, refusals, want)
		}
		for i, node := range nodes {
			if state := node.State(); !slices.Equal(state.Log, slices.Concat(logs[0], logOf(8))) || state.Commit != 11 {
				t.Errorf("batch %d: node %d ends as %+v", batch, i, state)
			}
		}
	}
}

func TestAnOldEntryOnAMajorityWaitsForOneOfTheLeadersTerm(t *testing.T) {
	node, env := elected(t, raft.Config{Log: logOf(1)})
	for index, want := range []int{0, 0, 2} {
		if acknowledge(t, node, env, raft.Index(index), 0, 1, 2); node.State().Commit != want {
			t.Errorf("with %d entries on a majority, %d are committed", index, node.State().Commit)
		}
	}
}

func TestALateHeartbeatNeitherCutsNorCommitsWhatItDoesNotCover(t *testing.T) {
	node, env := alone(t, raft.Config{Log: logOf(1, 1, 1)})
	must(t, node.Receive(env, 1, appendRequest(2, raft.Position{Index: 1, Term: 1}, 3)))
	must(t, node.Receive(env, 1, appendRequest(2, raft.Position{}, 3)))
	if state := node.State(); len(state.Log) != 3 || state.Commit != 1 {
		t.Errorf("state %+v", state)
	}
}

func TestCuttingALogLeavesMessagesInFlightAsTheyWere(t *testing.T) {
	node, env := elected(t, raft.Config{})
	sent := env.Messages[0].Body
	must(t, node.Receive(env, 1, appendRequest(2, raft.Position{}, 0, 2)))
	if state := node.State(); !slices.Equal(state.Log, logOf(2)) || state.Truncations != 1 || !slices.Equal(sent.Entries(), logOf(1)) {
		t.Errorf("state %+v, and the message holds %v", state, sent.Entries())
	}
}

func TestNeitherAResetNorALossOnRestartOverwritesWhatWasSent(t *testing.T) {
	losesLog := &raft.Rules{Restore: func(saved raft.Durable) raft.Durable {
		saved.Log = saved.Log[:0]
		return saved
	}}
	for _, reset := range []bool{false, true} {
		node, env := elected(t, raft.Config{Rules: losesLog})
		sent := env.Messages[0].Body
		if reset {
			node.Reset()
		}
		must(t, node.Start(env))
		must(t, node.Receive(env, 1, appendRequest(2, raft.Position{}, 0, 2)))
		if log := node.State().Log; !slices.Equal(log, logOf(2)) || !slices.Equal(sent.Entries(), logOf(1)) {
			t.Errorf("reset %v: the log is %v, and the message holds %v", reset, log, sent.Entries())
		}
	}
}

func TestAnEmptyHeartbeatSendsWhatIsMissingOnlyAfterTheReply(t *testing.T) {
	node, env := elected(t, raft.Config{EmptyHeartbeats: true})
	env.Clear()
	must(t, node.Timeout(env, raft.HeartbeatTimer))
	acknowledge(t, node, env, 0, 0, 1, 1)
	var sizes []int
	for _, m := range env.Messages {
		sizes = append(sizes, len(m.Body.Entries()))
	}
	if !slices.Equal(sizes, []int{0, 0, 0, 0, 1}) {
		t.Errorf("sent messages of %v entries", sizes)
	}
}

func TestAReadWaitsForANewRoundAndForTheLeadersFirstCommit(t *testing.T) {
	for _, skip := range []bool{false, true} {
		written := []raft.Entry{{Term: 1, Command: raft.Command{Op: raft.Put, Key: 3, Value: 42}}}
		node, env := elected(t, raft.Config{Log: written, SkipNoOp: skip})
		for i, step := range []struct {
			seq   uint32 // of a new read, or 0
			index raft.Index
			round uint32
			want  int // answers
		}{{1, 1, 1, 0}, {0, 2, 1, 1}, {2, 2, 1, 0}, {0, 2, 2, 1}} {
			env.Clear()
			if step.seq != 0 {
				must(t, node.Receive(env, sim.Outside, raft.Request(raft.Command{Op: raft.Get, Key: 3, Client: 5, Seq: step.seq})))
			}
			acknowledge(t, node, env, step.index, step.round, 1, 2)
			answers := slices.DeleteFunc(env.Messages, func(m sim.Outgoing[raft.Message]) bool { return m.To != sim.Outside })
			if len(answers) != step.want || step.want == 1 && answers[0].Body.Command.Value != 42 {
				t.Errorf("SkipNoOp %v, step %d: answered %+v", skip, i, answers)
			}
		}
	}
}

func TestARestartKeepsTheLogAndRebuildsTheStore(t *testing.T) {
	node, env := elected(t, raft.Config{})
	must(t, node.Receive(env, sim.Outside, raft.Request(raft.Command{Op: raft.Put, Value: 7})))
	acknowledge(t, node, env, 2, 0, 1, 2)
	must(t, node.Start(env))
	if state := node.State(); len(state.Log) != 2 || state.Commit != 0 || state.VotedFor != 0 || node.Value(0) != 0 {
		t.Errorf("restarted as %+v, holding %d", state, node.Value(0))
	}
	must(t, node.Receive(env, 1, appendRequest(2, raft.Position{Index: 2, Term: 1}, 2)))
	if node.Value(0) != 7 {
		t.Errorf("the store holds %d", node.Value(0))
	}
}

func TestAMessagePrintsItsEntriesAndNoAddress(t *testing.T) {
	m := raft.Message{Kind: raft.AppendRequest, Term: 2}
	m.SetEntries([]raft.Entry{{Term: 2, Command: raft.Command{Op: raft.Put, Value: 77}}})
	event := sim.Event[raft.Message]{Step: sim.Step{Kind: sim.Deliver}, Packet: sim.Packet[raft.Message]{Body: m}}
	if got := event.String(); !strings.Contains(got, "77") || strings.Contains(got, "0x") {
		t.Errorf("the event reads %s", got)
	}
}
