package stats

import "math"

// Sorted is a sample in increasing order.
type Sorted []float64

// Quantile is the smallest value that at least the fraction p of the sample does not exceed.
func (s Sorted) Quantile(p float64) float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return s[ranksOf(p, len(s)).quantile-1]
}

// QuantileMargin is the longer side of the interval around Quantile(p). It
// assumes no distribution: the number of values below the true quantile is
// binomial. It is NaN when the sample is too small to bound both sides.
func (s Sorted) QuantileMargin(p float64) float64 { return s.margin(ranksOf(p, len(s))) }

func (s Sorted) margin(r ranks) float64 {
	return r.margin(len(s), func(rank int) float64 { return s[rank-1] })
}

func (r ranks) margin(size int, ranked func(int) float64) float64 {
	if r.low < 1 || r.high > size {
		return math.NaN()
	}
	return max(ranked(r.quantile)-ranked(r.low), ranked(r.high)-ranked(r.quantile))
}

// ranks places a quantile and the ends of its interval in a sample, counting from 1. The ends may fall outside it.
type ranks struct{ low, quantile, high int }

func ranksOf(p float64, size int) ranks {
	n := float64(size)
	centre, reach := float64(n*p), float64(z95*math.Sqrt(n*p*(1-p)))
	return ranks{int(math.Floor(centre - reach)), max(1, int(math.Ceil(centre))), int(math.Ceil(centre+reach)) + 1}
}
