package stats_test

import (
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/random"
)

func TestAHistogramIsTheSortedSampleToFourDigits(t *testing.T) {
	var h stats.Histogram
	var exact []float64
	rng := random.New(1)
	for range 2000 {
		d := time.Duration(rng.Int64() >> rng.IntN(64))
		h.Add(d)
		exact = append(exact, stats.Millis(d))
	}
	slices.Sort(exact)
	near := func(a, b float64) bool { return a == b || math.Abs(a-b) <= 5e-4*b }
	if !slices.EqualFunc(h.Quantiles(2000), exact, near) {
		t.Error("the times differ")
	}
	if got := h.Quantiles(2); !near(got[0], exact[999]) || !near(got[1], exact[1999]) {
		t.Errorf("two quantiles are %v, want the median and the largest", got)
	}
	for range 100 {
		h.AddInfinite()
		exact = append(exact, math.Inf(1))
	}
	for i, ms := range exact {
		exact[i], _ = strconv.ParseFloat(strconv.FormatFloat(ms, 'e', 3, 64), 64) // four digits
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
	for d, want := range map[time.Duration]float64{9999: 0.009999, 10_004: 0.01, 10_005: 0.01001, 99_996: 0.1, 150 * time.Millisecond: 150} {
		var h stats.Histogram
		if h.Add(d); h.Quantile(0.5) != want {
			t.Errorf("%v became %v ms, want %v", d, h.Quantile(0.5), want)
		}
	}
}
