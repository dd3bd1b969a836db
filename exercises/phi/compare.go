package phi

import (
	"context"
	"time"

	"example.com/dsx/internal/format/heartbeat"
	"example.com/dsx/pkg/phi"
)

// Comparison holds the quality of each detector on the same heartbeats of a live node.
type Comparison struct {
	Network Network // for a file, only its name
	Phi     phi.Quality
	Fixed   []phi.Quality // one for each of Result.Timeouts
}

// Mistake is a gap in a file during which phi suspected the node.
type Mistake struct {
	End     heartbeat.Arrival
	Gap     time.Duration
	Timeout time.Duration // how long phi waited
	Peak    float64       // phi as the gap ended
}

// fixedTimeouts returns phi's present wait, rounded up to three digits, and
// that doubled twice: what someone tuning a timeout by hand would try.
func fixedTimeouts(detection time.Duration) []time.Duration {
	tuned := justAbove(detection)
	return []time.Duration{tuned, 2 * tuned, 4 * tuned}
}

// justAbove returns the next longer duration of three significant digits.
func justAbove(d time.Duration) time.Duration { return d.Truncate(lastDigit(d)) + lastDigit(d) }

// lastDigit returns the place value of a duration's third significant digit.
func lastDigit(d time.Duration) time.Duration {
	scale := time.Duration(1)
	for d/scale >= 1000 {
		scale *= 10
	}
	return scale
}

// comparer runs phi and the fixed timeouts on the same heartbeats.
type comparer struct {
	Comparison
	detector   *phi.Detector
	timeouts   []time.Duration
	warmUpLeft int // heartbeats left in the warm-up
	last       time.Duration
}

// newComparer returns a comparer that ignores the first warmUp intervals.
func newComparer(cfg Config, network Network, timeouts []time.Duration, warmUp int) (*comparer, error) {
	detector, err := cfg.newDetector()
	return &comparer{
		Comparison: Comparison{Network: network, Fixed: make([]phi.Quality, len(timeouts))},
		detector:   detector, timeouts: timeouts, warmUpLeft: warmUp + 1,
	}, err
}

func (c *comparer) observe(at time.Duration) {
	if c.warmUpLeft > 0 {
		c.warmUpLeft--
	} else {
		c.Phi.Observe(at-c.last, c.detector.Timeout())
		for i, fixed := range c.timeouts {
			c.Fixed[i].Observe(at-c.last, fixed)
		}
	}
	c.detector.Heartbeat(at)
	c.last = at
}

// Mistakes yields phi's false suspicions in the file. It replays the file, since there can be one for each heartbeat.
func (r Result) Mistakes(yield func(Mistake, error) bool) {
	detector, err := r.Config.newDetector()
	if err != nil {
		yield(Mistake{}, err)
		return
	}
	for i, end := range r.Log.Arrivals {
		if i > r.Config.fileWarmUp() && detector.Suspected(end.At) &&
			!yield(Mistake{End: end, Gap: end.At - r.Log.Arrivals[i-1].At, Timeout: detector.Timeout(), Peak: detector.Phi(end.At)}, nil) {
			return
		}
		detector.Heartbeat(end.At)
	}
}

// fileWarmUp is how many intervals of a file go unjudged. A standard deviation
// from fewer is often far too small, and waiting for a whole window would leave
// nothing of a short log.
func (c Config) fileWarmUp() int { return min(c.Window, 10) }

func replay(ctx context.Context, cfg Config) (Result, error) {
	log, err := heartbeat.Read(ctx, cfg.File, cfg.Reading)
	if err != nil {
		return Result{}, err
	}
	detector, err := cfg.newDetector()
	if err != nil {
		return Result{}, err
	}
	count := len(log.Arrivals)
	for _, arrival := range log.Arrivals {
		detector.Heartbeat(arrival.At)
	}
	result := Result{Config: cfg, Heartbeats: count, Log: log, Stop: stopAfter(detector, log.Arrivals[count-1].At, cfg.Pause)}
	result.Timeouts = fixedTimeouts(result.Stop.Detection)
	if result.Ending, err = watchEnding(cfg, log.Arrivals, func(a heartbeat.Arrival) time.Duration { return a.At }, result.Stop); err != nil {
		return Result{}, err
	}

	comparer, err := newComparer(cfg, Network{Name: "file"}, result.Timeouts, cfg.fileWarmUp())
	if err != nil {
		return Result{}, err
	}
	line := newTimeline(0, log.Arrivals[count-1].At, 0)
	for _, arrival := range log.Arrivals {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		if comparer.warmUpLeft == 0 {
			line.watch(comparer.detector, comparer.last, arrival.At)
		}
		comparer.observe(arrival.At)
	}
	result.Replayed = line.Points()
	if comparer.Phi.Intervals > 0 {
		result.Comparisons = []Comparison{comparer.Comparison}
		if cfg.Tune {
			result.Sweep, err = sweep(ctx, cfg, log)
		}
	}
	return result, err
}
