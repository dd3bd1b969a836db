// Package raft is Raft (Ongaro and Ousterhout, "In Search of an Understandable
// Consensus Algorithm", 2014) as a state machine for package sim. Section numbers
// are that paper's.
//
// A [Node] elects leaders, replicates a log and applies it to a key-value store.
// Commands come from outside the cluster in a [ClientRequest]. A retried command
// takes effect once, and a read does not write to the log. There are no snapshots
// and no changes of membership.
//
// The boxes of the paper's Figure 2 are in these files:
//
//	State                           state.go, log.go
//	RequestVote RPC                 message.go; its receiver is in election.go
//	AppendEntries RPC               message.go; its receiver is in follower.go
//	Rules for all servers           node.go
//	Rules for candidates            election.go
//	Rules for leaders               leader.go
//
// Clients (§8) are in client.go and store.go. The optional extensions of Ongaro's
// dissertation are in prevote.go and lease.go.
//
// [Safety] checks a run against the five properties of Figure 3. To see one fail,
// replace one of the [Rules], or wrap a Node in a type that changes its [State].
package raft

import "fmt"

// Term numbers the elections. Each has at most one winner.
type Term uint32

// Role is what a node is doing in its term.
type Role uint8

// The roles (§5.1).
const (
	Follower Role = iota
	Candidate
	Leader
	PreCandidate // asking whether it could win, under Config.PreVote
)

// String is the role's name in lower case.
func (r Role) String() string {
	switch r {
	case Follower:
		return "follower"
	case Candidate:
		return "candidate"
	case Leader:
		return "leader"
	case PreCandidate:
		return "pre-candidate"
	}
	return fmt.Sprintf("role %d", uint8(r))
}

// Majority is the number of votes that wins in a cluster of the given size.
func Majority(nodes int) int { return nodes/2 + 1 }
