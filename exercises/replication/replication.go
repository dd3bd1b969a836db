// Package replication is the lab on replication: it puts every design through
// one workload and one schedule of faults, and so measures CAP and PACELC.
package replication

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/dsx/internal/format/history"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/output"
	"example.com/dsx/internal/trials"
)

const (
	minNodes = 3 // the fewest with a minority to cut off
	maxNodes = 15
	minDelay = 10 * time.Microsecond
	maxDelay = 10 * time.Second
)

// Config is what to run.
type Config struct {
	Nodes int
	// N, W and R are those of the leaderless designs.
	N, W, R int
	Delay   input.Range // one way
	Seed    uint64
	// SaveHistory, if given, receives the history of the design named Design.
	SaveHistory output.Optional
	Design      string
}

// DefaultConfig has three replicas per key, and two more nodes that a sloppy quorum can fall back on.
func DefaultConfig() Config {
	return Config{
		Nodes: 5, N: 3, W: 2, R: 2, Seed: 1, Design: plainQuorum,
		Delay: input.Range{Min: 2 * time.Millisecond, Max: 20 * time.Millisecond},
	}
}

func (c Config) validate() error {
	err := cmp.Or(
		input.Within("--nodes", c.Nodes, minNodes, maxNodes),
		input.Within("--delay", c.Delay.Max, minDelay, maxDelay),
		input.Within("--delay", c.Delay.Min, 0, c.Delay.Max),
		checkSavable(c.Design),
	)
	if err != nil {
		return err
	}
	if err := input.Within("--n", c.N, 1, c.Nodes); err != nil {
		return fmt.Errorf("%w: a key has at most one replica on each of the --nodes", err)
	}
	if err := cmp.Or(input.Within("--w", c.W, 1, c.N), input.Within("--r", c.R, 1, c.N)); err != nil {
		return fmt.Errorf("%w, the value of --n", err)
	}
	return nil
}

func (c Config) overlaps() bool { return c.W+c.R > c.N }

// Result holds the outcome of each design.
type Result struct {
	Config    Config
	Outcomes  []Outcome
	Inversion Inversion
}

// Run measures every design, and saves a history if asked.
func Run(ctx context.Context, cfg Config) (Result, error) {
	cfg.Design = strings.ToLower(cfg.Design)
	if err := cfg.validate(); err != nil {
		return Result{}, err
	}
	file, err := cfg.SaveHistory.Open()
	if err != nil {
		return Result{}, err
	}
	result, designs, turns := Result{Config: cfg}, cfg.designs(), cfg.drawWorkload()
	err = trials.Run(ctx, len(designs), 1,
		func(b trials.Batch) (Outcome, error) { return measure(ctx, cfg, designs[b.From], turns) },
		func(o Outcome) error {
			result.Outcomes = append(result.Outcomes, o)
			return nil
		})
	if err != nil {
		return Result{}, err
	}
	if result.Inversion, err = runInversion(ctx, cfg.inversionQuorums()); err != nil || cfg.SaveHistory.Path == "" {
		return result, err
	}
	return result, history.WriteJSONL(file, result.of(cfg.Design).History, nil)
}

func (r Result) of(design string) *Outcome {
	return &r.Outcomes[slices.IndexFunc(r.Outcomes, func(o Outcome) bool { return o.Design == design })]
}
