package input

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// This file works out how a table is laid out, from its first rows.

const (
	sampleRows = 200
	// noSeparator reads each line as one cell. It is ASCII's unit separator, which text does not hold.
	noSeparator = '\x1f'
)

type layout struct {
	separator rune
	above     [][]string // the rows before the data: titles, then the header
	firstLine int        // of the data
	width     int        // the cells in a typical row
	valued    []int      // the columns in which a typical row has a value
	split     bool       // those are two, and hold the halves of one value
}

// sample is the top of a file as one separator splits it.
type sample struct {
	separator rune
	rows      []row
	err       error // what cut it short
	votes     int   // rows that it splits, and that then show a value
	first     int   // the index of the first such row
}

func (s Source) sampleWith(separator rune, text []byte, query ColumnQuery) sample {
	top := sample{separator: separator}
	for next, err := range s.rows(bytes.NewReader(text), separator, query) {
		if top.err = err; err != nil || len(top.rows) == sampleRows {
			break
		}
		if (len(next.cells) > 1 || separator == noSeparator) && query.showsValue(next.cells) {
			if top.votes++; top.votes == 1 {
				top.first = len(top.rows)
			}
		}
		top.rows = append(top.rows, row{line: next.line, cells: slices.Clone(next.cells), text: next.text})
	}
	return top
}

// isEven reports whether the rows, from the first with a value, all have as many cells.
func (top sample) isEven() bool {
	return !slices.ContainsFunc(top.rows[top.first:], func(r row) bool { return len(r.cells) != len(top.rows[top.first].cells) })
}

func (q ColumnQuery) isValue(cell string) bool {
	number, _ := CutUnit(cell)
	return IsNumber(number) || q.Accepts != nil && q.Accepts(cell)
}

func (q ColumnQuery) showsValue(cells []string) bool {
	for i, cell := range cells {
		if q.isValue(cell) || q.endsSplitValue(cells, i) {
			return true
		}
	}
	return false
}

// endsSplitValue reports whether cell i continues the one before it, as a time of day does its date.
func (q ColumnQuery) endsSplitValue(cells []string, i int) bool {
	return q.Accepts != nil && i > 0 && i < len(cells) && q.Accepts(cells[i-1]+" "+cells[i])
}

// bestSample picks the separator. The hard case is 12,5: one number or two?
func (s Source) bestSample(text []byte, query ColumnQuery) (sample, error) {
	whole, commas := s.sampleWith(noSeparator, text, query), s.sampleWith(',', text, query)
	spaces := s.sampleWith(spaceSeparator, text, query)
	for _, separator := range "\t;" {
		if top := s.sampleWith(separator, text, query); top.votes >= max(whole.votes, commas.votes, spaces.votes/2+1) {
			if separator == '\t' && !top.isEven() && spaces.votes == top.votes && spaces.isEven() {
				return spaces, nil // runs of tabs align the columns
			}
			return top, nil
		}
	}
	if split, err := s.splitAtSpaces(spaces, whole, commas, query); split || err != nil {
		return spaces, err
	}
	position, _ := strconv.Atoi(query.Name) // 0 for a heading
	switch {
	case whole.votes == 0 && len(commas.rows) > len(whole.rows): // quoted cells cut the other short
		return commas, nil
	case commas.votes == 0:
		return whole, nil
	case 2*whole.votes < commas.votes, position > 1:
		return commas, nil
	}

	// Most lines read both ways. The row above them is evidence, and so is a line without a comma.
	headings := 0
	if whole.first > 0 && whole.first <= len(commas.rows) {
		headings = filled(commas.rows[whole.first-1].cells)
	}
	uneven := whole.votes > commas.votes
	switch {
	case headings > 1 && (query.Name != "" || !uneven && query.Decimal != DecimalComma):
		return commas, nil
	case headings == 1, headings == 0 && uneven, query.Decimal != 0:
		return whole, nil
	case position == 1:
		return commas, nil
	}
	example := commas.rows[commas.first]
	return sample{}, s.Errorf(example.line,
		"%s is ambiguous: if it is one value, give --decimal comma (or point, if commas mark thousands); if it is a row, give --column",
		Quote(strings.Join(example.cells, ",")))
}

func (s Source) layoutOf(text []byte, query ColumnQuery) (layout, error) {
	top, err := s.bestSample(text, query)
	switch {
	case err != nil:
		return layout{}, err
	case top.votes == 0 && top.err != nil:
		return layout{}, top.err
	case len(top.rows) == 0:
		return layout{}, s.Errorf(0, "the file is empty; each line needs %s", query.What)
	}
	typical := typicalRow(top.rows)
	if typical < 0 {
		last := top.rows[len(top.rows)-1]
		return layout{}, s.Errorf(last.line, "%s is not %s, nor is any line above it", Quote(strings.Join(last.cells, ",")), query.What)
	}
	// The data reaches up to the nearest row without a value. Rows above that
	// one may have values too, such as the date of an export.
	first := typical
	for first > 0 && len(valuedColumns(top.rows[first-1].cells)) > 0 {
		first--
	}
	if first > 1 && query.isDamagedValue(top.rows[first-1], top.rows[first-2]) {
		first--
	}
	cells := top.rows[typical].cells
	table := layout{separator: top.separator, firstLine: top.rows[first].line, width: filled(cells), valued: valuedColumns(cells)}
	table.split = len(table.valued) == 2 && table.valued[1] == table.valued[0]+1 && query.endsSplitValue(cells, table.valued[1])
	for _, above := range top.rows[:first] {
		if table.separator == spaceSeparator {
			above.cells = spacedHeadings(above, table.width)
		}
		table.above = append(table.above, above.cells)
	}
	return table, nil
}

// isDamagedValue tells a list's first value, such as "n/a" or "about 5", from a
// heading or a unit: it stands right under the wanted heading.
func (q ColumnQuery) isDamagedValue(suspect, above row) bool {
	cell, heading := suspect.cells[0], above.cells[0]
	if len(suspect.cells) > 1 || above.line != suspect.line-1 || len(Words(heading)) > 2 || !q.fits(heading) {
		return false
	}
	return !q.fits(cell) && (strings.ContainsFunc(cell, unicode.IsDigit) || strings.ContainsAny(cell, "#/"))
}

// fits reports whether heading is the one named or, with none named, is hinted at.
func (q ColumnQuery) fits(heading string) bool {
	if q.Name != "" {
		return strings.EqualFold(heading, strings.TrimSpace(q.Name))
	}
	return slices.ContainsFunc(Words(heading), func(word string) bool { return slices.Contains(q.Hints, word) })
}

// typicalRow finds the first row that has values in the commonest set of
// columns, or -1 if no row has any.
func typicalRow(rows []row) int {
	firsts, counts := map[string]int{}, map[string]int{}
	typical, most := -1, 0
	for i, row := range rows {
		valued := valuedColumns(row.cells)
		if len(valued) == 0 {
			continue
		}
		shape := fmt.Sprint(valued)
		if counts[shape]++; counts[shape] == 1 {
			firsts[shape] = i
		}
		if counts[shape] >= most {
			typical, most = firsts[shape], counts[shape]
		}
	}
	return typical
}

// valuedColumns is generous about what a value is, so that a mistyped first
// value is reported rather than taken for a heading.
func valuedColumns(cells []string) []int {
	var columns []int
	for i, cell := range cells {
		_, err := strconv.ParseFloat(cell, 64) // for NaN and Inf
		if err == nil || startsLikeNumber(cell) && !isPhrase(cell) {
			columns = append(columns, i)
		}
	}
	return columns
}

func startsLikeNumber(cell string) bool {
	return LeadingDigits(strings.TrimLeft(cell, "+-.,")) > 0
}

// isPhrase tells a title such as "2027 heartbeats" from a value such as "12 ms".
func isPhrase(cell string) bool {
	return strings.Contains(cell, " ") && slices.ContainsFunc(Words(cell), func(word string) bool { return len(word) > 3 })
}

// Words splits a heading into its runs of letters, in lower case.
func Words(heading string) []string {
	return strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return !unicode.IsLetter(r) })
}

// choose returns the wanted column's index, and the header if there is one.
func (l layout) choose(query ColumnQuery) (index int, header []string, err error) {
	// A row of units or of group names may lie next to the header, so try each, from the data up.
	for _, cells := range slices.Backward(l.above) {
		short := filled(cells) < l.width && (header != nil || len(cells) == 1)
		if short || len(valuedColumns(cells)) > 0 {
			continue // a title, or a detail such as "Export time,2026-03-01"
		}
		matches := l.matches(cells, query)
		if len(matches) == 1 {
			return matches[0], cells, nil
		}
		if header == nil || len(matches) > 1 {
			header = cells
		}
		if len(matches) > 1 {
			break
		}
	}
	width := max(l.width, filled(header))
	index = l.valued[0]
	switch position, _ := strconv.Atoi(query.Name); {
	case position >= 1 && position <= width:
		index = position - 1
	case query.Name != "":
		return 0, nil, fmt.Errorf("--column %s does not name one column (%s)", Quote(query.Name), choices(header, width))
	case l.split:
		index++
	case len(l.valued) > 1:
		return 0, nil, fmt.Errorf("several columns hold values; choose one with --column (%s)", choices(header, width))
	}
	if index >= len(header) {
		header = nil
	}
	return index, header, nil
}

// matches returns the columns whose heading fits the query.
func (l layout) matches(header []string, query ColumnQuery) []int {
	var columns []int
	for i, heading := range header {
		if query.fits(heading) {
			columns = append(columns, i)
		}
	}
	if len(columns) > 1 {
		return slices.DeleteFunc(columns, func(i int) bool { return !slices.Contains(l.valued, i) })
	}
	return columns
}

// choices lists what --column accepts.
func choices(header []string, width int) string {
	const listed = 12
	var names []string
	for _, heading := range header[:min(filled(header), listed)] {
		names = append(names, Quote(heading)+", ")
	}
	if len(names) == 0 {
		return fmt.Sprintf("there is no header, so a number from 1 to %d", width)
	}
	return fmt.Sprintf("%sor a number from 1 to %d", strings.Join(names, ""), width)
}
