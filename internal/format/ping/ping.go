// Package ping reads the output of ping on Linux, macOS, BusyBox and Windows.
// It matches only ASCII, so a translation's code page does not matter.
package ping

import (
	"bytes"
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
	// BadStamp is the first text in brackets before a reply that is no timestamp, if there is any.
	BadStamp input.Cell
}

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

// Read sorts the lines of a file, whose replies must all come from one host.
func Read(file *input.Reader) (Log, error) {
	var p parser
	for line, err := range file.Lines(input.MaxLineMiB) {
		if err != nil {
			return Log{}, err
		}
		p.number = line.Number
		if len(p.log.Replies) == cap(p.log.Replies) {
			p.log.Replies = input.Resized(p.log.Replies, min(file.Room(len(p.log.Replies)), maxReplies+1))
		}
		file.Found()
		// A terminal echoes Ctrl-C at the start of whatever line comes next.
		p.add(bytes.TrimPrefix(bytes.TrimSpace(line.Bytes), []byte("^C")))
		if len(p.log.Replies) > maxReplies {
			return Log{}, file.Errorf(0, "the file holds more than the limit of %d replies", maxReplies)
		}
		if p.from != p.firstFrom {
			return Log{}, file.Errorf(line.Number, "this reply is from %s but the first is from %s; keep one host's lines, with grep for instance",
				input.Quote(p.from), input.Quote(p.firstFrom))
		}
	}
	p.endRun()
	return p.log, nil
}

type parser struct {
	log             Log
	run             run
	number          int           // of the line
	folded          []byte        // the line in lower case
	firstFrom, from string        // the addresses that sent the first reply and the latest
	clock           time.Duration // the latest time of day, since the first midnight
}

func (p *parser) add(original []byte) {
	p.folded = appendFolded(p.folded[:0], original)
	l := line(p.folded)
	if len(l) == 0 || l[0] == '#' {
		return
	}
	sequence, numbered := l.sequence()
	reply := Reply{Line: p.number}
	reply.RoundTrip, reply.Bounded, reply.Timed = l.roundTrip()
	switch {
	case l.has("(dup!)"):
		p.log.Duplicates++
	case numbered && (reply.Timed || l.has("ttl=") || l.has("hlim=")) && !l.has("(bad checksum"):
		p.addReply(reply, original, p.answer(sequence))
	case numbered:
		p.log.Failures++
		p.run.see(p.run.place(sequence))
	case reply.Timed && l.has(": "): // Windows numbers nothing, and writes a line for each request
		p.addReply(reply, original, p.run.next())
	default:
		p.addOther(l)
	}
}

func (p *parser) addOther(l line) {
	switch {
	case windowsFailure.Match(l):
		p.log.Failures++
		p.run.next()
		if l.has("timed out") || l.has("esgotado") {
			p.log.TimedOut++
		}
	case unixFailure.Match(l):
		p.log.Failures++
	case opening.Match(l):
		p.endRun()
		p.run.opened = true
		p.log.Runs++
	case !p.run.readTotals(l) && !trimmings.Match(l):
		p.log.Unknown++
	}
}

// answer finds the request that a reply's sequence number means.
func (p *parser) answer(sequence int) int {
	request := p.run.place(sequence)
	if p.run.restartsAt(sequence, request) {
		p.endRun()
		p.log.Runs = max(p.log.Runs, 1) + 1
		request = sequence
	}
	p.run.see(request)
	return request
}

func (p *parser) addReply(reply Reply, original []byte, request int) {
	if sender := senderOf(original, p.folded); string(sender) != p.from {
		p.from = string(sender)
	}
	if len(p.log.Replies) == 0 {
		p.firstFrom = p.from
	}
	reply.Stamp, reply.Stamped = p.stampOf(original)
	reply.Request, reply.TimedOut = request, p.log.TimedOut
	p.run.markAnswered(request)
	p.log.Replies = append(p.log.Replies, reply)
}

// endRun renumbers the run's requests to follow those of the runs before it.
func (p *parser) endRun() {
	first, sent := p.run.span()
	for i := len(p.log.Replies) - p.run.replies; i < len(p.log.Replies); i++ {
		p.log.Replies[i].Request += p.log.Sent - first
	}
	p.log.Sent += sent
	p.run = run{}
}

func (p *parser) stampOf(original []byte) (stamp time.Duration, ok bool) {
	rest, opened := bytes.CutPrefix(original, []byte("["))
	text, _, closed := bytes.Cut(rest, []byte("]"))
	if !opened || !closed {
		return p.timeOfDay(original)
	}
	plain, ok := input.DecimalPoint.Plain(string(text))
	if ok {
		stamp, ok = input.Nanoseconds(plain, time.Second)
	}
	if !ok && p.log.BadStamp.Line == 0 {
		p.log.BadStamp = input.Cell{Line: p.number, Text: string(text)}
	}
	return stamp, ok
}

func (p *parser) timeOfDay(original []byte) (time.Duration, bool) {
	const layout, day = "15:04:05.000000", 24 * time.Hour
	if len(original) < len(layout) || original[2] != ':' {
		return 0, false
	}
	at, err := time.Parse(layout, string(original[:len(layout)]))
	if err != nil {
		return 0, false
	}
	clock := p.clock.Truncate(day) + at.Sub(at.Truncate(day))
	if clock < p.clock-day/2 {
		clock += day
	}
	p.clock = clock
	return clock, true
}
