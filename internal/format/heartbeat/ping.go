package heartbeat

import (
	"cmp"
	"slices"
	"time"

	"example.com/dsx/internal/format/ping"
	"example.com/dsx/internal/input"
)

func (r *reader) readPing(file *input.Reader) error {
	if r.options.Column != "" || len(r.options.Where) > 0 || r.options.Dates != 0 || r.options.Zone != nil || cmp.Or(r.options.Unit, time.Second) != time.Second {
		return r.source.Errorf(0, "this is the output of ping, to which --column, --where, --unit, --dates and --time-zone do not apply")
	}
	log, err := ping.Read(file)
	switch {
	case err != nil:
		return err
	case log.BadStamp.Line != 0:
		return r.source.Errorf(log.BadStamp.Line, "%s is not a timestamp of ping -D (seconds since 1970)", input.Quote(log.BadStamp.Text))
	case len(log.Replies) == 0:
		return r.source.Errorf(0, "this output of ping has no reply, so no heartbeat; record a host that answers")
	}
	r.log = Log{
		Arrivals: make([]Arrival, 0, len(log.Replies)),
		PingRuns: log.Runs,
		Skipped:  log.Skipped(),
	}
	first := log.Replies[0]
	for _, reply := range log.Replies {
		if reply.Stamped != first.Stamped {
			return r.source.Errorf(reply.Line, "of this reply and the first, only one has a timestamp; keep the lines of one run of ping")
		}
	}
	if !first.Stamped {
		return r.placeReplies(log.Replies)
	}
	for i, reply := range log.Replies {
		if first.Stamp < day && i > 1 && skipsHour(log.Replies[i-2:]) { // the times of day of --apple-time
			return r.source.Errorf(reply.Line, "an hour is missing before this reply but no request is, as when the clocks change for daylight saving; split the log here")
		}
		if err := r.add(input.Cell{Line: reply.Line}, reply.Stamp, "the clock was set back or two logs were joined"); err != nil {
			return err
		}
	}
	return nil
}

// skipsHour reports whether, of three replies, the last comes a night's hour later than the pace of the others would have it.
func skipsHour(replies []ping.Reply) bool {
	a, b, c := replies[0], replies[1], replies[2]
	return c.Request == b.Request+1 && skipsNightHour(b.Stamp, c.Stamp) && c.Stamp-b.Stamp-time.Hour <= 3*(b.Stamp-a.Stamp) && b.Stamp-a.Stamp < time.Hour/2
}

// placeReplies times replies that have no timestamp: requests leave one
// interval apart, plus any wait of Windows for a lost one, and each reply comes a round trip after its request.
func (r *reader) placeReplies(replies []ping.Reply) error {
	interval := r.options.Interval
	if interval <= 0 {
		return r.source.Errorf(replies[0].Line, "this reply has no timestamp; give the time between pings with --interval (usually 1s), or record with ping -D (Linux)")
	}
	arrivals := r.log.Arrivals
	for _, reply := range replies {
		if time.Duration(reply.Request) > MaxSpan/interval || reply.RoundTrip > MaxGap {
			return r.source.Errorf(reply.Line, "at --interval %v this reply is beyond the limit of 100 years after the first, or 30 days after its request", interval)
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
			return r.source.Errorf(arrivals[i].Line, "at --interval %v this reply is more than the limit of 30 days after the one before it", interval)
		}
	}
	r.log.WindowsWaits = replies[len(replies)-1].TimedOut - replies[0].TimedOut
	r.log.Arrivals, r.log.AssumedInterval = arrivals, interval
	return nil
}
