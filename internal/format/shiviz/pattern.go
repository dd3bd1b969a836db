package shiviz

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"example.com/dsx/internal/input"
)

// pattern is a user's regex. It finds what [regexp.Regexp.FindAllSubmatchIndex] finds, but one
// match at a time, and in a few lines at a time where it can: regexp is much faster on a short text.
type pattern struct {
	// Both have the user's regex as group 1. A search that starts inside the text
	// uses resumed, which first takes one byte, so that ^ and \b see what precedes them.
	*regexp.Regexp
	resumed *regexp.Regexp
	breaks  int // the most line breaks in a match, or anyBreaks
}

const anyBreaks = 1 << 10

// compile reads a regex as ShiViz does, with ^ and $ matching at every line.
func compile(text string) (pattern, error) {
	tree, err := syntax.Parse(text, syntax.Perl&^syntax.OneLine)
	var p pattern
	if err == nil {
		p.breaks = mostBreaks(tree)
		p.Regexp, err = regexp.Compile("(" + tree.String() + ")")
	}
	if err == nil {
		p.resumed, err = regexp.Compile("(?s:.)" + p.String())
	}
	if err != nil {
		return p, fmt.Errorf("%s is not RE2 syntax, which has no look-around or back-references: %s",
			input.Quote(text), strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return p, nil
}

// mostBreaks bounds the line breaks in a match of re.
func mostBreaks(re *syntax.Regexp) int {
	count := 0
	for _, sub := range re.Sub {
		count += mostBreaks(sub)
	}
	switch re.Op {
	case syntax.OpLiteral:
		count = strings.Count(string(re.Rune), "\n")
	case syntax.OpAnyChar:
		count = 1
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			if re.Rune[i] <= '\n' && '\n' <= re.Rune[i+1] {
				count = 1
			}
		}
	case syntax.OpEndText: // it would match at the end of any part
		count = anyBreaks
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpRepeat && re.Max >= 0 {
			count *= re.Max
		} else {
			count *= anyBreaks
		}
	}
	return min(count, anyBreaks)
}

// matches yields the offsets of each match from an offset on, and of its groups. It stops early if ctx ends.
func (p pattern) matches(ctx context.Context, text []byte, from int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		// A match that starts at or before sure lies wholly before end.
		sure, end, previous := -1, 0, -1
		for at := from; at <= len(text) && ctx.Err() == nil; {
			if at > sure {
				sure, end = p.window(text, at)
			}
			match := p.find(ctx, text[:end], at)
			if match == nil || match[0] > sure {
				at = sure + 1
				continue
			}
			if at = match[1]; match[0] == at {
				_, width := utf8.DecodeRune(text[at:])
				at += max(width, 1)
			}
			// An empty match just after another does not count.
			if ctx.Err() != nil || match[1] != previous && !yield(match) {
				return
			}
			previous = match[1]
		}
	}
}

func (p pattern) window(text []byte, at int) (sure, end int) {
	if p.breaks == anyBreaks {
		return len(text), len(text)
	}
	sure = endOfLines(text, at, 4*p.breaks)
	return sure, endOfLines(text, sure, p.breaks)
}

// endOfLines returns the end of the line that lies so many below the one that holds at.
func endOfLines(text []byte, at, below int) int {
	for ; ; below-- {
		length := bytes.IndexByte(text[at:], '\n')
		if length < 0 {
			return len(text)
		}
		if below == 0 {
			return at + length
		}
		at += length + 1
	}
}

// find returns the first match that starts at or after at.
func (p pattern) find(ctx context.Context, text []byte, at int) []int {
	const short = 64 << 10
	re := p.Regexp
	if at > 0 {
		re, at = p.resumed, at-1
	}
	var match []int
	if len(text)-at <= short {
		match = re.FindSubmatchIndex(text[at:])
	} else {
		match = re.FindReaderSubmatchIndex(&watchedText{ctx: ctx, rest: text[at:]})
	}
	for i, offset := range match {
		if offset >= 0 {
			match[i] += at
		}
	}
	if match != nil {
		match[0] = match[2]
	}
	return match
}

// watchedText is a text that ends when its context does.
type watchedText struct {
	ctx  context.Context
	rest []byte
	read uint16
}

func (t *watchedText) ReadRune() (r rune, width int, err error) {
	if t.read++; len(t.rest) == 0 || t.read == 0 && t.ctx.Err() != nil {
		return 0, 0, io.EOF
	}
	r, width = utf8.DecodeRune(t.rest)
	t.rest = t.rest[width:]
	return r, width, nil
}

// group returns what a match captured, or nil if the group is absent or took no part.
func group(text []byte, match []int, index int) []byte {
	if index < 0 || match[2*index] < 0 {
		return nil
	}
	return text[match[2*index]:match[2*index+1]]
}
