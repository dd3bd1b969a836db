package stats_test

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/random"
)

func TestATailAgreesWithTheWholeSampleAndWithGonum(t *testing.T) {
	for _, size := range []int{1, 2, 100, 700, 10_000} {
		for _, p := range []float64{0, 0.5, 0.99, 1} {
			for _, distinct := range []int{3, 1e9} {
				rng, tail, all := random.New(uint64(size)), stats.NewTail(p, size), make(stats.Sorted, size)
				for i := range all {
					all[i] = float64(rng.IntN(distinct))
					tail.Add(all[i])
				}
				slices.Sort(all)
				got, want := fmt.Sprint(tail.Quantile()), fmt.Sprint(stat.Quantile(p, stat.Empirical, all, nil), all.QuantileMargin(p))
				if got != want {
					t.Errorf("quantile %v of %d: got %s, want %s", p, size, got, want)
				}
			}
		}
	}
}
