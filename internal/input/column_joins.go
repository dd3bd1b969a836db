package input

import (
	"regexp"
	"slices"
	"strings"
)

// This file joins the cells that hold parts of one value: a number and its unit, or a date and its time of day.

// suffix matches a word that belongs to the one before it: the unit in "12 ms" or "time (s)".
var suffix = regexp.MustCompile(`(?i)^([(\[].*[)\]]|min(ute)?s?|h|hours?|second)$`)

func isSuffix(word string) bool {
	return !startsLikeNumber(word) && (unitNamed(word) != 0 || strings.IndexByte("([mMnNhHsS", word[0]) >= 0 && suffix.MatchString(word))
}

// withUnitsJoined undoes the splitting of a row at the space before a unit.
func withUnitsJoined(row Row) Row {
	if len(row.Cells) < 2 || !slices.ContainsFunc(row.Cells[1:], isSuffix) {
		return row
	}
	cells := []string{row.Cells[0]}
	for _, word := range row.Cells[1:] {
		if isSuffix(word) {
			cells[len(cells)-1] += " " + word
		} else {
			cells = append(cells, word)
		}
	}
	row.Cells = cells
	return row
}

// columnOfUnits is the index of the column that gives each wanted value its unit, or -1.
// It has a heading that says so or, without a header, comes next. Values that have a unit already need none.
func (l *layout) columnOfUnits() int {
	index := slices.IndexFunc(l.header.Cells, unitHeading.MatchString)
	if l.header.Cells == nil {
		index = l.wanted + 1
	}
	if index < 0 || !slices.ContainsFunc(l.values(index), IsUnit) || len(unitsIn(l.heading(l.wanted))) > 0 || !slices.ContainsFunc(l.values(l.wanted), IsNumber) {
		return -1
	}
	return index
}

var unitHeading = regexp.MustCompile(`(?i)(^|[ _])(units?|unidade|einheit)$`)

// span is the cells of a row from one index up to another.
type span struct{ from, to int }

// maxDateCells is enough for 4 Mar 2026 10:00:00 PM +0100.
const maxDateCells = 6

// datesIn finds the dates of a row that take several cells, from right to left.
func (q columnQuery) datesIn(row Row) (dates []span) {
	for from := 0; q.IsDate != nil && from < len(row.Cells); from++ {
		for to := min(from+maxDateCells, row.Filled()); to > from+1 && startsLikeNumber(row.Cells[from]); to-- {
			if row.Cells[to-1] != "" && q.IsDate(strings.Join(row.Cells[from:to], " ")) {
				dates, from = append(dates, span{from, to}), to-1
				break
			}
		}
	}
	slices.Reverse(dates)
	return dates
}

// joinDates puts each date together. With closeUp it then takes one cell; otherwise every one of its cells holds it.
func joinDates(row Row, dates []span, closeUp bool) Row {
	for _, date := range dates {
		if date.from >= len(row.Cells) {
			continue
		}
		parts := row.Cells[date.from:min(date.to, len(row.Cells))]
		copies := len(parts)
		if closeUp {
			copies = 1
		}
		whole := slices.Repeat([]string{strings.TrimSpace(strings.Join(parts, " "))}, copies)
		row.Cells = slices.Concat(row.Cells[:date.from], whole, row.Cells[date.from+len(parts):])
	}
	return row
}

// joined is a row of data with each of its values whole.
func (l *layout) joined(row Row) Row {
	if row = joinDates(row, l.dates, l.separator == Spaces); l.separator == Spaces {
		return withUnitsJoined(row)
	}
	return row
}
