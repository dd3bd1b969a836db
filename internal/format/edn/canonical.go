package edn

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"example.com/dsx/internal/input"
)

// This file gives each value its canonical spelling. In EDN, equality is that of Clojure's =.

// value reads one value and appends its spelling to out.
func (s *scanner) value(out []byte, depth int) []byte {
	if s.tooDeep(depth) {
		return out
	}
	switch b := s.next(depth); {
	case b == '"':
		return s.appendString(out, s.quoted())
	case b == '{':
		return s.canonicalMap(out, nil, depth)
	case b == '[', b == '(' && s.Syntax == EDN: // a list equals the vector of its elements
		s.at++
		out = append(out, '[')
		for count := 0; s.more(closerOf(b), count, depth); count++ {
			if count > 0 {
				out = append(out, s.choose(" ", ", ")...)
			}
			out = s.value(out, depth+1)
		}
		return append(out, ']')
	case b == '#' && s.follows('{') && s.Syntax == EDN:
		s.at++
		return s.canonicalSet(out, depth)
	}
	token := s.token()
	switch {
	case token == nil, IsPlainInteger(token):
	case isTag(token) && s.Syntax == EDN:
		return s.tagged(out, token, depth)
	case token[0] == '\\' && s.Syntax == EDN:
		return s.appendCharacter(out, token)
	case startsLikeNumber(token):
		number, ok := s.Number(string(token))
		if !ok {
			s.at -= len(token)
			s.fail(fmt.Errorf("%s is not a number (such as 12 or 0.5, of at most %d characters)", input.Quote(token), maxNumber))
		}
		return append(out, number...)
	case s.Syntax == JSON && string(token) != "null" && string(token) != "true" && string(token) != "false":
		s.at -= len(token)
		s.expected("a JSON value")
	}
	return append(out, token...)
}

// member is a key of a map with its value, or an element of a set.
type member struct{ key, rest []byte }

func (s *scanner) canonicalSet(out []byte, depth int) []byte {
	s.at++
	var members []member
	for s.more('}', len(members), depth) {
		members = append(members, member{key: s.value(nil, depth+1)})
	}
	return s.appendSorted(append(out, '#'), members)
}

func (s *scanner) canonicalMap(out, namespace []byte, depth int) []byte {
	s.at++
	var members []member
	for s.more('}', 2*len(members), depth) {
		key := withNamespace(s.value(nil, depth+1), namespace)
		if !s.more('}', 2*len(members)+1, depth) {
			s.fail(errors.New("a key of a map has no value"))
			break
		}
		members = append(members, member{key, s.value([]byte(s.choose(" ", ": ")), depth+1)})
	}
	return s.appendSorted(out, members)
}

func (s *scanner) appendSorted(out []byte, members []member) []byte {
	slices.SortFunc(members, func(a, b member) int { return bytes.Compare(a.key, b.key) })
	out = append(out, '{')
	for i, m := range members {
		if i > 0 {
			out = append(out, ", "...)
			if bytes.Equal(m.key, members[i-1].key) {
				s.fail(fmt.Errorf("a map or a set has %s twice", input.Quote(m.key)))
			}
		}
		out = append(append(out, m.key...), m.rest...)
	}
	return append(out, '}')
}

// withNamespace spells a key of #:namespace{...}. Only keywords and symbols take the namespace.
func withNamespace(key, namespace []byte) []byte {
	if namespace == nil || len(key) == 0 || startsLikeNumber(key) || strings.IndexByte(`"[{#\`, key[0]) >= 0 ||
		slices.Contains([]string{"nil", "true", "false"}, string(key)) {
		return key
	}
	bare := bytes.TrimPrefix(key, []byte{':'})
	return slices.Concat(key[:len(key)-len(bare)], qualify(bare, namespace))
}

func (s *scanner) tagged(out, tag []byte, depth int) []byte {
	if namespace := mapNamespace(tag); namespace != nil {
		if len(namespace) == 0 || namespace[0] == ':' || s.next(depth) != '{' {
			s.fail(fmt.Errorf("%s is not a namespace and a map, such as #:a{:b 1}", input.Quote(tag)))
			return out
		}
		return s.canonicalMap(out, namespace, depth)
	}
	element := s.value(nil, depth+1)
	switch string(tag) {
	case "#uuid":
		element = bytes.ToLower(element)
	case "#inst":
		element = canonicalInstant(element)
	}
	return append(append(append(out, tag...), ' '), element...)
}

// instantLayouts are RFC 3339 and the beginnings of it, which Clojure reads too.
var instantLayouts = []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15", "2006-01-02", "2006-01", "2006"}

// canonicalInstant keeps milliseconds, as the java.util.Date does that Clojure makes of an #inst.
func canonicalInstant(quoted []byte) []byte {
	for _, layout := range instantLayouts {
		for _, zone := range []string{"Z07:00", ""} {
			if moment, err := time.Parse(`"`+layout+zone+`"`, string(quoted)); err == nil {
				return strconv.AppendQuote(nil, moment.UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano))
			}
		}
	}
	return quoted
}

var namedCharacters = map[string]rune{"newline": '\n', "space": ' ', "tab": '\t', "return": '\r', "backspace": '\b', "formfeed": '\f'}

// appendCharacter spells a character as itself if it is visible, and otherwise by its code.
func (s *scanner) appendCharacter(out, token []byte) []byte {
	r, ok := character(token)
	switch {
	case !ok:
		s.at -= len(token)
		s.expected(`a character such as \a, \newline or \u0061`)
		return out
	case unicode.IsPrint(r) && r != ' ':
		return utf8.AppendRune(append(out, '\\'), r)
	}
	return fmt.Appendf(out, `\u%04x`, r)
}

func character(token []byte) (rune, bool) {
	name := string(token[1:])
	if r, size := utf8.DecodeRuneInString(name); size > 0 && size == len(name) {
		return r, r != utf8.RuneError && r <= 0xFFFF // a Java character has 16 bits
	}
	if r, named := namedCharacters[name]; named {
		return r, true
	}
	if digits, isOctal := strings.CutPrefix(name, "o"); isOctal {
		code, err := strconv.ParseUint(digits, 8, 8)
		return rune(code), err == nil
	}
	r, isUnit := codeUnit(token)
	return r, isUnit && len(token) == len(`\uXXXX`)
}

// appendString spells a string as strconv.Quote does. inner still has its escapes.
func (s *scanner) appendString(out, inner []byte) []byte {
	if !slices.ContainsFunc(inner, func(b byte) bool { return b < ' ' || b > '~' || b == '\\' }) {
		return append(append(append(out, '"'), inner...), '"')
	}
	text, ok := s.unescape(inner)
	if !ok {
		s.fail(fmt.Errorf(`the string %s has an unknown escape (use \", \\, \/, \b, \f, \n, \r, \t or \uXXXX)`, input.Quote(inner)))
	}
	return strconv.AppendQuote(out, string(text))
}

func (s *scanner) unescape(inner []byte) (text []byte, ok bool) {
	for {
		before, after, found := bytes.Cut(inner, []byte{'\\'})
		if text = append(text, before...); !found {
			return text, true
		}
		if i := bytes.IndexByte([]byte(`"\/bfnrt`), after[0]); i >= 0 {
			text, inner = append(text, "\"\\/\b\f\n\r\t"[i]), after[1:]
			continue
		}
		if digits := input.LeadingDigits(after[:min(3, len(after))]); digits > 0 && s.Syntax == EDN {
			code, err := strconv.ParseUint(string(after[:digits]), 8, 8)
			if err != nil {
				return nil, false
			}
			text, inner = utf8.AppendRune(text, rune(code)), after[digits:]
			continue
		}
		r, isUnit := codeUnit(inner[len(before):])
		if !isUnit {
			return nil, false
		}
		inner = after[len("uXXXX"):]
		low, _ := codeUnit(inner)
		switch pair := utf16.DecodeRune(r, low); {
		case pair != utf8.RuneError:
			text, inner = utf8.AppendRune(text, pair), inner[len(`\uXXXX`):]
		case utf16.IsSurrogate(r): // half a pair has no UTF-8, but must differ from other halves
			text = append(text, 0xFF, byte(r>>8), byte(r))
		default:
			text = utf8.AppendRune(text, r)
		}
	}
}

// codeUnit reads the \uXXXX that text starts with.
func codeUnit(text []byte) (rune, bool) {
	if len(text) < len(`\uXXXX`) || !bytes.HasPrefix(text, []byte(`\u`)) {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(unit), err == nil
}
