package heartbeat

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/dsx/internal/input"
)

// DateOrder says how to read a date such as 03/04/2026. The zero value leaves it to the file to show.
type DateOrder int

// The orders.
const (
	DayFirst DateOrder = iota + 1
	MonthFirst
)

// ParseDateOrder reads the value of --dates.
func ParseDateOrder(text string) (DateOrder, error) {
	switch strings.ToLower(text) {
	case "dmy":
		return DayFirst, nil
	case "mdy":
		return MonthFirst, nil
	}
	return 0, fmt.Errorf("%s is not an order of dates (dmy for the day first, or mdy)", input.Quote(text))
}

// The layouts of a day, once its fields are joined by hyphens and its month is in English.
var (
	dayLayouts = []string{"2006-1-2", "2-Jan-2006", "2-Jan-06"}
	// orderedLayouts do not tell the day from the month.
	orderedLayouts = map[DateOrder][]string{DayFirst: {"2-1-2006", "2-1-06"}, MonthFirst: {"1-2-2006", "1-2-06"}}
	// inEnglish translates the months of Portuguese and German.
	inEnglish = strings.NewReplacer("jän", "jan", "fev", "feb", "mrz", "mar", "mär", "mar", "abr", "apr", "mai", "may",
		"ago", "aug", "set", "sep", "out", "oct", "okt", "oct", "dez", "dec")
)

// clockLayout is a layout of a time of day. time.Parse allows a fraction after any layout's seconds.
type clockLayout struct {
	text              string
	hasSeconds, zoned bool
}

var clockLayouts = func() (layouts []clockLayout) {
	for _, clock := range []string{"15:04:05", "3:04:05 PM", "3:04:05PM", "15:04", "3:04 PM"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " Z07", " UTC", "UTC"} {
			layouts = append(layouts, clockLayout{clock + zone, strings.Contains(clock, "05"), zone != ""})
		}
	}
	return layouts
}()

// date is a day with its time.
type date struct {
	// at is the time since 1970. Without a zone, it is what that would be in UTC.
	at    time.Duration
	order DateOrder // in which it was read, or 0 if its layout tells the day from the month
	clockLayout
}

// dateParser reads the dates of a column. It parses a day only when that changes,
// and tries the latest layout of the clock first, since a layout that fails is slow.
type dateParser struct {
	order    DateOrder
	day      string
	midnight time.Duration
	latest   date
}

// parse reads RFC 3339, its usual relaxations, and what spreadsheets write:
// 31/03/2026 9:05:00,25 or 3/31/26 9:05:00 PM or 31-mar-2026 09:05:00.
func (p *dateParser) parse(text string) (date, bool) {
	day := dayOf(text)
	if day == "" || day != p.day && !p.parseDay(day) {
		return date{}, false
	}
	text = strings.ReplaceAll(strings.ToUpper(text[len(day):]), "\u202f", " ")
	clock, err := time.ParseInLocation(p.latest.text, text, time.UTC)
	for i := 0; err != nil && i < len(clockLayouts); i++ {
		p.latest.clockLayout = clockLayouts[i]
		clock, err = time.ParseInLocation(p.latest.text, text, time.UTC)
	}
	p.latest.at = p.midnight + clock.Sub(clockOrigin)
	return p.latest, err == nil
}

// dayOf is what stands before the hour, with the space or the T that ends it.
func dayOf(text string) string {
	beforeMinutes := text[:max(0, strings.IndexByte(text, ':'))]
	return text[:strings.LastIndexAny(beforeMinutes, " Tt")+1]
}

// clockOrigin is the midnight of the day that time.Parse gives to a time without one.
var clockOrigin = time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)

func (p *dateParser) parseDay(day string) bool {
	fields := strings.FieldsFunc(inEnglish.Replace(strings.ToLower(day[:len(day)-1])), func(r rune) bool { return strings.ContainsRune("-/., ", r) })
	for i, layout := range slices.Concat(dayLayouts, orderedLayouts[p.order]) {
		// A Duration reaches 292 years from 1970.
		if midnight, err := time.Parse(layout, strings.Join(fields, "-")); err == nil && midnight.Year() > 1678 && midnight.Year() < 2262 {
			p.day, p.midnight, p.latest.order = day, time.Duration(midnight.UnixNano()), 0
			if i >= len(dayLayouts) {
				p.latest.order = p.order
			}
			return true
		}
	}
	return false
}

// parseDate reads one date, with its day or its month first.
func parseDate(text string) (date, bool) {
	if d, ok := (&dateParser{order: DayFirst}).parse(text); ok {
		return d, true
	}
	return (&dateParser{order: MonthFirst}).parse(text)
}

func isDate(text string) bool {
	_, ok := parseDate(text)
	return ok
}
