// Package latency reads measured round trips: one a line, a column of a table, or the output of ping.
package latency

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/dsx/internal/format/ping"
	"example.com/dsx/internal/input"
)

// Limits on a file.
const (
	MaxFileMiB    = 256
	MaxRoundTrips = 10_000_000
	MaxRoundTrip  = 10 * time.Minute
)

// File is a file of round trips, with the options that resolve its ambiguities. All but Source may be zero.
type File struct {
	input.Source
	input.ColumnOptions
	// Interval is the time between round trips that have no timestamp.
	Interval time.Duration
}

// Sample is the round trips of a file.
type Sample struct {
	Name       string          // of the file
	RoundTrips []time.Duration // at least one, shortest first
	// Sent and Lost count ping's requests. Other files do not show loss, and leave both 0.
	Sent, Lost int
	Bounded    int // round trips given as time<1ms, and taken as half of that
	Reading    input.Reading
	Skipped    []input.Skipped
	Timeline
}

// Read reads a file in any of the formats, which it detects by content.
func Read(ctx context.Context, file File) (Sample, error) {
	stream, err := file.Open(ctx, MaxFileMiB)
	if err != nil {
		return Sample{}, err
	}
	defer stream.Close()
	read := file.readTable
	if ping.Recognize(stream) {
		read = file.readPing
	}
	sample, err := read(stream)
	if err != nil {
		return Sample{}, err
	}
	sample.Name = file.Name
	slices.SortStableFunc(sample.Silences, func(a, b Silence) int { return cmp.Compare(a.Length, b.Length) })
	sample.Skipped = slices.DeleteFunc(sample.Skipped, func(s input.Skipped) bool { return s.Count == 0 })
	if sample.Quantile(1) == 0 {
		return Sample{}, file.Errorf(0, "every round trip is 0; measure with a finer clock")
	}
	if other := sample.otherUnit(); other != 0 {
		median := sample.Quantile(0.5)
		return Sample{}, file.Errorf(0, "the numbers have no unit, and their median could be %v or %v, so the unit is ambiguous; give --unit s, ms, us or ns",
			median, time.Duration(float64(median)*float64(other)/float64(time.Millisecond)))
	}
	return sample, nil
}

func (f File) readPing(stream *input.Reader) (Sample, error) {
	if f.ForTable(time.Millisecond) {
		return Sample{}, f.Errorf(0, "this is the output of ping, to which --column, --where, --separator and --unit do not apply")
	}
	log, err := ping.Read(stream)
	if err != nil {
		return Sample{}, err
	}
	sample := Sample{Sent: log.Sent, Lost: log.Lost(), RoundTrips: make([]time.Duration, 0, len(log.Replies))}
	for _, reply := range log.Replies {
		switch {
		case reply.RoundTrip > MaxRoundTrip:
			return Sample{}, f.Errorf(reply.Line, "this round trip is longer than the limit of 10 minutes")
		case reply.Bounded:
			sample.Bounded++
		}
		if reply.Timed {
			sample.RoundTrips = append(sample.RoundTrips, reply.RoundTrip)
		}
	}
	if len(sample.RoundTrips) == 0 {
		return Sample{}, f.Errorf(log.Replies[0].Line, "no reply has a time; ping leaves it out for packets under 16 bytes")
	}
	slices.Sort(sample.RoundTrips)
	if sample.Timeline, err = f.timelineOf(log, sample.Quantile(0.5)); err != nil {
		return Sample{}, f.Errorf(0, "%w", err)
	}
	sample.Skipped = append(log.Skipped(), input.Skipped{Kind: "untimed reply", Count: len(log.Replies) - len(sample.RoundTrips)})
	return sample, nil
}

// Quantile is the shortest round trip that at least the fraction p of them do not exceed.
// It is an exact lookup and not an estimate, since a Sample keeps every round trip in order.
func (s Sample) Quantile(p float64) time.Duration {
	return s.RoundTrips[max(0, int(math.Ceil(p*float64(len(s.RoundTrips))))-1)]
}

// Mean is the mean round trip.
func (s Sample) Mean() time.Duration {
	var total time.Duration // the limits keep it from overflowing
	for _, trip := range s.RoundTrips {
		total += trip
	}
	return total / time.Duration(len(s.RoundTrips))
}

// OneWay draws the delay of one message: half of a round trip picked at random.
func (s Sample) OneWay(rng *rand.Rand) time.Duration {
	return s.RoundTrips[rng.IntN(len(s.RoundTrips))] / 2
}

// Loss is the share of requests that got no reply, or 0 if the file does not show it.
func (s Sample) Loss() float64 { return float64(s.Lost) / float64(max(s.Sent, 1)) }

// OneWayLoss is the chance of losing one message that explains the loss outside outages, since a round trip takes two.
func (s Sample) OneWayLoss() float64 {
	return 1 - math.Sqrt(1-float64(s.Lost-s.OutageLost)/float64(max(s.Sent-s.OutageLost, 1)))
}
