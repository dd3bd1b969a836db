// Package paxos is Paxos (Lamport, "Paxos Made Simple", 2001) as a state machine
// for package sim: single-decree, which chooses one value, and Multi-Paxos, in
// which a stable leader fills a log. Section numbers are that paper's, and its
// "proposal number" is a [Ballot] here.
//
// Every [Node] is a proposer, an [Acceptor] and a learner, and its roles call
// each other without the network. The two phases may have quorums of different
// sizes (Howard, Malkhi and Spiegelman, "Flexible Paxos", 2016). A [Checker]
// checks agreement and validity.
//
// To read the source beside the paper, take the files in this order:
//
//	message.go   the messages
//	acceptor.go  phases 1b and 2b (§2.2)
//	proposer.go  what to propose in one ballot, and when it is chosen (§2.2)
//	single.go    single-decree Paxos
//	learner.go   learning a chosen value (§2.3)
//	retry.go     ballot numbers, preemption and timeouts (§2.4)
//	multi.go     Multi-Paxos: one proposer for each slot of a log (§3)
//	leader.go    a leader's heartbeats, and its followers
//	variants.go  safe variations on who is sent what, and when
package paxos

import (
	"math/bits"

	"example.com/dsx/pkg/sim"
)

// MaxNodes is the largest cluster.
const MaxNodes = 64

// Ballot numbers an attempt to get values chosen. Of n nodes, the ith owns
// ballots i, i+n, i+2n and so on, counting from 1. Zero is below every ballot.
type Ballot uint64

// Slot is a place in the log, from 0. Single-decree Paxos has only slot 0.
type Slot int32

// Value is what the nodes agree on.
type Value string

// NoOp is what a Multi-Paxos leader puts in a gap of the log (§3). It cannot be requested.
const NoOp Value = ""

// Proposal is a value offered in a ballot. The zero Proposal is none.
type Proposal struct {
	Ballot Ballot
	Value  Value
}

// Quorums are how many acceptors each phase waits for.
type Quorums struct {
	Phase1 int // promises, before a proposer may propose
	Phase2 int // acceptances, which make a value chosen
}

// Majorities are the classic quorums for a cluster of the given size.
func Majorities(nodes int) Quorums { return Quorums{Phase1: nodes/2 + 1, Phase2: nodes/2 + 1} }

// Intersect reports whether every phase-1 quorum shares an acceptor with every
// phase-2 quorum, which is all that agreement needs of them.
func (q Quorums) Intersect(nodes int) bool { return q.Phase1+q.Phase2 > nodes }

// nodeSet has a bit for each node, so that a repeated reply counts once.
type nodeSet uint64

func (s *nodeSet) add(id sim.NodeID)     { *s |= 1 << id }
func (s nodeSet) has(id sim.NodeID) bool { return s>>id&1 == 1 }
func (s nodeSet) size() int              { return bits.OnesCount64(uint64(s)) }
