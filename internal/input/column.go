package input

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// ColumnOptions say how to read what is ambiguous in a table. Each may be zero. Messages name them as the flags
// --column, --where, --unit, --decimal and --separator.
type ColumnOptions struct {
	Column    string // a heading in any letter case, or a position from 1
	Where     []Condition
	Unit      time.Duration // of bare numbers
	Decimal   DecimalMark
	Separator Separator
}

// ForTable reports whether the options ask for something that only a table has, or for another unit than usual.
func (o ColumnOptions) ForTable(usual time.Duration) bool {
	return o.Column != "" || len(o.Where) > 0 || o.Separator != 0 || o.Unit != 0 && o.Unit != usual
}

// Quantity describes what a command looks for in a table.
type Quantity struct {
	// Name is what messages call one value, with what is allowed: "a time (seconds)".
	Name string
	// Rate says how well a heading, split by [Words], fits the quantity.
	Rate func(words []string) Fit
	// Allows, if set, tests whether a column with this heading and these first values could be of the quantity.
	Allows func(words, values []string) bool
	// Series matches the headings that tell several series apart, reduced to their letters in
	// lower case. A table that mixes series is refused, unless --where selects one.
	Series *regexp.Regexp
	// IsDate, if set, recognises a date with its time of day, which may be spread over several cells.
	IsDate func(text string) bool
	// Limit is the most values that the column may hold.
	Limit int
}

// columnQuery is all that decides which cells of a table are read.
type columnQuery struct {
	ColumnOptions
	Quantity
}

func (q columnQuery) isValue(text string) bool {
	number, _ := CutUnit(text)
	return IsNumber(number) || q.IsDate != nil && q.IsDate(text)
}

func (q columnQuery) namesSeries(heading string) bool {
	return q.Series.MatchString(strings.Join(Words(heading), ""))
}

// Column is one column of a table.
type Column struct {
	Source
	Position int    // from 1
	Heading  string // empty if the table has no header
	Cells    *Cells // at least one
	Decimal  DecimalMark
	// Unnamed says that it was taken for being the only one with values, though the table has others.
	Unnamed bool
	// What was passed over, apart from blank rows and the header.
	Titles, Comments, Empty int

	what     string
	flagUnit time.Duration
	preamble []string // the titles and the first comments, which may name a unit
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

// Column reads one column from the whole file, which is a [Table]: it may have a header, and
// titles above that. A list of values, one a line, is a table too.
func (r *Reader) Column(options ColumnOptions, quantity Quantity) (Column, error) {
	query := columnQuery{options, quantity}
	table, err := r.Table(TableFormat{Separator: options.Separator})
	switch {
	case err != nil:
	case len(table.Head) == 0:
		err = r.Errorf(0, "the file is empty; each line needs %s", quantity.Name)
	case options.Separator == 0:
		err = query.resolveSeparator(table)
	}
	if err != nil {
		return Column{}, err
	}
	l, err := query.layoutOf(table)
	if err != nil {
		return Column{}, err
	}
	column := Column{
		Source: r.Source, Position: l.wanted + 1, Heading: l.heading(l.wanted), Cells: new(Cells), Decimal: options.Decimal,
		Unnamed: options.Column == "" && l.width > 1 && query.Rate(Words(l.heading(l.wanted))) < Likely,
		Titles:  len(l.titles), what: quantity.Name, flagUnit: options.Unit, preamble: slices.Concat(l.titles, table.HeadComments),
	}
	if err := column.fill(table, l, query); err != nil {
		return Column{}, err
	}
	switch column.Comments = table.Comments; {
	case column.Cells.Len() == 0 && len(options.Where) > 0:
		err = r.Errorf(0, "no row that meets every --where has %s", quantity.Name)
	case column.Cells.Len() == 0:
		err = r.Errorf(0, "column %d is empty; each row needs %s", column.Position, quantity.Name)
	case column.Decimal == 0:
		column.Decimal, err = r.decimalMarkOf(column.Cells, table.Separator)
	}
	return column, err
}

// fill reads the column's cells from the rows that meet every condition.
func (c *Column) fill(table *Table, l layout, query columnQuery) error {
	filter, err := l.newFilter(query)
	if err != nil {
		return c.Errorf(0, "%w", err)
	}
	units := l.columnOfUnits()
	for row, err := range table.Rows() {
		if err != nil {
			return err
		}
		if row.Line < l.firstLine {
			continue
		}
		row = l.joined(row)
		switch err := l.checkWidth(row); {
		case err != nil:
			return c.Errorf(row.Line, "%w", err)
		case !filter.keeps(row):
		case row.Cell(l.wanted) == "":
			c.Empty++
		case isSummary(row) && !isSummary(l.data[0]):
			return c.Errorf(row.Line, "%s seems to sum up the other rows; delete it, or start it with #", Quote(strings.TrimSpace(row.Text)))
		case c.Cells.Len() == query.Limit:
			return c.Errorf(row.Line, "the file holds more than the limit of %d values", query.Limit)
		case units >= 0:
			c.Cells.add(Cell{Line: row.Line, Text: strings.TrimSpace(row.Cells[l.wanted] + " " + row.Cell(units))})
		default:
			c.Cells.add(Cell{Line: row.Line, Text: row.Cells[l.wanted]})
		}
	}
	if err := filter.check(); err != nil {
		return c.Errorf(0, "%w", err)
	}
	return nil
}

// summaryWords label the rows that people add under a spreadsheet's data.
var summaryWords = strings.Fields("total sum count average avg mean median min minimum max maximum stdev stddev soma média summe mittelwert")

func isSummary(row Row) bool {
	return !startsLikeNumber(row.Cells[0]) && slices.Contains(summaryWords, strings.ToLower(strings.TrimRight(row.Cells[0], ":")))
}

// checkWidth refuses a row whose cells may lie in the wrong columns.
func (l *layout) checkWidth(row Row) error {
	positional := l.separator == Spaces || l.header.Cells == nil // nothing but the other rows shows the columns
	switch cells := len(row.Cells); {
	case !positional && row.Filled() > len(l.header.Cells):
		return fmt.Errorf("the row has %d cells but the header has %d; put quotes around a value that holds %q, or give --separator",
			row.Filled(), len(l.header.Cells), string(l.separator))
	case cells == l.width:
	case l.width == 1 && l.separator == Spaces && startsLikeNumber(row.Cells[0]):
		return fmt.Errorf("%s has more than the one value of other lines; put # before a remark", Quote(strings.TrimSpace(row.Text)))
	case !strings.ContainsAny(row.Text, digits) && (l.wanted > 0 || cells < l.width): // no value is lost
	case cells == 1 && l.wanted > 0 && AllDigits(row.Cells[0]) && rowNumbers.MatchString(l.heading(0)):
	case cells <= l.wanted, positional && (cells > l.width || l.separator == Spaces) && !slices.Equal(valuedColumns(row), l.valued):
		return fmt.Errorf("%s has another number of cells (%d) than other rows (%d), with --separator %s; correct it, or start it with # if it is no data",
			Quote(strings.TrimSpace(row.Text)), cells, l.width, l.separator.Name())
	}
	return nil
}
