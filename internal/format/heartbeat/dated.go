package heartbeat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // Windows has no database of zones that Go can read

	"example.com/dsx/internal/input"
)

// This file turns a column of dates into arrivals.

// keepSeconds is how to save times from a spreadsheet, whose usual formats drop a part of them.
const keepSeconds = "in a spreadsheet, format the original column as yyyy-mm-dd hh:mm:ss.000 before saving"

// ParseZone reads the value of --time-zone.
func ParseZone(text string) (*time.Location, error) {
	zone, err := time.LoadLocation(text)
	if err != nil || text == "" {
		return nil, fmt.Errorf("%s is not a time zone (UTC, or a name such as America/Sao_Paulo or Europe/Berlin)", input.Quote(text))
	}
	return zone, nil
}

// readDates tries both orders of day and month, unless it is given or cannot matter.
func (r *reader) readDates(cells *input.Cells, first date) error {
	switch oneDay := dayOf(cells.At(0).Text) == dayOf(cells.At(cells.Len()-1).Text); {
	case cmp.Or(r.options.Unit, time.Second) != time.Second:
		return r.Errorf(0, "the times are dates, to which --unit does not apply")
	case first.zoned && r.options.Zone != nil:
		return r.Errorf(0, "the dates have time zones of their own, so --time-zone does not apply")
	case r.options.Dates != 0, first.order == 0, oneDay && r.options.Zone == nil:
		return r.readDatesAs(cmp.Or(r.options.Dates, first.order), cells, first)
	}
	other := *r
	other.log.Arrivals = nil
	dayErr, monthErr := r.readDatesAs(DayFirst, cells, first), other.readDatesAs(MonthFirst, cells, first)
	byDay, byMonth := r.log.Arrivals, other.log.Arrivals
	// The order that gets further is the one meant, even if it too meets a fault.
	monthFirst := len(byMonth) > len(byDay) || len(byMonth) == len(byDay) && errors.Is(dayErr, errNoSuchDate[DayFirst])
	for i := 1; len(byDay) == len(byMonth) && i < len(byDay); i++ {
		dayGap, monthGap := byDay[i].At-byDay[i-1].At, byMonth[i].At-byMonth[i-1].At
		if dayGap == monthGap {
			continue
		}
		if min(dayGap, monthGap) > overnight {
			return r.Errorf(byDay[i].Line, "%s may have the day or the month first, and the gap before it depends on which; give --dates dmy or --dates mdy",
				input.Quote(cells.At(i).Text))
		}
		monthFirst = monthGap < dayGap
		break
	}
	switch {
	case monthFirst:
		*r = other
		return monthErr
	case len(byDay) == len(byMonth) && errors.Is(dayErr, errNeedsZone) && errors.Is(monthErr, errNeedsZone):
		return fmt.Errorf("%w; if the day or the month may come first, also give --dates dmy or --dates mdy", dayErr)
	}
	return dayErr
}

// overnight is the longest gap that shows heartbeats running on through midnight. With the day and the
// month swapped, they would have to stop just before one midnight and resume just after another, a month later.
const overnight = 2 * time.Hour

var errNoSuchDate = map[DateOrder]error{
	DayFirst:   errors.New("is not a date with the day first"),
	MonthFirst: errors.New("is not a date with the month first"),
}

var errNeedsZone = errors.New("give the dates' --time-zone, such as America/New_York, or UTC if the clocks were not changed")

func (r *reader) readDatesAs(order DateOrder, cells *input.Cells, first date) error {
	parser, local := dateParser{order: order}, localClock{zone: r.options.Zone}
	for cell := range cells.All {
		d, ok := parser.parse(cell.Text)
		var err error
		switch {
		case !ok && order != 0 && isDate(cell.Text):
			err = errNoSuchDate[order]
		case !ok || (d.order == 0) != (first.order == 0):
			err = fmt.Errorf("is not a date like those above it, such as %s", input.Quote(cells.At(0).Text))
		case !d.hasSeconds:
			err = errors.New("has no seconds, so the intervals are lost; " + keepSeconds)
		case d.zoned != first.zoned:
			err = errors.New("is ambiguous: give every date a time zone, or none")
		case !d.zoned:
			d.at, err = local.read(d.at)
		}
		if err != nil {
			return r.Errorf(cell.Line, "%s %w", input.Quote(cell.Text), err)
		}
		if err := r.add(cell, d.at, "sort the rows, oldest first"); err != nil {
			return err
		}
	}
	return nil
}

const day = 24 * time.Hour

// localClock follows dates that have no zone. They are readings of a clock that daylight saving may set.
// A reading is held as the time since 1970 that it would be in UTC.
type localClock struct {
	zone *time.Location // nil if it is not known
	// Of the previous row, if started.
	started    bool
	shown, at  time.Duration
	firstOfTwo bool // the clock showed that twice, and it was taken for the first time
}

// read returns the time of the next reading. Without a zone, every step that daylight saving could explain is refused.
func (c *localClock) read(shown time.Duration) (at time.Duration, err error) {
	switch step := shown - c.shown; {
	case c.started && step > day && step < day+time.Hour && c.shown%day/time.Hour == 11 && shown%day/time.Hour == 12:
		err = errors.New("seems to be midnight on a 12-hour clock without its AM or PM; " + keepSeconds)
	case c.zone != nil:
		at, err = c.inZone(shown)
	case c.started && step >= time.Hour:
		err = fmt.Errorf("comes an hour or more after the time before it, so the gap may hold a change to or from daylight saving: %w", errNeedsZone)
	case c.started && step < 0 && step >= -time.Hour:
		err = fmt.Errorf("is earlier than the time before it: sort the rows or, if daylight saving ended here, %w", errNeedsZone)
	default:
		at = shown
	}
	c.started, c.shown, c.at = true, shown, at
	return at, err
}

// inZone takes a reading from the hour that repeats for its first time, until the rows have stepped back.
func (c *localClock) inZone(shown time.Duration) (time.Duration, error) {
	offsetAt := func(at time.Duration) time.Duration {
		_, seconds := time.Unix(0, int64(at)).In(c.zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	times := slices.Compact([]time.Duration{shown - offsetAt(shown-day), shown - offsetAt(shown+day)})
	if len(times) > 1 {
		times = slices.DeleteFunc(times, func(at time.Duration) bool { return at+offsetAt(at) != shown })
	}
	switch {
	case len(times) == 0:
		return 0, fmt.Errorf("is in the hour that clocks skipped in %s; check --time-zone", c.zone)
	case len(times) == 1 && c.firstOfTwo && shown > c.shown:
		return 0, fmt.Errorf("is ambiguous: it follows the hour that came twice in %s, and the rows do not show which of the two they are from; leave that hour out", c.zone)
	case len(times) > 1 && c.started && times[0] < c.at:
		times = times[1:]
	}
	c.firstOfTwo = len(times) > 1
	return times[0], nil
}
