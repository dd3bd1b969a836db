package raft_test

import (
	"slices"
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

// appendEntries is a request from node 1, with entries of the given terms.
func appendEntries(term raft.Term, prev raft.Position, commit raft.Index, entries ...raft.Term) raft.AppendEntries {
	return raft.AppendEntries{
		Term: term, LeaderID: 1, PrevLogIndex: prev.Index, PrevLogTerm: prev.Term, Entries: logOf(entries...), LeaderCommit: commit,
	}
}

func acknowledge(t *testing.T, leader *raft.Node, env *raft.Env, index raft.Index, round uint32, followers ...sim.NodeID) {
	t.Helper()
	for _, from := range followers {
		must(t, leader.Receive(env, from, raft.AppendEntriesReply{Term: leader.CurrentTerm, Success: true, MatchIndex: index, ReadRound: round}))
	}
}

// elected is node 0 of five, just after it has won.
func elected(t *testing.T, config raft.Config) (*raft.Node, *raft.Env) {
	t.Helper()
	node, env := alone(t, config)
	must(t, node.Timeout(env, raft.ElectionTimer))
	env.Clear()
	for _, voter := range []sim.NodeID{1, 2} {
		must(t, node.Receive(env, voter, raft.RequestVoteReply{Term: node.Status().Term, VoteGranted: true}))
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
			switch m := event.Packet.Body.(type) {
			case raft.AppendEntriesReply:
				if !m.Success {
					refusals[event.Packet.From]++
				}
			case raft.AppendEntries:
				if len(m.Entries) > batch {
					t.Errorf("a batch of %d holds %d entries", batch, len(m.Entries))
				}
			}
		}
		if want := []int{0, 1, 1, 0, 0, 2, 2}; !slices.Equal(refusals, want) {
			t.Errorf("batch %d: refusals %v, want %v", batch, refusals, want)
		}
		for i, node := range nodes {
			if state := node.View(); !slices.Equal(state.Log, slices.Concat(logs[0], logOf(8))) || state.CommitIndex != 11 {
				t.Errorf("batch %d: node %d ends as %+v", batch, i, state)
			}
		}
	}
}

func TestAnOldEntryOnAMajorityWaitsForOneOfTheLeadersTerm(t *testing.T) {
	node, env := elected(t, raft.Config{Log: logOf(1)})
	for index, want := range []raft.Index{0, 0, 2} {
		if acknowledge(t, node, env, raft.Index(index), 0, 1, 2); node.CommitIndex != want {
			t.Errorf("with %d entries on a majority, %d are committed", index, node.CommitIndex)
		}
	}
}

func TestALateHeartbeatNeitherTruncatesNorCommitsWhatItDoesNotCover(t *testing.T) {
	node, env := alone(t, raft.Config{Log: logOf(1, 1, 1)})
	must(t, node.Receive(env, 1, appendEntries(2, raft.Position{Index: 1, Term: 1}, 3)))
	must(t, node.Receive(env, 1, appendEntries(2, raft.Position{}, 3)))
	if state := node.View(); len(state.Log) != 3 || state.CommitIndex != 1 {
		t.Errorf("state %+v", state)
	}
}

func TestTruncatingALogLeavesMessagesInFlightAsTheyWere(t *testing.T) {
	node, env := elected(t, raft.Config{})
	request := sent[raft.AppendEntries](t, env, 0)
	must(t, node.Receive(env, 1, appendEntries(2, raft.Position{}, 0, 2)))
	if state := node.View(); !slices.Equal(state.Log, logOf(2)) || state.Truncations != 1 || !slices.Equal(request.Entries, logOf(1)) {
		t.Errorf("state %+v, and the message holds %v", state, request.Entries)
	}
}

func TestResetRestoresTheInitialLogAfterATruncation(t *testing.T) {
	node, env := alone(t, raft.Config{Log: logOf(1, 1)})
	for range 2 {
		must(t, node.Receive(env, 1, appendEntries(2, raft.Position{}, 0, 2)))
		node.Reset()
		if view := node.View(); !slices.Equal(view.Log, logOf(1, 1)) || view.Term != 1 || view.Truncations != 0 {
			t.Errorf("reset to %+v", view)
		}
	}
}

func TestALeaderIgnoresRepliesOfItsEarlierTermAndForgetsItsMatchIndex(t *testing.T) {
	node, env := elected(t, raft.Config{})
	acknowledge(t, node, env, 1, 0, 1)
	must(t, node.Receive(env, 1, appendEntries(2, raft.Position{}, 0, 2)))
	must(t, node.Timeout(env, raft.ElectionTimer))
	for _, voter := range []sim.NodeID{1, 2} {
		must(t, node.Receive(env, voter, raft.RequestVoteReply{Term: 3, VoteGranted: true}))
	}
	must(t, node.Receive(env, 2, raft.AppendEntriesReply{Term: 1, Success: true, MatchIndex: 1}))
	if !slices.Equal(node.MatchIndex, make([]raft.Index, 5)) {
		t.Errorf("matchIndex is %v", node.MatchIndex)
	}
}

func TestAnEmptyHeartbeatSendsWhatIsMissingOnlyAfterTheReply(t *testing.T) {
	node, env := elected(t, raft.Config{EmptyHeartbeats: true})
	env.Clear()
	must(t, node.Timeout(env, raft.HeartbeatTimer))
	acknowledge(t, node, env, 0, 0, 1, 1)
	var sizes []int
	for i := range env.Messages {
		sizes = append(sizes, len(sent[raft.AppendEntries](t, env, i).Entries))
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
				must(t, node.Receive(env, sim.Outside, raft.ClientRequest{Command: raft.Command{Op: raft.Get, Key: 3, Client: 5, Seq: step.seq}}))
			}
			acknowledge(t, node, env, step.index, step.round, 1, 2)
			env.Messages = slices.DeleteFunc(env.Messages, func(m sim.Outgoing[raft.Message]) bool { return m.To != sim.Outside })
			if len(env.Messages) != step.want || step.want == 1 && sent[raft.ClientReply](t, env, 0).Command.Value != 42 {
				t.Errorf("SkipNoOp %v, step %d: answered %+v", skip, i, env.Messages)
			}
		}
	}
}

func TestARestartKeepsTheLogAndRebuildsTheStore(t *testing.T) {
	node, env := elected(t, raft.Config{})
	must(t, node.Receive(env, sim.Outside, raft.ClientRequest{Command: raft.Command{Op: raft.Put, Value: 7}}))
	acknowledge(t, node, env, 2, 0, 1, 2)
	must(t, node.Start(env))
	if state := node.View(); len(state.Log) != 2 || state.CommitIndex != 0 || state.VotedFor != 0 || node.Value(0) != 0 {
		t.Errorf("restarted as %+v, holding %d", state, node.Value(0))
	}
	must(t, node.Receive(env, 1, appendEntries(2, raft.Position{Index: 2, Term: 1}, 2)))
	if node.Value(0) != 7 {
		t.Errorf("the store holds %d", node.Value(0))
	}
}
