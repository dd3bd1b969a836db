package phi_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/phi"
	"example.com/dsx/pkg/random"
)

const ms = time.Millisecond

func newDetector(tb testing.TB, window int) *phi.Detector {
	tb.Helper()
	config := phi.DefaultConfig()
	config.Window = window
	detector, err := phi.New(config)
	if err != nil {
		tb.Fatal(err)
	}
	return detector
}

func TestLevelMatchesEightyDigitArithmetic(t *testing.T) {
	data, err := os.ReadFile("testdata/phi-exact.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := 0
	for line := range strings.Lines(string(data)) {
		var z, want float64
		if _, err := fmt.Sscan(line, &z, &want); err != nil {
			continue // a comment or the header; the rows are counted below
		}
		rows++
		if got := phi.Level(z); !(math.Abs(got-want) <= 1e-13*want) {
			t.Errorf("Level(%v) = %v, want %v", z, got, want)
		}
		if got := phi.Deviations(want); !(math.Abs(got-z) <= 1e-10) {
			t.Errorf("Deviations(%v) = %v, want %v", want, got, z)
		}
	}
	if rows != 107 {
		t.Errorf("checked %d rows, want 107", rows)
	}
}

func TestLevelRisesAcrossTheSeamsOfItsFormulas(t *testing.T) {
	for _, step := range []float64{1e-3, 1e-10} {
		for _, seam := range []float64{0, 30} {
			for i := -20_000.0; i < 20_000; i++ {
				if z := seam + i*step; !(phi.Level(z) < phi.Level(z+step)) {
					t.Fatalf("Level does not rise from %v to %v", z, z+step)
				}
			}
		}
	}
}

func TestPhiIsFiniteMonotonicAndCrossesTheThresholdAtTheTimeout(t *testing.T) {
	testkit.Check(t, func(rt *rapid.T) {
		detector := newDetector(t, rapid.IntRange(1, 8).Draw(rt, "window"))
		var last time.Duration
		for _, gap := range rapid.SliceOfN(rapid.Int64Range(0, 1e12), 1, 20).Draw(rt, "gaps") {
			last += time.Duration(gap)
			detector.Heartbeat(last)
		}
		deadline := last + detector.Timeout()
		previous := 0.0
		for _, now := range []time.Duration{math.MinInt64, last, deadline - 1, deadline + 2, 2 * deadline, math.MaxInt64} {
			level := detector.Phi(now)
			if !(level >= previous) || math.IsInf(level, 0) {
				rt.Fatalf("phi went from %v to %v at %v", previous, level, now)
			}
			if late := now > deadline; (level > 8) != late || detector.Suspected(now) != late {
				rt.Fatalf("at %v, deadline %v: phi %v, suspected %v", now, deadline, level, detector.Suspected(now))
			}
			previous = level
		}
	})
}

func TestEstimateAgreesWithRescanningTheWindow(t *testing.T) {
	testkit.Check(t, func(rt *rapid.T) {
		size := rapid.IntRange(1, 10).Draw(rt, "window")
		detector := newDetector(t, size)
		detector.Heartbeat(0)
		var now time.Duration
		var gaps []float64
		for _, gap := range rapid.SliceOfN(rapid.Int64Range(0, 1e14), 1, 40).Draw(rt, "gaps") {
			now += time.Duration(gap)
			detector.Heartbeat(now)
			gaps = append(gaps, float64(gap))
			kept := gaps[max(0, len(gaps)-size):]
			mean, stddev := stat.PopMeanStdDev(kept, nil)
			got := detector.Estimate()
			if got.Intervals != len(kept) || math.Abs(float64(got.Mean)-mean) > 1 || math.Abs(float64(got.StdDev)-stddev) > 1 {
				rt.Fatalf("window %v: got %+v, want mean %v, stddev %v", kept, got, mean, stddev)
			}
		}
	})
}

func TestIntervalsLeaveNoTraceOnceOutOfTheWindow(t *testing.T) {
	detector, rng := newDetector(t, 100), random.New(1)
	now := time.Duration(math.MinInt64)
	detector.Heartbeat(now)
	now = 0 // a gap too long for a Duration
	for range 1_000_000 {
		detector.Heartbeat(now)
		now += time.Duration(rng.Int64N(int64(time.Hour)))
	}
	for range 101 {
		now += time.Second
		detector.Heartbeat(now)
	}
	if got, want := detector.Estimate(), (phi.Estimate{Intervals: 100, Mean: time.Second}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := detector.Timeout(); got != time.Second+5612001 {
		t.Errorf("Timeout() = %v, want the mean plus 5.612001 times the floor of 1ms", got)
	}
}

func TestOneHeartbeatThenSilenceEndsInSuspicion(t *testing.T) {
	detector := newDetector(t, 100)
	if detector.Phi(time.Hour) != 0 || detector.Suspected(time.Hour) {
		t.Error("a node never heard from is suspected")
	}
	detector.Heartbeat(0)
	if detector.Suspected(2403*ms) || !detector.Suspected(2404*ms) {
		t.Errorf("Timeout() = %v, want 1s + 5.612 × 250ms", detector.Timeout())
	}
}

func TestAHeartbeatFromThePastIsIgnored(t *testing.T) {
	detector := newDetector(t, 100)
	for _, at := range []time.Duration{0, 1000 * ms, 400 * ms, 2000 * ms} {
		detector.Heartbeat(at)
	}
	if got, want := detector.Estimate(), (phi.Estimate{Intervals: 2, Mean: time.Second}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestNewRefusesImpossibleSettings(t *testing.T) {
	for _, config := range []phi.Config{
		{Window: -1, Threshold: 8, MinStdDev: 1, FirstInterval: 1},
		{Window: phi.MaxWindow + 1, Threshold: 8, MinStdDev: 1, FirstInterval: 1},
		{Window: 1, Threshold: -1, MinStdDev: 1, FirstInterval: 1},
		{Window: 1, Threshold: math.NaN(), MinStdDev: 1, FirstInterval: 1},
		{Window: 1, Threshold: math.Inf(1), MinStdDev: 1, FirstInterval: 1},
		{Window: 1, Threshold: 8, MinStdDev: -1, FirstInterval: 1},
		{Window: 1, Threshold: 8, MinStdDev: 1, FirstInterval: -1},
	} {
		if _, err := phi.New(config); err == nil {
			t.Errorf("New(%+v) succeeded", config)
		}
	}
}

func TestZeroSettingsAreTheModelsDefaults(t *testing.T) {
	for _, full := range []phi.Config{phi.DefaultConfig(), phi.AkkaConfig(), phi.CassandraConfig()} {
		var timeouts []time.Duration
		for _, config := range []phi.Config{full, {Model: full.Model, Pause: full.Pause}} {
			detector, err := phi.New(config)
			if err != nil {
				t.Fatal(err)
			}
			for i := range time.Duration(1500) {
				detector.Heartbeat(i * i * ms)
			}
			timeouts = append(timeouts, detector.Timeout()+config.Timeout(time.Second, 0))
		}
		if timeouts[0] != timeouts[1] {
			t.Errorf("%+v: got %v", full, timeouts)
		}
	}
}

func TestQualityCountsOnlyIntervalsPastTheTimeout(t *testing.T) {
	var q phi.Quality
	q.Observe(100*ms, 100*ms)
	q.Observe(500*ms, 200*ms)
	q.Observe(400*ms, 300*ms)
	if q.Mistakes != 2 || q.Elapsed != time.Second || q.MistakeDuration() != 200*ms || q.DetectionTime() != 200*ms {
		t.Errorf("got %+v", q)
	}
}

func TestUpdatesDoNotAllocate(t *testing.T) {
	detector := newDetector(t, 100)
	var now time.Duration
	if allocations := testing.AllocsPerRun(1000, func() {
		now += time.Second
		detector.Heartbeat(now)
		detector.Phi(now + time.Second)
	}); allocations != 0 {
		t.Errorf("%v allocations per update", allocations)
	}
}
