package latency

import (
	"cmp"
	"slices"
	"time"

	"gonum.org/v1/gonum/mathext"

	"example.com/dsx/internal/format/ping"
	"example.com/dsx/internal/input"
)

const (
	// A round trip is a stall if it takes this many times the median.
	stallFactor = 5
	// Runs of losses are outages if independent loss would give so many this rarely.
	outageChance = 0.02
)

// Silence is a stretch in which the other host was not heard: an outage or a stall.
type Silence struct {
	Length time.Duration
	Line   int // of the reply that ends it or, at the end of the file, of the last one
}

// Pace says where the time between requests came from.
type Pace int

// The sources of the time between requests.
const (
	UnknownPace Pace = iota // nothing gave it, so one second is assumed
	DefaultPace             // ping's own default
	GivenPace               // File.Interval
	SummaryPace             // the duration in ping's summary
	StampedPace             // ping's timestamps
)

// Timeline is what the order of a file's round trips shows.
type Timeline struct {
	Interval time.Duration // between requests
	Pace     Pace
	Days     float64   // how long the measuring took
	Silences []Silence // shortest first
	// OutageLost is how many of the lost requests fell in outages.
	OutageLost   int
	WindowsWaits int // timed-out requests, each taken to have held ping up for ping.WindowsWait
}

func days(requests int, interval time.Duration) float64 {
	return float64(requests) * interval.Hours() / 24
}

// rowsTimeline finds the stalls of a table, whose rows are taken to be one interval apart. It sorts trips.
func (f File) rowsTimeline(trips []time.Duration, cells *input.Cells) Timeline {
	t := Timeline{Interval: cmp.Or(f.Interval, time.Second)}
	if t.Days = days(len(trips), t.Interval); f.Interval > 0 {
		t.Pace = GivenPace
	}
	inOrder := slices.Clone(trips)
	slices.Sort(trips)
	usual := Sample{RoundTrips: trips}.Quantile(0.5)
	for cell := range cells.All {
		if inOrder[0] > stallFactor*usual {
			t.Silences = append(t.Silences, Silence{inOrder[0], cell.Line})
		}
		inOrder = inOrder[1:]
	}
	return t
}

// timelineOf finds the outages and stalls of ping's output. usual is the median round trip.
func (f File) timelineOf(log ping.Log, usual time.Duration) (Timeline, error) {
	replies := log.Replies
	slices.SortStableFunc(replies, func(a, b ping.Reply) int { return cmp.Compare(a.Request, b.Request) })
	t := Timeline{WindowsWaits: log.TimedOut}
	var err error
	if t.Interval, t.Pace, err = f.paceOf(log); err != nil {
		return Timeline{}, err
	}
	t.Days = days(log.Sent, t.Interval) + days(log.TimedOut, ping.WindowsWait)

	// Replies just outside the log close the runs of losses at its ends.
	replies = append(replies, ping.Reply{Request: log.Sent, TimedOut: log.TimedOut, Line: replies[len(replies)-1].Line})
	start := ping.Reply{Request: -1}
	outage, last := shortestOutage(start, replies), start
	for _, reply := range replies {
		gap := seconds(reply.Request-last.Request, t.Interval) + seconds(reply.TimedOut-last.TimedOut, ping.WindowsWait)
		var length float64
		if lost := reply.Request - last.Request - 1; lost >= outage {
			t.OutageLost += lost
			length = gap + reply.RoundTrip.Seconds()
		} else if reply.RoundTrip > stallFactor*usual {
			// Of the replies that one stall held up, only the first ends a silence.
			length = min(reply.RoundTrip.Seconds(), gap+(reply.RoundTrip-last.RoundTrip).Seconds())
		}
		// If the machine that pings freezes, only the timestamps show it.
		if late := betweenRequests(last, reply) - gap; log.Runs <= 1 && late > t.Interval.Seconds() {
			length = max(length, late+t.Interval.Seconds())
		}
		if length > (stallFactor*usual).Seconds() || reply.Request-last.Request > outage {
			t.Silences = append(t.Silences, Silence{time.Duration(min(length, maxSilence.Seconds()) * 1e9).Round(time.Microsecond), reply.Line})
		}
		last = reply
	}
	return t, nil
}

// paceOf finds the time between ping's requests. Its replies are in the order of their requests.
func (f File) paceOf(log ping.Log) (time.Duration, Pace, error) {
	if measured := stampedInterval(log.Replies); measured > 0 {
		return measured, StampedPace, nil
	}
	switch interval, err := log.IntervalGiven(f.Interval); {
	case f.Interval > 0:
		return interval, GivenPace, err
	case interval > 0:
		return interval, SummaryPace, nil
	case log.MixedPaces, log.BadStamp.Line != 0, log.DoubtfulSummary: // the file suggests another pace than the default
		return time.Second, UnknownPace, nil
	}
	return time.Second, DefaultPace, nil
}

// maxSilence keeps a damaged sequence number or timestamp from overflowing.
const maxSilence = 365 * 24 * time.Hour

func seconds(count int, each time.Duration) float64 { return float64(float64(count) * each.Seconds()) }

// betweenRequests is the seconds between the requests of two replies, or 0 without timestamps.
func betweenRequests(a, b ping.Reply) float64 {
	if elapsed := (b.Stamp - a.Stamp - (b.RoundTrip - a.RoundTrip)).Seconds(); a.Stamped && b.Stamped && elapsed > 0 {
		return min(elapsed, maxSilence.Seconds())
	}
	return 0
}

// stampedInterval is the median time between requests, or 0 without timestamps.
func stampedInterval(replies []ping.Reply) time.Duration {
	steps := make([]float64, 0, len(replies))
	for i := 1; i < len(replies); i++ {
		if elapsed, requests := betweenRequests(replies[i-1], replies[i]), replies[i].Request-replies[i-1].Request; elapsed > 0 && requests > 0 {
			steps = append(steps, elapsed/float64(requests))
		}
	}
	if len(steps) == 0 {
		return 0
	}
	slices.Sort(steps)
	return time.Duration(steps[(len(steps)-1)/2] * 1e9).Round(time.Microsecond)
}

// shortestOutage is the fewest losses in a row that independent loss does not explain.
// The chance of a loss is taken just after a reply, where outages hardly raise it,
// and as at most a half, above which it would explain any run.
func shortestOutage(last ping.Reply, replies []ping.Reply) int {
	var runs []int
	for _, reply := range replies {
		if lost := reply.Request - last.Request - 1; lost > 0 {
			runs = append(runs, lost)
		}
		last = reply
	}
	slices.Sort(runs)
	chance, expected := min(float64(len(runs))/float64(len(replies)+1), 0.5), float64(len(runs))
	for length := 2; ; length++ {
		expected *= chance
		shorter, _ := slices.BinarySearch(runs, length)
		// The function is a Poisson count's upper tail.
		if seen := len(runs) - shorter; seen == 0 || mathext.GammaIncReg(float64(seen), expected) < outageChance {
			return length
		}
	}
}
