package ping

import (
	"bytes"
	"cmp"
	"time"

	"example.com/dsx/internal/input"
)

// parser sorts the lines of a log into replies, failures and the rest.
type parser struct {
	input.Source
	log      Log
	run      run
	received int           // by the summaries
	number   int           // of the line
	folded   []byte        // the line in lower case
	sender   string        // of the first reply
	clock    time.Duration // the latest time of day, since the first midnight
}

func (p *parser) add(original []byte) error {
	p.folded = appendFolded(p.folded[:0], original)
	l := line(p.folded)
	if len(l) == 0 || input.OpensComment(l) {
		return nil
	}
	sequence, numbered := l.sequence()
	reply := Reply{Line: p.number}
	reply.RoundTrip, reply.Bounded, reply.Timed = l.roundTrip()
	switch {
	case l.has("(dup!)"):
		p.log.Duplicates++
	case numbered && (l.has("(bad checksum") || !reply.Timed && !l.has("ttl=") && !l.has("hlim=") && !l.has(" bytes ")):
		p.log.Failures++
		p.run.numbered = true
		p.run.see(p.run.place(sequence))
	case numbered && (reply.Timed && (l[len(l)-1] == 's' || plainEnding.Match(l)) || untimedReply.Match(l)):
		request, err := p.answer(sequence)
		return cmp.Or(err, p.addReply(reply, original, request))
	case numbered:
		return p.unreadable(original)
	case reply.Timed && l.has(": ") && !p.run.numbered:
		if !p.run.seen && !p.run.opened && knownReply.Match(l) { // what stands above it is a title, since a failure would have been recognised
			p.run.unknown = input.Cell{}
		}
		return p.addReply(reply, original, p.run.next()) // Windows numbers nothing, and writes a line for each request
	default:
		return p.addOther(l, original)
	}
	return nil
}

func (p *parser) unreadable(original []byte) error {
	return p.Errorf(p.number, "%s looks like a reply, but is cut short or in a language that dsx does not read; correct it, or record in English (LC_ALL=C ping)", input.Quote(original))
}

func (p *parser) addOther(l line, original []byte) error {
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
		err := p.endRun()
		p.run.opened = true
		p.log.Runs++
		return err
	case p.run.readTotals(l, p.number):
		p.received += p.run.received
	case trimmings.Match(l):
	case partOfReply.Match(l):
		return p.unreadable(original)
	default:
		// In every language, the lines that open a run and its summary on Windows end with a colon.
		if p.log.Unknown++; p.run.unknown.Line == 0 && l[len(l)-1] != ':' {
			p.run.unknown = input.Cell{Line: p.number, Text: string(original)}
		}
	}
	return nil
}

// answer finds the request that a reply's sequence number means.
func (p *parser) answer(sequence int) (request int, err error) {
	request = p.run.place(sequence)
	if p.run.restartsAt(sequence, request) {
		err = p.endRun()
		p.log.Runs = max(p.log.Runs, 1) + 1
		request = sequence
	}
	p.run.numbered = true
	p.run.see(request)
	return request, err
}

func (p *parser) addReply(reply Reply, original []byte, request int) error {
	sender := senderOf(original, p.folded)
	if len(p.log.Replies) == 0 {
		p.sender = string(sender)
	}
	clock := p.clock
	reply.Stamp, reply.Stamped = p.stampOf(original)
	reply.Request, reply.TimedOut = request, p.log.TimedOut
	switch {
	case string(sender) != p.sender:
		return p.Errorf(p.number, "this reply is from %s but the first is from %s; keep one host's lines, with grep for instance", input.Quote(sender), input.Quote(p.sender))
	case len(p.log.Replies) == maxReplies:
		return p.Errorf(0, "the file holds more than the limit of %d replies", maxReplies)
	case p.run.replies > 0 && p.clock-clock >= time.Hour && request == p.log.Replies[len(p.log.Replies)-1].Request+1:
		return p.Errorf(p.number, "an hour is missing before this reply but no request is, as when the clocks change for daylight saving; split the log here")
	}
	p.run.markAnswered(request)
	p.log.Replies = append(p.log.Replies, reply)
	return nil
}

// endRun renumbers the run's requests to follow those of the runs before it.
func (p *parser) endRun() error {
	if line, reason := p.run.firstProblem(); reason != nil {
		return p.Errorf(line, "%w", reason)
	}
	interval := p.run.interval()
	if p.run.mayBeMisprinted() {
		interval, p.log.DoubtfulSummary = 0, true
	}
	if p.log.Interval = cmp.Or(p.log.Interval, interval); interval > 0 && !similar(interval, p.log.Interval) {
		p.log.MixedPaces = true
	}
	first, sent := p.run.span()
	for i := len(p.log.Replies) - p.run.replies; i < len(p.log.Replies); i++ {
		p.log.Replies[i].Request += p.log.Sent - first
	}
	p.log.Sent += sent
	p.run = run{}
	return nil
}

func (p *parser) stampOf(original []byte) (stamp time.Duration, ok bool) {
	rest, opened := bytes.CutPrefix(original, []byte("["))
	text, _, closed := bytes.Cut(rest, []byte("]"))
	if !opened || !closed {
		if stamp, ok = p.timeOfDay(original); !ok && len(p.log.Replies) == 0 {
			if match := foreignStamp.FindSubmatch(original); match != nil && !bytes.Contains(match[1], []byte(" from ")) {
				p.log.BadStamp = input.Cell{Line: p.number, Text: string(match[1])}
			}
		}
		return stamp, ok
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
