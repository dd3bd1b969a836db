package shiviz

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/input"
)

// usualDelimiter is ShiViz's, and fits what GoVector writes when it appends to a log.
const usualDelimiter = `^=== (?<trace>.*) ===$`

// header is a log's first two lines, if they are the event regex and the delimiter or a blank.
type header struct {
	events, delimiter string
	line, lastLine    int // of its first copy, and of its latest
}

func isHeader(line []byte) bool {
	return bytes.Contains(line, []byte("<clock>")) && !input.OpensComment(bytes.TrimSpace(line)) &&
		(bytes.Contains(line, []byte("(?<clock>")) || bytes.Contains(line, []byte("(?P<clock>")))
}

func (r *reader) useOptions() error {
	if regex := r.options.Regex; regex != "" {
		if err := r.useEventRegex(regex); err != nil {
			return fmt.Errorf("--regex %w", err)
		}
	}
	if regex := r.options.ExecutionRegex; regex != "" {
		if err := r.useDelimiter(regex); err != nil {
			return fmt.Errorf("--execution-regex %w", err)
		}
	}
	return nil
}

// takeHeader reports whether a line belongs to the header, which files joined with cat repeat.
// It adopts each regex that no option overrides.
func (r *reader) takeHeader(line *input.Line) (taken bool, err error) {
	h := &r.header
	follows := h.lastLine > 0 && line.Number == h.lastLine+1
	if !follows && !isHeader(line.Bytes) {
		return false, nil
	}
	line.Bytes = bytes.Clone(line.Bytes) // isDelimiterLine reads on
	switch text := string(bytes.TrimSpace(line.Bytes)); {
	case follows && (h.lastLine != h.line || !r.isDelimiterLine(text)):
		return text == h.delimiter, nil
	case follows:
		if h.delimiter = text; r.options.ExecutionRegex == "" {
			if err := r.useDelimiter(text); err != nil {
				return true, r.file.Errorf(line.Number, "the header's delimiter %w", err)
			}
		}
		return true, nil
	case !r.sawBrace && h.line == 0:
		if h.events, h.line = text, line.Number; r.options.Regex == "" {
			if err := r.useEventRegex(text); err != nil {
				return true, r.file.Errorf(line.Number, "the header's regex %w", err)
			}
		}
	case r.options.Regex == "" && text != h.events && (layoutOf(text) == byRegex || r.layout != "" && r.layout != layoutOf(text)):
		return true, r.file.Errorf(line.Number, "the header %s is not that of the log's start; give --regex, to read all of it in one way", input.Quote(text))
	}
	h.lastLine = line.Number
	return true, nil
}

// isDelimiterLine reports whether the line below a header's first belongs to the header, or starts the log.
func (r *reader) isDelimiterLine(line string) bool {
	if strings.Contains(line, "(?") {
		return true
	}
	if _, isMarker := cutMarker([]byte(line)); isMarker || line == "" || strings.Contains(line, `"`) {
		return false
	}
	const enough = 64 << 10
	head, _ := r.file.Peek(enough) // reading meets the error again
	match := r.events.re.FindSubmatchIndex(slices.Concat(newline, head[:min(len(head), enough)]))
	return match == nil || match[2] > len(line)
}

func (r *reader) useEventRegex(regex string) (err error) {
	if r.events, err = newSearch(regex); err != nil {
		return err
	}
	if r.events.re.SubexpIndex("host") < 0 || r.events.re.SubexpIndex("clock") < 0 {
		return fmt.Errorf("%s needs the groups (?<host>...) and (?<clock>...), and takes the text from (?<event>...)", input.Quote(regex))
	}
	if r.events.re.Match(newline) {
		return fmt.Errorf("%s matches empty text, but an event needs a host and a clock", input.Quote(regex))
	}
	r.layout, r.events.onMatch, r.events.onRest = layoutOf(regex), r.addMatch, r.addUnmatched
	return nil
}

func (r *reader) useDelimiter(regex string) (err error) {
	if regex == usualDelimiter {
		r.dividesAtMarkers = true
		return nil
	}
	if r.delimiters, err = newSearch(regex); err != nil {
		return err
	}
	if re := r.delimiters.re; re.MatchString("\n") && re.MatchString("\x00") {
		return fmt.Errorf("%s matches everywhere, so it cannot divide executions", input.Quote(regex))
	}
	r.delimiters.onMatch = func() error {
		name := r.delimiters.group("trace")
		return r.startSection(newMarker(string(name.Bytes), name.Number))
	}
	r.delimiters.onRest = func(line input.Line, _ bool) error { return r.findEvents(line) }
	return nil
}

// cutMarker returns the name in a line that the usual delimiter matches.
func cutMarker(line []byte) (name []byte, ok bool) {
	name, opens := bytes.CutPrefix(bytes.TrimSpace(line), []byte("=== "))
	name, closes := bytes.CutSuffix(name, []byte(" ==="))
	return bytes.TrimSpace(name), opens && closes
}
