package input

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// layout is what the head of a table shows: its titles, its header, and the shape of its data.
type layout struct {
	separator Separator
	titles    []string
	header    Row   // without cells if there is none
	firstLine int   // of the data
	data      []Row // as far as the head reaches, joined
	dates     []span
	width     int   // the cells in a typical row
	valued    []int // the columns in which a typical row has a value
	wanted    int
}

func (l *layout) heading(index int) string { return l.header.Cell(index) }

func (q columnQuery) layoutOf(table *Table) (layout, error) {
	head := table.Head
	first, typical := firstOfData(table), typicalRow(head)
	l := layout{separator: table.Separator, firstLine: head[first].Line, dates: q.datesIn(typical)}
	typical = l.joined(typical)
	if l.width, l.valued = len(typical.Cells), valuedColumns(typical); len(l.valued) == 0 {
		return layout{}, table.file.Errorf(typical.Line, "%s is not %s", Quote(typical.Text), q.Name)
	}
	for _, row := range head[first:] {
		l.data = append(l.data, l.joined(row))
	}
	l.findHeader(head[:first], typical.Filled(), q)
	var err error
	if l.wanted, err = l.choose(q); err != nil {
		return layout{}, table.file.Errorf(0, "%w", err)
	}
	for _, row := range head[:first] {
		if (row.Filled() == 1 || !isRowOfUnits(row)) && l.couldBeData(row, q) {
			return layout{}, table.file.Errorf(row.Line, "%s may be a row of data, but does not hold %s; correct it, or start it with # if it is a title",
				Quote(strings.TrimSpace(row.Text)), q.Name)
		}
	}
	return l, nil
}

// typicalRow is the row below the titles that has the most values.
func typicalRow(rows []Row) Row {
	if below := belowTitles(rows); slices.ContainsFunc(below, hasValue) || !slices.ContainsFunc(rows, hasValue) {
		rows = below
	}
	return slices.MaxFunc(rows, func(a, b Row) int { return len(valuedColumns(a)) - len(valuedColumns(b)) })
}

// firstOfData is the index in the head of the first row that is shaped like the typical one, or of an irregular row that adjoins it.
func firstOfData(table *Table) int {
	rows, typical := table.Head, typicalRow(table.Head)
	first := slices.IndexFunc(rows, func(row Row) bool {
		return len(row.Cells) == len(typical.Cells) && slices.Equal(valuedColumns(row), valuedColumns(typical))
	})
	for first > 0 && rows[first-1].lastLine() == rows[first].Line-1 && isIrregularData(rows[first-1], typical, table.Separator) {
		first--
	}
	return first
}

// isIrregularData reports whether a row differs from the typical one only as data may: in a missing value, or in a note.
func isIrregularData(row, typical Row, separator Separator) bool {
	if separator == Spaces {
		row, typical = withUnitsJoined(row), withUnitsJoined(typical)
	}
	own, usual := valuedColumns(row), valuedColumns(typical)
	if len(own) == 0 || len(usual) == 0 {
		return false
	}
	switch lead := row.Cell(usual[0]); {
	case !slices.Contains(own, usual[0]):
		fullRow := separator != Spaces && row.Filled() == typical.Filled() && row.Filled() > 2 // unlike "Rows,30"
		return fullRow || len(row.Cells) >= len(typical.Cells) && (lead == "" || missingValue.MatchString(lead))
	case separator == Spaces && len(row.Cells) > len(typical.Cells): // a list has no notes, and many a title starts with a count or a year
		return len(typical.Cells) > 1 && (len(own) > 1 || !AllDigits(lead))
	}
	return true
}

func hasValue(row Row) bool { return len(valuedColumns(row)) > 0 }

// valuedColumns accepts anything that resembles a value, so that a mistyped first
// value is reported rather than taken for a heading.
func valuedColumns(row Row) []int {
	var columns []int
	for i, cell := range row.Cells {
		if startsLikeNumber(cell) && (!strings.Contains(cell, " ") || len(longWords(cell)) == 0 || timeOfDay.MatchString(cell)) {
			columns = append(columns, i)
		}
	}
	return columns
}

var (
	timeOfDay = regexp.MustCompile(`\d:\d\d`)
	wideGap   = regexp.MustCompile(`\s{2,}|\t`)
)

// findHeader sorts the rows above the data into titles, the header and a row of units. The header is the lowest row
// that could be one, or the lowest with the heading that --column gives. Above a list, where any line could be the
// header, a line that names the quantity comes first.
func (l *layout) findHeader(above []Row, width int, q columnQuery) {
	var units Row
	if last := len(above) - 1; last > 0 && isRowOfUnits(above[last]) {
		above, units = above[:last], above[last]
	}
	names := func(heading string) bool {
		if q.Column != "" {
			return sameHeading(heading, q.Column)
		}
		return width == 1 && q.Rate(Words(heading)) >= Likely
	}
	for _, row := range slices.Backward(above) {
		if l.separator == Spaces {
			row.Cells = spacedHeadings(row, width)
		}
		found := l.header.Cells != nil
		if hasValue(row) || row.Filled() < width && (found || row.Filled() == 1) {
			continue // a title, or a detail such as "Export time,2026-03-01"
		}
		if !found || slices.ContainsFunc(row.Cells, names) && !slices.ContainsFunc(l.header.Cells, names) {
			l.header = row
		}
	}
	for _, row := range above {
		if row.Line != l.header.Line {
			l.titles = append(l.titles, row.Text)
		}
	}
	if l.header.Cells == nil && units.Cells != nil {
		l.titles = append(l.titles, units.Text)
	}
	l.header.Cells = slices.Clone(l.header.Cells)
	for i := range l.header.Cells {
		if unit := units.Cell(i); unit != "" && unit != "-" {
			l.header.Cells[i] += " (" + strings.Trim(unit, "()[]") + ")"
		}
	}
}

func isRowOfUnits(row Row) bool {
	return !slices.ContainsFunc(row.Cells, func(cell string) bool { return cell != "" && cell != "-" && !isSuffix(cell) })
}

// spacedHeadings splits a row above the data into one heading per column, at
// wide gaps if some have several words. A row that does not fit stays whole.
func spacedHeadings(row Row, width int) []string {
	if words := withUnitsJoined(row).Cells; len(words) == width {
		return words
	}
	if headings := wideGap.Split(strings.TrimSpace(row.Text), -1); len(headings) == width {
		return headings
	}
	return []string{strings.Join(row.Cells, " ")}
}

var (
	startsWithFraction = regexp.MustCompile(`^\W*\d+[.,:]\d+(\s|$)`)
	identifier         = regexp.MustCompile(`^\pL[\pL\d_-]*( ?[(\[].*)?$`)
	// dayAlone matches a date without a time of day, which is common in titles.
	dayAlone = regexp.MustCompile(`\b(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})$`)
	// missingValue matches what programs write in place of a value.
	missingValue = regexp.MustCompile(`(?i)^(n/?a|nan|null|nil|none|[+-]?inf(inity)?|timeout|.*timed out\.?|no (reply|answer|response)|` +
		`unreachable|lost|failed|error|#.*[!?]|#n/a|[-*?]+)$`)
)

// couldBeData tests a row that was taken for a title or the header. It could be data if, in the wanted column, it has a value or
// a word for a missing one, or digits with no other words than the data has. Next to the data, one more word is allowed, as in "about 12".
func (l *layout) couldBeData(row Row, q columnQuery) bool {
	cell := row.Cell(l.wanted)
	if l.width == 1 {
		cell = strings.Join(row.Cells, " ")
	}
	if q.Column != "" && sameHeading(cell, q.Column) {
		return false
	}
	cell = strings.TrimSpace(dayAlone.ReplaceAllString(cell, ""))
	usual := longWords(l.data[0].Text)
	extraWords := len(slices.DeleteFunc(longWords(row.Text), func(word string) bool { return slices.Contains(usual, word) }))
	hasDigits := strings.ContainsFunc(cell, unicode.IsDigit) && !identifier.MatchString(cell)
	firstWord, _, _ := strings.Cut(cell, " ")
	switch adjoins := row.lastLine() == l.firstLine-1 || l.header.Cells != nil && row.Line > l.header.Line; {
	case hasDigits && extraWords == 0:
		return true
	case row.Line < l.header.Line:
		return false
	case adjoins && (q.isValue(firstWord) || hasDigits && extraWords == 1):
		return true
	}
	return missingValue.MatchString(cell) || startsWithFraction.MatchString(cell)
}

// longWords are the words of a text that neither a number, a unit nor a date would hold.
func longWords(text string) []string {
	return slices.DeleteFunc(Words(text), func(word string) bool { return len(word) < 2 || unitNamed(word) != 0 })
}

// position reads the value of --column as a number from 1 to width, and returns its index or else -1.
func position(text string, width int) int {
	if number, err := strconv.Atoi(text); err == nil && number >= 1 && number <= width {
		return number - 1
	}
	return -1
}
