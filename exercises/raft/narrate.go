package raft

import (
	"fmt"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/cluster/rafttext"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

type event = sim.Event[raft.Message]

func logField(state *raft.View) diagram.Field {
	field, first := diagram.Field{Name: "log"}, max(0, len(state.Log)-cluster.DrawnEntries)
	if first > 0 {
		field.Boxes = []diagram.Box{cluster.Earlier(first, first <= int(state.CommitIndex))}
	}
	for i := first; i < len(state.Log); i++ {
		entry := state.Log[i]
		field.Boxes = append(field.Boxes, diagram.Box{
			Text: rafttext.Entry(entry), Hint: fmt.Sprintf("entry %d, of term %d", i+1, entry.Term), Solid: i < int(state.CommitIndex), Group: int(entry.Term),
		})
	}
	return field
}

func (s *system) State(node sim.NodeID) diagram.State {
	state := s.servers[node].raft.View()
	return rafttext.State(state.Status, name, logField(&state))
}

func (s *system) Tell(e *event, _ diagram.State) string {
	node := &s.servers[e.Node]
	did := rafttext.Step{
		Event: e, Before: s.before.Summary, After: node.seen.Summary, Log: node.raft.Log,
		Nodes: len(s.servers), KeepsLeader: s.preVoteLease && node.raft.HasCurrentLeader(), Name: name,
	}.Describe()
	if did == "" {
		return ""
	}
	text := name(e.Node) + " " + did + "."
	if e.Kind == sim.Timeout && e.Timer == raft.ElectionTimer && node.seen.Role == raft.PreCandidate {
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
