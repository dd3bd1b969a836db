// Package quorum analyses a store that keeps N replicas of each value, waits
// for W of them on a write and for R of them on a read.
//
// [Config] answers what follows from counting, [AvailabilityOf] gives the chance
// that a quorum is up, [Zones] does both for replicas that fail in groups, and
// [Trial] simulates latency and stale reads, on a [Profile] or any other [Network].
package quorum

import (
	"fmt"
	"iter"
)

// Config is a choice of quorum sizes. Its methods other than Validate assume
// that it is valid.
type Config struct {
	N int // replicas of each value
	W int // acknowledgements that a write waits for
	R int // responses that a read waits for
}

// Validate reports an error unless W and R are both between 1 and N.
func (c Config) Validate() error {
	switch {
	case c.N < 1:
		return fmt.Errorf("quorum: replica count N is %d; it must be at least 1", c.N)
	case c.W < 1 || c.W > c.N:
		return fmt.Errorf("quorum: write quorum W is %d; it must be from 1 to N = %d", c.W, c.N)
	case c.R < 1 || c.R > c.N:
		return fmt.Errorf("quorum: read quorum R is %d; it must be from 1 to N = %d", c.R, c.N)
	}
	return nil
}

// Overlapping yields the n(n+1)/2 configurations with W + R > n, in order of W
// and then of R.
func Overlapping(n int) iter.Seq[Config] {
	return func(yield func(Config) bool) {
		for w := 1; w <= n; w++ {
			for r := n - w + 1; r <= n; r++ {
				if !yield(Config{N: n, W: w, R: r}) {
					return
				}
			}
		}
	}
}

// Overlaps reports whether every read quorum shares a replica with every write
// quorum, so that a read sees each write acknowledged before it began. That is
// weaker than linearizability: reads during a write may see new, then old.
func (c Config) Overlaps() bool { return c.W > c.N-c.R }

// Minimal reports whether the quorums overlap and would not if either shrank.
func (c Config) Minimal() bool { return c.W-1 == c.N-c.R }

// WritesOverlap reports whether any two write quorums share a replica. If not,
// both sides of a partition can accept a write.
func (c Config) WritesOverlap() bool { return c.W >= Majority(c.N) }

// WriteTolerance is how many replicas may be down while writes still succeed.
func (c Config) WriteTolerance() int { return c.N - c.W }

// ReadTolerance is how many replicas may be down while reads still succeed.
func (c Config) ReadTolerance() int { return c.N - c.R }

// DataTolerance is how many replicas may be destroyed with a copy of every
// acknowledged write sure to remain.
func (c Config) DataTolerance() int { return c.W - 1 }

// MissProbability is the chance that a random read quorum shares no replica
// with a write quorum: C(N-W, R) / C(N, R).
func (c Config) MissProbability() float64 {
	if c.Overlaps() {
		return 0
	}
	// A product of ratios, since the coefficients themselves overflow.
	miss := 1.0
	for i := range c.R {
		miss *= float64(c.N-c.W-i) / float64(c.N-i)
	}
	return miss
}

// Label describes the shape of a configuration.
type Label string

// "Heavy" names the operation that waits for a majority, not the workload that
// it suits: a write-heavy quorum makes writes expensive.
const (
	WriteHeavy Label = "write-heavy" // W > N/2
	ReadHeavy  Label = "read-heavy"  // R > N/2
	Balanced   Label = "balanced"    // W = R
)

// Labels returns every label that applies. They do not exclude one another, and
// an overlapping configuration has at least one.
func (c Config) Labels() []Label {
	var labels []Label
	if c.W >= Majority(c.N) {
		labels = append(labels, WriteHeavy)
	}
	if c.R >= Majority(c.N) {
		labels = append(labels, ReadHeavy)
	}
	if c.W == c.R {
		labels = append(labels, Balanced)
	}
	return labels
}

// Majority is the smallest size at which any two quorums of n nodes overlap.
func Majority(n int) int { return n/2 + 1 }

// CrashTolerance is the largest f with n ≥ 2f + 1: the crashes that consensus
// among n ≥ 1 nodes survives.
func CrashTolerance(n int) int { return (n - 1) / 2 }

// ByzantineTolerance is the largest f with n ≥ 3f + 1: the Byzantine nodes that
// consensus among n ≥ 1 nodes survives.
func ByzantineTolerance(n int) int { return (n - 1) / 3 }

// ByzantineQuorum is the smallest size at which any two quorums of n nodes
// share a correct one, if [ByzantineTolerance] are faulty. The often quoted 2f + 1
// is enough only when n is exactly 3f + 1.
func ByzantineQuorum(n int) int { return (n+ByzantineTolerance(n))/2 + 1 }
