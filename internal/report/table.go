package report

import (
	"cmp"
	"fmt"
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
	Name  string // snake_case: the key in JSON, and the argument of --table
	Title string
	Data  Data // from Columns.Rows or Columns.Stream
	For   Audience
	// Shown is the most rows that a terminal shows without --details; zero means 200.
	// They start at the index FirstShown. HTML folds the others of a long table.
	Shown, FirstShown int
	// Total is the number of rows, if known, for the line that says the table was cut.
	Total int64
	// Closing, if set, returns the notes and warnings that are known only once every row
	// has streamed past. Formats then read the rows to their end, even those not shown.
	Closing func() []Block
}

// ShowLast makes the shown rows the last ones of the table's Total.
func (t *Table) ShowLast() { t.FirstShown = max(0, int(t.Total)-t.shown()) }

func (t *Table) shown() int { return cmp.Or(t.Shown, defaultShownRows) }

func (a Audience) includes(reader Audience) bool { return a == Everyone || a == reader }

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
