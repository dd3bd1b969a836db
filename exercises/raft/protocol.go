package raft

import (
	"time"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/cluster/rafttext"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/search"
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

// The kinds of message, as scenarios name them.
const (
	kindRequestVote        = "vote-request"
	kindRequestVoteReply   = "vote-reply"
	kindAppendEntries      = "append"
	kindAppendEntriesReply = "append-reply"
	kindPreVote            = "prevote-request"
	kindPreVoteReply       = "prevote-reply"
)

// protocol is Raft, correct or with a flaw. It implements cluster.Protocol.
type protocol struct {
	patch     Patch
	timeout   time.Duration // the shortest election timeout
	heartbeat time.Duration
}

func newProtocol(patch Patch, timeout time.Duration) protocol {
	return protocol{patch: patch, timeout: timeout, heartbeat: timeout / 2}
}

func (p protocol) Spec() cluster.Spec {
	return cluster.Spec{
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
		Counters: []string{"elections", "commits", "truncations", "reads", "retries"},
		Timers: []string{
			raft.ElectionTimer: "election", raft.HeartbeatTimer: "heartbeat", raft.QuorumTimer: "quorum", raft.LeaseTimer: "lease",
		},
		Roles: rafttext.Roles(),
		Messages: []diagram.MessageKind{
			{Name: kindRequestVote}, {Name: kindRequestVoteReply}, {Name: kindAppendEntries}, {Name: kindAppendEntriesReply},
			{Name: kindPreVote}, {Name: kindPreVoteReply},
		},
	}
}

func (p protocol) Build(setup search.Setup) (cluster.System[raft.Message], error) {
	return p.build(setup)
}

func (p protocol) build(setup search.Setup) (*system, error) {
	config := raft.Config{
		ElectionTimeout: sim.Uniform{Min: p.timeout, Max: 2 * p.timeout}, Heartbeat: p.heartbeat, Rules: p.patch.Rules,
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
	for i, correct := range nodes {
		s.servers[i] = server{node: correct, raft: correct, clients: &s.clients}
		if p.patch.Wrap != nil {
			s.servers[i].node = p.patch.Wrap(correct)
		}
	}
	return s, nil
}

func (protocol) KindOf(m raft.Message) string {
	switch m.(type) {
	case raft.RequestVote:
		return kindRequestVote
	case raft.RequestVoteReply:
		return kindRequestVoteReply
	case raft.AppendEntries:
		return kindAppendEntries
	case raft.AppendEntriesReply:
		return kindAppendEntriesReply
	case raft.PreVote:
		return kindPreVote
	case raft.PreVoteReply:
		return kindPreVoteReply
	}
	return "" // clients are outside the network
}

// labels are what a scenario can tell messages of one kind apart by.
var labels = []cluster.Label[raft.Message]{
	{Name: "term", Number: func(m *raft.Message) int { return int(raft.TermOf(*m)) }},
	{Name: "entries", Kinds: []string{kindAppendEntries}, Number: func(m *raft.Message) int { return len(asAppend(*m).Entries) }},
	{Name: "after", Kinds: []string{kindAppendEntries}, Number: func(m *raft.Message) int { return int(asAppend(*m).PrevLogIndex) }},
	{Name: "commit", Kinds: []string{kindAppendEntries}, Number: func(m *raft.Message) int { return int(asAppend(*m).LeaderCommit) }},
	{Name: "index", Kinds: []string{kindAppendEntriesReply}, Number: indexLabel},
	{Name: "round", Kinds: []string{kindAppendEntries, kindAppendEntriesReply}, Number: roundLabel},
}

// indexLabel is how far the logs match or, in a refusal, how far they might.
func indexLabel(m *raft.Message) int {
	reply := asAppendReply(*m)
	if reply.ConflictIndex > 0 {
		return int(reply.ConflictIndex - 1)
	}
	return int(reply.MatchIndex)
}

func roundLabel(m *raft.Message) int {
	if request, ok := (*m).(raft.AppendEntries); ok {
		return int(request.ReadRound)
	}
	return int(asAppendReply(*m).ReadRound)
}

// asAppend returns m if it is an AppendEntries, and otherwise the zero one.
func asAppend(m raft.Message) raft.AppendEntries {
	request, _ := m.(raft.AppendEntries)
	return request
}

// asAppendReply returns m if it is an AppendEntriesReply, and otherwise the zero one.
func asAppendReply(m raft.Message) raft.AppendEntriesReply {
	reply, _ := m.(raft.AppendEntriesReply)
	return reply
}
