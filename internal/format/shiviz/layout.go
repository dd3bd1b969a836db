package shiviz

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"example.com/dsx/internal/input"
)

// layout says where an event's text stands, in the words of the report.
type layout string

const (
	clockFirst layout = "each clock is above its event's text"
	textFirst  layout = "each clock is below its event's text"
	oneLine    layout = "each line is an event"
	byRegex    layout = "events are found by a regex"
)

// The regexes of the usual layouts: GoVector's two, and ShiViz's default.
const (
	clockFirstRegex  = `(?<host>\S*) (?<clock>{.*})\n(?<event>.*)`
	timestampedRegex = `(?<timestamp>\d+) ` + clockFirstRegex
	textFirstRegex   = `(?<event>.*)\n(?<host>\S*) (?<clock>{.*})`
)

func layoutOf(regex string) layout {
	switch strings.ReplaceAll(regex, "(?P<", "(?<") {
	case clockFirstRegex, timestampedRegex:
		return clockFirst
	case textFirstRegex:
		return textFirst
	}
	return byRegex
}

// scan reads a line of the usual layouts, in which a clock stands as "[PREFIX] HOST {CLOCK} [TEXT]".
// It uses no regex: one for the line doubles the time of the whole command, and so does one for
// only a timestamp and the host. Which line is an event's text is left to attachTexts.
func (r *reader) scan(line input.Line) error {
	text, s := bytes.TrimSpace(line.Bytes), &r.section
	if len(text) == 0 {
		return nil
	}
	prefix, host, clock := cutHost(text)
	if s.separate && !s.wanted && s.hosts[string(host)] != nil { // only another host's event can still matter
		r.file.Found()
		return nil
	}
	if clock != nil && r.allowsPrefix(prefix, line.Number) {
		if entries, after, ok := r.clocks.cutIfOf(host, clock); ok {
			s.lastClockLine, s.prefixed = line.Number, s.prefixed || !input.AllDigits(prefix)
			return r.addEvent(line.Number, host, entries, after)
		}
	}
	return r.addOther(line.Number, text)
}

// cutHost splits trimmed text around the first word that white space and a brace follow.
func cutHost(text []byte) (prefix, host, clock []byte) {
	for brace := 0; ; brace++ {
		length := bytes.IndexByte(text[brace:], '{')
		if length < 0 {
			return nil, nil, nil
		}
		brace += length
		if before := bytes.TrimSpace(text[:brace]); len(before) < brace {
			prefix = bytes.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })
			return bytes.TrimSpace(prefix), before[len(prefix):], text[brace:]
		}
	}
}

// allowsPrefix distinguishes what may precede a host, such as a date, from a text that quotes a clock.
func (r *reader) allowsPrefix(prefix []byte, line int) bool {
	s := &r.section
	isFirst := s.lastClockLine == 0
	switch {
	case input.AllDigits(prefix): // none, or GoVector's timestamp
		return true
	case input.OpensComment(prefix):
		return false
	case !isFirst && line == s.lastClockLine+1 && !input.IsDigit(prefix[0]): // the place of a text
		return false
	}
	return r.layout == clockFirst || r.layout == "" && (isFirst || s.prefixed)
}

// detectLayout tells the usual layouts apart, given a section's events and its other lines.
// Two of them alternate clocks and texts alike, so only the section's ends show which it is.
func detectLayout(events []record, others []otherLine, texts *input.Texts) layout {
	withWords := 0
	for _, event := range events {
		if event.text != noText && hasWords(texts.At(event.text)) {
			withWords++
		}
	}
	isStatement := func(o otherLine) bool { return !input.OpensComment(texts.At(o.text)) }
	startsWithText, endsWithText := false, false
	for _, o := range others {
		startsWithText = startsWithText || o.eventsAbove == 0 && isStatement(o)
		endsWithText = endsWithText || int(o.eventsAbove) == len(events) && isStatement(o)
	}
	switch {
	case 2*withWords > len(events) || withWords >= len(others) || !slices.ContainsFunc(others, isStatement):
		return oneLine
	case startsWithText && !endsWithText:
		return textFirst
	}
	return clockFirst
}

// hasWords distinguishes text after a clock from a comment, or from the commas of a spreadsheet.
func hasWords(text string) bool {
	return !input.OpensComment(text) && strings.ContainsFunc(text, unicode.IsLetter)
}

// attachTexts gives each event the line next to its clock, and returns the lines left over.
func (l layout) attachTexts(events []record, others []otherLine, texts *input.Texts) (left []otherLine) {
	for i, o := range others {
		var event *record
		switch above := int(o.eventsAbove); {
		case l == clockFirst && above > 0 && (i == 0 || others[i-1].eventsAbove < o.eventsAbove):
			event = &events[above-1]
		case l == textFirst && above < len(events) && (i == len(others)-1 || others[i+1].eventsAbove > o.eventsAbove):
			event = &events[above]
		default:
			left = append(left, o)
			continue
		}
		if event.text != noText && hasWords(texts.At(event.text)) { // it stood after the clock
			left = append(left, otherLine{record: *event})
		}
		event.text = o.text
	}
	return left
}
