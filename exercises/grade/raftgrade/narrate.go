package raftgrade

import (
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/cluster/rafttext"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

const playedByDsx = "played by dsx"

func (s *system) State(id sim.NodeID, entries int) diagram.State {
	if s.nodes[id].played {
		return diagram.State{Epoch: playedByDsx}
	}
	view := s.nodes[id].view()
	return rafttext.State(view.Status, cluster.Name, rafttext.LogField(&view, entries))
}

// inspector has no replies, since a learner's Raft sends none to clients. It implements cluster.Inspector.
type inspector struct{ *rafttext.Inspector }

func (s *system) Inspect() cluster.Inspector[message] {
	return inspector{rafttext.NewInspector(len(s.nodes), func(id sim.NodeID) raft.View { return s.views[id] }, s.Down)}
}

func (in inspector) Changes(e *sim.Event[message], _ bool) []cluster.Change {
	return in.NodeChanges(e.Node)
}
func (inspector) Skipped(message)          {}
func (in inspector) Facts() []cluster.Fact { return in.Inspector.Facts(nil) }

// Tell says what a node got and what changed. Unlike the lab's account it gives no reasons, since only the learner knows them.
func (s *system) Tell(e *sim.Event[message], _ diagram.State) string {
	n, name := s.nodes[e.Node], cluster.Name(e.Node)
	var cause string
	switch {
	case e.Kind == sim.Crash:
		return ""
	case n.played:
		return fmt.Sprintf("%s, %s, sends %s %s.", name, playedByDsx, cluster.Name(e.Packet.Body.to), tellMessage(e.Packet.Body))
	case e.Kind == sim.Timeout && e.Timer == raft.HeartbeatTimer:
		cause = name + "'s heartbeat timer runs out"
	case e.Kind == sim.Timeout:
		cause = name + "'s election timer runs out"
	case e.Kind == sim.Submit:
		cause = fmt.Sprintf("%s gets the command %q", name, n.latest.command)
	case e.Kind == sim.Deliver:
		cause = fmt.Sprintf("%s gets %s's %s", name, cluster.Name(e.Packet.From), tellMessage(e.Packet.Body))
	case n.latest.op == opRestart:
		cause = name + " restarts from what it saved"
	default:
		cause = name + " starts"
	}
	if n.latest.err != nil {
		return cause + "."
	}
	effects := slices.Concat(tellChanges(s.before, s.views[e.Node], e.Node), tellOutputs(n.latest.result))
	if len(effects) == 0 {
		return cause + ". It shows no change."
	}
	return cause + ". It " + report.And(effects) + "."
}

func tellChanges(before, after raft.View, self sim.NodeID) (changes []string) {
	switch {
	case after.Role != before.Role || after.Role != raft.Follower && after.Term != before.Term:
		changes = append(changes, fmt.Sprintf("becomes %s in term %d", after.Role, after.Term))
	case after.Term != before.Term:
		changes = append(changes, fmt.Sprint("moves to term ", after.Term))
	}
	switch sameTerm := after.Term == before.Term; {
	case sameTerm && after.VotedFor == before.VotedFor, !sameTerm && after.VotedFor == sim.Nobody:
	case after.VotedFor == sim.Nobody:
		changes = append(changes, "forgets its vote")
	case after.VotedFor == self:
		changes = append(changes, "votes for itself")
	default:
		changes = append(changes, "votes for "+cluster.Name(after.VotedFor))
	}
	if !slices.Equal(before.Log, after.Log) {
		changes = append(changes, "changes its log to "+tellEntries(after.Log))
	}
	if after.CommitIndex > before.CommitIndex {
		changes = append(changes, fmt.Sprint("commits up to entry ", after.CommitIndex))
	}
	return changes
}

func tellOutputs(r *result) (outputs []string) {
	if len(r.applied) > 0 {
		outputs = append(outputs, "applies "+tellCommands(r.applied))
	}
	if r.reply != nil {
		outputs = append(outputs, fmt.Sprintf("replies %t", r.reply.accepted()))
	}
	receivers := map[string][]string{}
	for _, sent := range r.sent {
		rpc, _, _ := strings.Cut(tellMessage(sent.Body), "(")
		receivers[rpc] = append(receivers[rpc], cluster.Name(sent.To))
	}
	for _, rpc := range []string{"RequestVote", "AppendEntries"} {
		if len(receivers[rpc]) > 0 {
			outputs = append(outputs, fmt.Sprintf("sends %s to %s", rpc, strings.Join(slices.Compact(receivers[rpc]), ", ")))
		}
	}
	return outputs
}

// tellMessage uses the names of Figure 2.
func tellMessage(m message) string {
	var late string
	if m.requestTerm != raft.TermOf(m.Message) {
		late = fmt.Sprint(" of term ", m.requestTerm)
	}
	switch r := m.Message.(type) {
	case raft.RequestVote:
		return fmt.Sprintf("RequestVote(term %d, candidateId %s, lastLogIndex %d, lastLogTerm %d)", r.Term, cluster.Name(r.CandidateID), r.LastLogIndex, r.LastLogTerm)
	case raft.AppendEntries:
		return fmt.Sprintf("AppendEntries(term %d, prevLogIndex %d, prevLogTerm %d, entries %s, leaderCommit %d)",
			r.Term, r.PrevLogIndex, r.PrevLogTerm, tellEntries(r.Entries), r.LeaderCommit)
	case raft.RequestVoteReply:
		return fmt.Sprintf("reply(term %d, voteGranted %t) to a RequestVote%s", r.Term, r.VoteGranted, late)
	}
	r := rafttext.AsAppendReply(m.Message)
	text := fmt.Sprintf("reply(term %d, success %t) to an AppendEntries%s with prevLogIndex %d", r.Term, r.Success, late, r.PrevLogIndex)
	if r.Success {
		text += " and " + report.Plural(r.MatchIndex-r.PrevLogIndex, "entry")
	}
	return text
}

// tellEntries writes the end of a log, such as "[1:x=1 2:no-op]".
func tellEntries(entries []raft.Entry) string {
	var words []string
	if earlier := len(entries) - cluster.DrawnEntries; earlier > 0 {
		words, entries = []string{"…"}, entries[earlier:]
	}
	for _, entry := range entries {
		words = append(words, rafttext.Entry(entry))
	}
	return "[" + strings.Join(words, " ") + "]"
}

func tellCommands(commands []string) string {
	if len(commands) == 0 {
		return "nothing"
	}
	return input.QuoteSome(commands)
}

func tellVote(node sim.NodeID) string {
	if node == sim.Nobody {
		return "null"
	}
	return cluster.Name(node)
}

// tellNodes has a line for each node, with its whole log.
func (s *system) tellNodes() (lines []string) {
	for id, n := range s.nodes {
		view, line := n.view(), playedByDsx
		if !n.played {
			line = fmt.Sprintf("%s, currentTerm %d, votedFor %s, commitIndex %d, log %s", view.Role, view.Term, tellVote(view.VotedFor), view.CommitIndex, tellEntries(view.Log))
		}
		if s.World != nil && s.Down(sim.NodeID(id)) {
			line = "down; was " + line
		}
		lines = append(lines, cluster.Name(sim.NodeID(id))+": "+line)
	}
	return lines
}
