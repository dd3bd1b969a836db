package input

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// resolveSeparator decides whether the table's commas and spaces stand between cells or within
// numbers, as they may in 12,5 and 1 100. If the rows allow both, it takes a heading or a flag.
func (q columnQuery) resolveSeparator(table *Table) error {
	first, typical := firstOfData(table), typicalRow(table.Head)
	var heading Row
	if first > 0 && table.Head[first-1].Line == table.Head[first].Line-1 {
		heading = table.Head[first-1]
	}
	switch {
	case table.Separator != Spaces && table.Separator != Comma:
		return nil
	case table.Separator == Spaces && q.isOneValue(typical) && !heading.holds(Comma):
		return table.SplitAt(NoSeparator)
	}
	separator := table.Separator
	data := slices.DeleteFunc(slices.Clone(table.Head), func(row Row) bool {
		return row.Line < table.Head[first].Line && (!hasValue(row) || len(longWords(row.Text)) > 0)
	})
	if heading.holds(Comma) && slices.ContainsFunc(data, func(row Row) bool { return row.holds(Comma) }) {
		separator = Comma // though most rows lack one
	}
	for _, next := range []Separator{Spaces, NoSeparator} {
		if separator == next {
			continue
		}
		if table.SplitAt(next) != nil || !q.onlyWithinValues(separator, table.Head) {
			break
		}
		if separates, certain := q.separates(separator, heading, data); !certain {
			row := data[max(0, slices.IndexFunc(data, func(row Row) bool { return row.holds(separator) }))]
			return table.file.Errorf(row.Line, "%s is ambiguous: if its %s is part of a number, give --decimal comma or --decimal point; "+
				"if it separates cells, give --separator %[2]s and --column", Quote(strings.TrimSpace(row.Text)), separator.Name())
		} else if separates {
			break
		}
		separator = next
	}
	return table.SplitAt(separator)
}

// isOneValue reports whether a row that spaces have split is just a date, or a number and its unit.
func (q columnQuery) isOneValue(row Row) bool {
	text := strings.Join(row.Cells, " ")
	return len(row.Cells) == 2 && IsUnit(row.Cells[1]) && q.isValue(text) || q.IsDate != nil && q.IsDate(text)
}

// onlyWithinValues reports whether rows, which were not split at separator, hold it in values and nowhere else.
// Letters after a number are let through, so that one mistyped value is reported as that.
func (q columnQuery) onlyWithinValues(separator Separator, rows []Row) bool {
	found := false
	for _, row := range belowTitles(rows) {
		for _, cell := range joinDates(row, q.datesIn(row), true).Cells {
			number := strings.TrimSpace(strings.TrimRightFunc(cell, unicode.IsLetter))
			if !strings.ContainsRune(number, rune(separator)) || !row.holds(separator) {
				continue
			}
			isDate := separator == Comma && q.isValue(cell) // one that spaces split is joined again
			if found = true; !isDate && !IsNumber(number) || strings.Trim(number, ",") != number {
				return false
			}
		}
	}
	return found
}

// logLine matches the milliseconds and the level that Python's logging and Log4j write.
var logLine = regexp.MustCompile(`:\d\d,\d{3}\s.*\b(TRACE|DEBUG|INFO|WARN)`)

// separates applies the rule for rows that can be read both ways. heading is the line just above them, if there is one.
func (q columnQuery) separates(separator Separator, heading Row, data []Row) (separates, certain bool) {
	words := Words(heading.Text)
	headings := heading.holds(separator) && (separator == Comma || len(withUnitsJoined(Row{Cells: strings.Fields(heading.Text)}).Cells) > 1)
	inEveryRow := !slices.ContainsFunc(data, func(row Row) bool { return hasValue(row) && !row.holds(separator) })
	switch {
	case headings && q.Column != "":
		return !sameHeading(heading.Text, q.Column), true
	case headings && inEveryRow && separator == Comma && !strings.Contains(heading.Text, ", "): // "Time, in seconds" is prose
		return q.Decimal != DecimalComma, true
	case headings && inEveryRow && rowNumbers.MatchString(strings.Fields(heading.Text)[0]): // "arrival time" may be one heading
		return true, true
	case !headings && (len(words) == 1 || q.Rate(words) >= Likely || len(words) > 0 && separator == Comma && data[0].holds(Spaces)):
		return false, true
	case q.Decimal != 0, logLine.MatchString(data[0].Text), !inEveryRow && (!headings || separator == Spaces):
		return false, true
	}
	// Between commas, --column 2 could be either half of "1 0,5".
	return true, position(q.Column, len(data[0].Text)) >= 0 && (separator == Spaces || !data[0].holds(Spaces))
}
