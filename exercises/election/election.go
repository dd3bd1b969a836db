// Package election is the exercise on Raft's leader election: it tells the story
// of one split vote, then measures how the spread of timeouts affects many.
package election

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/raft"
)

const (
	maxNodes   = 101
	maxTrials  = 10_000_000
	minTimeout = time.Millisecond
	maxTime    = time.Hour // for a timeout or a delay
	// maxSpread bounds the longest timeout over the shortest, and with it the heartbeats in a trial.
	maxSpread = 100
	// capTimeouts is the time cap of a trial, in longest timeouts.
	capTimeouts = 50
	// maxBacklog bounds the requests for votes in flight at once, and with them a trial's memory.
	maxBacklog = 100_000
)

// Config is what to simulate.
type Config struct {
	Nodes   int
	Down    int // how many of the nodes never start
	Timeout input.Range
	Delay   input.Range // one way
	Loss    float64
	Trials  int // per range of timeouts
	Seed    uint64

	// Sweep also measures narrower and wider ranges than Timeout.
	Sweep bool
	// FitTrials runs fewer than Trials where elections are long, to keep the run quick.
	FitTrials bool
}

// DefaultConfig is five nodes with the timeouts that the Raft paper recommends.
func DefaultConfig() Config {
	return Config{
		Nodes:   5,
		Timeout: input.Range{Min: 150 * time.Millisecond, Max: 300 * time.Millisecond},
		Delay:   input.Range{Min: 10 * time.Millisecond, Max: 10 * time.Millisecond},
		Trials:  10_000, Seed: 1, Sweep: true, FitTrials: true,
	}
}

// Result is the story and the measurements.
type Result struct {
	Config Config
	Story  Story
	Ranges []Measurement // from the narrowest; one of them is Config.Timeout
}

// Run simulates the elections.
func Run(ctx context.Context, cfg Config) (Result, error) {
	if err := cfg.validate(); err != nil {
		return Result{}, err
	}
	plans, err := planTrials(ctx, cfg)
	if err != nil {
		return Result{}, err
	}
	result := Result{Config: cfg}
	for _, plan := range plans {
		measured, err := measure(ctx, plan)
		if err != nil {
			return Result{}, err
		}
		result.Ranges = append(result.Ranges, measured)
	}
	result.Story, err = findStory(ctx, cfg.setup(cfg.Timeout))
	return result, err
}

// Headline is the measurement of Config.Timeout.
func (r Result) Headline() Measurement {
	return r.Ranges[slices.IndexFunc(r.Ranges, func(m Measurement) bool { return m.Timeout == r.Config.Timeout })]
}

// TimeCap is how long a trial may take to elect a leader.
func (c Config) TimeCap() time.Duration { return capTimeouts * c.Timeout.Max }

func (c Config) up() int { return c.Nodes - c.Down }

func (c Config) hasMajority() bool { return c.up() >= raft.Majority(c.Nodes) }

// roundTripOutlasts reports whether every candidate gives up before a vote can reach it.
func (c Config) roundTripOutlasts(timeout input.Range) bool {
	return c.Nodes > 1 && 2*c.Delay.Min >= timeout.Max
}

func (c Config) validate() error {
	err := cmp.Or(
		input.Within("--nodes", c.Nodes, 1, maxNodes),
		input.Within("--down", c.Down, 0, c.Nodes),
		input.Within("--timeout", c.Timeout.Min, minTimeout, maxTime),
		input.Within("--timeout", c.Timeout.Max, c.Timeout.Min, maxTime),
		input.Within("--delay", c.Delay.Min, 0, maxTime),
		input.Within("--delay", c.Delay.Max, c.Delay.Min, maxTime),
		input.Within("--loss", c.Loss, 0, 1),
		input.Within("--trials", c.Trials, 1, maxTrials),
	)
	if err != nil {
		return err
	}
	if c.Timeout.Max > maxSpread*c.Timeout.Min {
		return fmt.Errorf("--timeout %v is too wide (the longest may be up to %d times the shortest)", c.Timeout, maxSpread)
	}
	if backlog := c.backlog(); backlog > maxBacklog {
		return fmt.Errorf("--delay %v is too long for %d nodes at these timeouts: about %s requests would be in flight at once (the limit is %s)",
			c.Delay, c.Nodes, report.Count(backlog), report.Count(maxBacklog))
	}
	return nil
}

// backlog is how many requests for votes are in flight if every node starts an election at each timeout.
func (c Config) backlog() int {
	narrowest := c.ranges()[0]
	rounds := min(c.Delay.Min+c.Delay.Max, 2*c.TimeCap()) / (narrowest.Min + narrowest.Max)
	return int(rounds) * c.up() * (c.Nodes - 1)
}

// ranges lists the timeouts to measure. For 150-300 ms a sweep ends them at
// 150, 160, 175, 200, 300 and 600 ms.
func (c Config) ranges() []input.Range {
	if !c.Sweep || !c.hasMajority() {
		return []input.Range{c.Timeout}
	}
	width := c.Timeout.Max - c.Timeout.Min
	var ranges []input.Range
	for _, w := range []time.Duration{0, width / 15, width / 6, width / 3, width, 3 * width} {
		ranges = append(ranges, input.Range{Min: c.Timeout.Min, Max: c.Timeout.Min + w})
	}
	return slices.Compact(ranges)
}
