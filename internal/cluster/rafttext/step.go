package rafttext

import (
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

// Summary is what can change about a node in one step. It shares no memory with the node.
type Summary struct {
	raft.Status
	Entries, Commit, Truncations int
}

// Summarize returns the summary of a view.
func Summarize(view raft.View) Summary {
	return Summary{Status: view.Status, Entries: len(view.Log), Commit: int(view.CommitIndex), Truncations: view.Truncations}
}

// Step is one step of a Raft node, with what is needed to describe it.
type Step struct {
	*sim.Event[raft.Message]
	Before, After Summary
	Log           raft.Log // after the step
	Nodes         int      // in the cluster
	KeepsLeader   bool     // the node refuses pre-votes, whatever the candidate's log
	Name          func(sim.NodeID) string
}

// Describe says what the node did, without its name: "votes for B in term 2". It is empty if there is nothing to say.
func (s Step) Describe() string {
	t := narrator{Step: s}
	switch s.Kind {
	case sim.Timeout:
		t.timeout()
	case sim.Deliver:
		t.delivery()
	case sim.Submit:
		t.request()
	case sim.Start, sim.Restart:
		t.restart()
	default:
	}
	if t.outcome(); len(t.clauses) == 0 {
		return ""
	}
	return report.And(t.clauses)
}

// narrator collects the clauses that describe a step.
type narrator struct {
	Step
	clauses []string
}

func (t *narrator) say(format string, args ...any) {
	t.clauses = append(t.clauses, fmt.Sprintf(format, args...))
}

// entries names the part of the log after one index, up to another.
func (t *narrator) entries(after, last int) string {
	if last == after+1 {
		return fmt.Sprintf("entry %d (%s)", last, Entry(t.Log[after]))
	}
	return fmt.Sprintf("entries %d-%d", after+1, last)
}

func (t *narrator) timeout() {
	switch {
	case t.Timer == raft.HeartbeatTimer && slices.ContainsFunc(t.Sent, CarriesEntries):
		t.say("sends a heartbeat, with entries that a follower lacks")
	case t.Timer == raft.HeartbeatTimer:
		t.say("sends an empty heartbeat")
	case t.Timer == raft.LeaseTimer:
		t.say("stops waiting for its leader, so it will listen to candidates")
	case t.Timer == raft.QuorumTimer && t.After.Role == raft.Leader:
		t.say("has heard from a majority lately, so it remains leader")
	case t.Timer == raft.QuorumTimer:
		t.say("has not heard from a majority lately, so it steps down")
	case t.After.Role == raft.PreCandidate:
		t.say("asks who would vote for it in term %d", t.After.Term+1)
	default:
		t.say("starts an election in term %d", t.After.Term)
	}
}

func (t *narrator) restart() {
	switch {
	case t.Before.Term == 0: // it had nothing to remember
	case t.After.VotedFor != sim.Nobody:
		t.say("restarts, and remembers its vote for %s in term %d", t.Name(t.After.VotedFor), t.After.Term)
	case t.Before.VotedFor != sim.Nobody:
		t.say("restarts, and forgets its vote for %s in term %d", t.Name(t.Before.VotedFor), t.After.Term)
	default:
		t.say("restarts in term %d", t.After.Term)
	}
}

func (t *narrator) request() {
	request, _ := t.Packet.Body.(raft.ClientRequest)
	command := request.Command
	switch {
	case t.After.Role != raft.Leader:
		t.say("is not the leader, so it refuses %s", Command(command))
	case command.Op == raft.Get && len(t.Replies) == 0:
		t.say("holds the read until a majority confirms that it still leads")
	case command.Op == raft.Get:
	case t.After.Entries == t.Before.Entries:
		t.say("has applied this command already")
	case command.Seq != 0: // a new request is submitted without one
		t.say("appends the retry as %s", t.entries(t.Before.Entries, t.After.Entries))
	default:
		t.say("appends %s", t.entries(t.Before.Entries, t.After.Entries))
	}
}

func (t *narrator) delivery() {
	from := t.Name(t.Packet.From)
	if t.Before.Role == raft.Leader && t.After.Role != raft.Leader {
		t.say("steps down")
	}
	switch m := t.Packet.Body.(type) {
	case raft.RequestVote:
		t.requestVote(m, from)
	case raft.RequestVoteReply:
		t.requestVoteReply(m, from)
	case raft.PreVote:
		t.preVote(m, from)
	case raft.PreVoteReply:
		t.preVoteReply(m, from)
	case raft.AppendEntries:
		t.appendEntries(m, from)
	case raft.AppendEntriesReply:
		t.appendEntriesReply(m, from)
	}
}

func (t *narrator) requestVote(m raft.RequestVote, from string) {
	switch {
	case len(t.Sent) == 0:
		t.say("ignores %s, since it has a current leader", from)
	case GrantsVote(t.Sent[0].Body):
		t.say("votes for %s in term %d", from, m.Term)
	case m.Term < t.After.Term:
		t.say("refuses %s, being in term %d already", from, t.After.Term)
	case t.After.VotedFor != sim.Nobody:
		t.say("refuses %s, having voted for %s in term %d", from, t.Name(t.After.VotedFor), m.Term)
	default:
		t.say("refuses %s in term %d, since %[1]s's log is less up to date", from, m.Term)
	}
}

func (t *narrator) preVote(m raft.PreVote, from string) {
	switch {
	case len(t.Sent) == 0:
		t.say("ignores %s, since it has a current leader", from)
	case GrantsVote(t.Sent[0].Body):
		t.say("would vote for %s in term %d", from, m.Term)
	case m.Term <= t.After.Term:
		t.say("refuses %s, being in term %d already", from, t.After.Term)
	case t.KeepsLeader && t.After.Role == raft.Leader:
		t.say("refuses %s, being the leader itself", from)
	case t.KeepsLeader:
		t.say("refuses %s, having heard from its leader %s lately", from, t.Name(t.After.Leader))
	default:
		t.say("refuses %s in term %d, since %[1]s's log is less up to date", from, m.Term)
	}
}

func (t *narrator) requestVoteReply(m raft.RequestVoteReply, from string) {
	switch {
	case !m.VoteGranted:
		t.refusedBy(from)
	case t.Before.Role == raft.Leader && m.Term == t.Before.Term:
		t.say("no longer needs %s's vote", from)
	case t.After.Votes <= t.Before.Votes:
		t.say("does not count %s's vote of term %d", from, m.Term)
	case m.Term < t.After.Term:
		t.say("counts %s's vote of term %d (%d of %d needed)", from, m.Term, t.After.Votes, raft.Majority(t.Nodes))
	default:
		t.say("counts %s's vote (%d of %d needed)", from, t.After.Votes, raft.Majority(t.Nodes))
	}
}

func (t *narrator) preVoteReply(m raft.PreVoteReply, from string) {
	switch {
	case !m.VoteGranted:
		t.refusedBy(from)
	case t.After.Term > t.Before.Term:
		t.say("could win, so it starts an election in term %d", t.After.Term)
	default:
		t.say("hears that %s would vote for it", from)
	}
}

func (t *narrator) refusedBy(voter string) {
	if t.After.Term > t.Before.Term {
		t.say("learns of term %d from %s", t.After.Term, voter)
	} else {
		t.say("is refused by %s", voter)
	}
}

func (t *narrator) appendEntries(m raft.AppendEntries, from string) {
	lastNew, truncated := int(m.PrevLogIndex)+len(m.Entries), t.After.Truncations > t.Before.Truncations
	switch {
	case m.Term < t.After.Term:
		t.say("tells %s that term %d is over", from, m.Term)
		return
	case t.Before.Leader != t.Packet.From || t.Before.Term != m.Term:
		t.say("follows %s in term %d", from, m.Term)
	}
	if t.Before.Term == m.Term && t.Before.VotedFor != sim.Nobody && t.After.VotedFor == sim.Nobody {
		t.say("forgets its vote")
	}
	switch reply, _ := t.Sent[0].Body.(raft.AppendEntriesReply); {
	case !reply.Success:
		t.say("lacks %s's entry %d, so it refuses", from, m.PrevLogIndex)
	case truncated && len(m.Entries) == 0:
		t.say("truncates its log from entry %d", lastNew+1)
	case truncated:
		t.say("replaces the end of its log with %s", t.entries(int(m.PrevLogIndex), lastNew))
	case t.After.Entries > t.Before.Entries:
		t.say("stores %s", t.entries(t.Before.Entries, t.After.Entries))
	case len(t.clauses) == 0:
		t.say("hears from %s", from)
	}
}

func (t *narrator) appendEntriesReply(m raft.AppendEntriesReply, from string) {
	switch {
	case t.After.Term > t.Before.Term:
		t.say("learns of term %d from %s", m.Term, from)
	case m.Term < t.After.Term && t.After.Commit > t.Before.Commit: // only a flawed leader does this
		t.say("counts %s's reply of term %d", from, m.Term)
	case t.After.Role != raft.Leader || m.Term != t.After.Term:
		t.say("ignores %s's late reply", from)
	case !m.Success && len(t.Sent) > 0:
		next, _ := t.Sent[0].Body.(raft.AppendEntries)
		t.say("backs up, to send %s its log from entry %d", from, next.PrevLogIndex+1)
	case !m.Success:
		t.say("ignores %s's outdated refusal", from)
	case m.MatchIndex == 0:
		t.say("hears that %s holds none of its entries yet", from)
	default:
		t.say("hears that %s holds up to entry %d", from, m.MatchIndex)
	}
}

// outcome tells what any kind of step can lead to.
func (t *narrator) outcome() {
	if t.After.Role == raft.Leader && t.Before.Role != raft.Leader {
		t.say("wins term %d", t.After.Term)
	}
	if t.After.Commit > t.Before.Commit {
		t.say("commits %s", t.entries(t.Before.Commit, t.After.Commit))
	}
	const mostTold = 3
	var written []string
	for _, message := range t.Replies[:min(len(t.Replies), mostTold)] {
		reply, _ := message.(raft.ClientReply)
		switch c := reply.Command; {
		case !reply.Success:
		case c.Op == raft.Get:
			t.say("answers that %s is %d", Key(c.Key), c.Value)
		case t.After.Commit != t.Before.Commit+1:
			written = append(written, Command(c))
		}
	}
	if len(written) > 0 && len(t.Replies) <= mostTold {
		t.say("acknowledges %s", strings.Join(written, ", then "))
	}
}
