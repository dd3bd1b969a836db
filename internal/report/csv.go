package report

import (
	"bufio"
	"encoding/csv"
	"strconv"
	"strings"
)

func writeCSV(w *bufio.Writer, r *Report, options Options) error {
	table, err := r.dataTable(options.Table)
	if err != nil {
		return err
	}
	columns, rows := table.Data.view(Programs)
	out, record := csv.NewWriter(w), make([]string, len(columns))
	for i, column := range columns {
		record[i] = column.key
	}
	if err := out.Write(record); err != nil {
		return err
	}
	for row, err := range rows {
		if err != nil {
			return err
		}
		for i := range row {
			record[i] = row[i].csvField()
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// csvField puts an apostrophe before text that a spreadsheet would run as a formula.
func (c *Cell) csvField() string {
	field := c.plainText()
	if !c.isNumber() && startsFormula(field) {
		return "'" + field
	}
	return field
}

func startsFormula(field string) bool {
	for _, r := range field {
		switch r {
		case ' ':
		case '=', '+', '-', '@', '\t', '\r', '\n':
			return true
		default:
			return false
		}
	}
	return false
}

// plainText separates the items of a list with semicolons.
func (c *Cell) plainText() string {
	switch c.kind() {
	case kindText:
		return c.text
	case kindBool:
		return strconv.FormatBool(c.bits == 1)
	case kindList:
		if len(c.form.list) == 1 {
			return c.form.list[0].plainText()
		}
		items := make([]string, 0, 8) // a constant capacity keeps short lists off the heap
		for i := range c.form.list {
			items = append(items, c.form.list[i].plainText())
		}
		return strings.Join(items, ";")
	default:
		return string(c.appendScalar(make([]byte, 0, 32)))
	}
}
