package jepsen

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/dsx/internal/input"
)

// This file decides whether the lines or the times give the order of the entries in real time.

// Order says what gives that order.
type Order string

// The orders, as --order names them.
const (
	ByLines Order = "lines"
	ByTime  Order = "time"
)

// ParseOrder reads a value of --order.
func ParseOrder(text string) (Order, error) {
	if order := Order(strings.ToLower(strings.TrimSpace(text))); order == ByLines || order == ByTime {
		return order, nil
	}
	return "", fmt.Errorf("%s is not an order (%s or %s)", input.Quote(text), ByTime, ByLines)
}

// Ordering places the entries in real time.
type Ordering struct {
	By Order
	// Field names the field that gave the times, and Joined says that the file's shape called for them.
	Field  string
	Joined bool
	// Moments has a distinct moment for each Entry.Position, and keeps each process's order. It is nil for ByLines.
	Moments []int32
	// Rivals are other orders that the file allows. A verdict stands only if they give it too.
	Rivals []Rival
}

// Rival is an order that may be the true one. It keeps each invocation no later
// than its completion, but may let the operations of a process overlap or change places.
type Rival struct {
	Moments []int32
	// Weaker says that it only leaves out some precedences of Ordering.Moments.
	Weaker bool
	// Refusal is the error to give if it changes the verdict.
	Refusal error
}

// Order orders the entries, once all are read.
func (r *Reader) Order() (Ordering, error) {
	c, lines := &r.clock, Ordering{By: ByLines}
	timed := c.calls.name != "" || c.returns.name != ""
	switch {
	case r.options.Order == ByLines:
		return lines, nil
	case c.unreadable.line != 0:
		return lines, r.file.Errorf(c.unreadable.line, "%s in the field %s is not a time (a number, or RFC 3339); pass --order lines if the lines are in the order of real time",
			input.Quote(input.Unquote(c.unreadable.text)), input.Quote(c.unreadable.name))
	case !timed && r.options.Order == ByTime:
		return lines, r.file.Errorf(0, `--order time needs a time on each entry (a field such as "time", or the timestamps of a log), and the file has none`)
	case !timed, !c.irregular && r.options.Order == "":
		return lines, nil
	}
	s := surveyTimes(c.stamps, r.Processes.Len())
	obstacleLine, obstacle := r.obstacle(s)
	areDurations := c.calls.name == "" && s.ownStep.line != 0
	switch {
	case r.options.Order == ByTime && obstacle != "":
		return lines, r.file.Errorf(obstacleLine, "--order time cannot apply: %s", obstacle)
	case r.options.Order == ByTime:
		return r.byTime(false), nil
	case s.firstStep.line == 0 && !s.hasUntimedLog, areDurations:
		return lines, nil
	case obstacle == "" && s.isPlainJoin() && c.rising < len(c.stamps): // one recorder numbers all its entries
		return r.byTime(true), nil
	}
	lines.Rivals = r.rivalsOfLines(s)
	return lines, nil
}

// obstacle says why the times cannot order the entries, if they cannot.
func (r *Reader) obstacle(s survey) (line int, cause string) {
	switch {
	case s.untimedLine != 0:
		return s.untimedLine, fmt.Sprintf("this entry has no %s like the others; give every invocation and ok one", input.Quote(r.clock.fieldName()))
	case s.ownStep.line != 0:
		return s.ownStep.line, fmt.Sprintf("this entry's time is before that of the same process on line %d; give each client a process number of its own", s.ownStep.from)
	}
	return 0, ""
}

func (r *Reader) byTime(joined bool) Ordering {
	places := r.placesByTime(widest)
	ordering := Ordering{By: ByTime, Field: r.clock.fieldName(), Joined: joined, Moments: distinctMoments(places)}
	if first, second, found := r.unresolvedTie(places); found {
		ordering.Rivals = []Rival{{Moments: tiedMoments(places), Weaker: true, Refusal: r.file.Errorf(first,
			"the times are too coarse to decide: as here and on line %d, several processes end one operation and start the next at the same time; "+
				"record finer times, or pass --order lines if the lines are in the order of real time", second)}}
	}
	return ordering
}

func (r *Reader) rivalsOfLines(s survey) []Rival {
	var refusal error
	switch line, obstacle := r.obstacle(s); {
	case obstacle != "":
		refusal = r.file.Errorf(line, "the lines and the times may give different verdicts, and %s, or pass --order lines", obstacle)
	case s.logsFromZero > 1:
		refusal = r.file.Errorf(s.firstStep.line, "the lines and the times give different verdicts, and several clients' times start at 0, as on separate clocks; "+
			"pass --order time if they shared one clock, or --order lines")
	default:
		refusal = r.file.Errorf(s.firstStep.line, "this entry's time is before that on line %d, and the lines and the times give different verdicts; "+
			"pass --order time or --order lines", s.firstStep.from)
	}
	if s.largestBetween == 0 && !s.hasUntimedLog { // one log, whose lines say more than a tied or missing time
		return []Rival{{Moments: distinctMoments(r.placesByTimeAndLine()), Refusal: refusal}}
	}
	rivals := []Rival{{Moments: distinctMoments(r.placesByTime(widest)), Refusal: refusal}}
	if s.untimedLine != 0 {
		rivals = append(rivals, Rival{Moments: distinctMoments(r.placesByTime(narrowest)), Refusal: refusal})
	}
	return rivals
}

// step is an entry whose time is before that of an earlier line.
type step struct{ line, from int }

// survey says how the times run through a file. A log is a stretch whose processes appear nowhere else.
type survey struct {
	firstStep step
	ownStep   step // the first within one process
	// The largest steps back, from one log to the next and within a log.
	largestBetween, largestWithin float64

	logsFromZero  int
	untimedLine   int  // of the first entry that needs a time and has none
	hasUntimedLog bool // a whole log has no times
	advances      bool // the time of some process goes forward
}

// isPlainJoin reports whether the file is clients' logs, one after another, on one clock.
// Threads that share a log jitter a little, so small steps within one are allowed.
func (s survey) isPlainJoin() bool {
	const jitterFactor = 10
	return s.largestBetween > jitterFactor*s.largestWithin && s.logsFromZero < 2 && s.advances
}

func surveyTimes(stamps []stamp, processes int) (s survey) {
	lastPosition := make([]int, processes)
	for position, entry := range stamps {
		lastPosition[entry.process] = position
	}
	var previous stamp // the last with a time
	ownPrevious := make([]stamp, processes)
	logEnd, logIsTimed := 0, false
	for position, entry := range stamps {
		if entry.timed {
			s.noteStep(previous, entry, !logIsTimed)
			s.noteOwnStep(ownPrevious[entry.process], entry)
			previous, ownPrevious[entry.process], logIsTimed = entry, entry, true
		} else if entry.kind == Invoke || entry.kind == OK {
			s.untimedLine = cmp.Or(s.untimedLine, int(entry.line))
		}
		if logEnd = max(logEnd, lastPosition[entry.process]); logEnd == position {
			s.hasUntimedLog, logIsTimed = s.hasUntimedLog || !logIsTimed, false
		}
	}
	return s
}

func (s *survey) noteStep(previous, entry stamp, startsLog bool) {
	if startsLog && entry.at() == (instant{}) {
		s.logsFromZero++
	}
	if !previous.timed || !entry.at().before(previous.at()) {
		return
	}
	s.firstStep = cmp.Or(s.firstStep, step{int(entry.line), int(previous.line)})
	if size := previous.at().since(entry.at()); startsLog {
		s.largestBetween = max(s.largestBetween, size)
	} else {
		s.largestWithin = max(s.largestWithin, size)
	}
}

func (s *survey) noteOwnStep(previous, entry stamp) {
	if !previous.timed {
		return
	}
	if entry.at().before(previous.at()) {
		s.ownStep = cmp.Or(s.ownStep, step{int(entry.line), int(previous.line)})
	}
	s.advances = s.advances || previous.at().before(entry.at())
}
