package quorum

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestAnswersAreOrderedAsAStableSortWould(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, maxInsertion, maxInsertion + 1, 1000} {
		for _, spread := range []int64{1, 3, 1000, 1e7, math.MaxInt64} {
			got := make([]answer, n)
			for i := range got {
				got[i] = answer{time.Duration(rng.Int64N(spread)), i}
			}
			want := slices.Clone(got)
			slices.SortStableFunc(want, func(a, b answer) int { return cmp.Compare(a.at, b.at) })
			if newSorter(n).sort(got); !slices.Equal(got, want) {
				t.Errorf("%d answers within %d ns are out of order", n, spread)
			}
		}
	}
}

func BenchmarkSort(b *testing.B) {
	const n = 1000
	run := func(name string, sort func([]answer)) {
		b.Run(name, func(b *testing.B) {
			rng, answers := rand.New(rand.NewPCG(1, 2)), make([]answer, n)
			for b.Loop() {
				for i := range answers {
					answers[i] = answer{time.Duration(rng.ExpFloat64() * 1e7), i}
				}
				sort(answers)
			}
		})
	}
	run("buckets", newSorter(n).sort)
	run("plain", func(answers []answer) { slices.SortFunc(answers, byArrival) })
}
