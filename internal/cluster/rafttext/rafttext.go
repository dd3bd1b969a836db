// Package rafttext puts Raft's settings, messages, steps and states into words, for reports and scenarios.
package rafttext

import (
	"fmt"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

// KeyNames starts at x, since keys are numbered from 0 and x is the usual one.
const KeyNames = "xyzabcdefghijklmnopqrstuvw"

// Key is a key's name.
func Key(key raft.Key) string { return KeyNames[key : key+1] }

// Command writes a command as "get x" or "put x 1".
func Command(c raft.Command) string {
	if c.Op == raft.Get {
		return "get " + Key(c.Key)
	}
	return fmt.Sprintf("put %s %d", Key(c.Key), c.Value)
}

// Entry writes an entry as its term and its command: "2:x=1" or "2:no-op".
func Entry(e raft.Entry) string {
	if e.Command.Op == raft.NoOp {
		return fmt.Sprintf("%d:no-op", e.Term)
	}
	if e.Command.Op == raft.Get { // only a learner's Raft puts a read in its log
		return fmt.Sprintf("%d:%s", e.Term, Command(e.Command))
	}
	return fmt.Sprintf("%d:%s=%d", e.Term, Key(e.Command.Key), e.Command.Value)
}

// Roles lists the roles that a State can have.
func Roles() []string {
	return []string{raft.Follower.String(), raft.Candidate.String(), raft.Leader.String()}
}

// State is a node's role, term and vote for a diagram, followed by a lab's own fields.
func State(status raft.Status, name func(sim.NodeID) string, more ...diagram.Field) diagram.State {
	votedFor := "-"
	if status.VotedFor != sim.Nobody {
		votedFor = name(status.VotedFor)
	}
	if status.Role == raft.PreCandidate {
		status.Role = raft.Follower // it has changed nothing yet
	}
	return diagram.State{
		Role: status.Role.String(), Epoch: fmt.Sprint("term ", status.Term),
		Fields: append([]diagram.Field{{Name: "term", Value: fmt.Sprint(status.Term)}, {Name: "voted for", Value: votedFor}}, more...),
	}
}

// GrantsVote reports whether m grants a vote or a pre-vote.
func GrantsVote(m raft.Message) bool {
	switch reply := m.(type) {
	case raft.RequestVoteReply:
		return reply.VoteGranted
	case raft.PreVoteReply:
		return reply.VoteGranted
	}
	return false
}

// CarriesEntries reports whether p is an AppendEntries that is more than a heartbeat.
func CarriesEntries(p sim.Packet[raft.Message]) bool {
	request, _ := p.Body.(raft.AppendEntries)
	return len(request.Entries) > 0
}

// LogField is the last entries of a log for a State, with its committed entries solid.
func LogField(state *raft.View, entries int) diagram.Field {
	field, first := diagram.Field{Name: "log"}, max(0, len(state.Log)-entries)
	if first > 0 {
		field.Boxes = []diagram.Box{cluster.Earlier(first, first <= int(state.CommitIndex))}
	}
	for i := first; i < len(state.Log); i++ {
		entry := state.Log[i]
		field.Boxes = append(field.Boxes, diagram.Box{
			Text: Entry(entry), Hint: fmt.Sprintf("entry %d, of term %d", i+1, entry.Term), Solid: i < int(state.CommitIndex), Group: int(entry.Term),
		})
	}
	return field
}
