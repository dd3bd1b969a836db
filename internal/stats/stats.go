// Package stats turns samples into estimates with their uncertainty. Every
// interval is at 95% confidence, and what cannot be estimated is NaN.
package stats

import (
	"math"
	"time"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// z95 is the standard normal quantile that leaves 2.5% in each tail.
const z95 = 1.959963984540054

// Millis is a duration in milliseconds, the unit in which times are sampled and reported.
func Millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// Rate is how often something happened in independent trials.
type Rate struct {
	Hits, Trials int
}

// Value is the observed fraction.
func (r Rate) Value() float64 { return float64(r.Hits) / float64(r.Trials) }

// Interval bounds the true rate by Wilson's score interval. When none or all
// of the trials hit it gives the exact one-sided bound, about 3/Trials away.
func (r Rate) Interval() (low, high float64) {
	n, p := float64(r.Trials), r.Value()
	bound := -math.Expm1(math.Log(0.05) / n)
	switch {
	case r.Trials == 0:
		return math.NaN(), math.NaN()
	case r.Hits == 0:
		return 0, bound
	case r.Hits == r.Trials:
		return 1 - bound, 1
	}
	scale := 1 + z95*z95/n
	centre := (p + z95*z95/(2*n)) / scale
	half := z95 * math.Sqrt(p*(1-p)/n+z95*z95/(4*n*n)) / scale
	return centre - half, centre + half
}

// Mean accumulates a sample's mean and spread in constant memory (Welford's method).
// The zero Mean is empty.
type Mean struct {
	count         int
	mean, squares float64 // squares sums the squared distances from the mean
}

// Add records one value.
func (m *Mean) Add(x float64) { m.Merge(Mean{count: 1, mean: x}) }

// Merge adds another sample.
func (m *Mean) Merge(other Mean) {
	if other.count == 0 {
		return
	}
	share := float64(other.count) / float64(m.count+other.count)
	gap := other.mean - m.mean
	m.squares += other.squares + float64(gap*gap*share*float64(m.count))
	m.mean += float64(gap * share)
	m.count += other.count
}

// Count is the sample's size.
func (m Mean) Count() int { return m.count }

// Value is the sample's mean.
func (m Mean) Value() float64 {
	if m.count == 0 {
		return math.NaN()
	}
	return m.mean
}

// StdErr is the standard error of the mean.
func (m Mean) StdErr() float64 {
	if m.count < 2 {
		return math.NaN()
	}
	return stat.StdErr(math.Sqrt(m.squares/float64(m.count-1)), float64(m.count))
}

// Margin is half the width of the interval around the mean, by Student's t.
func (m Mean) Margin() float64 {
	if m.count < 2 {
		return math.NaN()
	}
	return distuv.StudentsT{Sigma: 1, Nu: float64(m.count - 1)}.Quantile(0.975) * m.StdErr()
}
