package phi

import (
	"slices"
	"time"

	"example.com/dsx/pkg/phi"
)

// Stop is the detector's response to the silence after the last heartbeat.
type Stop struct {
	Estimate  phi.Estimate
	Detection time.Duration // from the last heartbeat to suspicion
	Growth    []Point       // in order of silence
	OneLost   Point         // when the heartbeat after next would have come
}

// Point is the detector's view after some silence.
type Point struct {
	Silence   time.Duration
	Phi       float64
	Suspected bool
}

// growthSteps is the most steps between the mean interval, plus any pause, and
// suspicion. Phi does all its rising there, so steps fitted to the interval
// would miss it.
const growthSteps = 12

// stopAfter lets the node fall silent after its heartbeat at last.
func stopAfter(detector *phi.Detector, last, pause time.Duration) Stop {
	pointAt := func(silence time.Duration) Point {
		return Point{Silence: silence, Phi: detector.Phi(last + silence), Suspected: detector.Suspected(last + silence)}
	}
	estimate, detection := detector.Estimate(), detector.Timeout()
	stop := Stop{Estimate: estimate, Detection: detection, OneLost: pointAt(2 * estimate.Mean)}

	due := estimate.Mean + pause
	step := roundStep(max((detection-due).Abs(), estimate.StdDev) / growthSteps)
	silences := []time.Duration{0, detection + 1, stop.OneLost.Silence}
	from, to := min(due, detection)/step-2, max(due, detection)/step+2
	for i := max(from, 0); i <= to; i++ {
		silences = append(silences, i*step)
	}
	slices.Sort(silences)
	for _, silence := range slices.Compact(silences) {
		stop.Growth = append(stop.Growth, pointAt(silence))
	}
	return stop
}

// roundStep returns the first of 10, 20, 25, 50, 100, 200 ... ns that is at least d.
func roundStep(d time.Duration) time.Duration {
	for scale := time.Duration(1); ; scale *= 10 {
		for _, step := range []time.Duration{10, 20, 25, 50} {
			if step*scale >= d {
				return step * scale
			}
		}
	}
}
