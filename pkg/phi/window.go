package phi

import (
	"math"
	"math/bits"
	"time"
)

// window holds the latest intervals, with their sum and sum of squares.
//
// The sums are integers, so removing an interval undoes adding it exactly and
// nothing drifts. The intervals lie end to end between two int64 times: their
// sum fits 64 bits, and their squares, which total at most its square, fit 128.
// A model's initial samples add to that, which matters only past 292 years.
type window struct {
	intervals []uint64 // a ring, in nanoseconds; zero until first filled
	next      int
	count     int
	sum       uint64
	squares   uint128
}

func (w *window) add(interval uint64) {
	oldest := w.intervals[w.next]
	w.intervals[w.next] = interval
	if w.next++; w.next == len(w.intervals) {
		w.next = 0
	}
	w.count = min(w.count+1, len(w.intervals))
	w.sum += interval - oldest
	w.squares = w.squares.plus(product(interval, interval)).minus(product(oldest, oldest))
}

// moments returns the mean and the standard deviation (dividing by n) of a
// window that is not empty, in nanoseconds.
func (w *window) moments() (mean, stddev float64) {
	// With sum = nq + r, Σ(x-q)² = Σx² - q·sum - q·r. Subtracting in integers
	// keeps the digits that Σx²/n - mean² would cancel.
	n := uint64(w.count)
	q, r := w.sum/n, w.sum%n
	spread := w.squares.minus(product(q, w.sum)).minus(product(q, r))
	fraction := float64(r) / float64(n)
	variance := spread.float()/float64(n) - float64(fraction*fraction)
	return float64(q) + fraction, math.Sqrt(variance)
}

type uint128 struct{ high, low uint64 }

func product(a, b uint64) uint128 {
	high, low := bits.Mul64(a, b)
	return uint128{high, low}
}

func (a uint128) plus(b uint128) uint128 {
	low, carry := bits.Add64(a.low, b.low, 0)
	return uint128{a.high + b.high + carry, low}
}

func (a uint128) minus(b uint128) uint128 {
	low, borrow := bits.Sub64(a.low, b.low, 0)
	return uint128{a.high - b.high - borrow, low}
}

func (a uint128) float() float64 {
	return float64(float64(a.high)*0x1p64) + float64(a.low)
}

// duration rounds nanoseconds down to a Duration from zero to the longest.
func duration(nanoseconds float64) time.Duration {
	if nanoseconds >= math.MaxInt64 {
		return math.MaxInt64
	}
	return time.Duration(max(nanoseconds, 0))
}
