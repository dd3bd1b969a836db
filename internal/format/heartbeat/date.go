package heartbeat

import (
	"strings"
	"time"

	"example.com/dsx/internal/input"
)

// date is a date and time as it is written. Unless its year comes first or its month has a name, it does not tell its day from its month.
// Trying layouts with time.Parse would take a hundred of them, and a microsecond for each that fails.
type date struct {
	year, first, second int
	settled             bool // first is the month, and second the day
	// clock is the time of day in UTC, or in the file's own zone if it names none. It may fall outside the day.
	clock             time.Duration
	zoned, hasSeconds bool
}

// parseDate reads RFC 3339, its usual relaxations, and what spreadsheets write:
// 31/03/2026 9:05:00,25 or 3/31/26 9:05:00 PM or 31-mar-2026 09:05:00.
func parseDate(text string) (d date, ok bool) {
	s := scanner{rest: text}
	yearFirst := input.LeadingDigits(text) == 4
	if yearFirst {
		d.year = s.number(4, 4, 9999)
		s.need("-/.")
	}
	d.first, d.settled = s.number(1, 2, 31), yearFirst
	spaced := s.skip(" ") // only around a month's name
	if s.failed || !spaced && !s.skip("-/.") {
		return date{}, false
	}
	if month := s.monthName(); month > 0 && !yearFirst {
		d.first, d.second, d.settled = month, d.first, true
	} else if spaced || month > 0 {
		return date{}, false
	} else {
		d.second = s.number(1, 2, 31)
	}
	if !yearFirst {
		s.need("-/. ")
		if d.year = s.number(2, 4, 9999); d.year < 100 {
			d.year += 2000
		}
		s.skip(",")
	}
	s.need("Tt ")
	s.rest = strings.TrimLeft(s.rest, " ")
	d.readClock(&s)
	return d, !s.failed && s.rest == ""
}

func (d *date) readClock(s *scanner) {
	hour := s.number(1, 2, 23)
	s.need(":")
	d.clock = time.Duration(s.number(2, 2, 59)) * time.Minute
	if d.hasSeconds = s.skip(":"); d.hasSeconds {
		d.clock += time.Duration(s.number(2, 2, 59)) * time.Second
		if s.skip(".,") {
			d.clock += s.fraction()
		}
	}
	if afternoon := s.skipWord("PM"); afternoon || s.skipWord("AM") {
		s.failed = s.failed || hour > 12
		if hour %= 12; afternoon {
			hour += 12
		}
	}
	d.clock += time.Duration(hour) * time.Hour
	if d.zoned = s.rest != ""; d.zoned && !s.skipWord("Z") && !s.skipWord("UTC") {
		d.clock -= s.offset()
	}
}

// at returns the date's time since 1970, and whether there is such a date, within 292 years of that.
func (d date) at(order DateOrder) (time.Duration, bool) {
	month, dayOfMonth := d.first, d.second
	if !d.settled && order == DayFirst {
		month, dayOfMonth = dayOfMonth, month
	}
	midnight := time.Date(d.year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC)
	at := midnight.Add(d.clock).UnixNano()
	return time.Duration(at), month >= 1 && month <= 12 && midnight.Day() == dayOfMonth && d.year > 1678 && d.year < 2262
}

// scanner reads the fields of a date in turn. Once one has failed, the values of the others mean nothing.
type scanner struct {
	rest   string
	failed bool
}

// skip moves past one of the marks, and reports whether one was there.
func (s *scanner) skip(marks string) bool {
	for i := range len(marks) {
		if s.rest != "" && s.rest[0] == marks[i] {
			s.rest = s.rest[1:]
			return true
		}
	}
	return false
}

func (s *scanner) need(marks string) { s.failed = !s.skip(marks) || s.failed }

// skipWord moves past a word in any letter case, and the space before it.
func (s *scanner) skipWord(word string) bool {
	rest := strings.TrimPrefix(strings.TrimPrefix(s.rest, " "), "\u202f")
	found := len(rest) >= len(word) && strings.EqualFold(rest[:len(word)], word)
	if found {
		s.rest = rest[len(word):]
	}
	return found
}

func (s *scanner) number(fewestDigits, mostDigits, greatest int) (value int) {
	digits := min(input.LeadingDigits(s.rest), mostDigits)
	for i := range digits {
		value = 10*value + int(s.rest[i]-'0')
	}
	s.rest, s.failed = s.rest[digits:], s.failed || digits < fewestDigits || value > greatest
	return value
}

var monthNames = strings.Fields(`
	jan feb mar apr may jun jul aug sep oct nov dec
	jan fev mar abr mai jun jul ago set out nov dez
	jan feb mrz apr mai jun jul aug sep okt nov dez
	jän feb mär`)

// monthName reads a month's three letters, in English, Portuguese or German, and returns its number or else 0.
func (s *scanner) monthName() int {
	if input.LeadingDigits(s.rest) == 0 {
		for i, name := range monthNames {
			if s.skipWord(name) {
				if len(s.rest) > 1 && !input.IsDigit(s.rest[1]) {
					s.skip(".") // of the abbreviation, as in 31/mar./2026
				}
				return i%12 + 1
			}
		}
	}
	return 0
}

func (s *scanner) fraction() (value time.Duration) {
	digits, place := input.LeadingDigits(s.rest), time.Second
	for i := range digits {
		place /= 10
		value += place * time.Duration(s.rest[i]-'0')
	}
	s.rest, s.failed = s.rest[digits:], s.failed || digits == 0
	return value
}

// offset reads a zone such as +05:30, -0300 or +01.
func (s *scanner) offset() time.Duration {
	s.skip(" ")
	behind := s.skip("-")
	if !behind {
		s.need("+")
	}
	offset := time.Duration(s.number(2, 2, 23)) * time.Hour
	if s.skip(":") || s.rest != "" {
		offset += time.Duration(s.number(2, 2, 59)) * time.Minute
	}
	if behind {
		return -offset
	}
	return offset
}
