package stats_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/random"
)

func TestAHistogramIsTheSortedSampleToFiveDigits(t *testing.T) {
	var h stats.Histogram
	var exact []float64
	rng := random.New(1)
	for range 2000 {
		d := time.Duration(rng.Int64() >> rng.IntN(64))
		h.Add(d)
		exact = append(exact, stats.Millis(d))
	}
	near := func(a, b float64) bool { return a == b || math.Abs(a-b) <= 5e-5*b }
	if !slices.EqualFunc(h.Thinned(2000), stats.Sort(exact), near) {
		t.Error("the times differ")
	}
	if got := h.Thinned(2); !near(got[0], exact[999]) || !near(got[1], exact[1999]) {
		t.Errorf("thinned to %v, want the median and the largest", got)
	}
	for range 100 {
		h.AddEndless()
		exact = append(exact, math.Inf(1))
	}
	want := stats.Sorted(exact)
	for _, p := range []float64{0.3, 0.5, 0.9} {
		if !near(h.Quantile(p), want.Quantile(p)) || math.Abs(h.QuantileMargin(p)/want.QuantileMargin(p)-1) > 1e-3 {
			t.Errorf("quantile %v is %v ± %v, want %v ± %v", p, h.Quantile(p), h.QuantileMargin(p), want.Quantile(p), want.QuantileMargin(p))
		}
	}
	for _, ms := range []float64{-1, 0, 1e-6, 0.1, 7, 1e9, 1e20} {
		if longer := slices.DeleteFunc(slices.Clone(exact), func(x float64) bool { return x <= ms }); h.Above(ms) != len(longer) {
			t.Errorf("%d are above %v ms, want %d", h.Above(ms), ms, len(longer))
		}
	}
	if got := h.Quantile(0.99); !math.IsInf(got, 1) || h.Count() != 2100 {
		t.Errorf("p99 of %d is %v, want +Inf of 2100", h.Count(), got)
	}
}

func TestAHistogramRoundsToTheNearestAcrossDecades(t *testing.T) {
	for d, want := range map[time.Duration]float64{99_999: 0.099999, 100_004: 0.1, 100_005: 0.10001, 999_996: 1, 150 * time.Millisecond: 150} {
		var h stats.Histogram
		if h.Add(d); h.Quantile(0.5) != want {
			t.Errorf("%v became %v ms, want %v", d, h.Quantile(0.5), want)
		}
	}
}
