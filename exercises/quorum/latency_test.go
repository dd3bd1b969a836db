package quorum_test

import (
	"math"
	"slices"
	"testing"

	"example.com/dsx/exercises/quorum"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/stats"
	"example.com/dsx/internal/testkit"
)

// published holds the figures of Bailis et al. (VLDB 2012) for N = 3. The paper measures a p99.9
// once for each pair, so a quorum size has up to three, which differ by as much as 2.2%.
var published = []struct {
	profile       string
	reads, writes [3][]float64 // p99.9 in ms, by quorum size
	freshAtZero   float64      // for W = R = 1
	freshAfter    [4]float64   // ms until 99.9% are fresh, for W, R = 1, 1; 1, 2; 2, 1; 2, 2
}{
	{"lnkd-ssd", [3][]float64{{0.66, 0.65}, {1.63, 1.62}, {4.14}}, [3][]float64{{0.66, 0.65}, {1.63, 1.64}, {4.09}}, 0.974, [4]float64{1.85, 0, 1.79, 0}},
	{"lnkd-disk", [3][]float64{{0.66, 0.65}, {1.63, 1.64}, {4.12}}, [3][]float64{{10.99, 10.9, 10.89}, {20.97, 20.96}, {112.65}}, 0.439, [4]float64{45.5, 13.6, 43.3, 0}},
	{"ymmr", [3][]float64{{5.58, 5.61, 5.63}, {32.6, 33.18}, {219.27}}, [3][]float64{{10.83, 10.73, 10.79}, {427.12, 428.11}, {1870.86}}, 0.893, [4]float64{1364, 202, 1352, 0}},
	{"wan", [3][]float64{{3.4, 3.44}, {151.3, 151.31}, {153.86}}, [3][]float64{{55.12, 56.36, 55.19}, {167.64, 167.72}, {241.55}}, 0.33, [4]float64{113, 30.2, 0, 0}},
}

func timingOf(t *testing.T, source input.Source, trials int) quorum.Timing {
	t.Helper()
	cfg := quorum.DefaultConfig()
	cfg.Latency.Source = source
	cfg.N = cfg.DefaultN()
	if cfg.Trials = trials; testkit.Full() {
		cfg.Trials = cfg.DefaultTrials()
	}
	result, err := quorum.Run(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return result.Timing
}

func TestProfilesMatchThePublishedTable(t *testing.T) {
	sampling := func(margin float64) float64 {
		if testkit.Full() {
			return 0
		}
		return margin
	}
	for _, paper := range published {
		check := func(what string, i int, sample *stats.Histogram, tolerance float64, figures ...float64) {
			got, margin := sample.Quantile(0.999), sampling(sample.QuantileMargin(0.999))
			if !slices.ContainsFunc(figures, func(want float64) bool { return math.Abs(got-want) <= tolerance*want+margin }) {
				t.Errorf("%s, %s %d: %v ms, published %v", paper.profile, what, i+1, got, figures)
			}
		}
		timing := timingOf(t, input.String(paper.profile, ""), 30_000)
		for i := range 3 {
			tolerance := 0.02
			check("reads of", i, timing.Reads[i].Millis, tolerance, paper.reads[i]...)
			if paper.profile == "ymmr" && i == 0 {
				tolerance = 0.06 // the published fit itself gives this much more
			}
			check("writes of", i, timing.Writes[i].Millis, tolerance, paper.writes[i]...)
		}
		for i, want := range paper.freshAfter {
			check("freshness of pair", i, timing.Pairs[i].Millis, 0.15, want)
		}
		stale := timing.Pairs[0].StaleAt(0)
		if low, high := stale.Interval(); math.Abs(1-stale.Value()-paper.freshAtZero) > 0.006+sampling((high-low)/2) {
			t.Errorf("%s: %v are fresh at once, published %v", paper.profile, 1-stale.Value(), paper.freshAtZero)
		}
	}
}

// With W = R = 1 and round trips of 2 or 20 ms, a write is acknowledged after 2 ms unless all three are slow, and reaches a slow
// replica after 10. A read is stale if its replica is one of those (3/8), and is reached after 1 ms rather than 10 (7/8), until 7 ms on.
func TestStalenessOnAFileAgreesWithArithmetic(t *testing.T) {
	pair := timingOf(t, input.String("rtt", "2\n20\n"), 20_000).Pairs[0]
	for ms, want := range map[float64]float64{0: 21.0 / 64, 6.9: 21.0 / 64, 7: 0} {
		if got := pair.StaleAt(ms).Value(); math.Abs(got-want) > 0.03*want {
			t.Errorf("after %v ms %v are stale, want %v", ms, got, want)
		}
	}
}
