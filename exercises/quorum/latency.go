package quorum

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/dsx/internal/format/latency"
	"example.com/dsx/internal/stats"
	"example.com/dsx/internal/trials"
	"example.com/dsx/pkg/quorum"
	"example.com/dsx/pkg/random"
)

const (
	// latencyDraws is the default of replicas × trials: a p99.9 rests on one trial in a thousand.
	latencyDraws = 3_000_000
	// drawsPerBlock is large enough for each block to reach well into that last thousandth.
	drawsPerBlock = 60_000
)

// profile is a published fit that --latency takes by name.
type profile struct {
	name, about string
	fit         func() quorum.Profile
}

var profiles = []profile{
	{"lnkd-ssd", "Voldemort at LinkedIn on solid-state drives", quorum.LinkedInSSD},
	{"lnkd-disk", "Voldemort at LinkedIn on spinning disks", quorum.LinkedInDisk},
	{"ymmr", "Riak at Yammer", quorum.Yammer},
	{"wan", "Voldemort at LinkedIn on spinning disks, with each replica in a data centre of its own, 75 ms from the others", quorum.WAN},
}

// ProfileNames lists what --latency takes besides a file.
func ProfileNames() []string {
	var names []string
	for _, p := range profiles {
		names = append(names, p.name)
	}
	return names
}

func (c Config) profile() (profile, bool) {
	for _, p := range profiles {
		if strings.EqualFold(p.name, c.Latency.Name) {
			return p, true
		}
	}
	return profile{}, false
}

func (c Config) validateLatency() error {
	p, named := c.profile()
	switch file := c.Latency; {
	case len(c.N) > 1:
		return errors.New("--latency examines one size at a time; give one in --n")
	case !named:
	case file.Column != "" || file.Where != nil || file.Unit != 0 || file.Decimal != 0:
		return fmt.Errorf("--column, --where, --unit and --decimal apply to a file, and %s is a profile (write ./%[1]s for a file)", p.name)
	case p.fit().Remote > 0 && len(c.Zones) > 0 && slices.Max(c.Zones) > 1:
		return fmt.Errorf("--latency %s has one replica in each data centre, so it takes only --zones such as 1,1,1", p.name)
	}
	return nil
}

// Timing is what the simulation of --latency found. Its samples are in milliseconds.
type Timing struct {
	Sample        latency.Sample // of a file; empty for a profile
	Writes, Reads []Wait
	Pairs         []Staleness
}

// Wait is the latency of an operation that waits for Quorum replicas.
type Wait struct {
	Quorum int
	Millis *stats.Histogram
}

// Staleness is how long after each write's acknowledgement a read could begin and still miss it.
type Staleness struct {
	quorum.Config
	Millis *stats.Histogram
}

// StaleAt counts the reads that are stale if they begin ms after the acknowledgement.
func (s Staleness) StaleAt(ms float64) stats.Rate {
	return stats.Rate{Hits: s.Millis.Above(ms), Trials: s.Millis.Count()}
}

func (c Config) timing(ctx context.Context) (Timing, error) {
	var timing Timing
	var delays quorum.Profile
	if p, named := c.profile(); named {
		delays = p.fit()
	} else {
		var err error
		if timing.Sample, err = latency.Read(ctx, c.Latency); errors.Is(err, fs.ErrNotExist) {
			return Timing{}, fmt.Errorf("%w, nor is it a profile (%s)", err, strings.Join(ProfileNames(), ", "))
		} else if err != nil {
			return Timing{}, err
		}
		delays = quorum.Measured(timing.Sample.RoundTrips)
	}
	samples, n := timing.plan(c), c.N[0]
	return timing, trials.Run(ctx, c.Trials, drawsPerBlock/n, func(batch trials.Batch) (struct{}, error) {
		size := batch.To - batch.From
		trial, err := quorum.NewTrial(quorum.TrialConfig{N: n, Network: delays.Network(size)})
		if err != nil {
			return struct{}{}, err
		}
		stream := new(random.Stream)
		times := make([]time.Duration, len(samples)*size)
		for column := range size {
			trial.Run(stream.Reset(c.Seed, uint64(batch.From+column)))
			for row, s := range samples {
				times[row*size+column] = s.measure(trial)
			}
		}
		for row, s := range samples {
			s.add(times[row*size:][:size])
		}
		return struct{}{}, nil
	}, func(struct{}) error { return nil })
}

// sample collects one time from each trial. It only counts them, so batches may add theirs in any order.
type sample struct {
	measure func(*quorum.Trial) time.Duration
	adding  sync.Mutex
	times   stats.Histogram
}

func (s *sample) add(times []time.Duration) {
	s.adding.Lock()
	defer s.adding.Unlock()
	for _, d := range times {
		s.times.Add(d)
	}
}

// plan chooses what to measure, and returns the samples to fill. Unless one pair is examined, the sizes are those
// that have a level's name, and the pairs are those of them that do not overlap, then the two majorities.
func (t *Timing) plan(c Config) (samples []*sample) {
	collect := func(measure func(*quorum.Trial) time.Duration) *stats.Histogram {
		samples = append(samples, &sample{measure: measure})
		return &samples[len(samples)-1].times
	}
	n, majority := c.N[0], quorum.Majority(c.N[0])
	writes := slices.Compact(slices.Sorted(slices.Values([]int{1, min(2, n), min(3, n), majority, n})))
	reads := writes
	if c.onePair() {
		writes, reads = []int{*c.W}, []int{*c.R}
	}
	for _, r := range reads {
		t.Reads = append(t.Reads, Wait{r, collect(func(trial *quorum.Trial) time.Duration { return trial.ReadLatency(r) })})
	}
	for _, w := range writes {
		t.Writes = append(t.Writes, Wait{w, collect(func(trial *quorum.Trial) time.Duration { return trial.WriteLatency(w) })})
		for _, r := range reads {
			if pair := (quorum.Config{N: n, W: w, R: r}); c.onePair() || !pair.Overlaps() || w == majority && r == majority {
				t.Pairs = append(t.Pairs, Staleness{pair, collect(func(trial *quorum.Trial) time.Duration { return trial.StaleFor(w, r) })})
			}
		}
	}
	return samples
}
