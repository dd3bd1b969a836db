package jepsen

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"time"

	"example.com/dsx/internal/input"
)

// This file keeps the times of the entries. Only their order matters, so their unit does not.

// instant is a number with nine decimals. A float64 would drop the last digits of a timestamp.
type instant struct {
	whole      int64
	billionths int32
}

var (
	earliest = instant{whole: math.MinInt64}
	latest   = instant{whole: math.MaxInt64}
)

func (a instant) before(b instant) bool {
	return a.whole < b.whole || a.whole == b.whole && a.billionths < b.billionths
}

// since is approximate.
func (a instant) since(b instant) float64 {
	return float64(a.whole-b.whole) + float64(a.billionths-b.billionths)/1e9
}

// timeField is the field that gives an entry's time. Its text is nil if there is none.
type timeField struct {
	name string
	text []byte
}

// better chooses among an entry's times: the field that invocations use, else "time", else the first that fits its type.
func (c *clock) better(t timeField, x Extra, kind Type) timeField {
	fits := x.Role == entryTime || (x.Role == callTime) == (kind == Invoke)
	if fits && (t.text == nil || x.Name == cmp.Or(c.calls.name, "time")) {
		return timeField{name: x.Name, text: x.Value}
	}
	return t
}

// stamp is what ordering needs to know of an entry.
type stamp struct {
	whole         int64 // an instant's fields, which take less room apart
	billionths    int32
	process, line int32
	kind          Type
	timed         bool
}

func (s stamp) at() instant { return instant{s.whole, s.billionths} }

// timeSource is a field and the kind of its values. Times from another cannot be compared with its times.
type timeSource struct {
	name   string
	isDate bool
}

type clock struct {
	stamps    []stamp // by position
	irregular bool    // a time is missing, or is before the last
	// calls and returns are where the first invocation and the first completion with a time had it.
	calls, returns timeSource
	// unreadable is the first invocation's time that is neither a number nor a date. A completion's may be a duration.
	unreadable struct {
		line       int
		name, text string
	}
	// rising counts the entries whose index is above the one before.
	rising    int
	lastIndex int64
	// lastDate is the last that was parsed, without its fraction: the next is usually in the same second.
	lastDate   []byte
	lastSecond int64
	date       []byte // reused
}

func (c *clock) fieldName() string { return cmp.Or(c.calls.name, c.returns.name) }

func (c *clock) record(e *Entry, field timeField, file *input.Reader) {
	s := stamp{process: e.Process, line: int32(e.Line), kind: e.Type}
	if len(field.text) > 0 {
		at, isDate, ok := c.parse(field.text)
		source := &c.returns
		if e.Type == Invoke {
			source = &c.calls
		}
		switch {
		case !ok && e.Type == Invoke && c.unreadable.line == 0:
			c.unreadable.line, c.unreadable.name, c.unreadable.text = e.Line, field.name, string(field.text)
		case ok && source.name == "":
			*source = timeSource{field.name, isDate}
		}
		s.whole, s.billionths, s.timed = at.whole, at.billionths, ok && *source == timeSource{field.name, isDate}
	}
	if last := len(c.stamps) - 1; !s.timed || last >= 0 && s.at().before(c.stamps[last].at()) {
		c.irregular = true
	}
	if len(c.stamps) == cap(c.stamps) {
		c.stamps = input.Resized(c.stamps, file.Room(len(c.stamps)))
	}
	c.stamps = append(c.stamps, s)
}

func (c *clock) recordIndex(text []byte) {
	index, ok := parseNumber(text)
	if ok && (index.whole > c.lastIndex || len(c.stamps) == 0) {
		c.rising++
	}
	c.lastIndex = index.whole
}

func (c *clock) parse(text []byte) (at instant, isDate, ok bool) {
	if !input.IsDigit(text[0]) {
		text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("#inst")))
		text = bytes.TrimSuffix(bytes.TrimPrefix(text, []byte{'"'}), []byte{'"'})
	}
	if isDate = bytes.IndexByte(text, ':') >= 0; isDate {
		at, ok = c.parseDate(text)
	} else {
		at, ok = parseNumber(text)
	}
	return at, isDate, ok
}

// parseNumber is exact unless the number has a sign or an exponent.
func parseNumber(text []byte) (at instant, ok bool) {
	const mostDigits = 19
	digits := input.LeadingDigits(text)
	billionths, rest := cutFraction(text[digits:])
	if digits > 0 && digits <= mostDigits && len(rest) == 0 {
		var whole uint64
		for _, digit := range text[:digits] {
			whole = 10*whole + uint64(digit-'0')
		}
		return instant{int64(whole), billionths}, whole < math.MaxInt64
	}
	number, err := strconv.ParseFloat(string(bytes.TrimRight(text, "NM")), 64)
	if err != nil || !(math.Abs(number) < math.MaxInt64) {
		return instant{}, false
	}
	whole := math.Floor(number)
	return instant{int64(whole), int32(math.Round((number - whole) * 1e9))}, true
}

// cutFraction reads a decimal mark and its digits, if text starts with them.
func cutFraction(text []byte) (billionths int32, rest []byte) {
	if len(text) == 0 || text[0] != '.' && text[0] != ',' {
		return 0, text
	}
	digits := text[1 : 1+input.LeadingDigits(text[1:])]
	for place := range 9 {
		if billionths *= 10; place < len(digits) {
			billionths += int32(digits[place] - '0')
		}
	}
	return billionths, text[1+len(digits):]
}

var dateLayouts = []string{
	time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05Z0700",
	"2006-01-02 15:04:05 Z0700", "2006-01-02 15:04:05 Z0700 MST", "2006/01/02 15:04:05", time.TimeOnly,
}

func (c *clock) parseDate(text []byte) (at instant, ok bool) {
	end := min(bytes.IndexByte(text, ':')+len(":04:05"), len(text))
	billionths, zone := cutFraction(text[end:])
	if c.date = append(append(c.date[:0], text[:end]...), zone...); bytes.Equal(c.date, c.lastDate) {
		return instant{c.lastSecond, billionths}, true
	}
	if c.unreadable.line != 0 { // the times will not be used, and failing is slow
		return instant{}, false
	}
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, string(c.date)); err == nil {
			c.date, c.lastDate, c.lastSecond = c.lastDate, c.date, date.Unix()
			return instant{c.lastSecond, billionths}, true
		}
	}
	return instant{}, false
}
