package raft

import (
	"errors"
	"fmt"
	"time"

	"example.com/dsx/pkg/sim"
)

// MaxBatch is the most entries that one AppendEntries carries.
const MaxBatch = 8

// Config is the settings of a node.
type Config struct {
	// ElectionTimeout is how long a node waits for a leader before it starts an election.
	// It is drawn afresh for each wait: a wider spread splits fewer votes, and a
	// longer wait replaces a dead leader later.
	ElectionTimeout sim.Distribution
	// MinElectionTimeout is the least that ElectionTimeout draws, which PreVote
	// needs. Zero means the Min of a sim.Uniform or a sim.Exponential.
	MinElectionTimeout time.Duration
	// FirstTimeout, if positive, replaces the draw when the node starts, to script an election.
	FirstTimeout time.Duration
	// Heartbeat is how often an idle leader sends AppendEntries. Keep it well under
	// the shortest election timeout, or followers will depose a healthy leader.
	Heartbeat time.Duration
	// Batch is the most entries in one message, and so per round trip to a
	// follower. Zero means MaxBatch.
	Batch int
	// EmptyHeartbeats keeps entries out of heartbeats: what a follower lacks is
	// sent when it replies, one round trip later.
	EmptyHeartbeats bool
	// SkipNoOp stops a new leader from appending a no-op entry. What earlier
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
	// CheckQuorum, if positive, makes a leader step down after a period of this
	// length without replies from a majority. In return, a leader, and a follower that
	// has heard from it within this time, ignore candidates. As in etcd, that
	// holds for votes and pre-votes alike. Use the shortest election timeout.
	CheckQuorum time.Duration
	// Log is what the node holds when a run begins, in the term of its last entry.
	Log Log
	// Rules replace some of Raft's own. The zero value replaces none.
	Rules Rules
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
