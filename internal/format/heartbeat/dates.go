package heartbeat

import (
	"cmp"
	"fmt"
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

// keepSeconds is how to save times from a spreadsheet, whose usual formats drop a part of them.
const keepSeconds = "in a spreadsheet, format the original column as yyyy-mm-dd hh:mm:ss.000 before saving"

func isDate(text string) bool {
	_, ok := parseDate(text)
	return ok
}

func (r *reader) readDates(cells *input.Cells, first date) error {
	if cmp.Or(r.options.Unit, time.Second) != time.Second {
		return r.source.Errorf(0, "the times are dates, to which --unit does not apply")
	}
	if first.zoned && r.options.Zone != nil {
		return r.source.Errorf(0, "the dates have time zones of their own, so --time-zone does not apply")
	}
	wall := wallClock{zone: r.options.Zone}
	order, doubtful := r.options.Dates, input.Cell{}
	if order == 0 && !first.settled {
		order, doubtful = orderOf(cells)
	}
	for cell := range cells.All {
		d, ok := parseDate(cell.Text)
		at, exists := d.at(order)
		switch {
		case !ok || d.settled != first.settled:
			return r.source.Errorf(cell.Line, "%s is not a date like those above it, such as %s", input.Quote(cell.Text), input.Quote(cells.First().Text))
		case !exists:
			return r.source.Errorf(cell.Line, "%s is not a date of the years 1679 to 2261%s", input.Quote(cell.Text), d.readAs(order))
		case !d.hasSeconds:
			return r.source.Errorf(cell.Line, "%s has no seconds, so the intervals are lost; %s", input.Quote(cell.Text), keepSeconds)
		case d.zoned != first.zoned:
			return r.source.Errorf(cell.Line, "%s is ambiguous: give every date a time zone, or none", input.Quote(cell.Text))
		case cell.Line == doubtful.Line:
			return r.source.Errorf(cell.Line, "%s may have the day or the month first, and the gap before it depends on which; give --dates dmy or --dates mdy",
				input.Quote(cell.Text))
		}
		if !d.zoned {
			var problem string
			if at, problem = wall.read(at); problem != "" {
				return r.source.Errorf(cell.Line, "%s %s", input.Quote(cell.Text), problem)
			}
		}
		if err := r.add(cell, at, "sort the rows, oldest first"); err != nil {
			return err
		}
	}
	return nil
}

func (d date) readAs(order DateOrder) string {
	switch {
	case d.settled:
		return ""
	case order == DayFirst:
		return ", with the day first"
	}
	return ", with the month first"
}

// overnight is the longest gap that shows heartbeats running on through midnight. With the day and the
// month swapped, they would have to stop just before one midnight and resume just after another, months later.
// It allows for an hour that daylight saving skips at midnight.
const overnight = 2 * time.Hour

// orderOf finds whether the day or the month comes first. An order is ruled out by a date that does
// not exist or goes back in time, or by the other order showing heartbeats that run on overnight.
// If both stand and differ in a gap, doubtful is the first cell whose gap that is.
func orderOf(cells *input.Cells) (order DateOrder, doubtful input.Cell) {
	var previous date
	started := false
	for cell := range cells.All {
		d, ok := parseDate(cell.Text)
		if !ok {
			break
		}
		if !started {
			previous, started = d, true
		} else if d.year == previous.year && d.first == previous.first && d.second == previous.second {
			previous = d
			continue
		}
		byDay, dayFits := gap(previous, d, DayFirst)
		byMonth, monthFits := gap(previous, d, MonthFirst)
		switch {
		case !monthFits:
			return DayFirst, input.Cell{}
		case !dayFits:
			return MonthFirst, input.Cell{}
		case byDay == byMonth:
		case byDay <= overnight:
			return DayFirst, input.Cell{}
		case byMonth <= overnight:
			return MonthFirst, input.Cell{}
		case doubtful.Line == 0:
			doubtful = cell
		}
		previous = d
	}
	return DayFirst, doubtful
}

func gap(from, to date, order DateOrder) (length time.Duration, possible bool) {
	start, _ := from.at(order)
	end, exists := to.at(order)
	return end - start, exists && end >= start
}
