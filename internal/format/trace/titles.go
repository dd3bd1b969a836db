package trace

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/dsx/internal/input"
)

const maxTitleBytes = 1000

var (
	// mayBeProcess matches a line without a colon that shows a sign of an event.
	mayBeProcess = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`\b(?:local|.ocal|l.?cal|lo.?al|loc.?l|loca.?|l.ocal|lo.cal|loc.al|loca.l|olcal|lcoal|loacl|locla)\b`, // or one slip from it
		`\pL\(`, // any word with a name in brackets
		`\b(?:send|recv|receive)\s*\(`,
		`^[^\s,;]+[\s,;"]+(?:send|recv|receive)\b`,
	}, "|"))
	// eventInName matches the name that results when two processes share a line, and the first lacks its colon.
	eventInName = regexp.MustCompile(`(?i)[\s,;](?:local[\s,;]|(?:local|send|recv|receive)\s*\()`)
)

// addTitle passes over a line without a colon, if it cannot be a process.
func (r *reader) addTitle(text []byte, line int) error {
	err := r.source.Errorf(line, "%s is not a process and its events, such as %s", input.Quote(text), example)
	if r.processes.Len() > 0 || len(text) > maxTitleBytes || mayBeProcess.Match(text) {
		return r.mayBeTitle(err)
	}
	if r.trace.Titles++; r.firstTitle == nil {
		r.firstTitle = err
	} else if r.trace.Titles > input.MaxTitles {
		return r.firstTitle
	}
	return nil
}

// mayBeTitle adds the other remedy to an error above the first event.
func (r *reader) mayBeTitle(err error) error {
	if r.events > 0 {
		return err
	}
	return fmt.Errorf("%w; if the line is a title, start it with #", err)
}

// checkIdleProcesses refuses a process without events that may be a heading, such as "Exercise 3:".
// It is none if it is named like the first process with events (A and B, or node 1 and node 2),
// or is one word below that.
func (r *reader) checkIdleProcesses() error {
	stem := func(name string) string {
		_, last := utf8.DecodeLastRuneInString(name)
		return strings.TrimRightFunc(name[:len(name)-last], unicode.IsDigit)
	}
	usualStem := stem(r.processes.At(int32(r.firstActive)))
	for p, steps := range r.trace.steps {
		name := r.processes.At(int32(p))
		if len(steps) > 0 || stem(name) == usualStem {
			continue
		}
		if p < r.firstActive || strings.ContainsFunc(name, unicode.IsSpace) {
			return r.source.Errorf(r.firstLines[p], "%s has no events, so it may be a title: start the line with #, or "+
				"name the process in one word below the others", input.Quote(name))
		}
	}
	return nil
}
