package heartbeat

import (
	"cmp"
	"slices"
	"time"

	"example.com/dsx/internal/format/ping"
	"example.com/dsx/internal/input"
)

func (r *reader) readPing(file *input.Reader) error {
	if r.options.ForTable(time.Second) || r.options.Dates != 0 || r.options.Zone != nil {
		return r.Errorf(0, "this is the output of ping, to which --column, --where, --separator, --unit, --dates and --time-zone do not apply")
	}
	log, err := ping.Read(file)
	switch {
	case err != nil:
		return err
	case log.BadStamp.Line != 0:
		return r.Errorf(log.BadStamp.Line, "%s is not a timestamp of ping -D (seconds since 1970) or of --apple-time; record with one of those, or give a list of the times",
			input.Quote(log.BadStamp.Text))
	}
	r.log = Log{
		Arrivals: make([]Arrival, 0, len(log.Replies)),
		PingRuns: log.Runs,
		Skipped:  log.Skipped(),
	}
	first := log.Replies[0]
	for _, reply := range log.Replies {
		if reply.Stamped != first.Stamped {
			return r.Errorf(reply.Line, "of this reply and the first, only one has a timestamp; keep the lines of one run of ping")
		}
	}
	if !first.Stamped {
		return r.placeReplies(log)
	}
	for _, reply := range log.Replies {
		if err := r.add(input.Cell{Line: reply.Line}, reply.Stamp, "the clock was set back or two logs were joined"); err != nil {
			return err
		}
	}
	return nil
}

// placeReplies times replies that have no timestamp: requests leave one
// interval apart, plus any wait of Windows for a lost one, and each reply comes a round trip after its request.
func (r *reader) placeReplies(log ping.Log) error {
	replies := log.Replies
	interval, err := log.IntervalGiven(r.options.Interval)
	if err != nil {
		return r.Errorf(0, "%w", err)
	} else if interval == 0 {
		return r.Errorf(replies[0].Line, "this reply has no timestamp, and no summary gives the interval; give the time between pings with --interval (usually 1s), or record with ping -D (Linux)")
	}
	arrivals := r.log.Arrivals
	for _, reply := range replies {
		if time.Duration(reply.Request) > MaxSpan/interval || reply.RoundTrip > MaxGap {
			return r.Errorf(reply.Line, "at --interval %v this reply is beyond the limit of 100 years after the first, or 30 days after its request", interval)
		}
		sent := time.Duration(reply.Request)*interval + time.Duration(reply.TimedOut)*ping.WindowsWait
		arrivals = append(arrivals, Arrival{At: sent + reply.RoundTrip, Line: reply.Line})
	}
	// A slow reply can be overtaken.
	slices.SortStableFunc(arrivals, func(a, b Arrival) int { return cmp.Compare(a.At, b.At) })
	origin := arrivals[0].At
	for i := range arrivals {
		arrivals[i].At -= origin
		if i > 0 && arrivals[i].At-arrivals[i-1].At > MaxGap {
			return r.Errorf(arrivals[i].Line, "at --interval %v this reply is more than the limit of 30 days after the one before it", interval)
		}
	}
	r.log.WindowsWaits = replies[len(replies)-1].TimedOut - replies[0].TimedOut
	r.log.Arrivals, r.log.AssumedInterval = arrivals, interval
	return nil
}
