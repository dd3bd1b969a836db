// Package raft is Raft (Ongaro and Ousterhout, "In Search of an Understandable
// Consensus Algorithm", 2014) as a state machine for package sim. Section numbers
// are that paper's.
//
// A [Node] elects leaders, replicates a log and applies it to a key-value store.
// Commands come from outside the cluster by [Request]. One that is retried takes
// effect once, and a read does not write to the log. There are no snapshots and
// no changes of membership.
//
// The decisions that implementations tend to get wrong are gathered in [Rules],
// so that an experiment can replace one and watch [Safety], or a check of the
// clients' history, catch it.
package raft

import "fmt"

// Term numbers the elections. Each has at most one winner.
type Term uint32

// Index counts the entries of a log, from 1.
type Index int32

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

// Entry is one entry of a log.
type Entry struct {
	Term    Term // of the leader that made it
	Command Command
}

// Position identifies a log entry. The zero Position is the end of an empty log.
type Position struct {
	Index Index
	Term  Term
}

// Majority is the number of votes that wins in a cluster of the given size.
func Majority(nodes int) int { return nodes/2 + 1 }
