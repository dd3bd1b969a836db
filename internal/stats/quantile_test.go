package stats_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/random"
)

func TestQuantilesAreThoseOfTheSortedSampleToFourDigits(t *testing.T) {
	rng := random.New(1)
	for name, draw := range map[string]func() time.Duration{
		"three values":    func() time.Duration { return time.Duration(rng.IntN(3)) * time.Millisecond },
		"exponential":     func() time.Duration { return time.Duration(rng.ExpFloat64() * 1e7) },
		"every magnitude": func() time.Duration { return time.Duration(rng.Int64() >> rng.IntN(64)) },
	} {
		for _, size := range []int{1, 2, 4, 100, 700, 10_000} {
			var h stats.Histogram
			var sorted []float64
			for i := range size {
				if i%50 == 49 {
					h.AddInfinite()
					sorted = append(sorted, math.Inf(1))
					continue
				}
				d := draw()
				h.Add(d)
				sorted = append(sorted, stats.Millis(d))
			}
			slices.Sort(sorted)
			for _, p := range []float64{0, 0.3, 0.5, 0.9, 0.99, 1} {
				got, want := h.Quantile(p), stat.Quantile(p, stat.Empirical, sorted, nil)
				if near := !math.IsInf(want, 1) && math.Abs(got-want) <= 5e-4*want; got != want && !near {
					t.Errorf("%s: quantile %v of %d is %v, want %v", name, p, size, got, want)
				}
			}
		}
	}
}

func TestAnEmptySampleHasNoQuantile(t *testing.T) {
	if got := new(stats.Histogram).Quantile(0.5); !math.IsNaN(got) {
		t.Errorf("the median is %v", got)
	}
}

func TestQuantileMarginCoversTheTrueQuantile(t *testing.T) {
	const samples, p = 400, 0.9
	rng, covered := random.New(1), 0.0
	for range samples {
		var h stats.Histogram
		for range 500 {
			h.Add(time.Duration(rng.Int64N(int64(time.Millisecond))))
		}
		if math.Abs(h.Quantile(p)-p) <= h.QuantileMargin(p) {
			covered++
		}
	}
	if share := covered / samples; share < 0.93 || share > 0.995 {
		t.Fatalf("covered in %v of the samples, want a little over 0.95", share)
	}
}

func TestQuantileMarginCoversTheRounding(t *testing.T) {
	for _, d := range []time.Duration{0, 9999, 10_004, 99_995, 1_000_499, 1_000_500, 1_234_567_890} {
		var h stats.Histogram
		for range 100 {
			h.Add(d)
		}
		got, margin, want := h.Quantile(0.5), h.QuantileMargin(0.5), stats.Millis(d)
		if math.Abs(got-want) > margin*(1+1e-9) || margin > 5.01e-4*want {
			t.Errorf("a constant %v gives %v ± %v ms", d, got, margin)
		}
	}
}

func TestQuantileMarginNeedsValuesOnBothSides(t *testing.T) {
	for _, size := range []int{0, 1, 100} {
		var h stats.Histogram
		for range size {
			h.Add(time.Second)
		}
		if got := h.QuantileMargin(0.99); !math.IsNaN(got) {
			t.Errorf("%d values give the margin %v", size, got)
		}
	}
}
