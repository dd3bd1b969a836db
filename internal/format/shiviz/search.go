package shiviz

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"example.com/dsx/internal/input"
)

// search looks for a regex as ShiViz does: repeatedly, across lines, with ^ and $ matching at
// every line. It holds only a few lines at a time, since regexp is much faster on a short text.
type search struct {
	// re is any one byte and then, as group 1, the user's regex. Each search starts a byte early,
	// so that ^ and \b see what precedes them.
	re     *regexp.Regexp
	breaks int // the most line breaks in a match, or anyBreaks

	onMatch func() error
	// onRest gets what no match covers: a whole line, or else a part of one.
	onRest func(line input.Line, whole bool) error

	text   []byte // the last byte handed on, and then what is still to search
	line   int    // of text[1]
	match  []int  // offsets in text, during onMatch
	enough int    // the length at which text is searched next
}

const (
	anyBreaks = 1 << 10
	// shortText is short enough for regexp's faster engine, with any usual regex.
	shortText = 1 << 10
)

var newline = []byte{'\n'}

func newSearch(regex string) (*search, error) {
	s := &search{text: []byte{'\n'}}
	tree, err := syntax.Parse(regex, syntax.Perl&^syntax.OneLine)
	if err == nil {
		s.breaks = maxLineBreaks(tree)
		s.re, err = regexp.Compile("(?s:.)(" + tree.String() + ")")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not RE2 syntax, which has no look-around or back-references: %s",
			input.Quote(regex), strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return s, nil
}

// maxLineBreaks bounds the line breaks in a match of re.
func maxLineBreaks(re *syntax.Regexp) int {
	count := 0
	for _, sub := range re.Sub {
		count += maxLineBreaks(sub)
	}
	switch re.Op {
	case syntax.OpLiteral:
		count = strings.Count(string(re.Rune), "\n")
	case syntax.OpAnyChar:
		count = 1
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			if bounds[0] <= '\n' && '\n' <= bounds[1] {
				count = 1
			}
		}
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpRepeat && re.Max >= 0 {
			count *= re.Max
		} else {
			count *= anyBreaks
		}
	}
	return min(count, anyBreaks)
}

// add takes the next line. Its matches may be reported only by a later call, or by flush.
func (s *search) add(ctx context.Context, line input.Line) error {
	if len(s.text) == 1 {
		s.line = line.Number
	}
	if s.text = append(append(s.text, line.Bytes...), '\n'); len(s.text) < s.enough {
		return nil
	}
	return s.searchBefore(ctx, s.firstUndecidedLine())
}

// flush ends the text: no match spans a call of it.
func (s *search) flush(ctx context.Context) error { return s.searchBefore(ctx, len(s.text)) }

// discard drops the text that is still to search.
func (s *search) discard() { s.text = append(s.text[:0], '\n') }

// firstUndecidedLine returns the start of the first line on which a match could depend on lines yet to come.
func (s *search) firstUndecidedLine() int {
	if s.breaks == anyBreaks {
		return bytes.LastIndexByte(s.text[:max(0, len(s.text)-maxMatchMiB<<20)], '\n') + 1
	}
	end := len(s.text) - 1
	for range s.breaks {
		end = max(0, bytes.LastIndexByte(s.text[:end], '\n'))
	}
	return end + 1
}

// searchBefore reports the matches that start before end, and the text around them.
func (s *search) searchBefore(ctx context.Context, end int) error {
	done := 1
	for from := done; from < end; {
		if s.match = s.find(ctx, from); ctx.Err() != nil {
			return ctx.Err()
		}
		if s.match == nil || s.match[2] >= end {
			break
		}
		if err := s.emitUnmatched(done, s.match[2]); err != nil {
			return err
		}
		if err := s.onMatch(); err != nil {
			return err
		}
		if len(s.text) == 1 { // onMatch has discarded it
			return nil
		}
		s.line += bytes.Count(s.text[s.match[2]:s.match[3]], newline)
		done, from = s.match[3], max(s.match[3], s.match[2]+1)
	}
	end = max(end, done)
	err := s.emitUnmatched(done, end)
	s.text = append(s.text[:0], s.text[end-1:]...)
	s.enough = max(shortText, 4*len(s.text)) // so that little is searched twice
	return err
}

// find returns the offsets of the first match that starts at or after from, and of its groups.
func (s *search) find(ctx context.Context, from int) (match []int) {
	if text := s.text[from-1:]; len(text) <= 64*shortText {
		match = s.re.FindSubmatchIndex(text)
	} else {
		match = s.re.FindReaderSubmatchIndex(interruptible{ctx, bytes.NewReader(text)})
	}
	for i, offset := range match {
		if offset >= 0 {
			match[i] += from - 1
		}
	}
	return match
}

// interruptible is a long text that ends when its context does, which stops a search at Ctrl-C.
type interruptible struct {
	ctx  context.Context
	text *bytes.Reader
}

func (t interruptible) ReadRune() (r rune, width int, err error) {
	if t.text.Len()%shortText < 4 && t.ctx.Err() != nil { // no rune is longer than 4 bytes
		return 0, 0, io.EOF
	}
	return t.text.ReadRune()
}

// emitUnmatched gives onRest the text between two offsets.
func (s *search) emitUnmatched(from, to int) error {
	startsLine := s.text[from-1] == '\n'
	for line := range bytes.Lines(s.text[from:to]) {
		text, endsLine := bytes.CutSuffix(line, newline)
		if whole := startsLine && (endsLine || s.text[to] == '\n'); whole || len(text) > 0 {
			if err := s.onRest(input.Line{Number: s.line, Bytes: text}, whole); err != nil {
				return err
			}
		}
		if startsLine = endsLine; endsLine {
			s.line++
		}
	}
	return nil
}

// group returns what the present match captured, and the line on which that starts.
// It is empty if the regex lacks the group, or the group took no part.
func (s *search) group(name string) input.Line {
	i := s.re.SubexpIndex(name)
	if i < 0 || s.match[2*i] < 0 {
		return input.Line{Number: s.line}
	}
	from, to := s.match[2*i], s.match[2*i+1]
	return input.Line{Number: s.line + bytes.Count(s.text[s.match[2]:from], newline), Bytes: bytes.TrimSpace(s.text[from:to])}
}
