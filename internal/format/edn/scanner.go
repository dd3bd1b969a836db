package edn

import (
	"bytes"
	"errors"
	"fmt"

	"example.com/dsx/internal/input"
)

// scanner keeps its first error and then acts as if the text had ended, so that callers check once.
type scanner struct {
	Syntax
	text []byte
	at   int
	err  error
}

// The classes of byte.
const (
	space          = 1 << iota
	endsToken      // in both languages
	mayMeanNothing // it may start a comment, metadata or the like
)

var classes = func() (c [256]uint8) {
	for _, b := range " \t\n\f\v" {
		c[b] = space | endsToken
	}
	for _, b := range `,;"()[]{}` {
		c[b] = endsToken
	}
	for _, b := range []byte(",;#^\xC2") {
		c[b] |= mayMeanNothing
	}
	return c
}()

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = &Error{Offset: s.at, Err: err}
	}
	s.at = len(s.text)
}

// expected fails, showing what stands where something else belongs.
func (s *scanner) expected(what string) {
	if s.at >= len(s.text) {
		s.fail(ErrCutShort)
		return
	}
	s.fail(fmt.Errorf("expected %s, found %s", what, input.Quote(firstLine(s.text[s.at:]))))
}

func firstLine(text []byte) []byte {
	line, _, _ := bytes.Cut(text, []byte{'\n'})
	return line
}

// next moves to the next byte that means something and returns it, or 0 at the end.
func (s *scanner) next(depth int) byte {
	for s.at < len(s.text) {
		switch b := s.text[s.at]; {
		case classes[b]&(space|mayMeanNothing) == 0:
			return b
		case classes[b]&space != 0, b == ',' && s.Syntax == EDN:
			s.at++
		case b == 0xC2 && s.follows(0xA0): // a no-break space, from a web page
			s.at += 2
		case b == ';' && s.Syntax == EDN:
			s.at += len(firstLine(s.text[s.at:]))
		case b == '#' && s.Syntax == EDN && (s.follows('_') || s.follows('^')): // a discarded value, or metadata as Clojure once wrote it
			s.at += 2
			s.skip(depth + 1)
		case b == '^' && s.Syntax == EDN: // metadata, which equality ignores
			s.at++
			s.skip(depth + 1)
		default:
			return b
		}
	}
	return 0
}

func (s *scanner) follows(b byte) bool { return s.at+1 < len(s.text) && s.text[s.at+1] == b }

// token reads a number, a keyword, a symbol or a character.
func (s *scanner) token() []byte {
	text, start, end := s.text, s.at, s.at
	if end+1 < len(text) && text[end] == '\\' {
		end += 2 // \( is a character
	}
	for end < len(text) && classes[text[end]]&endsToken == 0 {
		end++
	}
	if end == start {
		s.expected("a value")
		return nil
	}
	s.at = end
	return text[start:end]
}

// quoted reads a string and returns what stands between its quotes.
func (s *scanner) quoted() []byte {
	text, start := s.text, s.at+1
	for i := start; i < len(text); i++ {
		switch b := text[i]; {
		case b == '"':
			s.at = i + 1
			return text[start:i]
		case b == '\\':
			i++
		case b == '\n' && s.Syntax == JSON:
			s.fail(errors.New("a string is not closed on its line"))
			return nil
		}
	}
	s.fail(ErrCutShort)
	return nil
}

// closerOf gives the bracket that closes a collection, or 0 if b opens none.
func closerOf(b byte) byte {
	switch b {
	case '[':
		return ']'
	case '(':
		return ')'
	case '{':
		return '}'
	}
	return 0
}

// more reports whether a collection, of which count elements have been read, has
// another. It moves to that element, or else past the closing bracket.
func (s *scanner) more(closer byte, count, depth int) bool {
	b := s.next(depth)
	if s.Syntax == JSON && count > 0 && (b != closer || closer == '}' && count%2 == 1) {
		separator := byte(',')
		if closer == '}' && count%2 == 1 {
			separator = ':'
		}
		if b != separator {
			s.expected(fmt.Sprintf("%q", string(separator)))
			return false
		}
		s.at++
		b = s.next(depth)
	}
	switch b {
	case closer:
		s.at++
		return false
	case 0, ']', ')', '}':
		s.expected(fmt.Sprintf("%q", string(closer)))
		return false
	}
	return true
}

func (s *scanner) tooDeep(depth int) bool {
	if depth > maxDepth {
		s.fail(fmt.Errorf("values are nested deeper than the limit of %d", maxDepth))
	}
	return depth > maxDepth
}

// skip passes over one value. It is lenient about tokens, since errors hold whatever Clojure prints.
func (s *scanner) skip(depth int) {
	if s.tooDeep(depth) {
		return
	}
	switch b := s.next(depth); {
	case b == '"':
		s.quoted()
	case closerOf(b) != 0:
		s.at++
		for count := 0; s.more(closerOf(b), count, depth); count++ {
			s.skip(depth + 1)
		}
	case b == '#' && s.follows('<'): // an object, as Clojure printed it before 1.7
		s.skipAngles()
	default:
		if isTag(s.token()) && s.Syntax == EDN {
			s.skip(depth + 1)
		}
	}
}

func (s *scanner) skipAngles() {
	for open := 0; s.at < len(s.text); {
		b := s.text[s.at]
		s.at++
		switch b {
		case '<':
			open++
		case '>':
			if open--; open == 0 {
				return
			}
		}
	}
	s.fail(ErrCutShort)
}

// isTag reports whether a token belongs to the value after it, as #inst does, or the # of a set. ##Inf and #'var stand alone.
func isTag(token []byte) bool {
	return len(token) > 0 && token[0] == '#' && (len(token) == 1 || token[1] != '#' && token[1] != '\'')
}
