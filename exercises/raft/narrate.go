package raft

import (
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

type event = sim.Event[raft.Message]

// entryText spells an entry as its term and its command: "2:x=1", or "2:no-op" for a no-op.
func entryText(e raft.Entry) string {
	if e.Command.Op == raft.NoOp {
		return fmt.Sprintf("%d:no-op", e.Term)
	}
	return fmt.Sprintf("%d:%s=%d", e.Term, keyName(e.Command.Key), e.Command.Value)
}

func logField(state *raft.View) diagram.Field {
	field, first := diagram.Field{Name: "log"}, max(0, len(state.Log)-cluster.DrawnEntries)
	if first > 0 {
		field.Boxes = []diagram.Box{cluster.Earlier(first, first <= int(state.CommitIndex))}
	}
	for i := first; i < len(state.Log); i++ {
		entry := state.Log[i]
		field.Boxes = append(field.Boxes, diagram.Box{
			Text: entryText(entry), Hint: fmt.Sprintf("entry %d, of term %d", i+1, entry.Term), Solid: i < int(state.CommitIndex), Group: int(entry.Term),
		})
	}
	return field
}

func (s *system) State(node sim.NodeID) diagram.State {
	state, votedFor := s.servers[node].raft.View(), "-"
	if state.VotedFor != sim.Nobody {
		votedFor = name(state.VotedFor)
	}
	if state.Role == raft.PreCandidate {
		state.Role = raft.Follower // it has changed nothing yet
	}
	return diagram.State{
		Role: state.Role.String(), Epoch: fmt.Sprint("term ", state.Term),
		Fields: []diagram.Field{{Name: "term", Value: fmt.Sprint(state.Term)}, {Name: "voted for", Value: votedFor}, logField(&state)},
	}
}

// stepNarrator describes one step, as clauses about its node.
type stepNarrator struct {
	*event
	before, after view
	log           []raft.Entry
	majority      int
	keepsLeader   bool // it refuses pre-votes, whatever the candidate's log
	clauses       []string
}

func (s *system) Tell(e *event, _ diagram.State) string {
	node := &s.servers[e.Node]
	t := stepNarrator{event: e, before: s.before, after: node.seen, log: node.raft.Log, majority: raft.Majority(len(s.servers))}
	t.keepsLeader = s.preVoteLease && node.raft.HasCurrentLeader()
	switch e.Kind {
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
	t.outcome()
	if len(t.clauses) == 0 {
		return ""
	}
	text := name(e.Node) + " " + report.And(t.clauses) + "."
	if e.Kind == sim.Timeout && e.Timer == raft.ElectionTimer && t.after.Role == raft.PreCandidate {
		text += s.tellLeases()
	}
	return text
}

// tellLeases names the followers that would refuse a pre-vote now. In a scenario
// a lease lasts until a step ends it, and "deliver all" does not tell each refusal.
func (s *system) tellLeases() string {
	var holders []string
	for id := range sim.NodeID(len(s.servers)) {
		if s.world.Up(id) && !s.leads(id) && s.servers[id].raft.HasCurrentLeader() {
			holders = append(holders, name(id))
		}
	}
	switch len(holders) {
	case 0:
		return ""
	case 1:
		return " " + holders[0] + " will not until its lease timer runs out."
	}
	return " " + report.And(holders) + " will not until their lease timers run out."
}

func (t *stepNarrator) say(format string, args ...any) {
	t.clauses = append(t.clauses, fmt.Sprintf(format, args...))
}

// entries names the part of the log after one index, up to another.
func (t *stepNarrator) entries(after, last int) string {
	if last == after+1 {
		return fmt.Sprintf("entry %d (%s)", last, entryText(t.log[after]))
	}
	return fmt.Sprintf("entries %d-%d", after+1, last)
}

func (t *stepNarrator) timeout() {
	switch {
	case t.Timer == raft.HeartbeatTimer && slices.ContainsFunc(t.Sent, carriesEntries):
		t.say("sends a heartbeat, with entries that a follower lacks")
	case t.Timer == raft.HeartbeatTimer:
		t.say("sends an empty heartbeat")
	case t.Timer == raft.LeaseTimer:
		t.say("stops waiting for its leader, so it will listen to candidates")
	case t.Timer == raft.QuorumTimer && t.after.Role == raft.Leader:
		t.say("has heard from a majority lately, so it remains leader")
	case t.Timer == raft.QuorumTimer:
		t.say("has not heard from a majority lately, so it steps down")
	case t.after.Role == raft.PreCandidate:
		t.say("asks who would vote for it in term %d", t.after.Term+1)
	default:
		t.say("starts an election in term %d", t.after.Term)
	}
}

func carriesEntries(p sim.Packet[raft.Message]) bool { return len(asAppend(p.Body).Entries) > 0 }

func (t *stepNarrator) restart() {
	switch {
	case t.before.Term == 0: // it had nothing to remember
	case t.after.VotedFor != sim.Nobody:
		t.say("restarts, and remembers its vote for %s in term %d", name(t.after.VotedFor), t.after.Term)
	case t.before.VotedFor != sim.Nobody:
		t.say("restarts, and forgets its vote for %s in term %d", name(t.before.VotedFor), t.after.Term)
	default:
		t.say("restarts in term %d", t.after.Term)
	}
}

func (t *stepNarrator) request() {
	command := commandOf(t.Packet.Body)
	switch {
	case t.after.Role != raft.Leader:
		t.say("is not the leader, so it refuses %s", spell(command))
	case command.Op == raft.Get && len(t.Replies) == 0:
		t.say("holds the read until a majority confirms that it still leads")
	case command.Op == raft.Get:
	case t.after.entries == t.before.entries:
		t.say("has applied this command already")
	case isRetry(command):
		t.say("appends the retry as %s", t.entries(t.before.entries, t.after.entries))
	default:
		t.say("appends %s", t.entries(t.before.entries, t.after.entries))
	}
}

func (t *stepNarrator) delivery() {
	from := name(t.Packet.From)
	if t.before.Role == raft.Leader && t.after.Role != raft.Leader {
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

func (t *stepNarrator) requestVote(m raft.RequestVote, from string) {
	switch {
	case len(t.Sent) == 0:
		t.say("ignores %s, since it has a current leader", from)
	case grantsVote(t.Sent[0].Body):
		t.say("votes for %s in term %d", from, m.Term)
	case m.Term < t.after.Term:
		t.say("refuses %s, being in term %d already", from, t.after.Term)
	case t.after.VotedFor != sim.Nobody:
		t.say("refuses %s, having voted for %s in term %d", from, name(t.after.VotedFor), m.Term)
	default:
		t.say("refuses %s in term %d, since %[1]s's log is less up to date", from, m.Term)
	}
}

func (t *stepNarrator) preVote(m raft.PreVote, from string) {
	switch {
	case len(t.Sent) == 0:
		t.say("ignores %s, since it has a current leader", from)
	case grantsVote(t.Sent[0].Body):
		t.say("would vote for %s in term %d", from, m.Term)
	case m.Term <= t.after.Term:
		t.say("refuses %s, being in term %d already", from, t.after.Term)
	case t.keepsLeader && t.after.Role == raft.Leader:
		t.say("refuses %s, being the leader itself", from)
	case t.keepsLeader:
		t.say("refuses %s, having heard from its leader %s lately", from, name(t.after.Leader))
	default:
		t.say("refuses %s in term %d, since %[1]s's log is less up to date", from, m.Term)
	}
}

func (t *stepNarrator) requestVoteReply(m raft.RequestVoteReply, from string) {
	switch {
	case !m.VoteGranted:
		t.refusedBy(from)
	case t.after.Votes <= t.before.Votes:
		t.say("does not count %s's vote of term %d", from, m.Term)
	case m.Term < t.after.Term:
		t.say("counts %s's vote of term %d (%d of %d needed)", from, m.Term, t.after.Votes, t.majority)
	default:
		t.say("counts %s's vote (%d of %d needed)", from, t.after.Votes, t.majority)
	}
}

func (t *stepNarrator) preVoteReply(m raft.PreVoteReply, from string) {
	switch {
	case !m.VoteGranted:
		t.refusedBy(from)
	case t.after.Term > t.before.Term:
		t.say("could win, so it starts an election in term %d", t.after.Term)
	default:
		t.say("hears that %s would vote for it", from)
	}
}

func (t *stepNarrator) refusedBy(voter string) {
	if t.after.Term > t.before.Term {
		t.say("learns of term %d from %s", t.after.Term, voter)
	} else {
		t.say("is refused by %s", voter)
	}
}

func (t *stepNarrator) appendEntries(m raft.AppendEntries, from string) {
	lastNew, truncated := int(m.PrevLogIndex)+len(m.Entries), t.after.truncations > t.before.truncations
	switch {
	case m.Term < t.after.Term:
		t.say("tells %s that term %d is over", from, m.Term)
		return
	case t.before.Leader != t.Packet.From || t.before.Term != m.Term:
		t.say("follows %s in term %d", from, m.Term)
	}
	if t.before.Term == m.Term && t.before.VotedFor != sim.Nobody && t.after.VotedFor == sim.Nobody {
		t.say("forgets its vote")
	}
	switch {
	case !asAppendReply(t.Sent[0].Body).Success:
		t.say("lacks %s's entry %d, so it refuses", from, m.PrevLogIndex)
	case truncated && len(m.Entries) == 0:
		t.say("truncates its log from entry %d", lastNew+1)
	case truncated:
		t.say("replaces the end of its log with %s", t.entries(int(m.PrevLogIndex), lastNew))
	case t.after.entries > t.before.entries:
		t.say("stores %s", t.entries(t.before.entries, t.after.entries))
	case len(t.clauses) == 0:
		t.say("hears from %s", from)
	}
}

func (t *stepNarrator) appendEntriesReply(m raft.AppendEntriesReply, from string) {
	switch {
	case t.after.Term > t.before.Term:
		t.say("learns of term %d from %s", m.Term, from)
	case m.Term < t.after.Term && t.after.commit > t.before.commit: // only a flawed leader does this
		t.say("counts %s's reply of term %d", from, m.Term)
	case t.after.Role != raft.Leader || m.Term != t.after.Term:
		t.say("ignores %s's late reply", from)
	case !m.Success && len(t.Sent) > 0:
		t.say("backs up, to send %s its log from entry %d", from, asAppend(t.Sent[0].Body).PrevLogIndex+1)
	case !m.Success:
		t.say("ignores %s's outdated refusal", from)
	case m.MatchIndex == 0:
		t.say("hears that %s holds none of its entries yet", from)
	default:
		t.say("hears that %s holds up to entry %d", from, m.MatchIndex)
	}
}

// outcome tells what any kind of step can lead to.
func (t *stepNarrator) outcome() {
	if t.after.Role == raft.Leader && t.before.Role != raft.Leader {
		t.say("wins term %d", t.after.Term)
	}
	if t.after.commit > t.before.commit {
		t.say("commits %s", t.entries(t.before.commit, t.after.commit))
	}
	const mostTold = 3
	var written []string
	for _, message := range t.Replies[:min(len(t.Replies), mostTold)] {
		reply, _ := message.(raft.ClientReply)
		switch c := reply.Command; {
		case !reply.Success:
		case c.Op == raft.Get:
			t.say("answers that %s is %d", keyName(c.Key), c.Value)
		case t.after.commit != t.before.commit+1:
			written = append(written, spell(c))
		}
	}
	if len(written) > 0 && len(t.Replies) <= mostTold {
		t.say("acknowledges %s", strings.Join(written, ", then "))
	}
}
