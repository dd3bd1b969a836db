package phi

import (
	"context"
	"math/rand/v2"
	"time"

	"example.com/dsx/internal/trials"
	"example.com/dsx/pkg/random"
)

// Network says how heartbeats are disturbed on their way.
type Network struct {
	Name   string
	Jitter time.Duration
	Loss   float64
	Pauses float64 // the chance that the sender stalls before a heartbeat
}

// The extra faults of the two degraded networks.
const (
	jitterFactor = 4
	extraLoss    = 0.01
	pauseChance  = 0.001
	longestPause = 5 // in intervals; the shortest is one
)

// networks returns the baseline network ("calm"), which the flags describe, and two degraded ones.
func (c Config) networks() []Network {
	// The minimum keeps them degraded when the baseline has no jitter.
	jitter := max(jitterFactor*c.Jitter, c.Interval/10)
	return []Network{
		{Name: "calm", Jitter: c.Jitter, Loss: c.Loss},
		{Name: "jittery", Jitter: jitter, Loss: c.Loss},
		{Name: "unstable", Jitter: jitter, Loss: c.Loss + extraLoss, Pauses: pauseChance},
	}
}

// sender produces the arrival times of one node's heartbeats.
type sender struct {
	Network
	interval     time.Duration
	rng          *rand.Rand
	due, arrived time.Duration
}

func (c Config) newSender(network int) *sender {
	return &sender{Network: c.networks()[network], interval: c.Interval, rng: random.New(c.Seed, uint64(network))}
}

func (s *sender) next() time.Duration {
	for {
		s.due += s.interval + time.Duration(s.rng.NormFloat64()*float64(s.Jitter))
		if s.rng.Float64() < s.Pauses {
			s.due += s.interval + time.Duration(s.rng.Int64N(int64((longestPause-1)*s.interval)))
		}
		if s.rng.Float64() >= s.Loss {
			// A heartbeat never overtakes another. The field due stays unchanged, which preserves the mean interval.
			s.arrived = max(s.arrived, s.due)
			return s.arrived
		}
	}
}

func simulate(ctx context.Context, cfg Config) (Result, error) {
	detector, err := cfg.newDetector()
	if err != nil {
		return Result{}, err
	}
	result := Result{Config: cfg, Heartbeats: cfg.Window + 1}
	baseline := cfg.newSender(0)
	arrivals := make([]time.Duration, result.Heartbeats)
	for i := range arrivals {
		arrivals[i] = baseline.next()
		detector.Heartbeat(arrivals[i])
	}
	result.Stop = stopAfter(detector, baseline.arrived, cfg.Pause)
	result.Timeouts = fixedTimeouts(result.Stop.Detection)
	if result.Ending, err = watchEnding(cfg, arrivals, func(at time.Duration) time.Duration { return at }, result.Stop); err != nil {
		return Result{}, err
	}

	err = trials.Run(ctx, len(cfg.networks()), 1,
		func(batch trials.Batch) (Comparison, error) {
			return compareOn(ctx, cfg, cfg.newSender(batch.From), result.Timeouts)
		},
		func(comparison Comparison) error {
			result.Comparisons = append(result.Comparisons, comparison)
			return nil
		})
	return result, err
}

// compareOn fills phi's window, then judges cfg.Trials intervals.
func compareOn(ctx context.Context, cfg Config, node *sender, timeouts []time.Duration) (Comparison, error) {
	comparer, err := newComparer(cfg, node.Network, timeouts, cfg.Window)
	if err != nil {
		return Comparison{}, err
	}
	for comparer.Phi.Intervals < cfg.Trials && ctx.Err() == nil {
		comparer.observe(node.next())
	}
	return comparer.Comparison, ctx.Err()
}
