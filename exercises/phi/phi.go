// Package phi watches a node's heartbeats with the phi accrual failure detector,
// lets the node stop, and compares the detector with fixed timeouts.
package phi

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.com/dsx/internal/format/heartbeat"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/pkg/phi"
)

// Limits on a Config. Together they keep every time within a Duration.
const (
	shortestInterval = time.Microsecond
	longestInterval  = time.Hour
	maxLoss          = 0.9
	maxTrials        = 10_000_000
	leastBudget      = 1e-6
	greatestBudget   = 1e6
)

// Config describes a run.
type Config struct {
	// The detector.
	Detector
	Window    int
	Threshold float64
	MinStdDev time.Duration
	Pause     time.Duration
	// Interval is the time between simulated heartbeats, and the detector's
	// guess until it has measured one.
	Interval time.Duration

	// The simulation.
	Jitter time.Duration // the standard deviation of an interval
	Loss   float64
	Trials int // intervals judged on each network
	Seed   uint64

	// File, if given, holds real arrival times, which replace the simulation.
	File    input.Source
	Reading heartbeat.Options
	// Tune replays the file over a sweep of settings, to find the quickest within MaxFalsePerHour.
	Tune            bool
	MaxFalsePerHour float64
}

// DefaultConfig is a heartbeat each second, give or take 50 ms.
func DefaultConfig() Config {
	detector := phi.DefaultConfig()
	return Config{
		Window: detector.Window, Threshold: detector.Threshold, MinStdDev: detector.MinStdDev,
		Interval: detector.FirstInterval, Jitter: 50 * time.Millisecond, Trials: 100_000, Seed: 1, MaxFalsePerHour: 1,
	}
}

func (c Config) validate() error {
	system := c.system()
	if !(c.Threshold > 0 && c.Threshold <= system.maxThreshold) {
		return fmt.Errorf("--threshold %v is out of range (above 0, up to %v)", c.Threshold, system.maxThreshold)
	}
	if c.Tune && !(c.MaxFalsePerHour >= leastBudget && c.MaxFalsePerHour <= greatestBudget) {
		return fmt.Errorf("--max-false-per-hour %v is out of range (0.000001 to 1,000,000); no log can show a rate of 0", c.MaxFalsePerHour)
	}
	err := cmp.Or(
		input.Within("--window", c.Window, 1, phi.MaxWindow),
		input.Within("--min-stddev", c.MinStdDev, system.tick, longestInterval),
		input.Within("--acceptable-pause", c.Pause, 0, longestInterval),
		input.Within("--interval", c.Interval, max(shortestInterval, system.tick), longestInterval),
		input.Within("--jitter", c.Jitter, 0, longestInterval),
		input.Within("--loss", c.Loss, 0, maxLoss),
		input.Within("--trials", c.Trials, 1, maxTrials),
	)
	if err != nil || c.File.Given() {
		return err
	}
	if float64(c.Trials+c.Window)*float64(c.Interval+c.Jitter)/(1-c.Loss) > float64(heartbeat.MaxSpan) {
		return fmt.Errorf("--trials %d and --window %d at --interval %v would simulate more than the limit of 100 years", c.Trials, c.Window, c.Interval)
	}
	return nil
}

func (c Config) detectorConfig() phi.Config {
	config := phi.Config{Model: c.Model, Window: c.Window, Threshold: c.Threshold, MinStdDev: c.MinStdDev, FirstInterval: c.Interval, Pause: c.Pause}
	if c.Model == phi.Cassandra { // its first guess is two rounds of gossip
		config.FirstInterval = 2 * c.Interval
	}
	return config
}

func (c Config) newDetector() (*phi.Detector, error) { return phi.New(c.detectorConfig()) }

// Result is what a run measured.
type Result struct {
	Config     Config
	Heartbeats int           // heard before the node stopped
	Log        heartbeat.Log // the file, if there was one
	Stop       Stop
	Ending     Ending
	// Replayed is phi against seconds over the judged part of the file, thinned for drawing.
	Replayed []chart.Point
	// Timeouts are the fixed timeouts that phi is compared with. The first is
	// Stop.Detection, rounded up.
	Timeouts []time.Duration
	// Comparisons has an entry per simulated network, or one for a file that is
	// long enough to judge.
	Comparisons []Comparison
	Sweep       Sweep // if Config.Tune, and the file is long enough to judge
}

// Run replays the file if there is one, and otherwise simulates.
func Run(ctx context.Context, cfg Config) (Result, error) {
	if err := cfg.validate(); err != nil {
		return Result{}, err
	}
	if cfg.File.Given() {
		return replay(ctx, cfg)
	}
	return simulate(ctx, cfg)
}
