package paxos

import (
	"cmp"
	"fmt"
	"time"

	"example.com/dsx/pkg/sim"
)

// Config is the settings of a cluster.
type Config struct {
	// Quorums that do not intersect are allowed, and break agreement. A size of zero is a majority.
	Quorums Quorums
	// Multi fills a log under a stable leader, instead of choosing one value.
	Multi bool
	// Thrifty sends each phase to just a quorum, unless the last ballot timed out.
	// That saves messages, and costs a timeout when one of those acceptors is down.
	Thrifty bool
	// Silent keeps a single decree's result from being passed on, so that a node
	// learns it only by proposing (§2.3). Multi-Paxos ignores it.
	Silent bool
	// VoteLast makes a proposer's own acceptor wait until its vote would complete
	// the quorum, instead of voting first. Either order is safe.
	VoteLast bool
	// Retry is how long a node waits before it begins a higher ballot. It must vary
	// by more than two round trips, or proposers can preempt each other for ever (§2.4).
	Retry sim.Uniform
	// Heartbeat is the pause between a leader's heartbeats. Zero is a third of the shortest Retry.
	Heartbeat time.Duration
	Rules     Rules
}

// Rules holds the rule of the paper that an experiment can replace. The zero Rules is Paxos.
type Rules struct {
	// Choose returns what a proposer proposes in a slot, given its own value and the
	// votes in that slot that its quorum of promises reported (§2.2, P2c).
	Choose func(own Value, reported []Proposal) Value
}

// NewCluster returns the nodes of a cluster, or an error that names the setting that is out of range.
func NewCluster(size int, config Config) ([]*Node, error) {
	config = config.withDefaults(size)
	if err := config.validate(size); err != nil {
		return nil, err
	}
	nodes := make([]*Node, size)
	for i := range nodes {
		nodes[i] = &Node{size: size, config: &config}
	}
	return nodes, nil
}

func (c Config) withDefaults(size int) Config {
	c.Quorums.Phase1 = cmp.Or(c.Quorums.Phase1, Majorities(size).Phase1)
	c.Quorums.Phase2 = cmp.Or(c.Quorums.Phase2, Majorities(size).Phase2)
	c.Heartbeat = cmp.Or(c.Heartbeat, c.Retry.Min/3)
	if c.Rules.Choose == nil {
		c.Rules.Choose = valueOfHighestBallot
	}
	return c
}

func (c Config) validate(size int) error {
	if size < 1 || size > MaxNodes {
		return fmt.Errorf("paxos: a cluster of %d nodes is out of range (1 to %d)", size, MaxNodes)
	}
	for _, quorum := range []int{c.Quorums.Phase1, c.Quorums.Phase2} {
		if quorum < 1 || quorum > size {
			return fmt.Errorf("paxos: a quorum of %d is out of range (1 to %d)", quorum, size)
		}
	}
	if c.Retry.Min <= 0 || c.Heartbeat <= 0 {
		return fmt.Errorf("paxos: the retry timeout (%v) and the heartbeat (%v) must be above 0", c.Retry.Min, c.Heartbeat)
	}
	return nil
}
