package raft

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/dsx/pkg/sim"
)

// The timers of a node.
const (
	ElectionTimer  sim.Timer = iota // on every node but a leader
	HeartbeatTimer                  // on leaders
	QuorumTimer                     // on leaders, under CheckQuorum
	LeaseTimer                      // on followers, under PreVote or CheckQuorum
)

// Config is the settings of a node.
type Config struct {
	// ElectionTimeout is how long a node waits for a leader before it stands.
	// It is drawn afresh for each wait: a wider spread splits fewer votes, and a
	// longer wait replaces a dead leader later.
	ElectionTimeout sim.Distribution
	// MinElectionTimeout is the least that ElectionTimeout draws, which PreVote
	// needs. Zero means the Min of a sim.Uniform or a sim.Exponential.
	MinElectionTimeout time.Duration
	// FirstTimeout, if positive, replaces the draw when the node starts, to stage an election.
	FirstTimeout time.Duration
	// Heartbeat is how often an idle leader asserts itself. Keep it well under the
	// shortest election timeout, or followers will depose a healthy leader.
	Heartbeat time.Duration
	// Batch is the most entries in one message, and so per round trip to a
	// follower. Zero means MaxBatch.
	Batch int
	// EmptyHeartbeats keeps entries out of heartbeats: what a follower lacks is
	// sent when it replies, one round trip later.
	EmptyHeartbeats bool
	// SkipNoOp stops a new leader from appending an empty entry. What earlier
	// leaders left uncommitted then waits for the next command.
	SkipNoOp bool
	// PreVote makes a node ask whether it could win before it raises its term,
	// so that one that was cut off does not depose the leader on its return.
	// A leader refuses, and so does a follower that holds a lease: one that has
	// heard from its leader within MinElectionTimeout.
	PreVote bool
	// SkipPreVoteLease drops those two refusals, as etcd does without CheckQuorum.
	// A returning node whose log is up to date can then depose a healthy leader.
	SkipPreVoteLease bool
	// CheckQuorum, if positive, makes a leader resign after a period of this
	// length without word from a majority. In return, a leader, and a follower that
	// has heard from it within this time, ignore candidates. As in etcd, that
	// holds for votes and pre-votes alike. Use the shortest election timeout.
	CheckQuorum time.Duration
	// Log is what the node holds when a run begins, in the term of its last entry.
	Log []Entry
	// Rules, unless nil, replace some of Raft's own.
	Rules *Rules
}

func (c *Config) validate() error {
	switch {
	case c.ElectionTimeout == nil:
		return errors.New("raft: ElectionTimeout is not set")
	case c.Heartbeat <= 0:
		return fmt.Errorf("raft: Heartbeat is %v; it must be positive", c.Heartbeat)
	case c.Batch < 0 || c.Batch > MaxBatch:
		return fmt.Errorf("raft: Batch is %d; it must be from 0 to %d", c.Batch, MaxBatch)
	case c.CheckQuorum != 0 && c.CheckQuorum <= c.Heartbeat:
		return fmt.Errorf("raft: CheckQuorum is %v; it must be 0, or longer than the heartbeat of %v", c.CheckQuorum, c.Heartbeat)
	case c.usesPreVoteLease() && c.leaseDuration() <= 0:
		return errors.New("raft: PreVote needs the shortest election timeout; set MinElectionTimeout to a positive duration")
	}
	return nil
}

// Durable is what a node saves before it answers, and so what survives a crash.
type Durable struct {
	Term     Term
	VotedFor sim.NodeID // in Term, or sim.Nobody
	// Log only ever grows in place: a shorter one takes new memory before it grows
	// again. So no entry is overwritten, and messages and States can share them.
	Log []Entry
}

// Status is a node's view of its term.
type Status struct {
	Term     Term
	VotedFor sim.NodeID // or sim.Nobody
	Leader   sim.NodeID // or sim.Nobody, until it hears from one
	Votes    int        // that it has collected as a candidate, its own included
	Role     Role
}

// State is a node's status and its log.
type State struct {
	Status
	// Log is the node's own: do not change it. Later steps leave it as it is.
	Log []Entry
	// Commit is how many entries the node has committed and applied since it started.
	Commit int
	// Truncations counts the times that the log has lost entries in this run.
	Truncations int
}

// Env is the world as a Raft node sees it.
type Env = sim.Env[Message]

// Node is one Raft server. It implements [sim.Node].
type Node struct {
	config      *Config // shared by a cluster's nodes
	saved       Durable
	truncations int32

	role   Role
	leased bool // it has heard from leader, and LeaseTimer has not run out since
	leader sim.NodeID
	commit Index
	store  *store  // nil until it applies a write
	office *office // nil until it first stands
}

// NewCluster returns a number of nodes with the same settings, which have not started yet.
func NewCluster(size int, config Config) ([]*Node, error) {
	if size < 1 {
		return nil, fmt.Errorf("raft: a cluster of %d nodes; it needs at least 1", size)
	}
	if err := config.validate(); err != nil {
		return nil, err
	}
	all := new(struct { // one allocation, for a cluster of the usual size
		config  Config
		nodes   [usualSize]Node
		cluster [usualSize]*Node
	})
	config.Log, config.Rules = slices.Clip(slices.Clone(config.Log)), config.Rules.completed()
	config.Batch = cmp.Or(config.Batch, MaxBatch)
	all.config = config
	nodes, cluster := resized(all.nodes[:], size), resized(all.cluster[:], size)
	for i := range nodes {
		n := &nodes[i]
		n.config, cluster[i] = &all.config, n
		n.Reset()
	}
	return cluster, nil
}

// usualSize is the largest cluster that is made room for in advance.
const usualSize = 5

// resized returns size items, in the memory of room if they fit.
func resized[T any](room []T, size int) []T {
	if size <= cap(room) {
		return room[:size:size]
	}
	return make([]T, size)
}

// NewNode returns a node with settings of its own, which has not started yet.
func NewNode(config Config) (*Node, error) {
	nodes, err := NewCluster(1, config)
	if err != nil {
		return nil, err
	}
	return nodes[0], nil
}

// Status reports the node's view of its term.
func (n *Node) Status() Status {
	votes := 0
	if n.role != Follower {
		votes = n.office.votes
	}
	return Status{Term: n.saved.Term, VotedFor: n.saved.VotedFor, Leader: n.leader, Votes: votes, Role: n.role}
}

// Leader reports whom the node takes to lead its term, or sim.Nobody, and that
// term. It costs much less than Status, for a caller that asks after every step.
func (n *Node) Leader() (sim.NodeID, Term) { return n.leader, n.saved.Term }

// State reports the node's status and its log.
func (n *Node) State() State {
	return State{Status: n.Status(), Log: n.saved.Log, Commit: int(n.commit), Truncations: int(n.truncations)}
}

// Value is what this node's store holds under key, which may be out of date.
func (n *Node) Value(key Key) int32 { return n.store.value(key) }

// Reset returns the node to the state in which it was made.
func (n *Node) Reset() {
	n.saved.Log, n.truncations = n.config.Log, 0
	n.saved.Term, n.saved.VotedFor = n.last().Term, sim.Nobody
	n.forget()
}

// forget loses what is kept only in memory.
func (n *Node) forget() {
	n.role, n.leader, n.leased, n.commit = Follower, sim.Nobody, false, 0
	n.store.reset()
}

// Start boots the node as a follower that knows only what it saved.
func (n *Node) Start(env *Env) error {
	if written := len(n.saved.Log); n.saved.Term > 0 { // in term 0 it has saved nothing
		if n.saved = n.config.Rules.Restore(n.saved); len(n.saved.Log) < written {
			n.cut(n.end())
		}
	}
	n.forget()
	if n.config.FirstTimeout > 0 {
		env.SetTimer(ElectionTimer, n.config.FirstTimeout)
	} else {
		n.restartElectionTimer(env)
	}
	return nil
}

// Timeout handles one of the node's timers.
func (n *Node) Timeout(env *Env, timer sim.Timer) error {
	switch timer {
	case ElectionTimer:
		if n.config.PreVote {
			n.canvass(env)
		} else {
			n.stand(env)
		}
	case HeartbeatTimer:
		n.sendHeartbeat(env)
	case QuorumTimer:
		n.checkQuorum(env)
	case LeaseTimer:
		n.leased = false
	default:
		return fmt.Errorf("raft: unknown timer %d", timer)
	}
	return nil
}

// Receive handles a message, after adopting its term if that is newer (§5.1).
func (n *Node) Receive(env *Env, from sim.NodeID, m Message) error {
	if m.Kind == ClientRequest {
		return n.onClientRequest(env, m.Command)
	}
	if from < 0 || int(from) >= env.Nodes {
		return fmt.Errorf("raft: %v from node %d, which is not in the cluster", m.Kind, from)
	}
	if m.Term > n.saved.Term {
		switch {
		case (m.Kind == VoteRequest || m.Kind == PreVoteRequest) && n.trustsLeader():
			return nil
		case m.Kind == PreVoteRequest, m.Kind == PreVoteReply && m.Granted: // that term has not begun
		default:
			n.follow(env, m.Term, sim.Nobody)
		}
	}
	switch m.Kind {
	case VoteRequest:
		n.onVoteRequest(env, from, &m)
	case VoteReply:
		n.onVoteReply(env, from, &m)
	case AppendRequest:
		n.onAppendRequest(env, from, &m)
	case AppendReply:
		n.onAppendReply(env, from, &m)
	case PreVoteRequest:
		n.onPreVoteRequest(env, from, &m)
	case PreVoteReply:
		n.onPreVoteReply(env, from, &m)
	default:
		return fmt.Errorf("raft: a node cannot handle a message of %v", m.Kind)
	}
	return nil
}
