package election

import (
	"fmt"
	"time"

	"example.com/dsx/internal/report"
)

// etcd's defaults, its limits and its advice (https://etcd.io/docs/v3.5/tuning).
const (
	etcdHeartbeat     = 100 * time.Millisecond
	etcdTimeout       = time.Second
	etcdMaxTimeout    = 50 * time.Second
	etcdMinTicks      = 5
	advisedRoundTrips = 10 // in a timeout, at least
)

// maxTicks bounds the heartbeats in a timeout, and with them the steps of a trial.
const maxTicks = 1000

// ladderMs is the timeouts worth trying. Each is a whole number of its heartbeatFor.
var ladderMs = [...]time.Duration{100, 150, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 5000, 7000, 10_000, 15_000, 20_000, 30_000, 50_000}

// Setting is etcd's two timing flags.
type Setting struct {
	Timeout, Heartbeat time.Duration
}

// String formats the setting as etcd's command line takes it. The simulated nodes
// use Pre-Vote, which etcd 3.4 leaves off unless told.
func (s Setting) String() string {
	return fmt.Sprintf("--heartbeat-interval=%d --election-timeout=%d --pre-vote=true", s.Heartbeat.Milliseconds(), s.Timeout.Milliseconds())
}

// ticks is the shortest wait for a leader, which etcd rounds down.
func (s Setting) ticks() int { return int(s.Timeout / s.Heartbeat) }

// window is that wait as a time.
func (s Setting) window() time.Duration { return time.Duration(s.ticks()) * s.Heartbeat }

func (s Setting) validate() error {
	switch {
	case s.ticks() < etcdMinTicks:
		return fmt.Errorf("--timeout %v is under %d heartbeats of %v, and etcd would not start", s.Timeout, etcdMinTicks, s.Heartbeat)
	case s.ticks() > maxTicks:
		return fmt.Errorf("--timeout %v is too many heartbeats of %v (the limit is %s)", s.Timeout, s.Heartbeat, report.Count(maxTicks))
	}
	return nil
}

// heartbeatFor is a tenth of the timeout, as in etcd's defaults. Past the default
// heartbeat it grows only with the round trip, to within the 0.5 to 1.5 of it
// that etcd advises, so that a longer timeout outlasts more lost heartbeats.
func heartbeatFor(timeout, roundTrip time.Duration) time.Duration {
	longest := etcdHeartbeat
	for _, ms := range [...]time.Duration{250, 500, 1000, 2500, 5000} {
		if 2*ms*time.Millisecond <= 3*roundTrip {
			longest = ms * time.Millisecond
		}
	}
	return max(min(timeout/10, longest).Truncate(time.Millisecond), time.Millisecond)
}
