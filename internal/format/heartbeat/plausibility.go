package heartbeat

import (
	"slices"
	"time"
)

// This file refuses times that can be read, but probably not as they were meant.

// The times since 1970 that a clock may show.
const year2000, year2100 = 946_684_800 * time.Second, 4_102_444_800 * time.Second

// gapsWhere counts the gaps that pass a test.
func (r *reader) gapsWhere(passes func(gap time.Duration) bool) (count int) {
	for i := 1; i < len(r.log.Arrivals); i++ {
		if passes(r.log.Arrivals[i].At - r.log.Arrivals[i-1].At) {
			count++
		}
	}
	return count
}

// checkResolution refuses times too coarse to tell the heartbeats apart, and notes how fine the others are.
func (r *reader) checkResolution() error {
	r.log.Resolution = 1e6 * time.Second
	for _, arrival := range r.log.Arrivals {
		for arrival.At%r.log.Resolution != 0 {
			r.log.Resolution /= 10
		}
	}
	gaps := len(r.log.Arrivals) - 1
	if repeats := r.gapsWhere(func(gap time.Duration) bool { return gap == 0 }); repeats > max(gaps/2, 0) {
		return r.Errorf(0, "%d of the %d times equal the one before; the file may hold intervals, or times that lost their last digits, as in a spreadsheet's usual formats",
			repeats, gaps+1)
	}
	return nil
}

// checkFractions refuses times of day in whole seconds if their rounding would pass for the network's jitter, or hide it.
// Dates without a zone are a spreadsheet's, which drops fractions unasked. Other times may be exact, so it takes
// a gap that is off by a second, and is no lost heartbeat, to show that they are rounded.
func (r *reader) checkFractions(zoneless bool) error {
	const enoughGaps = 10
	gaps := len(r.log.Arrivals) - 1
	if r.options.Unit != 0 || r.log.Resolution < time.Second || r.first%time.Second != 0 || r.first < year2000 || gaps < 2 {
		return nil
	}
	usual := SortedGaps(r.log.Arrivals)[(gaps-1)/2]
	near := r.gapsWhere(func(gap time.Duration) bool { return (gap - usual).Abs() <= time.Second })
	slips := r.gapsWhere(func(gap time.Duration) bool { return (gap-usual).Abs() == time.Second && gap != 2*usual })
	if 4*near < 3*gaps || !zoneless && (slips == 0 || gaps < enoughGaps) {
		return nil
	}
	return r.Errorf(0, "the times have no fractions of a second, so they cannot show how much the intervals vary; %s, or give --unit s to take them as exact", keepSeconds)
}

// checkSeconds refuses bare numbers that are implausible as seconds, or plausible in another unit too.
func (r *reader) checkSeconds() error {
	// A spreadsheet counts days from 1900. Taken as seconds, its gaps of up to a quarter of an hour are under 10 ms.
	const days2000, days2100 = 36526 * time.Second, 73051 * time.Second
	if brief := r.gapsWhere(func(gap time.Duration) bool { return gap < 10*time.Millisecond }); r.first > days2000 && r.first < days2100 && 2*brief >= len(r.log.Arrivals) {
		return r.Errorf(0, "the times are ambiguous, since they look like a spreadsheet's count of days; %s, or give --unit s if they are seconds", keepSeconds)
	}
	// Gaps of 20 may be 20 s or 20 ms, unless the times are seconds since 1970.
	shortest, longest := time.Millisecond, 10*time.Second
	if r.first > year2000 && r.first < year2100 {
		longest = time.Minute
	}
	doubtful := func(gap time.Duration) bool { return gap < shortest || gap > longest }
	// Sorting is slow, and the median can be doubtful only if half the gaps are.
	if gaps := len(r.log.Arrivals) - 1; gaps > 0 && 2*r.gapsWhere(doubtful) >= gaps {
		sorted := SortedGaps(r.log.Arrivals)
		if median := (sorted[(gaps-1)/2] + sorted[gaps/2]) / 2; doubtful(median) {
			return r.Errorf(0, "read as seconds, the median gap is %v (outside %v to %gs), so the unit is ambiguous; give --unit s, ms, us or ns", median, shortest, longest.Seconds())
		}
	}
	return nil
}

// SortedGaps returns the gaps between some arrivals, of which there is at least one, shortest first.
func SortedGaps(arrivals []Arrival) []time.Duration {
	gaps := make([]time.Duration, len(arrivals)-1)
	for i := range gaps {
		gaps[i] = arrivals[i+1].At - arrivals[i].At
	}
	slices.Sort(gaps)
	return gaps
}
