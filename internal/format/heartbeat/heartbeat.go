// Package heartbeat reads the arrival times of heartbeats: one a line, a column
// of a table, or the output of ping.
package heartbeat

import (
	"context"
	"slices"
	"time"

	"example.com/dsx/internal/format/ping"
	"example.com/dsx/internal/input"
)

// Limits on a file.
const (
	MaxFileMiB    = 256
	MaxHeartbeats = 10_000_000
	MaxGap        = 30 * 24 * time.Hour
	MaxSpan       = 100 * 365 * 24 * time.Hour
)

// Options say how to read what is ambiguous in a file. Each may be zero.
type Options struct {
	input.ColumnOptions
	Dates DateOrder
	Zone  *time.Location // of dates that name none
	// Interval is the time between ping's requests, which places replies that have no timestamp.
	Interval time.Duration
}

// Arrival is one heartbeat.
type Arrival struct {
	At   time.Duration // since the first
	Line int
}

// Log is the heartbeats of a file.
type Log struct {
	Arrivals []Arrival // at least one, in order
	Reading  input.Reading
	Skipped  []input.Skipped
	// Resolution is the largest power of ten, in seconds, of which every gap in a table is a multiple; 0 for ping.
	Resolution time.Duration
	PingRuns   int // how often ping was started, if the file is its output
	// AssumedInterval is Options.Interval if the arrivals rest on it, for want of timestamps.
	AssumedInterval time.Duration
	WindowsWaits    int // timed-out requests, each taken to have held ping up for ping.WindowsWait
}

// Read reads a file in any of the formats, which it detects by content.
func Read(ctx context.Context, source input.Source, options Options) (Log, error) {
	file, err := source.Open(ctx, MaxFileMiB)
	if err != nil {
		return Log{}, err
	}
	defer file.Close()
	r := reader{Source: source, options: options}
	if ping.Recognize(file) {
		err = r.readPing(file)
	} else {
		err = r.readTable(file)
	}
	if err != nil {
		return Log{}, err
	}
	if count := len(r.log.Arrivals); count > 1 && r.log.Arrivals[count-1].At == 0 {
		return Log{}, source.Errorf(0, "all %d times are equal, so there are no intervals", count)
	}
	r.log.Skipped = slices.DeleteFunc(r.log.Skipped, func(s input.Skipped) bool { return s.Count == 0 })
	return r.log, nil
}

type reader struct {
	input.Source
	options Options
	log     Log
	// The first and the latest time as the file gives them.
	first, latest time.Duration
}

// add appends an arrival; whyEarlier is the likely cause of a time that decreases. A cell without text is a reply to ping.
func (r *reader) add(cell input.Cell, at time.Duration, whyEarlier string) error {
	if len(r.log.Arrivals) == 0 {
		r.first, r.latest = at, at
	}
	var problem string
	switch { // differences are unsigned, where they cannot overflow
	case at < r.latest:
		problem = "is earlier than the time before it; arrival times never decrease, so " + whyEarlier
	case uint64(at-r.latest) > uint64(MaxGap):
		problem = "is more than the limit of 30 days after the time before it (for numbers, check --unit)"
	case uint64(at-r.first) > uint64(MaxSpan):
		problem = "is more than the limit of 100 years after the first time"
	default:
		r.latest = at
		r.log.Arrivals = append(r.log.Arrivals, Arrival{At: at - r.first, Line: cell.Line})
		return nil
	}
	if cell.Text == "" {
		return r.Errorf(cell.Line, "this reply %s", problem)
	}
	return r.Errorf(cell.Line, "%s %s", input.Quote(cell.Text), problem)
}
