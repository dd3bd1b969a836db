// Package ping reads the output of ping on Linux, macOS, BusyBox and Windows.
// It matches only ASCII, so a translation's code page does not matter.
package ping

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"time"

	"example.com/dsx/internal/input"
)

// maxReplies is the most replies that a log may hold: eight weeks, at one a second.
const maxReplies = 5_000_000

// WindowsWait is how long Windows' ping waits for a reply unless given -w, by Microsoft's
// reference for the command. It sends nothing meanwhile.
const WindowsWait = 4 * time.Second

// Reply is the first sound answer to one echo request.
type Reply struct {
	Line int
	// Stamp is when it arrived, if Stamped: since 1970 as ping -D writes it between brackets, or since
	// the first midnight for the times of day of ping --apple-time.
	Stamp time.Duration
	// Request is how many requests of the log came before the one answered. It follows the sequence number
	// across wraps and restarts or, on Windows, counts lines. It is lower than the last if the reply came late.
	Request int
	// TimedOut is how many of those Windows waited for in vain.
	TimedOut int
	// RoundTrip holds if Timed: ping leaves it out for very small packets.
	RoundTrip      time.Duration
	Timed, Stamped bool
	// Bounded says that ping gave only a bound, as in time<1ms. RoundTrip is then half of it.
	Bounded bool
}

// Log is what a file of ping's output holds.
type Log struct {
	Replies  []Reply // in order of arrival
	Sent     int     // requests, as the sequence numbers, Windows' lines and the summaries show them
	Runs     int     // how often ping was started: opening lines, and sequences that begin again without one
	TimedOut int     // requests that Windows waited for in vain
	// The lines that are no sign of life, though most have a timestamp and a sequence number.
	Duplicates int // further answers to the same request
	Failures   int // timed out, unreachable, a bad checksum and the like
	Unknown    int // neither these nor ping's opening and summary
	// BadStamp is the first text before a reply that is meant as its time but is none of ping's timestamps, if there is any.
	BadStamp input.Cell
	// Interval is the time between requests that the first summary shows, or 0.
	Interval   time.Duration
	MixedPaces bool // another shows a different one
	// DoubtfulSummary says that a summary's duration is so short that it may be misprinted, and was not used.
	DoubtfulSummary bool
}

// IntervalGiven determines the time between requests from --interval and the summaries. It is 0 if neither gives it.
func (l Log) IntervalGiven(flag time.Duration) (time.Duration, error) {
	switch {
	case l.MixedPaces:
		return 0, errors.New("the file joins runs of ping at different intervals, and has no timestamps; give one run, or record with ping -D")
	case flag > 0 && l.Interval > 0 && !similar(flag, l.Interval):
		return 0, fmt.Errorf("--interval is %v, but ping's summary shows requests %v apart; leave the flag out", flag, l.Interval)
	}
	return cmp.Or(flag, l.Interval), nil
}

// similar allows for the time that ping takes beyond its interval.
func similar(a, b time.Duration) bool { return (a - b).Abs() <= max(a, b)/4 }

// Lost is the number of requests that got no sound answer.
func (l Log) Lost() int { return l.Sent - len(l.Replies) }

// Skipped lists the lines that are no sign of life, with any count of 0.
func (l Log) Skipped() []input.Skipped {
	return []input.Skipped{
		{Kind: "duplicate reply", Count: l.Duplicates},
		{Kind: "failed-request line", Count: l.Failures},
		{Kind: "unrecognised line", Count: l.Unknown},
	}
}

var signature = regexp.MustCompile(`(?mi)icmp_[sr]eq=\d|timeout for icmp_seq|bytes from .*seq=\d|=\d+ .*ttl=\d|` +
	`^(PING|Disparando).*(bytes of data|data bytes|bytes de dados)|(Reply from|Resposta de) \S+: |` +
	`^(Request timed out\.|Esgotado o tempo limite)`)

// headBytes is how much of a file shows whether it is the output of ping.
const headBytes = 4 << 10

// Recognize reports whether a file, not yet read, starts like the output of ping.
func Recognize(file *input.Reader) bool {
	head, _ := file.Peek(headBytes) // reading meets the error again
	return signature.Match(head[:min(len(head), headBytes)])
}

// Read sorts the lines of a file, which must hold a reply, and replies from one host only.
// A line that could be a request but is not understood is an error.
func Read(file *input.Reader) (Log, error) {
	p := parser{Source: file.Source}
	for line, err := range file.Lines(input.MaxLineMiB) {
		if len(p.log.Replies) == cap(p.log.Replies) {
			p.log.Replies = input.WithCapacity(p.log.Replies, min(file.EstimateTotal(len(p.log.Replies)), maxReplies+1))
		}
		file.Found()
		if p.number = line.Number; err == nil {
			// A terminal echoes Ctrl-C at the start of whatever line comes next.
			err = p.add(bytes.TrimPrefix(bytes.TrimSpace(line.Bytes), []byte("^C")))
		}
		if err != nil {
			return Log{}, err
		}
	}
	switch err := p.endRun(); {
	case err != nil:
		return Log{}, err
	case len(p.log.Replies) > 0:
		return p.log, nil
	case p.received > 0:
		return Log{}, p.Errorf(0, "ping's summary counts %d replies, but the file has none of their lines; record without -q (or -f)", p.received)
	}
	return Log{}, p.Errorf(0, "this output of ping has no replies; record a host that answers")
}
