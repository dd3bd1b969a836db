package history

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"example.com/dsx/internal/input"
)

// This file gives each value one spelling, so that values are equal exactly when their spellings are.

// value reads one value and appends its spelling to out.
func (s *scanner) value(out []byte, depth int) []byte {
	if s.tooDeep(depth) {
		return out
	}
	switch b := s.next(depth); {
	case b == '"':
		return s.appendString(out, s.quoted())
	case b == '{':
		return s.unordered(out, 2, depth)
	case b == '[', b == '(' && !s.json: // a list equals the vector of its elements
		s.at++
		out = append(out, '[')
		for count := 0; s.more(closerOf(b), count, depth); count++ {
			if count > 0 {
				out = append(out, s.spelling(" ", ", ")...)
			}
			out = s.value(out, depth+1)
		}
		return append(out, ']')
	case b == '#' && s.follows('{') && !s.json:
		s.at++
		return s.unordered(append(out, '#'), 1, depth)
	}
	token := s.token()
	switch {
	case token == nil, isPlainInteger(token):
	case isTag(token) && !s.json:
		return s.tagged(out, string(token), depth)
	case startsLikeNumber(token):
		number, ok := spellNumber(string(token), !s.json)
		if !ok {
			s.at -= len(token)
			s.fail(fmt.Errorf("%s is not a number (such as 12 or 0.5, of at most %d characters)", input.Quote(token), maxNumber))
		}
		return append(out, number...)
	case s.json && string(token) != "null" && string(token) != "true" && string(token) != "false":
		s.at -= len(token)
		s.expected("a JSON value")
	}
	return append(out, token...)
}

func (s *scanner) spelling(edn, json string) string {
	if s.json {
		return json
	}
	return edn
}

// unordered spells a set (width 1) or a map (width 2) with its members sorted.
func (s *scanner) unordered(out []byte, width, depth int) []byte {
	s.at++
	var members [][]byte
	count := 0
	for ; s.more('}', count, depth); count++ {
		if count%width == 0 {
			members = append(members, s.value(nil, depth+1))
			continue
		}
		last := &members[len(members)-1]
		*last = s.value(append(*last, s.spelling(" ", ": ")...), depth+1)
	}
	if count%width != 0 {
		s.fail(errors.New("a key of a map has no value"))
	}
	slices.SortFunc(members, bytes.Compare)
	return append(append(append(out, '{'), bytes.Join(members, []byte(", "))...), '}')
}

func (s *scanner) tagged(out []byte, tag string, depth int) []byte {
	element := s.value(nil, depth+1)
	switch tag {
	case "#uuid":
		element = bytes.ToLower(element)
	case "#inst":
		if moment, err := time.Parse(`"`+time.RFC3339Nano+`"`, string(element)); err == nil {
			element = strconv.AppendQuote(nil, moment.UTC().Format(time.RFC3339Nano))
		}
	}
	return append(append(append(out, tag...), ' '), element...)
}

// appendString spells a string as strconv.Quote does. inner still has its escapes.
func (s *scanner) appendString(out, inner []byte) []byte {
	if !slices.ContainsFunc(inner, func(b byte) bool { return b < ' ' || b > '~' || b == '\\' }) {
		return append(append(append(out, '"'), inner...), '"')
	}
	text, ok := unescape(inner)
	if !ok {
		s.fail(fmt.Errorf(`the string %s has an unknown escape (use \", \\, \/, \b, \f, \n, \r, \t or \uXXXX)`, input.Quote(inner)))
	}
	return strconv.AppendQuote(out, string(text))
}

func unescape(inner []byte) (text []byte, ok bool) {
	for {
		before, after, found := bytes.Cut(inner, []byte{'\\'})
		if text = append(text, before...); !found {
			return text, true
		}
		if i := bytes.IndexByte([]byte(`"\/bfnrt`), after[0]); i >= 0 {
			text, inner = append(text, "\"\\/\b\f\n\r\t"[i]), after[1:]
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

// isPlainInteger reports whether text is a whole number that needs no respelling.
func isPlainInteger[T input.Text](text T) bool {
	return len(text) > 0 && input.AllDigits(text) && (text[0] != '0' || len(text) == 1)
}

func startsLikeNumber(token []byte) bool {
	return input.IsDigit(token[0]) || len(token) > 1 && (token[0] == '-' || token[0] == '+') && input.IsDigit(token[1])
}

var (
	decimal = regexp.MustCompile(`^[+-]?\d+(\.\d*)?([eE][+-]?\d{1,3})?$`)
	// integerOrRatio includes hexadecimal, in which Clojure prints an object's address.
	integerOrRatio = regexp.MustCompile(`^[+-]?((0|[1-9]\d*)(N|/\d+)?|0x[0-9a-fA-F]+)$`)
)

// spellNumber respells a number exactly. In EDN 1, 1.0 and 1M are three values; elsewhere 1.0 is 1.
func spellNumber(token string, edn bool) (string, bool) {
	if len(token) > maxNumber {
		return "", false
	}
	if edn && integerOrRatio.MatchString(token) {
		exact, ok := new(big.Rat).SetString(strings.TrimSuffix(token, "N"))
		if !ok {
			return "", false
		}
		return exact.RatString(), true
	}
	digits, suffix := token, ""
	if edn && strings.HasSuffix(token, "M") {
		digits, suffix = strings.TrimSuffix(token, "M"), "M"
	}
	if !decimal.MatchString(digits) {
		return "", false
	}
	if edn && suffix == "" {
		return spellDouble(digits)
	}
	exact, _ := new(big.Rat).SetString(digits)
	places, _ := exact.FloatPrec()
	return exact.FloatString(places) + suffix, true
}

func spellDouble(digits string) (string, bool) {
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil || !strings.ContainsAny(digits, ".eE") { // EDN allows no integer a leading zero
		return "", false
	}
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatInt(int64(x), 10) + ".0", true
	}
	return strconv.FormatFloat(x, 'g', -1, 64), true
}

// splitPair takes apart the spelling of a vector of two.
func splitPair(spelt []byte, json bool) (first, second []byte, ok bool) {
	if len(spelt) == 0 || spelt[0] != '[' {
		return nil, nil, false
	}
	s := scanner{text: spelt, at: 1, json: json}
	var parts [2][]byte
	for i := range parts {
		if !s.more(']', i, 0) {
			return nil, nil, false
		}
		start := s.at
		s.skip(0)
		parts[i] = spelt[start:s.at]
	}
	return parts[0], parts[1], s.at == len(spelt)-1
}
