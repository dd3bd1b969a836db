package shiviz

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/clock"
)

// clockParser reads JSON objects from host to count. Decoding each into a map
// would take most of the time of reading a log, and hide a host listed twice.
type clockParser struct {
	entries []clock.Entry
	names   input.Names
	rest    []byte
}

// parse returns the entries of a clock, which are valid until the next call.
func (p *clockParser) parse(text []byte) ([]clock.Entry, error) {
	if !p.takeClock(text) || len(p.rest) > 0 {
		return nil, fmt.Errorf(`%s is not a clock (JSON with whole counts from 0, such as {"A":2, "B":1})`, input.Quote(text))
	}
	return p.entries, nil
}

// cutIfOf reads the clock that starts text, if there is one with an entry for host.
func (p *clockParser) cutIfOf(host, text []byte) (entries []clock.Entry, after []byte, ok bool) {
	// The first test keeps the keys of other JSON out of the names.
	ok = (bytes.Contains(text, host) || bytes.IndexByte(text, '\\') >= 0) && p.takeClock(text) &&
		slices.ContainsFunc(p.entries, func(e clock.Entry) bool { return e.Process == string(host) })
	return p.entries, p.rest, ok
}

func (p *clockParser) takeClock(text []byte) bool {
	p.rest, p.entries = text, p.entries[:0]
	opens := p.take('{')
	if p.skipSpace(); bytes.HasPrefix(p.rest, []byte(`\"`)) { // a clock inside a string, as TLC prints it
		end := bytes.IndexByte(p.rest, '}') + 1
		p.rest = append(bytes.ReplaceAll(p.rest[:end], []byte(`\"`), []byte(`"`)), p.rest[end:]...)
	}
	ok := opens && (p.take('}') || p.takeEntries() && p.take('}'))
	p.skipSpace()
	return ok
}

func (p *clockParser) takeEntries() bool {
	for {
		name, ok := p.takeName()
		if !ok || !p.take(':') {
			return false
		}
		count, ok := p.takeCount()
		if !ok {
			return false
		}
		p.entries = append(p.entries, clock.Entry{Process: name, Count: count})
		if !p.take(',') {
			return true
		}
	}
}

func (p *clockParser) takeName() (name string, ok bool) {
	p.skipSpace()
	quoted, escaped := p.rest, false
	if !p.take('"') {
		return "", false
	}
	for i := 1; i < len(quoted); i++ {
		switch quoted[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			if p.rest = quoted[i+1:]; escaped {
				return unescape(quoted[:i+1])
			}
			return p.nameAtThisPlace(quoted[1:i]), true
		}
	}
	return "", false
}

func unescape(quoted []byte) (name string, ok bool) {
	err := json.Unmarshal(quoted, &name)
	return name, err == nil
}

// nameAtThisPlace is intern, sped up by the fact that most clocks list the same
// hosts in the same order as the one before.
func (p *clockParser) nameAtThisPlace(name []byte) string {
	if place := len(p.entries); place < cap(p.entries) {
		if previous := p.entries[:place+1][place].Process; previous == string(name) {
			return previous
		}
	}
	return p.intern(name)
}

// intern returns name as a string, keeping each distinct name once.
func (p *clockParser) intern(name []byte) string { return p.names.At(p.names.Number(name)) }

func (p *clockParser) takeCount() (count uint64, ok bool) {
	p.skipSpace()
	digits := 0
	for ; digits < len(p.rest) && input.IsDigit(p.rest[digits]); digits++ {
		if count >= math.MaxUint64/10 {
			return 0, false
		}
		count = count*10 + uint64(p.rest[digits]-'0')
	}
	p.rest = p.rest[digits:]
	return count, digits > 0
}

func (p *clockParser) take(b byte) bool {
	if len(p.rest) == 0 || p.rest[0] != b {
		if p.skipSpace(); len(p.rest) == 0 || p.rest[0] != b {
			return false
		}
	}
	p.rest = p.rest[1:]
	return true
}

func (p *clockParser) skipSpace() {
	if len(p.rest) > 0 && p.rest[0] == ' ' {
		p.rest = p.rest[1:]
	}
	if len(p.rest) > 0 && (p.rest[0] <= ' ' || p.rest[0] >= utf8.RuneSelf) { // most calls find no more
		p.rest = bytes.TrimSpace(p.rest)
	}
}
