package keylist

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/internal/input"
)

// layout is where a table has its keys.
type layout struct {
	index, width int
	// header has no cells if the table has none. Rows above it are titles.
	header input.Row
}

func (l list) readColumn(column Column) error {
	table, err := l.Table(input.TableFormat{Separator: column.Separator, Exact: true})
	if err != nil || len(table.Head) == 0 {
		return err
	}
	// Keys may hold spaces, and under a lone heading anything else.
	if column.Separator == 0 && (table.Separator == input.Spaces || hasLoneHeading(table.Head, column.Name)) {
		if err := table.SplitAt(input.NoSeparator); err != nil {
			return err
		}
	}
	found, err := l.layoutOf(table.Head, column.Name)
	if err == nil && column.Separator == 0 {
		err = l.checkSeparator(table, found)
	}
	if err != nil {
		return err
	}
	l.counts.Reading = l.describe(found, table.Separator)
	return l.readRows(table, found)
}

func (l list) readRows(table *input.Table, found layout) error {
	var key []byte
	lastLine := 0
	for row, err := range table.Rows() {
		switch {
		case err != nil:
			return err
		case row.Line <= found.header.Line, found.width > 1 && isNoRecord(row, found.header):
			continue
		case len(row.Cells) <= found.index || len(row.Cells) == 1 && found.width > 1 || row.Filled() > found.width:
			return l.Errorf(row.Line, "%s does not split into the table's %d columns at a %s (mend the row, or give --separator)",
				input.Quote(row.Text), found.width, table.Separator.Name())
		case row.Cells[found.index] == "":
			l.counts.EmptyCells++
			continue
		}
		if key, lastLine = append(key[:0], row.Cells[found.index]...), row.Line; !l.emit(key) {
			return nil
		}
	}
	if found.width > 1 && totalLabel.Match(key) {
		return l.Errorf(lastLine, "%s in the last row may label a sum (delete the row or, if it is a key, move it up)", input.Quote(key))
	}
	return nil
}

var totalLabel = regexp.MustCompile(`(?i)^(grand )?total:?$`)

// isNoRecord reports whether a row is blank, Markdown's fence, or the header again, as in files that were joined.
func isNoRecord(row, header input.Row) bool {
	return strings.TrimPrefix(row.Text, "\ufeff") == header.Text ||
		len(row.Cells) == 1 && (strings.TrimSpace(row.Text) == "" || row.Text == "```")
}

func hasLoneHeading(rows []input.Row, name string) bool {
	first := rows[0]
	isHeader := func(row input.Row) bool {
		return slices.ContainsFunc(row.Cells, isKeyHeading) || len(headed(row, name)) > 0
	}
	return len(first.Cells) == 1 && isHeader(first) && (len(rows) == 1 || !isHeader(rows[1]))
}

// headed returns the indices of the cells that spell name, in any letter case.
func headed(row input.Row, name string) (indices []int) {
	for i, cell := range row.Cells {
		if strings.EqualFold(strings.TrimSpace(cell), strings.TrimSpace(name)) {
			indices = append(indices, i)
		}
	}
	return indices
}

// layoutOf finds the header and the named column in a table's first rows.
func (l list) layoutOf(rows []input.Row, name string) (layout, error) {
	typical, titles := rows[len(rows)/2], 0
	// A title fills fewer cells than a row, and is no single word with digits, as a key is.
	for rows[titles].Filled() < typical.Filled() && (strings.Contains(rows[titles].Text, " ") || !hasDigit(rows[titles].Text)) {
		titles++
	}
	number, err := strconv.Atoi(name)
	if err != nil {
		return l.layoutByHeading(rows, titles, name)
	}
	if number < 1 || number > len(typical.Cells) {
		return layout{}, l.Errorf(0, "--column %d is out of range (1 to %d; if the cells are not told apart, give --separator)", number, len(typical.Cells))
	}
	first, below := rows[titles], rows[titles+1:]
	hasNumber := slices.ContainsFunc(first.Cells, isNumber)
	switch {
	case !hasNumber && isHeader(first, below):
		return layout{index: number - 1, width: len(first.Cells), header: first}, nil
	case !hasNumber && words.MatchString(first.Cell(number-1)), isHeader(first, nil),
		len(below) > 0 && isHeader(below[0], nil) && !slices.ContainsFunc(below[0].Cells, isNumber):
		return layout{}, l.Errorf(first.Line, "%s may be a header, a title or data: give --column the keys' heading, adding a header as the first line if there is none", input.Quote(first.Text))
	}
	return layout{index: number - 1, width: len(typical.Cells)}, nil
}

// isHeader reports whether a row has a usual heading of keys, or a word above a column of numbers.
func isHeader(row input.Row, below []input.Row) bool {
	for i, cell := range row.Cells {
		notNumber := func(next input.Row) bool { return !isNumber(next.Cell(i)) }
		if isKeyHeading(cell) || cell != "" && len(below) > 0 && !slices.ContainsFunc(below, notNumber) {
			return true
		}
	}
	return false
}

func isNumber(cell string) bool { return input.IsNumber(strings.TrimSpace(cell)) }

// layoutByHeading takes for the header the lowest row with name among the titles and the row below them.
func (l list) layoutByHeading(rows []input.Row, titles int, name string) (layout, error) {
	for _, row := range slices.Backward(rows[:titles+1]) {
		switch indices := headed(row, name); len(indices) {
		case 0:
		case 1:
			return layout{index: indices[0], width: len(row.Cells), header: row}, nil
		default:
			return layout{}, l.Errorf(row.Line, "columns %d and %d are both headed %s (give --column a number)", indices[0]+1, indices[1]+1, input.Quote(name))
		}
	}
	if at := slices.IndexFunc(rows, func(row input.Row) bool { return len(headed(row, name)) > 0 }); at >= 0 {
		return layout{}, l.Errorf(rows[titles].Line, "%s could be data, yet stands above the header on line %d (move it, or delete it)", input.Quote(rows[titles].Text), rows[at].Line)
	}
	return layout{}, l.Errorf(rows[titles].Line, "no column is headed %s: this row has %s (give --column a heading, a number or %s; or give --separator)",
		input.Quote(name), input.QuoteSome(rows[titles].Cells), WholeLine)
}

// checkSeparator refuses a separator that dsx chose, if the keys would then hold padding or another column.
func (l list) checkSeparator(table *input.Table, found layout) error {
	typical := table.Head[len(table.Head)/2]
	if table.Separator == input.Bar && strings.Contains(typical.Text, " |") {
		return l.Errorf(typical.Line, "%s is padded to line up, so its keys' exact text is unknown (export the table as CSV)", input.Quote(typical.Text))
	}
	if found.header.Cells != nil && (found.width > 1 || isKeyHeading(found.header.Cells[0])) {
		return nil
	}
	for _, other := range []input.Separator{input.Semicolon, input.Comma, input.Spaces} {
		if _, splits := head(table.Head).splitsAt(other); splits && other != table.Separator && (other != input.Spaces || found.width == 1) {
			return l.Errorf(typical.Line, "it is unclear what separates the cells of %s: give --separator %s or --separator %s",
				input.Quote(typical.Text), table.Separator.Name(), other.Name())
		}
	}
	return nil
}

func (l list) describe(found layout, separator input.Separator) string {
	text := fmt.Sprintf("The keys of %s are column %d", l.Name, found.index+1)
	if found.header.Cells == nil {
		text += " from the first row on, since there is no header"
	} else {
		text += fmt.Sprintf(", headed %s on line %d", input.Quote(found.header.Cell(found.index)), found.header.Line)
	}
	if found.header.Line > 1 {
		text += " (the lines above are passed over)"
	}
	if found.width > 1 {
		text += fmt.Sprintf(". The separator is the %s, and a row counts once, whatever its other cells say", separator.Name())
	}
	return text + "."
}
