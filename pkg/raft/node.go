package raft

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/dsx/pkg/sim"
)

// The timers of a node.
const (
	ElectionTimer  sim.Timer = iota // on every node but a leader
	HeartbeatTimer                  // on leaders
	QuorumTimer                     // on leaders, under CheckQuorum
	LeaseTimer                      // on followers, under PreVote or CheckQuorum
)

// Env is the world as a Raft node sees it.
type Env = sim.Env[Message]

// Node is one Raft server. It implements [sim.Node].
type Node struct {
	State
	// Truncations counts the times that the log has lost entries in this run.
	// Only observers read it, so it is not part of State.
	Truncations int

	config Config
}

// NewNode returns a node that has not started yet.
func NewNode(config Config) (*Node, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	config.Batch = cmp.Or(config.Batch, MaxBatch)
	config.Log = slices.Clone(config.Log)
	config.Rules = config.Rules.withDefaults()
	n := &Node{config: config}
	n.Reset()
	return n, nil
}

// NewCluster returns a number of nodes with the same settings, which have not started yet.
func NewCluster(size int, config Config) ([]*Node, error) {
	if size < 1 {
		return nil, fmt.Errorf("raft: a cluster of %d nodes; it needs at least 1", size)
	}
	nodes := make([]*Node, size)
	for i := range nodes {
		var err error
		if nodes[i], err = NewNode(config); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

// Reset returns the node to the state in which it was made.
func (n *Node) Reset() {
	log := slices.Clone(n.config.Log)
	n.restore(PersistentState{CurrentTerm: log.Last().Term, VotedFor: sim.Nobody, Log: log})
	n.Truncations = 0
}

// restore makes the node a follower that has only the given state.
func (n *Node) restore(saved PersistentState) {
	n.State = State{PersistentState: saved, Role: Follower, LeaderID: sim.Nobody}
}

// Start boots the node, at first or after a crash, which loses all volatile state.
func (n *Node) Start(env *Env) error {
	n.restore(n.PersistentState)
	if n.config.FirstTimeout > 0 {
		env.SetTimer(ElectionTimer, n.config.FirstTimeout)
	} else {
		n.resetElectionTimer(env)
	}
	return nil
}

// Timeout handles one of the node's timers.
func (n *Node) Timeout(env *Env, timer sim.Timer) error {
	switch timer {
	case ElectionTimer:
		if n.config.PreVote {
			n.startPreVote(env)
		} else {
			n.becomeCandidate(env)
		}
	case HeartbeatTimer:
		n.sendHeartbeats(env)
	case QuorumTimer:
		n.checkQuorum(env)
	case LeaseTimer:
		n.HasLease = false
	default:
		return fmt.Errorf("raft: unknown timer %d", timer)
	}
	return nil
}

// Receive handles a message from another node, or a client's request.
func (n *Node) Receive(env *Env, from sim.NodeID, message Message) error {
	if request, ok := message.(ClientRequest); ok {
		return n.handleClientRequest(env, request.Command)
	}
	if from < 0 || int(from) >= env.Nodes {
		return fmt.Errorf("raft: %T from node %d, which is not in the cluster", message, from)
	}
	switch m := message.(type) {
	case RequestVote:
		if !n.ignoresCandidate(m.Term) {
			env.Send(from, n.handleRequestVote(env, m))
		}
	case RequestVoteReply:
		n.handleRequestVoteReply(env, from, m)
	case AppendEntries:
		env.Send(from, n.handleAppendEntries(env, m))
	case AppendEntriesReply:
		n.handleAppendEntriesReply(env, from, m)
	case PreVote:
		if !n.ignoresCandidate(m.Term) {
			env.Send(from, n.handlePreVote(m))
		}
	case PreVoteReply:
		n.handlePreVoteReply(env, from, m)
	default:
		return fmt.Errorf("raft: a node cannot handle a message of type %T", message)
	}
	return nil
}

// updateTerm is a rule for all servers: on a request or a reply with a term
// greater than currentTerm, enter that term as a follower (§5.1).
func (n *Node) updateTerm(env *Env, term Term) {
	if term > n.CurrentTerm {
		n.CurrentTerm, n.VotedFor = term, sim.Nobody
		n.becomeFollower(env, sim.Nobody)
	}
}

// ApplyCommitted is the other rule for all servers: while commitIndex is greater
// than lastApplied, apply the next entry (§5.3). A leader also answers the client.
// The node calls it whenever it raises CommitIndex.
func (n *Node) ApplyCommitted(env *Env) {
	for n.CommitIndex > n.LastApplied {
		n.LastApplied++
		command := n.Log.At(n.LastApplied).Command
		if command.Op == Put && !n.hasExecuted(command) {
			n.Store.put(command)
		}
		if n.Role == Leader {
			replyToClient(env, command, true)
		}
	}
}

// setRole changes the node's role, and drops the volatile state of the previous one.
func (n *Node) setRole(role Role, leader sim.NodeID) {
	n.Role, n.LeaderID = role, leader
	n.HasLease, n.VotesGranted, n.LeaderState = false, nil, LeaderState{}
}

func (n *Node) resetElectionTimer(env *Env) {
	env.SetTimer(ElectionTimer, n.config.ElectionTimeout.Draw(env.Rand))
}
