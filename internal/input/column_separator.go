package input

import (
	"slices"
	"strings"
	"unicode"
)

// settleSeparator decides whether the table's commas and spaces stand between cells or within
// numbers, as they may in 12,5 and 1 100. If the file allows both, it takes a header or a flag.
func (q columnQuery) settleSeparator(table *Table) error {
	// A few commas are a sign of columns too, if the heading has one.
	if first := firstOfData(table.Head); table.Separator == Spaces && first > 0 && table.Head[first-1].holds(Comma) &&
		slices.ContainsFunc(belowTitles(table.Head), func(row Row) bool { return row.holds(Comma) }) {
		if err := table.SplitAt(Comma); err != nil {
			return err
		}
	}
	for _, step := range []struct{ separator, otherwise Separator }{{Comma, Spaces}, {Spaces, NoSeparator}} {
		if table.Separator != step.separator {
			continue
		}
		split := table.Head
		if last := len(split) - 1; step.separator == Spaces && last >= 0 && q.IsDate != nil && q.IsDate(strings.Join(split[last].Cells, " ")) {
			return table.SplitAt(NoSeparator) // a list of dates
		}
		if table.SplitAt(step.otherwise) == nil && q.mayBeWithinValues(step.separator, table.Head) {
			switch separates, settled := q.separates(step.separator, split, table.Head); {
			case !settled:
				return q.ambiguousRow(table, step.separator)
			case !separates:
				continue
			}
		}
		return table.SplitAt(step.separator)
	}
	return nil
}

// mayBeWithinValues reports whether rows, which were not split at separator, hold it in values and nowhere else.
// Letters after a number are let through, so that one mistyped value is reported as that.
func (q columnQuery) mayBeWithinValues(separator Separator, rows []Row) bool {
	found := false
	for _, row := range belowTitles(rows) {
		for _, cell := range withUnitsJoined(joinDates(row, q.datesIn(row), true)).Cells {
			if number, _ := CutUnit(cell); !strings.ContainsRune(number, rune(separator)) || strings.HasPrefix(row.Text, `"`) {
				continue
			}
			number := strings.TrimRightFunc(cell, unicode.IsLetter)
			if found = true; !q.isValue(cell) && !IsNumber(number) || strings.Trim(number, ",") != number {
				return false
			}
		}
	}
	return found
}

// separates weighs the two readings of the same rows: split at separator, and whole.
func (q columnQuery) separates(separator Separator, split, whole []Row) (separates, settled bool) {
	first := max(0, firstOfData(whole))
	var heading Row
	if first > 0 && whole[first-1].Line == whole[first].Line-1 && len(split) == len(whole) {
		heading = split[first-1]
	}
	data := split[min(first, len(split)-1):]
	uneven := slices.ContainsFunc(data, func(row Row) bool { return len(row.Cells) == 1 && len(valuedColumns(row)) == 1 })
	example := withUnitsJoined(joinDates(whole[first], q.datesIn(whole[first]), true))
	headings := heading.Filled()
	if separator == Spaces {
		headings = withUnitsJoined(heading).Filled()
	}
	switch {
	case q.Column != "" && sameHeading(heading.Text, q.Column):
		return false, true
	case headings > 1 && q.Column != "":
		return true, true
	case headings > 1 && !uneven && separator == Comma:
		return q.Decimal != DecimalComma, true
	case headings > 1 && !uneven && rowNumbers.MatchString(heading.Cells[0]):
		return true, true
	case headings == 1 && (len(Words(heading.Text)) <= len(example.Cells) || q.Rate(Words(heading.Text)) >= Likely):
		return false, true
	case len(example.Cells) > 1 && len(valuedColumns(example)) == len(example.Cells): // as in 1 0,5
		return false, true
	case q.Column != "" && len(example.Cells) == 1 && (q.Column != "1" || q.Decimal == 0 && !uneven):
		return true, true
	case q.Decimal != 0, uneven && (headings <= 1 || separator == Spaces):
		return false, true
	}
	return false, false
}

func (q columnQuery) ambiguousRow(table *Table, separator Separator) error {
	row := table.Head[len(table.Head)-1]
	if at := slices.IndexFunc(table.Head[max(0, firstOfData(table.Head)):], func(row Row) bool { return row.holds(separator) }); at >= 0 {
		row = table.Head[max(0, firstOfData(table.Head))+at]
	}
	return table.file.Errorf(row.Line, "%s is ambiguous: if its %s is part of a number, give --decimal comma or --decimal point; if it separates cells, give --separator %[2]s and --column",
		Quote(strings.TrimSpace(row.Text)), separator.Name())
}
