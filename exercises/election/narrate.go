package election

import (
	"fmt"
	"strconv"
	"time"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/cluster/rafttext"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// The kinds of message in the diagram.
const (
	request   = "request for a vote"
	vote      = "vote"
	heartbeat = "heartbeat"
)

// name is what the report calls a node: S1, S2 and so on, as the Raft paper does.
func name(id sim.NodeID) string { return "S" + strconv.Itoa(int(id)+1) }

// narrator describes the steps of one trial for a cluster.Player, and adds its timeouts and votes to a story.
type narrator struct {
	*system
	story   *Story
	latest  []rafttext.Summary    // of each node
	symbols map[sim.StepID]string // for the diagram
}

func (*narrator) Spec() cluster.Spec {
	return cluster.Spec{Roles: rafttext.Roles(), Messages: []diagram.MessageKind{{Name: request}, {Name: vote}, {Name: heartbeat}}}
}

func (n *narrator) Build(search.Setup) (cluster.System[raft.Message], error) { return n, nil }

// KindOf leaves refusals and replies to heartbeats out of the diagram.
func (*narrator) KindOf(m raft.Message) string {
	switch m.(type) {
	case raft.RequestVote:
		return request
	case raft.AppendEntries:
		return heartbeat
	}
	if rafttext.GrantsVote(m) {
		return vote
	}
	return ""
}

func (n *narrator) State(id sim.NodeID, _ int) diagram.State {
	status, votes, leader := n.nodes[id].Status(), "-", "-"
	if status.Role != raft.Follower {
		votes = strconv.Itoa(status.Votes)
	}
	if status.Leader != sim.Nobody {
		leader = name(status.Leader)
	}
	return rafttext.State(status, name, diagram.Field{Name: "votes", Value: votes}, diagram.Field{Name: "leader", Value: leader})
}

func (n *narrator) Tell(event *sim.Event[raft.Message], _ diagram.State) string {
	view := n.nodes[event.Node].View()
	step := rafttext.Step{Event: event, Before: n.latest[event.Node], After: rafttext.Summarize(view), Log: view.Log, Nodes: len(n.nodes), Name: name}
	n.latest[event.Node] = step.After
	timeout := newTimeout(event)
	n.story.countVote(event.Node, view.Status, timeout)
	did := step.Describe()
	if did == "" {
		return ""
	}
	if startsElection(event) && view.Role == raft.Candidate {
		did += " and votes for itself"
	}
	if timeout > 0 {
		did += fmt.Sprintf("; new timeout %s ms", report.Fixed(1)(stats.Millis(timeout)))
	}
	if n.symbols[event.ID] = symbol(step); n.symbols[event.ID] != "" || startsElection(event) || stepsDown(step) {
		n.addToTimeline(event, did)
	}
	return name(event.Node) + " " + did + "."
}

// noteLostVote adds a dropped vote to the timeline. Tell does not see it, since no node runs.
func (n *narrator) noteLostVote(event *sim.Event[raft.Message]) {
	if event.Kind == sim.Drop && rafttext.GrantsVote(event.Packet.Body) {
		n.addToTimeline(event, fmt.Sprintf("never gets %s's vote, which is lost", name(event.Packet.From)))
	}
}

func (n *narrator) addToTimeline(event *sim.Event[raft.Message], text string) {
	if term := n.latest[event.Node].Term; term <= storyTerms {
		n.story.Timeline = append(n.story.Timeline, Event{At: event.At, Node: event.Node, Term: term, Text: text})
	}
}

func startsElection(event *sim.Event[raft.Message]) bool {
	return event.Kind == sim.Timeout && event.Timer == raft.ElectionTimer
}

func stepsDown(step rafttext.Step) bool {
	return step.Before.Role == raft.Leader && step.After.Role != raft.Leader
}

// newTimeout gives the election timeout that a step drew, or 0 if it drew none.
func newTimeout(event *sim.Event[raft.Message]) (timeout time.Duration) {
	for _, change := range event.Timers {
		switch {
		case change.Timer != raft.ElectionTimer:
		case change.Stop:
			timeout = 0
		default:
			timeout = change.After
		}
	}
	return timeout
}

func symbol(step rafttext.Step) string {
	switch {
	case step.After.Role == raft.Leader && step.Before.Role != raft.Leader:
		return "L"
	case step.Kind != sim.Deliver:
		return ""
	case len(step.Sent) > 0 && rafttext.GrantsVote(step.Sent[0].Body):
		return "v" + strconv.Itoa(int(step.Packet.From)+1)
	case step.After.Votes > step.Before.Votes:
		return "+"
	}
	return ""
}

// draw returns the diagram of the recorded trial.
func (n *narrator) draw(player *cluster.Player[raft.Message]) *diagram.SpaceTime {
	narration := player.Narration()
	for i := range narration.Names {
		narration.Names[i] = name(sim.NodeID(i))
	}
	describe := narration.Describe
	narration.Describe = func(i int, drawn *diagram.Event) {
		event := &player.Trace[i]
		describe(i, drawn)
		drawn.Symbol = n.symbols[event.ID]
		if event.Kind == sim.Timeout && !startsElection(event) {
			drawn.Kind = diagram.Plain // only election timeouts are marked as timeouts
		}
	}
	picture := cluster.Diagram(player.Trace, narration)
	picture.Key = []string{"v2 votes for S2", "+ gets a vote", "L wins"}
	return picture
}
