package shiviz

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"strings"
	"unicode"

	"example.com/dsx/internal/input"
)

// The regexes of the usual layouts: GoVector's two, and ShiViz's default.
const (
	clockFirstRegex  = `(?<host>\S*) (?<clock>{.*})\n(?<event>.*)`
	timestampedRegex = `(?<timestamp>\d+) ` + clockFirstRegex
	textFirstRegex   = `(?<event>.*)\n(?<host>\S*) (?<clock>{.*})`
)

// record is one event as it stands in the text, from start to end.
type record struct {
	start, clockAt, end int
	host, clock, event  []byte
}

// layout finds the events of a text, from an offset on.
type layout struct {
	name    string
	records func(text []byte, from int) iter.Seq[record]
}

func (l layout) first(text []byte) (record, bool) {
	for r := range l.records(text, 0) {
		return r, true
	}
	return record{}, false
}

// These scan lines directly, many times faster than a regex. They read whatever
// their regex reads, and also forgive stray white space and blank lines.
var (
	clockFirst = layout{"each clock is above its event's text", scanClockFirst}
	textFirst  = layout{"each clock is below its event's text", scanTextFirst}
	oneLine    = layout{"each line is an event", scanOneLine}
)

func compileLayout(ctx context.Context, pattern string) (*layout, error) {
	switch strings.ReplaceAll(pattern, "(?P<", "(?<") {
	case clockFirstRegex, timestampedRegex:
		return &clockFirst, nil
	case textFirstRegex:
		return &textFirst, nil
	}
	return regexLayout(ctx, pattern)
}

func regexLayout(ctx context.Context, pattern string) (*layout, error) {
	re, err := compile(pattern)
	if err != nil {
		return nil, err
	}
	host, clock, event := re.SubexpIndex("host"), re.SubexpIndex("clock"), re.SubexpIndex("event")
	if host < 0 || clock < 0 {
		return nil, fmt.Errorf("%s needs the groups (?<host>...) and (?<clock>...), and takes the text from (?<event>...)", input.Quote(pattern))
	}
	if re.MatchString("") {
		return nil, fmt.Errorf("%s matches empty text, but an event needs a host and a clock", input.Quote(pattern))
	}
	return &layout{"events are found by a regex", func(text []byte, from int) iter.Seq[record] {
		return func(yield func(record) bool) {
			for m := range re.matches(ctx, text, from) {
				r := record{start: m[0], clockAt: max(m[0], m[2*clock]), end: m[1]}
				r.host, r.clock, r.event = group(text, m, host), group(text, m, clock), group(text, m, event)
				if !yield(r) {
					return
				}
			}
		}
	}}, nil
}

// detectLayout tells the usual layouts apart by their ends, since in between both
// alternate clocks and text. It gives nil if text is only a start, and that does not tell.
func detectLayout(text []byte, whole bool) *layout {
	if !whole {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	allClocks := whole || firstStatement(text) != nil
	for l := range linesOf(text, 0) {
		if c := l.asClock(); len(input.Statement(l.text)) > 0 && (!c.startsLine || !c.namesItsHost()) {
			allClocks = false
			break
		}
	}
	switch {
	case allClocks || textFollowsClocks(text):
		return &oneLine
	case line{text: firstStatement(text)}.asClock().namesItsHost():
		return &clockFirst
	case !whole:
		return nil
	}
	if last := (line{text: lastStatement(text)}).asClock(); last.startsLine && last.namesItsHost() {
		return &textFirst
	}
	return &clockFirst
}

// textFollowsClocks reports whether most of the first clocks have words after
// them on their line. Other lines are then titles or noise, not events' text.
func textFollowsClocks(text []byte) bool {
	const enough = 100
	clocks, withText := 0, 0
	for l := range linesOf(text, 0) {
		c := l.asClock()
		if c.startsLine {
			c = c.endingAtFirstBrace(l)
		}
		if !c.namesItsHost() {
			continue
		}
		if bytes.ContainsFunc(input.Statement(c.event), unicode.IsLetter) {
			withText++
		}
		if clocks++; clocks == enough {
			break
		}
	}
	return 2*withText > clocks
}

func lastStatement(text []byte) []byte {
	for len(text) > 0 {
		start := bytes.LastIndexByte(text[:len(text)-1], '\n') + 1
		if len(input.Statement(text[start:])) > 0 {
			return bytes.TrimSpace(text[start:])
		}
		text = text[:start]
	}
	return nil
}

// line is a line that is not blank, trimmed; start and end are its untrimmed bounds.
type line struct {
	text       []byte
	start, end int
}

func linesOf(text []byte, from int) iter.Seq[line] {
	return func(yield func(line) bool) {
		start := from
		for whole := range bytes.Lines(text[from:]) {
			trimmed := bytes.TrimSpace(whole)
			if len(trimmed) > 0 && !yield(line{trimmed, start, start + len(bytes.TrimSuffix(whole, newline))}) {
				return
			}
			start += len(whole)
		}
	}
}

func (l line) isTimestamped() bool { return input.IsDigit(l.text[0]) }

// clockLine is a line read as "host {clock} event". If it is no such thing, clock is nil.
type clockLine struct {
	record
	startsLine bool // nothing stands before the host
	endsLine   bool // the line ends with the clock's closing brace
}

func (l line) asClock() clockLine {
	for from := 1; from < len(l.text); {
		brace := bytes.IndexByte(l.text[from:], '{')
		if brace < 0 {
			break
		}
		brace += from
		before := bytes.TrimSpace(l.text[:brace])
		if from = brace + 1; len(before) == brace {
			continue
		}
		host := before[len(bytes.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })):]
		c := clockLine{record{l.start, l.start, l.end, host, l.text[brace:], nil}, len(host) == len(before), false}
		if end := bytes.LastIndexByte(c.clock, '}') + 1; end > 0 {
			c.endsLine = end == len(c.clock)
			c.clock = c.clock[:end]
		}
		return c
	}
	return clockLine{}
}

// namesItsHost tells a clock from an event's text that merely holds some JSON.
func (c clockLine) namesItsHost() bool {
	for field := range bytes.SplitSeq(c.clock, []byte{'"'}) {
		if len(field) > 0 && bytes.Equal(bytes.TrimSuffix(field, []byte{'\\'}), c.host) {
			return true
		}
	}
	return false
}

func (c clockLine) isWellFormed() bool {
	_, err := new(clockParser).parse(c.clock)
	return err == nil
}

// endingAtFirstBrace reads the line as a clock and then text, which may hold braces too.
func (c clockLine) endingAtFirstBrace(l line) clockLine {
	rest := bytes.TrimSpace(l.text[len(c.host):])
	if end := bytes.IndexByte(rest, '}') + 1; end > 0 {
		c.clock, c.event = rest[:end], rest[end:]
	}
	return c
}

func scanClockFirst(text []byte, from int) iter.Seq[record] {
	return func(yield func(record) bool) {
		var waiting record // an event whose text is yet to come
		for l := range linesOf(text, from) {
			c := l.asClock()
			var isClock bool
			if waiting.clock != nil && l.start == waiting.end+1 {
				// This is the place of the text, but an event may have none.
				isClock = (c.startsLine || l.isTimestamped()) && c.namesItsHost() && c.isWellFormed()
			} else {
				// Below a blank line stands the next clock if the text was empty, and otherwise the text.
				isClock = c.endsLine && waiting.clock == nil || (c.startsLine || c.endsLine) && c.namesItsHost()
			}
			if waiting.clock != nil {
				if !isClock {
					waiting.event, waiting.end = l.text, l.end
				}
				if !yield(waiting) {
					return
				}
			}
			if waiting = (record{}); isClock {
				waiting = c.record
			}
		}
		if waiting.clock != nil {
			yield(waiting)
		}
	}
}

func scanTextFirst(text []byte, from int) iter.Seq[record] {
	return func(yield func(record) bool) {
		var above line // the text that a clock on the next line would belong to
		for l := range linesOf(text, from) {
			c := l.asClock()
			if isClock := c.startsLine && (c.endsLine && above.text != nil || c.namesItsHost()); !isClock {
				above = l
				continue
			}
			if above.text != nil {
				c.start, c.event = above.start, above.text
			}
			if above = (line{}); !yield(c.record) {
				return
			}
		}
	}
}

func scanOneLine(text []byte, from int) iter.Seq[record] {
	return func(yield func(record) bool) {
		for l := range linesOf(text, from) {
			c := l.asClock()
			if !c.startsLine || len(input.Statement(l.text)) == 0 {
				continue
			}
			if !yield(c.endingAtFirstBrace(l).record) {
				return
			}
		}
	}
}
