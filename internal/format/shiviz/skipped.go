package shiviz

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/clock"
)

// skips are the lines that hold text but no part of an event.
type skips struct {
	total, first int
	lines        []record // those that could hold a clock
	parts        []record // likewise, of what stands beside a regex's match on its line
}

func (s *skips) count(line int) { s.add(skips{total: 1, first: line}) }

func (s *skips) add(other skips) {
	if other.total > 0 && (s.total == 0 || other.first < s.first) {
		s.first = other.first
	}
	s.total += other.total
	s.lines, s.parts = append(s.lines, other.lines...), append(s.parts, other.parts...)
}

// eventCounts says how many events were read of each host.
type eventCounts map[string]int

func (c eventCounts) has(host string) bool { return c[host] > 0 }

// findLostEvent refuses a log in which an event may have been passed over, or taken for another's text.
// The clocks themselves show only the loss of an event that a later one knows of.
func (r *reader) findLostEvent(d *draft, processes []clock.Process) error {
	hosts := eventCounts{}
	for _, process := range processes {
		hosts[process.Name] = process.Events
	}
	cause := `is not a host and its clock, such as 'A {"A":2, "B":1}': repair it, give --regex`
	if r.layout == byRegex {
		cause = "the regex does not match it: repair one of the two"
	}
	slices.SortFunc(d.skipped.lines, func(a, b record) int { return cmp.Compare(a.line, b.line) })
	for _, line := range d.skipped.lines {
		if text := r.texts.At(line.text); hosts.mayBeEvent(text, r.layout != byRegex) {
			return r.file.Errorf(int(line.line), "%s may be an event, but %s, or start the line with # to pass it over", input.Quote(text), cause)
		}
	}
	for _, event := range slices.Concat(d.records, d.skipped.parts) {
		if event.text != noText && hosts.hidesEvent(r.texts.At(event.text)) {
			return r.file.Errorf(int(event.line), "%s was taken for this event's text, but may be another event: repair it, or give each event a line of text",
				input.Quote(r.texts.At(event.text)))
		}
	}
	return nil
}

// mayBeEvent reports whether a line that is passed over could be a damaged event.
func (c eventCounts) mayBeEvent(line string, usualLayout bool) bool {
	if input.OpensComment(line) {
		return false
	}
	before, clock, hasBrace := strings.Cut(line, "{")
	if words := strings.Fields(before); usualLayout && len(words) > 0 {
		host := words[len(words)-1]
		onlyDateBefore := !slices.ContainsFunc(words[:len(words)-1], hasNoDigit)
		isSpaced := hasBrace && !strings.HasSuffix(before, host) // unlike Go's main.T{x:1}
		if c.has(host) && (hasBrace || onlyDateBefore) || onlyDateBefore && isSpaced {
			return true
		}
	}
	if strings.HasPrefix(strings.TrimLeft(clock, ` \`), `"`) && !strings.Contains(clock, "}") { // cut short
		return true
	}
	for host, count := range entriesIn(line) {
		if count == c[host]+1 && (c.has(host) || hasAsWord(line, host)) {
			return true
		}
	}
	return false
}

func hasNoDigit(word string) bool { return !strings.ContainsFunc(word, unicode.IsDigit) }

// hidesEvent reports whether an event's text could be another event. A text may hold JSON or quote a clock.
func (c eventCounts) hidesEvent(text string) bool {
	start := strings.IndexAny(text, `{"`)
	if start < 0 || input.OpensComment(text) {
		return false
	}
	before, clock := strings.TrimRight(strings.TrimSpace(text[:start]), "]>):"), text[start:]
	end := strings.LastIndexByte(clock, '}') + 1
	isCutShort := clock[0] == '{' && end == 0
	namesAHost, isNextEvent := false, false
	for host, count := range entriesIn(clock) {
		if host == before && (isCutShort || count < 0 && c.has(host)) {
			return true
		}
		if count < 0 && !c.has(host) { // other JSON
			break
		}
		namesAHost = namesAHost || c.has(host)
		isNextEvent = isNextEvent || count == c[host]+1 && (strings.EqualFold(before, host) || c.has(host) && strings.HasSuffix(before, host))
	}
	isDamaged := c.has(before) && (isCutShort || strings.HasPrefix(clock, `{"`) && !json.Valid([]byte(clock[:end])))
	return namesAHost && isNextEvent || isDamaged
}

// entriesIn yields each "name":count in text. A count that is no whole number is -1.
func entriesIn(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		var name string
		for field := range strings.SplitSeq(text, `"`) {
			if value, ok := strings.CutPrefix(strings.TrimSpace(field), ":"); ok {
				value, count := strings.TrimSpace(value), -1
				if digits := input.LeadingDigits(value); digits > 0 {
					count, _ = strconv.Atoi(value[:digits])
				}
				if !yield(name, count) {
					return
				}
			}
			name = strings.TrimSuffix(field, `\`)
		}
	}
}

// hasAsWord reports whether a line starts with words among which is host, other than as a key of JSON.
func hasAsWord(line, host string) bool {
	const start = 1000 // bytes; it keeps the time linear
	line = line[:min(len(line), start)]
	isBorder := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for host != "" {
		before, after, found := strings.Cut(line, host)
		if !found {
			break
		}
		last, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		isKey := (next == '"' || next == '\\') && strings.HasPrefix(strings.TrimLeft(after, `\" `), ":")
		if isBorder(last) && isBorder(next) && !isKey {
			return true
		}
		line = after
	}
	return false
}
