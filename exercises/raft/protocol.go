package raft

import (
	"time"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

// usualTimeout is the shortest election timeout, as the Raft paper recommends. The longest is twice that.
const usualTimeout = 150 * time.Millisecond

// The settings, as scenarios name them.
const (
	batch           = "batch"
	noOp            = "no-op"
	emptyHeartbeats = "empty-heartbeats"
	preVote         = "prevote"
	preVoteLease    = "prevote-lease"
	checkQuorum     = "check-quorum"
)

// The properties that are checked beside Raft's own five.
const (
	linearizability = "Linearizability"
	progress        = "Progress"
)

// kindNames are the kinds of message, as scenarios name them.
var kindNames = [...]string{
	raft.VoteRequest: "vote-request", raft.VoteReply: "vote-reply",
	raft.AppendRequest: "append", raft.AppendReply: "append-reply",
	raft.PreVoteRequest: "prevote-request", raft.PreVoteReply: "prevote-reply",
	raft.ClientRequest: "", raft.ClientReply: "", // clients are outside the network
}

// protocol is Raft under some rules. It implements cluster.Protocol.
type protocol struct {
	rules     raft.Rules
	timeout   time.Duration // the shortest election timeout
	heartbeat time.Duration
}

func newProtocol(rules raft.Rules, timeout time.Duration) protocol {
	return protocol{rules: rules, timeout: timeout, heartbeat: timeout / 2}
}

func (p protocol) Spec() cluster.Spec {
	spec := cluster.Spec{
		Name: "raft", Sizes: []int{3, 3, 3, 4, 5, 5}, Timeout: p.timeout,
		Settings: []cluster.Setting{
			// Small batches and empty heartbeats let a follower learn only a part of what its leader knows.
			{Name: batch, Default: raft.MaxBatch, Min: 1, Max: raft.MaxBatch, Choices: []int{1, 1, 2, raft.MaxBatch}},
			{Name: noOp, Default: 1, Max: 1, Switch: true, Choices: []int{0, 1}},
			{Name: emptyHeartbeats, Max: 1, Switch: true, Choices: []int{0, 1}},
			{Name: preVote, Max: 1, Switch: true, Choices: []int{0, 0, 0, 1}},
			{Name: preVoteLease, Default: 1, Max: 1, Switch: true},
			{Name: checkQuorum, Max: 1, Switch: true, Choices: []int{0, 0, 0, 1}},
		},
		Properties: []string{
			string(raft.ElectionSafety), string(raft.LeaderAppendOnly), string(raft.LogMatching),
			string(raft.LeaderCompleteness), string(raft.StateMachineSafety), linearizability, progress,
		},
		Counters: []string{"elections", "commits", "truncations", "reads", "retries"},
		Timers: []string{
			raft.ElectionTimer: "election", raft.HeartbeatTimer: "heartbeat", raft.QuorumTimer: "quorum", raft.LeaseTimer: "lease",
		},
		Roles: []string{raft.Follower.String(), raft.Candidate.String(), raft.Leader.String()},
	}
	for _, name := range kindNames[raft.VoteRequest:raft.ClientRequest] {
		spec.Messages = append(spec.Messages, diagram.MessageKind{Name: name})
	}
	return spec
}

func (p protocol) Build(setup cluster.Setup) (cluster.System[raft.Message], error) {
	return p.build(setup)
}

func (p protocol) build(setup cluster.Setup) (*system, error) {
	config := raft.Config{
		ElectionTimeout: sim.Uniform{Min: p.timeout, Max: 2 * p.timeout}, Heartbeat: p.heartbeat, Rules: &p.rules,
		Batch: setup.Settings[batch], SkipNoOp: !setup.On(noOp), EmptyHeartbeats: setup.On(emptyHeartbeats),
		PreVote: setup.On(preVote), SkipPreVoteLease: !setup.On(preVoteLease),
	}
	if setup.On(checkQuorum) {
		config.CheckQuorum = p.timeout
	}
	nodes, err := raft.NewCluster(setup.Nodes, config)
	if err != nil {
		return nil, err
	}
	s := &system{timeout: p.timeout, servers: make([]server, setup.Nodes), preVoteLease: setup.On(preVoteLease)}
	s.safety.Name = name
	for i, node := range nodes {
		s.servers[i] = server{Node: node, clients: &s.clients}
	}
	return s, nil
}

func (protocol) KindOf(m raft.Message) string { return kindNames[m.Kind] }

// labels are what a scenario can tell messages of one kind apart by.
var labels = []cluster.Label[raft.Message]{
	{Name: "term", Number: func(m *raft.Message) int { return int(m.Term) }},
	{Name: "entries", Kinds: []string{"append"}, Number: func(m *raft.Message) int { return len(m.Entries()) }},
	{Name: "after", Kinds: []string{"append"}, Number: func(m *raft.Message) int { return int(m.Last.Index) }},
	{Name: "commit", Kinds: []string{"append"}, Number: func(m *raft.Message) int { return int(m.Index) }},
	{Name: "index", Kinds: []string{"append-reply"}, Number: func(m *raft.Message) int { return int(m.Index) }},
	{Name: "round", Kinds: []string{"append", "append-reply"}, Number: func(m *raft.Message) int { return int(m.Round) }},
}
