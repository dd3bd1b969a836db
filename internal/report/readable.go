package report

import (
	"fmt"
	"math"
	"strings"

	"example.com/dsx/internal/report/text"
)

const (
	defaultShownRows = 200
	// maxShownRunes cuts a cell that would otherwise make its table unreadable.
	maxShownRunes = 400
)

// readableTable is a table as people see it, before any format's own escaping.
type readableTable struct {
	title   string
	header  []string
	numeric []bool // per column: align right
	rows    [][]string
	cut     string // says that rows were left out, if any were
}

func (t *Table) readable(prefix string) (readableTable, error) {
	columns, rows := t.Data.view(People)
	view := readableTable{title: text.Printable(t.Title), numeric: make([]bool, len(columns))}
	for _, column := range columns {
		view.header = append(view.header, text.Printable(column.title))
	}
	limit := t.Shown
	if limit == 0 {
		limit = defaultShownRows
	}
	for row, err := range rows {
		if err != nil {
			return readableTable{}, err
		}
		if len(view.rows) == limit {
			if view.cut == "" {
				view.cut = t.cutNotice(prefix, limit)
			}
			if t.Closing == nil {
				break
			}
			continue
		}
		cells := make([]string, len(columns))
		for i, column := range columns {
			cells[i] = text.Printable(text.Shorten(row[i].readable(column.format), maxShownRunes))
			view.numeric[i] = view.numeric[i] || row[i].isNumber()
		}
		view.rows = append(view.rows, cells)
	}
	return view, nil
}

func (t *Table) cutNotice(prefix string, shown int) string {
	notice := "The first " + Plural(shown, "row")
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
