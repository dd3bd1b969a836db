package input

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// This file reads the numbers of a file as times.

// ParseUnit reads the value of --unit, and returns the unit's length.
func ParseUnit(text string) (time.Duration, error) {
	if unit := unitNamed(text); unit != 0 {
		return unit, nil
	}
	return 0, fmt.Errorf("%s is not a unit (s, ms, us or ns)", Quote(text))
}

func unitNamed(word string) time.Duration {
	switch strings.ToLower(word) {
	case "s", "sec", "secs", "seconds", "seg", "segundos", "sekunden":
		return time.Second
	case "ms", "msec", "msecs", "millis", "millisecond", "milliseconds", "milissegundos", "millisekunden":
		return time.Millisecond
	case "us", "µs", "μs", "usec", "usecs", "µsec", "micros", "microsecond", "microseconds", "microssegundos", "mikrosekunden":
		return time.Microsecond
	case "ns", "nsec", "nsecs", "nanos", "nanosecond", "nanoseconds", "nanossegundos", "nanosekunden":
		return time.Nanosecond
	}
	return 0
}

// UnitName is the value of --unit that means unit.
func UnitName(unit time.Duration) string {
	return map[time.Duration]string{time.Second: "s", time.Millisecond: "ms", time.Microsecond: "us", time.Nanosecond: "ns"}[unit]
}

// notAUnit matches what only looks like the unit of a column: a possessive, a plural, a cloud's region,
// or a part of some other quantity, as in "every 5 s".
var notAUnit = regexp.MustCompile(`(?i)['’]s\b|\pL\(s\)\s+\pL|us[-_ ](east|west|central|south|north|gov)|(^|\s)[\d.,]+\s*\pL+`)

// unitsIn returns the different units that a text such as rtt_us or "latency (s)" names.
func unitsIn(text string) (units []time.Duration) {
	for _, word := range Words(notAUnit.ReplaceAllString(text, " ")) {
		if unit := unitNamed(word); unit != 0 && !slices.Contains(units, unit) {
			units = append(units, unit)
		}
	}
	return units
}

// IsUnit reports whether word is a value of --unit, in any of its spellings.
func IsUnit(word string) bool { return unitNamed(word) != 0 }

// CutUnit splits "12.5 ms". The unit is 0 if the text does not end in one.
func CutUnit(text string) (number string, unit time.Duration) {
	if text == "" || IsDigit(text[len(text)-1]) {
		return text, 0
	}
	number = strings.TrimRightFunc(text, unicode.IsLetter)
	if unit = unitNamed(text[len(number):]); unit == 0 {
		return text, 0
	}
	return strings.TrimSpace(number), unit
}

// Nanoseconds converts a number of units, as DecimalMark.Plain spells it, and
// reports whether it fits. It works on the digits, since a float64 holds the
// seconds since 1970 only to a quarter of a microsecond.
func Nanoseconds(plain string, unit time.Duration) (time.Duration, bool) {
	sign, rest := cutSign(plain)
	whole := rest[:LeadingDigits(rest)]
	rest = strings.TrimPrefix(rest[len(whole):], ".")
	fraction, shift := rest[:LeadingDigits(rest)], 0
	if exponent := rest[len(fraction):]; exponent != "" {
		written, err := strconv.ParseInt(exponent[1:], 10, 8)
		if err != nil {
			return 0, false
		}
		shift = int(written)
	}
	for ; unit > 1; unit /= 10 {
		shift++
	}
	var total time.Duration
	for i := range len(whole) + shift {
		if total >= math.MaxInt64/10 {
			return 0, false
		}
		if total *= 10; i < len(whole) {
			total += time.Duration(whole[i] - '0')
		} else if i-len(whole) < len(fraction) {
			total += time.Duration(fraction[i-len(whole)] - '0')
		}
	}
	if sign == "-" {
		total = -total
	}
	return total, true
}
