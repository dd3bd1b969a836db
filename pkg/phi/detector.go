// Package phi is the phi accrual failure detector of Hayashibara, Défago, Yared
// and Katayama (2004), with a normal model of the time between heartbeats.
//
// Instead of "up" or "down" it gives a level of suspicion,
//
//	phi = -log10 P(the next interval is longer than the silence so far).
//
// Phi 8 says that a live node would be this late once in 10^8 heartbeats, if its
// intervals are normal. It is not the probability that the node has failed.
//
// A [Model] puts the rules of Akka or of Cassandra in place of the paper's.
//
// The caller owns the clock: a time is a Duration since any fixed origin, such
// as time.Since(start). Every method takes constant time and allocates nothing.
package phi

import (
	"math"
	"time"
)

// Detector watches one node. It is not safe for concurrent use.
type Detector struct {
	config   Config
	crossing float64 // where phi crosses the threshold
	window   window
	heard    bool
	last     time.Duration
	timeout  time.Duration
	// The estimates in nanoseconds, before the floor.
	mean, stddev float64
}

// New returns a detector that has received no heartbeat yet.
func New(config Config) (*Detector, error) {
	config = config.withDefaults()
	if err := config.validate(); err != nil {
		return nil, err
	}
	d := &Detector{config: config, crossing: config.crossing(), window: window{intervals: make([]uint64, config.Window)}}
	switch first := config.FirstInterval; config.Model {
	case Normal:
		d.mean, d.stddev = float64(first), float64(first)/4
	case Akka:
		d.config.Pause = config.Pause.Truncate(time.Millisecond)
		d.config.MinStdDev = config.MinStdDev.Truncate(time.Millisecond)
		mean, quarter := uint64(first.Truncate(time.Millisecond)), uint64((first / 4).Truncate(time.Millisecond))
		d.addInterval(mean - quarter)
		d.addInterval(mean + quarter)
	case Cassandra:
		d.addInterval(uint64(first))
	}
	d.setTimeout()
	return d, nil
}

// Heartbeat records an arrival. One dated before the latest is ignored: it says
// nothing new about whether the node is alive.
func (d *Detector) Heartbeat(at time.Duration) {
	if d.heard {
		if at < d.last {
			return
		}
		if !d.excludes(at) {
			d.addInterval(d.measuredSilence(at))
		}
	}
	d.heard, d.last = true, at
	d.setTimeout()
}

// excludes reports whether the interval that ends at a time stays out of the window.
func (d *Detector) excludes(at time.Duration) bool {
	switch d.config.Model {
	case Akka:
		return d.Suspected(at)
	case Cassandra:
		return d.silence(at) > uint64(d.config.MaxInterval)
	default:
		return false
	}
}

func (d *Detector) addInterval(interval uint64) {
	d.window.add(interval)
	d.mean, d.stddev = d.window.moments()
}

func (d *Detector) setTimeout() {
	centre, scale := d.config.fit(d.mean, d.stddev)
	wait := centre + float64(d.crossing*scale)
	if d.config.Model == Akka {
		// Suspicion starts with the first tick of its clock at which phi has reached the threshold.
		const tick = float64(time.Millisecond)
		wait = float64(math.Ceil(wait/tick)*tick) - float64(pastMillisecond(d.last)+1)
	}
	d.timeout = duration(wait)
}

// Phi returns the level of suspicion at a time. It is always finite, never falls
// between heartbeats, and is 0 before the first.
func (d *Detector) Phi(now time.Duration) float64 {
	if !d.heard {
		return 0
	}
	centre, scale := d.config.fit(d.mean, d.stddev)
	return d.config.Model.level((float64(d.measuredSilence(now)) - centre) / scale)
}

// Suspected reports whether phi is above the threshold at a time or, for Akka, has reached it.
func (d *Detector) Suspected(now time.Duration) bool {
	return d.heard && d.silence(now) > uint64(d.timeout)
}

// Timeout returns the longest silence after the latest heartbeat that is not
// suspected: the fixed timeout that the detector amounts to at present.
func (d *Detector) Timeout() time.Duration { return d.timeout }

// Estimate is what a detector has learnt from its window.
type Estimate struct {
	Intervals int // the sample size; with none, see Config.FirstInterval
	Mean      time.Duration
	StdDev    time.Duration // dividing by n, before Config.MinStdDev is applied
}

// Estimate returns the current estimate, to the nearest nanosecond.
func (d *Detector) Estimate() Estimate {
	return Estimate{d.window.count, duration(math.Round(d.mean)), duration(math.Round(d.stddev))}
}

// silence is unsigned because two int64 times can be further apart than an int64.
func (d *Detector) silence(now time.Duration) uint64 {
	return uint64(max(now, d.last)) - uint64(d.last)
}

// measuredSilence is the silence by the model's clock, which for Akka shows whole milliseconds.
func (d *Detector) measuredSilence(now time.Duration) uint64 {
	silence := d.silence(now)
	if d.config.Model == Akka {
		silence += uint64(pastMillisecond(d.last))
		silence -= silence % uint64(time.Millisecond)
	}
	return silence
}
