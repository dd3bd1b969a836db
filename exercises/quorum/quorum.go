// Package quorum is the quorum calculator: it lists the read and write quorums
// of N replicas, and measures what each costs in latency, durability and staleness.
package quorum

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"example.com/dsx/internal/format/latency"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/quorum"
)

const (
	maxN        = 1000
	maxReplicas = 5000 // over all sizes
	// maxDraws bounds replicas × trials, of which --latency keeps up to four figures each for its percentiles.
	maxDraws = 20_000_000
)

// Config says which quorums to examine.
type Config struct {
	N            []int        // the numbers of replicas
	W, R         *int         // one pair to examine; nil for every overlapping pair
	Availability input.Uptime // of one node
	Trials       int          // simulated writes and reads for each N
	Seed         uint64

	Zones            []int        // the replicas in each zone, if they fail in groups
	ZoneAvailability input.Uptime // of one zone as a whole
	Latency          latency.File // measured round trips, unless its name is a profile's
}

// DefaultConfig compares 3, 5 and 7 replicas that are each up 99% of the time.
func DefaultConfig() Config {
	return Config{N: []int{3, 5, 7}, Availability: input.Uptime{Down: 0.01}, ZoneAvailability: input.Uptime{Down: 0.001}, Trials: 10_000, Seed: 1}
}

// DefaultN is the sizes that suit the zones and the latency.
func (c Config) DefaultN() []int {
	switch {
	case len(c.Zones) > 0:
		return []int{c.zones().N()}
	case c.Latency.Given():
		return []int{3}
	}
	return DefaultConfig().N
}

// DefaultTrials is the number of trials that suits the latency and the sizes.
func (c Config) DefaultTrials() int {
	usual := DefaultConfig().Trials
	if !c.Latency.Given() || len(c.N) == 0 {
		return usual
	}
	return max(usual, latencyDraws/max(c.N[0], 3)/usual*usual)
}

// sizing reports whether the run is about the user's own zones or delays.
func (c Config) sizing() bool { return len(c.Zones) > 0 || c.Latency.Given() }

// Result is the analysis of each size.
type Result struct {
	Config Config
	Sizes  []Size
	// With zones: each level, and each pair of levels.
	Resilience []Resilience
	Overlaps   []Overlap
	Timing     Timing // with a latency
}

// Size is what was found for one number of replicas.
type Size struct {
	N int
	// Availability holds that of a quorum of k at index k-1, for reads and writes alike.
	Availability []quorum.Availability
	// Costs has each minimal pair, or the pair examined, in order of W.
	Costs []Cost
	// Reads has each pair with W + R = N or N + 1, or the pair examined, in order of W and R.
	Reads []Reads
}

// Run analyses and simulates each size.
func Run(ctx context.Context, cfg Config) (Result, error) {
	if err := cfg.validate(); err != nil {
		return Result{}, err
	}
	result := Result{Config: cfg}
	for _, n := range cfg.N {
		size := Size{N: n}
		var err error
		if size.Availability, err = cfg.availabilities(n); err != nil {
			return Result{}, err
		}
		if !cfg.sizing() {
			if size.Costs, size.Reads, err = cfg.experiment(n).run(ctx); err != nil {
				return Result{}, err
			}
		}
		result.Sizes = append(result.Sizes, size)
	}
	var err error
	if len(cfg.Zones) > 0 {
		result.Overlaps = overlaps(cfg.Zones)
		result.Resilience, err = cfg.resilience()
	}
	if err == nil && cfg.Latency.Given() {
		result.Timing, err = cfg.timing(ctx)
	}
	return result, err
}

func (c Config) availabilities(n int) (all []quorum.Availability, err error) {
	if len(c.Zones) == 0 {
		return quorum.Availabilities(n, c.Availability.Down)
	}
	all = make([]quorum.Availability, n)
	for i := range all {
		if all[i], err = c.zones().Availability(quorum.Need{Total: i + 1}, c.Availability.Down, c.ZoneAvailability.Down); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (c Config) validate() error {
	if len(c.Zones) > 0 {
		if err := c.validateZones(); err != nil {
			return err
		}
	}
	if c.Latency.Given() {
		if err := c.validateLatency(); err != nil {
			return err
		}
	}
	if len(c.N) == 0 {
		return errors.New("--n needs at least one size, such as 7 or 3,5,7")
	}
	replicas := 0
	for i, n := range c.N {
		if err := input.Within("--n", n, 1, maxN); err != nil {
			return err
		}
		if slices.Contains(c.N[:i], n) {
			return fmt.Errorf("--n lists %d twice", n)
		}
		replicas += n
	}
	if replicas > maxReplicas {
		return fmt.Errorf("--n adds up to %s replicas (at most %s)", report.Count(replicas), report.Count(maxReplicas))
	}
	if err := input.Within("--trials", c.Trials, 1, maxDraws/replicas); err != nil {
		return fmt.Errorf("%w for %s", err, report.Plural(replicas, "replica"))
	}
	return c.validatePair()
}

func (c Config) validatePair() error {
	if (c.W == nil) != (c.R == nil) {
		return errors.New("--w and --r go together: give both, or neither for every overlapping pair")
	}
	if !c.onePair() {
		return nil
	}
	n := slices.Min(c.N)
	if err := cmp.Or(input.Within("--w", *c.W, 1, n), input.Within("--r", *c.R, 1, n)); err != nil {
		if len(c.Zones) > 0 {
			return fmt.Errorf("%w for the replicas of --zones", err)
		}
		return fmt.Errorf("%w for --n %d", err, n)
	}
	return nil
}

func (c Config) onePair() bool { return c.W != nil }

// Pairs yields the quorums that the run is about, size by size.
func (r Result) Pairs() iter.Seq2[Size, quorum.Config] {
	return func(yield func(Size, quorum.Config) bool) {
		for _, size := range r.Sizes {
			pairs := quorum.Overlapping(size.N)
			if r.Config.onePair() {
				pairs = slices.Values([]quorum.Config{{N: size.N, W: *r.Config.W, R: *r.Config.R}})
			}
			for pair := range pairs {
				if !yield(size, pair) {
					return
				}
			}
		}
	}
}
