package raft

import (
	"example.com/dsx/internal/cluster/rafttext"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

type event = sim.Event[raft.Message]

func (s *system) State(node sim.NodeID, entries int) diagram.State {
	state := s.servers[node].raft.View()
	return rafttext.State(state.Status, name, rafttext.LogField(&state, entries))
}

func (s *system) Tell(e *event, _ diagram.State) string {
	node := &s.servers[e.Node]
	did := rafttext.Step{
		Event: e, Before: s.Before.Summary, After: s.Nodes[e.Node].Summary, Log: node.raft.Log,
		Nodes: len(s.servers), KeepsLeader: s.preVoteLease && node.raft.HasCurrentLeader(), Name: name,
	}.Describe()
	if did == "" {
		return ""
	}
	text := name(e.Node) + " " + did + "."
	if e.Kind == sim.Timeout && e.Timer == raft.ElectionTimer && s.Nodes[e.Node].Role == raft.PreCandidate {
		text += s.tellLeases()
	}
	return text
}

// tellLeases names the followers that would refuse a pre-vote now. In a scenario
// a lease lasts until a step ends it, and "deliver all" does not tell each refusal.
func (s *system) tellLeases() string {
	var holders []string
	for id := range sim.NodeID(len(s.servers)) {
		if s.World.Up(id) && !s.Leads(id) && s.servers[id].raft.HasCurrentLeader() {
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
