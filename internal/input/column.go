package input

import (
	"fmt"
	"regexp"

	"golang.org/x/text/unicode/norm"
)

// ColumnQuery says which column of a table to read. Messages name the flags
// --column, --decimal and --where, which a command binds to Name, Decimal and Where.
type ColumnQuery struct {
	// Name is a heading in any letter case, or a position from 1. Without it the
	// column is the one that Hints picks out, or else the only one with values.
	Name    string
	Decimal DecimalMark
	Where   []Condition
	// Series, if set, refuses a table that mixes several series, unless Where settles it. It
	// matches the headings that tell them apart, reduced to their letters in lower case.
	Series *regexp.Regexp
	// Hints are lower-case words that the wanted heading is likely to contain.
	Hints []string
	// Accepts, if set, recognises the values that are not numbers with or without a unit, such as dates.
	// One that has a space in it may be split there, between the column and the one before it.
	Accepts func(text string) bool
	// What names a value for messages, with what is allowed: "a time (seconds)".
	What string
	// Limit is the most values that the column may hold.
	Limit int
}

func (q ColumnQuery) composed() ColumnQuery {
	where := make([]Condition, len(q.Where))
	for i, condition := range q.Where {
		where[i] = Condition{Column: norm.NFC.String(condition.Column), Value: norm.NFC.String(condition.Value)}
	}
	q.Name, q.Where = norm.NFC.String(q.Name), where
	return q
}

// RowNumbers matches the heading of a column that only counts the rows.
var RowNumbers = regexp.MustCompile(`(?i)^(#|n|no\.?|num|number|id|index|row|count|(icmp_)?seq(uence)?[_ ]?(no|num|number)?)$`)

// Column is one column of a table. The caller parses its cells, numbers by way of Decimal.Plain.
type Column struct {
	Heading string // empty if the table has no header
	Cells   *Cells // at least one
	Decimal DecimalMark
	Guessed bool // picked from several columns, though no heading or position called for it
	// What was passed over, apart from blank rows and the header.
	Titles, Comments, Empty int
}

// Skipped counts the lines of one kind that were passed over.
type Skipped struct {
	Kind  string // a noun phrase, in the singular
	Count int
}

// Skipped lists what was passed over, with any count of 0.
func (c Column) Skipped() []Skipped {
	return []Skipped{{"title line", c.Titles}, {"comment line", c.Comments}, {"empty cell", c.Empty}}
}

// Column reads one column from the whole file. The table may have commas, semicolons, tabs or spaces, quotes,
// comment lines, a header and a title above it; a list of values, one a line, is a table too.
func (t *Reader) Column(query ColumnQuery) (Column, error) {
	text, query := &tableText{stream: t}, query.composed()
	top, err := text.top()
	if err != nil {
		return Column{}, err
	}
	table, err := t.layoutOf(top, query)
	if err != nil {
		return Column{}, err
	}
	index, header, err := table.choose(query)
	if err != nil {
		return Column{}, t.Errorf(0, "%w", err)
	}
	sieve, err := table.newSieve(header, index, query)
	if err != nil {
		return Column{}, t.Errorf(0, "%w", err)
	}
	column, split := table.emptyColumn(index, header, query), false
	for row, err := range t.rows(text, table.separator, query) {
		if err != nil {
			return Column{}, err
		}
		if row.line < table.firstLine {
			continue
		}
		switch err := table.checkWidth(row.cells, header); {
		case err != nil:
			return Column{}, t.Errorf(row.line, "%w", err)
		case !sieve.keeps(row.cells):
		case cellAt(row.cells, index) == "":
			column.Empty++
		case column.Cells.Len() == query.Limit:
			return Column{}, t.Errorf(row.line, "the file holds more than the limit of %d values", query.Limit)
		default:
			if column.Cells.Len() == 0 {
				split = query.endsSplitValue(row.cells, index)
			}
			if split {
				row.cells[index] = row.cells[index-1] + " " + row.cells[index]
			}
			column.Cells.add(Cell{Line: row.line, Text: row.cells[index]})
		}
	}
	column.Comments = text.comments
	switch err := sieve.check(); {
	case err != nil:
		return Column{}, t.Errorf(0, "%w", err)
	case column.Cells.Len() == 0 && len(query.Where) > 0:
		return Column{}, t.Errorf(0, "no row that meets every --where has %s", query.What)
	case column.Cells.Len() == 0:
		return Column{}, t.Errorf(0, "column %d is empty; each row needs %s", index+1, query.What)
	case column.Decimal == 0:
		column.Decimal, err = t.decimalMarkOf(column.Cells, table.separator)
		return column, err
	}
	return column, nil
}

// emptyColumn has what the rows above the data tell about the column at index.
func (l layout) emptyColumn(index int, header []string, query ColumnQuery) Column {
	column := Column{Cells: new(Cells), Decimal: query.Decimal, Titles: len(l.above)}
	if header != nil {
		column.Heading = header[index]
		column.Titles--
		if unit := cellAt(l.above[len(l.above)-1], index); unit != column.Heading && suffix.MatchString(unit) {
			column.Heading += " " + unit // from a row of units under the header
			column.Titles--
		}
	}
	column.Guessed = query.Name == "" && l.width > 1 && !query.fits(column.Heading)
	return column
}

// checkWidth refuses a row whose cells may lie in the wrong columns.
func (l *layout) checkWidth(cells, header []string) error {
	switch spaced := l.separator == spaceSeparator; {
	case spaced && len(l.valued) > 1 && len(cells) < l.width:
		return fmt.Errorf("the row has only %d of %d cells, and spaces do not show which is missing; fill it in, or use commas", len(cells), l.width)
	case !spaced && header != nil && filled(cells) > len(header):
		return fmt.Errorf("the row has %d cells but the header has %d; put quotes around a value that holds %q", filled(cells), len(header), string(l.separator))
	}
	return nil
}
