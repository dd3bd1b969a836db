package report

import (
	"fmt"
	"iter"
	"strings"
)

// Audience says which formats show a table.
type Audience uint8

// The audiences.
const (
	Everyone Audience = iota
	People            // the formats that are read: terminal, Markdown, HTML
	Programs          // the formats that are parsed: CSV, JSON, JSON Lines
)

// Table is a titled list of typed rows.
type Table struct {
	Name    string // snake_case: the key in JSON, and the argument of --table
	Title   string
	Data    Data
	Columns []Column
	Rows    Rows
	For     Audience
	// Shown is the most rows that people see; zero means 200. Programs get them all.
	Shown int
	// Total is the number of rows, if known, for the line that says the table was cut.
	Total int64
	// Closing, if set, returns the notes and warnings that are known only once every row
	// has streamed past. Formats then read the rows to their end, even those not shown.
	Closing func() []Block
}

// Column describes one cell of every row.
type Column struct {
	Key    string               // snake_case, with the unit as suffix
	Title  string               // for people, with the unit: "mean (ms)"
	Format func(float64) string // how people see floats; nil means Significant(4)
	For    Audience
}

// Row holds one cell per column.
type Row []Cell

// Rows yields a table's rows, or an error that ends them. A row is valid only
// until the next, so the iterator may reuse it. A renderer ranges over Rows at
// most once, and not at all when its format leaves the table out.
type Rows = iter.Seq2[Row, error]

// RowsOf yields row(item) for each item.
func RowsOf[T any](items []T, row func(T) Row) Rows {
	return func(yield func(Row, error) bool) {
		for _, item := range items {
			if !yield(row(item), nil) {
				return
			}
		}
	}
}

// Listed yields rows that are already built.
func Listed(rows ...Row) Rows {
	return RowsOf(rows, func(row Row) Row { return row })
}

func (a Audience) includes(reader Audience) bool { return a == Everyone || a == reader }

// view adapts the tables that still set Columns and Rows.
func (t *Table) view(reader Audience) ([]header, iter.Seq2[[]Cell, error]) {
	if t.Data != nil {
		return t.Data.view(reader)
	}
	var columns Columns[Row]
	for i, column := range t.Columns {
		if column.For.includes(reader) {
			columns.Add(column.Key, column.Title, func(row Row) Cell { return row[i] }).Format(column.Format)
		}
	}
	return columns.Stream(t.Rows).view(reader)
}

// dataTable returns the table called name, or the main one if name is empty.
func (r *Report) dataTable(name string) (*Table, error) {
	if name == "" {
		name = r.MainTable
	}
	var names []string
	for prefix, table := range blocksOf[*Table](r) {
		if !table.For.includes(Programs) {
			continue
		}
		if name == "" || strings.EqualFold(name, prefix+table.Name) {
			return table, nil
		}
		names = append(names, prefix+table.Name)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("this run of %s has no table; use --format json", r.Command)
	}
	return nil, fmt.Errorf("--table %q is not a table of this run (%s)", name, strings.Join(names, ", "))
}
