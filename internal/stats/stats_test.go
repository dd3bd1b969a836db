package stats_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"example.com/dsx/internal/stats"
	"example.com/dsx/internal/testkit"
)

func TestRateIntervalsCoverTheTruthAbout95PercentOfTheTime(t *testing.T) {
	const trials = 400
	for _, truth := range []float64{0.02, 0.1, 0.5, 0.97} {
		covered := 0.0
		for hits := range trials + 1 {
			if low, high := (stats.Rate{Hits: hits, Trials: trials}).Interval(); low <= truth && truth <= high {
				covered += distuv.Binomial{N: trials, P: truth}.Prob(float64(hits))
			}
		}
		if math.Abs(covered-0.95) > 0.02 {
			t.Errorf("rate %v is covered with probability %v", truth, covered)
		}
	}
}

func TestNoneSeenFollowsTheRuleOfThree(t *testing.T) {
	if low, high := (stats.Rate{Trials: 10000}).Interval(); low != 0 || math.Abs(high-3e-4) > 1e-6 {
		t.Fatalf("got %v to %v", low, high)
	}
}

func TestMergedMeansAgreeWithTheWholeSample(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-1000, 1000), 2, 50).Draw(t, "values")
		var halves [2]stats.Mean
		for _, x := range values {
			halves[rapid.IntRange(0, 1).Draw(t, "half")].Add(x)
		}
		got := halves[0]
		got.Merge(halves[1])
		mean, deviation := stat.MeanStdDev(values, nil)
		if math.Abs(got.Value()-mean) > 1e-6 || math.Abs(got.StdErr()-deviation/math.Sqrt(float64(len(values)))) > 1e-6 {
			t.Fatalf("got %v ± %v, want mean %v and deviation %v", got.Value(), got.StdErr(), mean, deviation)
		}
	})
}
