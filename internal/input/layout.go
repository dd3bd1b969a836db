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
	first, typical := firstOfData(head), typicalRow(head)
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
	if row, found := l.dataAbove(head[:first], q); found {
		return layout{}, table.file.Errorf(row.Line, "%s may be a row of data, but does not hold %s; correct it, or start it with # if it is a title",
			Quote(strings.TrimSpace(row.Text)), q.Name)
	}
	return l, nil
}

// typicalRow is the row below the titles that has the most values.
func typicalRow(rows []Row) Row {
	if below := belowTitles(rows); slices.ContainsFunc(below, hasValue) {
		rows = below
	}
	return slices.MaxFunc(rows, func(a, b Row) int { return len(valuedColumns(a)) - len(valuedColumns(b)) })
}

// firstOfData is the index of the first row that is shaped like the typical one, or of a row with some
// value that adjoins it. Of those, one with two more words than the typical row is a title, such as "Heartbeats of run 3".
func firstOfData(rows []Row) int {
	typical := typicalRow(rows)
	isTitle := func(row Row) bool {
		return !hasValue(row) || len(longWords(row.Text)) >= len(longWords(typical.Text))+2 && !startsWithFraction.MatchString(row.Text)
	}
	first := slices.IndexFunc(rows, func(row Row) bool {
		return len(row.Cells) == len(typical.Cells) && slices.Equal(valuedColumns(row), valuedColumns(typical))
	})
	for first > 0 && rows[first-1].lastLine() == rows[first].Line-1 && !isTitle(rows[first-1]) {
		first--
	}
	return max(first, 0)
}

func hasValue(row Row) bool { return len(valuedColumns(row)) > 0 }

// valuedColumns is generous about what a value is, so that a mistyped first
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

// findHeader sorts the rows above the data. The header is the lowest that has a heading for the wanted
// column, or else the lowest that could be a header: a row of units or of group names may lie next to it.
func (l *layout) findHeader(above []Row, width int, q columnQuery) {
	at, units := -1, -1
	for i, row := range slices.Backward(above) {
		if l.separator == Spaces {
			row.Cells = spacedHeadings(row, width)
		}
		if i == len(above)-1 && i > 0 && !slices.ContainsFunc(withoutEmpty(slices.Clone(row.Cells)), func(cell string) bool { return !isSuffix(cell) && cell != "-" }) {
			units = i
			continue
		}
		if hasValue(row) || row.Filled() < width && (at >= 0 || row.Filled() == 1) {
			continue // a title, or a detail such as "Export time,2026-03-01"
		}
		names := slices.ContainsFunc(row.Cells, q.names)
		if at < 0 || names {
			at, l.header = i, row
		}
		if names {
			break
		}
	}
	for i, row := range above {
		if i != at && (i != units || at < 0) {
			l.titles = append(l.titles, row.Text)
		}
	}
	if at >= 0 && at < len(above)-1 {
		l.header.Cells = slices.Clone(l.header.Cells)
		for i := range l.header.Cells {
			if unit := above[len(above)-1].Cell(i); unit != "" && isSuffix(unit) {
				l.header.Cells[i] += " (" + strings.Trim(unit, "()[]") + ")"
			}
		}
	}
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
	startsWithFraction = regexp.MustCompile(`^\W*\d+[.,:]\d`)
	identifier         = regexp.MustCompile(`^\pL[\pL\d_-]*( ?[(\[].*)?$`)
	// missingValue matches what programs write in place of a value.
	missingValue = regexp.MustCompile(`(?i)^(n/?a|nan|null|nil|none|[+-]?inf(inity)?|timeout|timed out|lost|failed|error|#.*[!?]|#n/a|[-*?]+)$`)
)

// dataAbove finds a row that was taken for a title or the header, but could be data.
func (l *layout) dataAbove(above []Row, q columnQuery) (Row, bool) {
	for i, row := range above {
		cell := row.Cell(l.wanted)
		if l.width == 1 {
			cell = strings.Join(row.Cells, " ")
		}
		adjoins := i == len(above)-1 && row.lastLine() == l.firstLine-1 || row.Line > l.header.Line && l.header.Cells != nil
		numeric := strings.ContainsFunc(cell, unicode.IsDigit) && !identifier.MatchString(cell)
		usual := longWords(l.data[0].Text)
		extraWords := slices.DeleteFunc(longWords(row.Text), func(word string) bool { return slices.Contains(usual, word) })
		switch {
		case q.Column != "" && sameHeading(cell, q.Column):
		case adjoins && (missingValue.MatchString(cell) || q.isValue(row.Cell(l.wanted))), numeric && (len(extraWords) == 0 || adjoins && len(extraWords) == 1):
			return row, true
		}
	}
	return Row{}, false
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
