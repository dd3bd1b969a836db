package quorum_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/quorum"
	"example.com/dsx/pkg/random"
)

const ms = time.Millisecond

var slowWrites = quorum.Exponential(quorum.Delays{Write: 10 * ms, Ack: ms, Read: ms, Response: ms})

// fastest returns the k replicas with the shortest round trips, and the longest of those trips.
func fastest(replicas []quorum.Delays, k int, trip func(quorum.Delays) time.Duration) ([]int, time.Duration) {
	order := make([]int, len(replicas))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(trip(replicas[a]), trip(replicas[b])) })
	return order[:k], trip(replicas[order[k-1]])
}

func TestZeroValuesMakeANetworkWithoutDelay(t *testing.T) {
	for _, network := range []quorum.Network{nil, quorum.Measured(nil).Network(0)} {
		trial := newTrial(t, 3, network)
		if trial.Run(random.New(1)); trial.WriteLatency(3)+trial.ReadLatency(3)+trial.StaleFor(1, 1) != 0 {
			t.Errorf("got %+v", trial)
		}
	}
}

func TestTrialAgreesWithReplayingEachRead(t *testing.T) {
	// Delays this coarse often tie.
	delays := rapid.Custom(func(t *rapid.T) quorum.Delays {
		draw := func(most int) time.Duration { return time.Duration(rapid.IntRange(0, most).Draw(t, "delay")) }
		return quorum.Delays{Write: draw(20), Ack: draw(3), Read: draw(3), Response: draw(3)}
	})
	testkit.Check(t, func(t *rapid.T) {
		replicas := rapid.SliceOfN(delays, 1, 7).Draw(t, "replicas")
		trial := newTrial(t, len(replicas), func(_ *rand.Rand, into []quorum.Delays) { copy(into, replicas) })
		trial.Run(nil)
		for _, c := range everyConfig(len(replicas)) {
			writers, commit := fastest(replicas, c.W, func(d quorum.Delays) time.Duration { return d.Write + d.Ack })
			readers, read := fastest(replicas, c.R, func(d quorum.Delays) time.Duration { return d.Read + d.Response })
			var wait time.Duration
			for !slices.ContainsFunc(readers, func(i int) bool { return trial.StoredAt(i) <= commit+wait+replicas[i].Read }) {
				wait++
			}
			missed := !slices.ContainsFunc(readers, func(i int) bool { return slices.Contains(writers, i) })
			if trial.WriteLatency(c.W) != commit || trial.ReadLatency(c.R) != read ||
				trial.StaleFor(c.W, c.R) != wait || trial.Missed(c.W, c.R) != missed {
				t.Fatalf("%+v: want write %v, read %v, stale for %v, missed %v", c, commit, read, wait, missed)
			}
			if c.Overlaps() && wait > 0 {
				t.Fatalf("%+v overlaps, yet a read is stale", c)
			}
		}
	})
}

// The figures are from Bailis et al., VLDB 2012.
func TestTrialReproducesPublishedFreshness(t *testing.T) {
	for _, tc := range []struct {
		n     int
		after time.Duration
		fresh float64
	}{{3, 0, 0.439}, {3, 10 * ms, 0.925}, {2, 0, 0.575}, {10, 0, 0.211}} {
		const trials = 20_000
		trial, rng, fresh := newTrial(t, tc.n, quorum.LinkedInDisk().Network(1)), random.New(1), 0.0
		for range trials {
			if trial.Run(rng); trial.StaleFor(1, 1) <= tc.after {
				fresh++
			}
		}
		if got := fresh / trials; math.Abs(got-tc.fresh) > 0.01 {
			t.Errorf("%+v: %v of reads are fresh", tc, got)
		}
	}
}

func TestFirstOfNExponentialWritesTakesOneNthOfTheMean(t *testing.T) {
	const n, trials = 5, 20_000
	trial, rng := newTrial(t, n, quorum.Exponential(quorum.Delays{Write: n * ms})), random.New(1)
	var total time.Duration
	for range trials {
		trial.Run(rng)
		total += trial.WriteLatency(1)
	}
	if mean := total / trials; (mean - ms).Abs() > 30*time.Microsecond {
		t.Fatalf("mean %v, want 1ms", mean)
	}
}

func TestTrialRunsWithoutAllocating(t *testing.T) {
	trial, rng := newTrial(t, 7, slowWrites), random.New(1)
	if allocations := testing.AllocsPerRun(10, func() { trial.Run(rng) }); allocations != 0 {
		t.Fatalf("Run allocates %v times", allocations)
	}
}

func newTrial(t interface{ Fatal(args ...any) }, n int, network quorum.Network) *quorum.Trial {
	trial, err := quorum.NewTrial(quorum.TrialConfig{N: n, Network: network})
	if err != nil {
		t.Fatal(err)
	}
	return trial
}

func TestATrialNeedsAReplica(t *testing.T) {
	if _, err := quorum.NewTrial(quorum.TrialConfig{}); err == nil {
		t.Error("N = 0 was accepted")
	}
}
