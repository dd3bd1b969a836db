package phi

import (
	"context"
	"slices"
	"time"

	"example.com/dsx/internal/format/heartbeat"
	"example.com/dsx/internal/trials"
	"example.com/dsx/pkg/phi"
)

// Sweep holds the quality of a range of settings on a file.
type Sweep struct {
	Thresholds, Timeouts []Candidate // each in rising order
	MedianGap            time.Duration
	// The quickest of each kind that the file shows to be within the limit, if there is one.
	BestThreshold, BestTimeout *Candidate
}

// Candidate is a threshold or a fixed timeout, with its measured quality.
type Candidate struct {
	Threshold float64       // 0 for a fixed timeout
	Timeout   time.Duration // 0 for a threshold
	phi.Quality
}

// isFixed reports whether the candidate is a fixed timeout, and not a threshold of phi.
func (c Candidate) isFixed() bool { return c.Threshold == 0 }

// perHour is the rate of false suspicions that was seen.
func perHour(q phi.Quality) float64 { return float64(q.Mistakes) / q.Elapsed.Hours() }

// perHourAtMost is the upper end of that rate's 95% interval. Settings are judged
// by it, since the quickest that merely looks good on one log is likely to have been lucky.
func perHourAtMost(q phi.Quality) float64 {
	_, high := mistakeRate(q).Interval()
	return high * float64(q.Intervals) / q.Elapsed.Hours()
}

// sweep replays the arrivals under each setting. There must be more arrivals than the warm-up takes.
func sweep(ctx context.Context, cfg Config, log heartbeat.Log) (Sweep, error) {
	arrivals := log.Arrivals
	gaps := heartbeat.SortedGaps(arrivals[cfg.fileWarmUp():])
	if err := cfg.checkResolution(log.Resolution, gaps); err != nil {
		return Sweep{}, err
	}
	s := Sweep{MedianGap: gaps[len(gaps)/2]}
	thresholds := append(slices.Clone(cfg.system().thresholds), cfg.Threshold)
	slices.Sort(thresholds)
	thresholds = slices.Compact(thresholds)
	// Each threshold gets a detector of its own, since Akka's window depends on it.
	err := trials.Run(ctx, len(thresholds), 1,
		func(batch trials.Batch) (Candidate, error) {
			return tryThreshold(cfg, thresholds[batch.From], arrivals)
		},
		func(c Candidate) error {
			s.Thresholds = append(s.Thresholds, c)
			return nil
		})
	if err != nil {
		return Sweep{}, err
	}

	for _, timeout := range sweptTimeouts(s.MedianGap, gaps[len(gaps)-1]) {
		c := Candidate{Timeout: timeout}
		for _, gap := range gaps {
			c.Observe(gap, timeout)
		}
		s.Timeouts = append(s.Timeouts, c)
	}
	s.BestThreshold, s.BestTimeout = cfg.quickest(s.Thresholds, perHourAtMost), cfg.quickest(s.Timeouts, perHourAtMost)
	return s, ctx.Err()
}

// checkResolution refuses to advise from times whose rounding may have hidden the jitter: a threshold that is never
// crossed on them can be crossed hundreds of times an hour on the true times. Steps below the detector's floor
// change nothing, and nor do those that are small beside the spread of the gaps, which are in order.
func (c Config) checkResolution(step time.Duration, gaps []time.Duration) error {
	floor, spread := c.MinStdDev, gaps[len(gaps)*3/4]-gaps[len(gaps)/4]
	if c.Model == phi.Cassandra { // it has no floor, and looks only at the mean
		floor = gaps[len(gaps)/2] / 10
	}
	if step < time.Second && (step <= floor || 2*step < spread) {
		return nil
	}
	return c.File.Errorf(0, "every gap is a multiple of %v, which hides how much the intervals vary, so no threshold can be recommended; "+
		"record finer times (date +%%s.%%N, or ping -D), or leave out --detector and --max-false-per-hour", step)
}

func tryThreshold(cfg Config, threshold float64, arrivals []heartbeat.Arrival) (Candidate, error) {
	cfg.Threshold = threshold
	detector, err := cfg.newDetector()
	if err != nil {
		return Candidate{}, err
	}
	c, warmUp := Candidate{Threshold: threshold}, cfg.fileWarmUp()
	for i, arrival := range arrivals {
		if i > warmUp {
			c.Observe(arrival.At-arrivals[i-1].At, detector.Timeout())
		}
		detector.Heartbeat(arrival.At)
	}
	return c, nil
}

// sweptTimeouts rises from the usual gap to just above the longest. Lost heartbeats
// make gaps of whole intervals, so the steps lie halfway between those.
func sweptTimeouts(median, longest time.Duration) []time.Duration {
	var timeouts []time.Duration
	usual := median.Round(lastDigit(median) * 10) // two digits keep the timeouts round
	for _, percent := range []time.Duration{110, 125, 150, 250, 350, 450, 650, 1050, 2050, 5050} {
		if timeout := usual / 100 * percent; timeout > 0 && timeout < longest {
			timeouts = append(timeouts, timeout)
		}
	}
	return append(timeouts, justAbove(longest))
}

// quickest returns the candidate that detects soonest among those that can be
// set and whose rate is within the limit, or nil.
func (c Config) quickest(candidates []Candidate, rate func(phi.Quality) float64) (best *Candidate) {
	for i, candidate := range candidates {
		allowed := rate(candidate.Quality) <= c.MaxFalsePerHour && (candidate.Timeout > 0 || c.settable(candidate.Threshold))
		if allowed && (best == nil || candidate.DetectionTime() < best.DetectionTime()) {
			best = &candidates[i]
		}
	}
	return best
}
