package shiviz

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/internal/input"
)

// usualDelimiter is ShiViz's, and fits what GoVector writes when it appends to a log.
const usualDelimiter = `^=== (?<trace>.*) ===$`

// format says how to divide a log's text.
type format struct {
	body        []byte // what of the log's start is below its header
	headerLines int
	events      *layout // nil if each execution's lines must show it
	delimiters  func(text []byte, from int) iter.Seq[delimiter]
}

// cutLine moves the body's first line into the header, and returns it trimmed.
func (f *format) cutLine() string {
	line, rest, _ := bytes.Cut(f.body, newline)
	f.body, f.headerLines = rest, f.headerLines+1
	return string(bytes.TrimSpace(line))
}

// delimiter is the text from start to end, which announces an execution.
type delimiter struct {
	start, end int
	name       []byte
}

func isHeader(line []byte) bool {
	return bytes.Contains(line, []byte("(?<clock>")) || bytes.Contains(line, []byte("(?P<clock>"))
}

// readFormat settles the two regexes: from the options, or else from a header,
// whose first line is the event regex and whose second is the delimiter or blank.
func readFormat(ctx context.Context, source input.Source, text []byte, options Options) (format, error) {
	f := format{body: text}
	var err error
	if options.Regex != "" {
		if f.events, err = compileLayout(ctx, options.Regex); err != nil {
			return f, fmt.Errorf("--regex %w", err)
		}
	}
	if options.ExecutionRegex != "" {
		if f.delimiters, err = compileDelimiter(ctx, options.ExecutionRegex); err != nil {
			return f, fmt.Errorf("--execution-regex %w", err)
		}
	}
	if first := firstStatement(text); isHeader(first) {
		var header string
		for len(input.Statement([]byte(header))) == 0 {
			header = f.cutLine()
		}
		if f.events == nil {
			if f.events, err = compileLayout(ctx, header); err != nil {
				return f, source.Errorf(f.headerLines, "the header's regex %w", err)
			}
		}
		if err := f.readDelimiterLine(ctx); err != nil {
			return f, source.Errorf(f.headerLines, "the header's delimiter %w", err)
		}
	}
	if _, opens := cutUsualDelimiter(firstStatement(f.body)); opens && f.delimiters == nil {
		f.delimiters = usualDelimiters
	}
	return f, nil
}

// readDelimiterLine takes the header's second line, unless the log starts there.
func (f *format) readDelimiterLine(ctx context.Context) (err error) {
	first, _, _ := bytes.Cut(f.body, newline)
	line := string(bytes.TrimSpace(first))
	if line == "" {
		return nil
	}
	if !strings.Contains(line, "(?") {
		r, ok := f.events.first(f.body)
		if _, opens := cutUsualDelimiter([]byte(line)); opens || ok && r.start < len(line) {
			return nil
		}
	}
	if f.cutLine(); f.delimiters == nil {
		f.delimiters, err = compileDelimiter(ctx, line)
	}
	return err
}

// firstStatement returns the first line that is neither blank nor a comment.
func firstStatement(text []byte) []byte {
	for line := range bytes.Lines(text) {
		if len(input.Statement(line)) > 0 {
			return bytes.TrimSpace(line)
		}
	}
	return nil
}

func compileDelimiter(ctx context.Context, pattern string) (func([]byte, int) iter.Seq[delimiter], error) {
	if pattern == usualDelimiter {
		return usualDelimiters, nil
	}
	re, err := compile(pattern)
	if err != nil {
		return nil, err
	}
	if re.MatchString("") && re.MatchString("\x00") {
		return nil, fmt.Errorf("%s matches everywhere, so it cannot divide executions", input.Quote(pattern))
	}
	name := re.SubexpIndex("trace")
	return func(text []byte, from int) iter.Seq[delimiter] {
		return func(yield func(delimiter) bool) {
			for match := range re.matches(ctx, text, from) {
				if !yield(delimiter{start: match[0], end: match[1], name: group(text, match, name)}) {
					return
				}
			}
		}
	}, nil
}

func usualDelimiters(text []byte, from int) iter.Seq[delimiter] {
	return func(yield func(delimiter) bool) {
		for l := range linesOf(text, from) {
			if name, ok := cutUsualDelimiter(l.text); ok && !yield(delimiter{start: l.start, end: l.end, name: name}) {
				return
			}
		}
	}
}

func cutUsualDelimiter(line []byte) (name []byte, ok bool) {
	name, opens := bytes.CutPrefix(line, []byte("=== "))
	name, closes := bytes.CutSuffix(name, []byte(" ==="))
	return name, opens && closes
}

// choose returns the position of the wanted execution: a name, or else a number from 1.
func choose(names []string, wanted string) (int, error) {
	if wanted = strings.TrimSpace(wanted); wanted == "" {
		return 0, nil
	}
	if i := slices.Index(names, wanted); i >= 0 {
		if slices.Contains(names[i+1:], wanted) {
			return 0, fmt.Errorf("several executions are named %s; give --execution a number from 1 to %d", input.Quote(wanted), len(names))
		}
		return i, nil
	}
	if number, err := strconv.Atoi(wanted); err == nil && 1 <= number && number <= len(names) {
		return number - 1, nil
	}
	return 0, fmt.Errorf("--execution %s is neither the name of an execution (%s) nor a number from 1 to %d",
		input.Quote(wanted), input.QuoteSome(names), len(names))
}
