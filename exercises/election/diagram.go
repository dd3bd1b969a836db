package election

import (
	"fmt"
	"strconv"

	labs "example.com/dsx/internal/cluster"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

// The kinds of message in the diagram.
const (
	request   = "request for a vote"
	vote      = "vote"
	heartbeat = "heartbeat"
)

func (r Result) storyFigure() *report.Figure {
	story, nodes := r.Story, r.Config.Nodes
	narration := labs.Narration[raft.Message]{
		Kinds:  []diagram.MessageKind{{Name: request}, {Name: vote}, {Name: heartbeat}},
		Roles:  []string{raft.Follower.String(), raft.Candidate.String(), raft.Leader.String()},
		KindOf: kindOf,
	}
	for id := range sim.NodeID(nodes) {
		narration.Names = append(narration.Names, name(id))
	}
	before := make([]raft.Status, nodes)
	narration.Describe = func(i int, drawn *diagram.Event) {
		event, after := story.Trace[i], story.States[i]
		if words := tell(event, before[event.Node], after, raft.Majority(nodes)); words != "" {
			drawn.Text = name(event.Node) + " " + words + "."
		}
		if event.Kind == sim.Timeout && event.Timer == raft.HeartbeatTimer {
			drawn.Kind = diagram.Plain // the clock face is kept for elections
		}
		if drawn.Symbol = symbol(event, before[event.Node], after); event.Kind != sim.Drop {
			drawn.State, before[event.Node] = stateOf(after), after
		}
	}
	picture := labs.Diagram(story.Trace, narration)
	picture.Key = []string{"v2 votes for S2", "+ gets a vote", "L wins"}
	return &report.Figure{
		Name: "story", Title: "The election, node by node", Picture: picture, InTerminal: true,
		Caption: fmt.Sprintf("A node that times out stands as a candidate, and needs %s to lead, its own included. "+
			"Refusals and replies to heartbeats are left out.",
			report.Plural(raft.Majority(nodes), "vote")),
	}
}

func kindOf(m raft.Message) string {
	switch {
	case isRequestVote(m):
		return request
	case isHeartbeat(m):
		return heartbeat
	case grantsVote(m):
		return vote
	}
	return ""
}

// tell words an event as describe does, and also those that leave the election where it was.
func tell(event sim.Event[raft.Message], before, after raft.Status, majority int) string {
	words, message, sender := describe(event, before, after, majority), event.Packet.Body, name(event.Packet.From)
	switch {
	case words != "":
		return words
	case event.Kind == sim.Timeout:
		return "sends its next heartbeat"
	case event.Kind != sim.Deliver:
		return ""
	case raft.TermOf(message) < after.Term:
		return fmt.Sprintf("is in term %d, so %s's message of term %d is too late", after.Term, sender, raft.TermOf(message))
	case isRequestVote(message) && after.VotedFor == event.Node:
		return fmt.Sprintf("refuses %s: it has voted for itself in term %d", sender, after.Term)
	case isRequestVote(message) && after.VotedFor != sim.Nobody:
		return fmt.Sprintf("refuses %s: it has voted for %s in term %d", sender, name(after.VotedFor), after.Term)
	case isHeartbeat(message):
		return fmt.Sprintf("gets a heartbeat and accepts %s as the leader of term %d", sender, after.Term)
	case grantsVote(message):
		return fmt.Sprintf("gets the vote of %s, which it no longer needs", sender)
	}
	return ""
}

func symbol(event sim.Event[raft.Message], before, after raft.Status) string {
	switch {
	case event.Kind != sim.Deliver && event.Kind != sim.Timeout:
		return ""
	case after.Role == raft.Leader && before.Role != raft.Leader:
		return "L"
	case event.Kind == sim.Timeout:
		return ""
	case isRequestVote(event.Packet.Body) && grantsVote(event.Sent[0].Body):
		return "v" + strconv.Itoa(int(event.Packet.From)+1)
	case after.Votes > before.Votes:
		return "+"
	}
	return ""
}

func stateOf(status raft.Status) *diagram.State {
	named := func(id sim.NodeID) string {
		if id == sim.Nobody {
			return "-"
		}
		return name(id)
	}
	votes := "-"
	if status.Role != raft.Follower {
		votes = strconv.Itoa(status.Votes)
	}
	return &diagram.State{
		Role: status.Role.String(), Epoch: fmt.Sprint("term ", status.Term),
		Fields: []diagram.Field{
			{Name: "term", Value: fmt.Sprint(status.Term)},
			{Name: "voted for", Value: named(status.VotedFor)},
			{Name: "votes", Value: votes},
			{Name: "leader", Value: named(status.Leader)},
		},
	}
}
