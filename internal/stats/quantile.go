package stats

import "math"

// QuantileRank defines a quantile: it is the rank, from 1, of the smallest value that at
// least the fraction p of a sample does not exceed. Code that already holds a sorted sample indexes it with this.
func QuantileRank(p float64, size int) int { return max(1, int(math.Ceil(p*float64(size)))) }

// Quantile is the time at [QuantileRank], or NaN for an empty sample.
func (h Histogram) Quantile(p float64) float64 {
	if h.Count() == 0 {
		return math.NaN()
	}
	return h.atRank(QuantileRank(p, h.Count()))
}

// QuantileMargin is the longer side of the interval around Quantile(p), rounding included.
// It assumes no distribution: the number of values below the true quantile is
// binomial. It is NaN when the sample is too small to bound both sides.
func (h Histogram) QuantileMargin(p float64) float64 {
	n := float64(h.Count())
	centre, halfWidth := float64(n*p), float64(z95*math.Sqrt(n*p*(1-p)))
	low, high := int(math.Floor(centre-halfWidth)), int(math.Ceil(centre+halfWidth))+1
	if low < 1 || high > h.Count() {
		return math.NaN()
	}
	quantile, lower, upper := h.Quantile(p), h.atRank(low), h.atRank(high)
	return max(quantile-lower+roundingError(lower), upper-quantile+roundingError(upper))
}

// Quantiles returns the finite times in increasing order or, if there are more than limit, that many at even steps of rank.
func (h Histogram) Quantiles(limit int) []float64 {
	quantiles := make([]float64, min(limit, h.finite))
	for i := range quantiles {
		quantiles[i] = h.atRank(int(int64(i+1) * int64(h.finite) / int64(len(quantiles))))
	}
	return quantiles
}
