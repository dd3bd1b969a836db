package report

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"example.com/dsx/internal/report/text"
)

const (
	defaultShownRows = 200
	// maxBriefRunes cuts a cell that would otherwise fill the terminal.
	maxBriefRunes = 400
	// A table for people ends at the first of these limits, so that a page still opens.
	maxReadableRows  = 100_000
	maxReadableBytes = 32 << 20
)

// readableTable is a table as people see it, before any format's own escaping.
type readableTable struct {
	title   string
	header  []string
	numeric []bool // per column: align right
	rows    [][]string
	// shown and firstShown are the table's, with firstShown as an index into rows.
	shown, firstShown int
	cut               string // says that rows were left out, if any were
	// isBrief says that the full form has more rows, or more in a cell.
	isBrief bool
}

// readable returns the table in full or, for a terminal without --details, in brief.
func (t *Table) readable(prefix string, brief bool) (readableTable, error) {
	columns, rows := t.Data.view(People)
	view := readableTable{title: text.Printable(t.Title), numeric: make([]bool, len(columns)), shown: t.shown()}
	for _, column := range columns {
		view.header = append(view.header, text.Printable(column.title))
	}
	limit := maxReadableRows
	if brief {
		limit = view.shown
	}
	first := max(0, t.FirstShown+view.shown-limit) // the shown rows are never the ones left out
	view.firstShown = t.FirstShown - first
	seen, bytes := 0, 0
	for row, err := range rows {
		if err != nil {
			return readableTable{}, err
		}
		if seen++; seen <= first {
			continue
		}
		if len(view.rows) < limit && bytes < maxReadableBytes {
			bytes += view.addRow(row, columns, brief)
		} else if t.Closing == nil {
			break
		}
	}
	if seen > len(view.rows) {
		view.cut, view.isBrief = t.cutNotice(prefix, first, len(view.rows)), brief
	}
	return view, nil
}

// addRow returns the size of the row's text.
func (view *readableTable) addRow(row []Cell, columns []header, brief bool) (bytes int) {
	cells := make([]string, len(row))
	for i, cell := range row {
		spelt := cell.readable(columns[i].format)
		if brief {
			whole := spelt
			if cell.form != nil {
				spelt = cmp.Or(cell.form.brief, whole)
			}
			spelt = text.Shorten(spelt, maxBriefRunes)
			view.isBrief = view.isBrief || spelt != whole
		}
		cells[i], view.numeric[i] = text.Printable(spelt), view.numeric[i] || cell.isNumber()
		bytes += len(cells[i])
	}
	view.rows = append(view.rows, cells)
	return bytes
}

func (t *Table) cutNotice(prefix string, first, shown int) string {
	notice := "The first " + Plural(shown, "row")
	if first > 0 {
		notice = fmt.Sprintf("Rows %s to %s", Count(first+1), Count(first+shown))
	}
	if t.Total > 0 {
		notice += " of " + Count(t.Total)
	}
	if !t.For.includes(Programs) {
		return notice + "."
	}
	return fmt.Sprintf("%s; --format csv --table %s gives them all.", notice, prefix+t.Name)
}

func (c Cell) readable(format func(float64) string) string {
	if c.form != nil && c.form.shown != "" {
		return c.form.shown
	}
	switch c.kind() {
	case kindInt, kindUint:
		return groupThousands(string(c.appendScalar(nil)))
	case kindFloat:
		if format == nil {
			format = Significant(4)
		}
		return format(math.Float64frombits(c.bits))
	case kindBool:
		if c.bits == 1 {
			return "yes"
		}
		return "no"
	case kindText:
		return c.text
	case kindList:
		return c.readableList(format)
	default:
		return noValue
	}
}

// readableList shows numbers as a vector, [1 0 2], and anything else as "a, b".
func (c Cell) readableList(format func(float64) string) string {
	if len(c.form.list) == 0 {
		return noValue
	}
	items := make([]string, len(c.form.list))
	for i, item := range c.form.list {
		items[i] = item.readable(format)
	}
	if c.form.list[0].isNumber() {
		return "[" + strings.Join(items, " ") + "]"
	}
	return strings.Join(items, ", ")
}
