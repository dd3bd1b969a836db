package report

import (
	"bufio"
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// writeCSV spells rows as encoding/csv does, but appends cells to one buffer,
// since a table may stream many millions of them.
func writeCSV(w *bufio.Writer, r *Report, options Options) error {
	table, err := r.dataTable(options.Table)
	if err != nil {
		return err
	}
	columns, rows := table.view(Programs)
	keys := make([]string, len(columns))
	for i, column := range columns {
		keys[i] = column.key // snake_case needs no quotes
	}
	w.WriteString(strings.Join(keys, ",") + "\n")
	for row, err := range rows {
		if err != nil {
			return err
		}
		line := w.AvailableBuffer()
		for i := range row {
			if i > 0 {
				line = append(line, ',')
			}
			line = row[i].appendCSV(line)
		}
		if _, err := w.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}

// csvSpecial marks the bytes that put a field in quotes.
var csvSpecial = [256]bool{',': true, '"': true, '\r': true, '\n': true}

func (c *Cell) appendCSV(buf []byte) []byte {
	switch {
	case c.kind == kindText && isBareCSV(c.text):
		return append(buf, c.text...)
	case c.kind == kindList && len(c.list) == 1 && c.list[0].kind == kindText:
		return c.list[0].appendCSV(buf)
	case c.kind != kindText && c.kind != kindList:
		return c.appendScalar(buf)
	}
	start := len(buf)
	buf = c.appendPlain(buf)
	if isBareCSV(buf[start:]) {
		return buf
	}
	return appendGuardedCSV(buf[:start], bytes.Clone(buf[start:]))
}

// isBareCSV is a quick test that most fields pass, and none that needs quotes or a guard.
func isBareCSV[T string | []byte](field T) bool {
	for i := range len(field) {
		if csvSpecial[field[i]] {
			return false
		}
	}
	if len(field) == 0 {
		return true
	}
	first := field[0]
	return 'a' <= first|0x20 && first|0x20 <= 'z' || '/' <= first && first <= '9'
}

// appendGuardedCSV keeps text from running as a formula when a spreadsheet opens
// the file, and quotes it where a reader could split or trim it.
func appendGuardedCSV(buf, field []byte) []byte {
	if first := bytes.TrimLeft(field, " "); len(first) > 0 && strings.IndexByte("=+-@\t\r\n", first[0]) >= 0 {
		field = append([]byte{'\''}, field...)
	}
	first, _ := utf8.DecodeRune(field)
	const endOfData = `\.` // to PostgreSQL
	if !unicode.IsSpace(first) && !bytes.ContainsAny(field, ",\"\r\n") && string(field) != endOfData {
		return append(buf, field...)
	}
	return append(append(append(buf, '"'), bytes.ReplaceAll(field, []byte(`"`), []byte(`""`))...), '"')
}

func (c *Cell) appendPlain(buf []byte) []byte {
	switch c.kind {
	case kindText:
		return append(buf, c.text...)
	case kindList:
		for i := range c.list {
			if i > 0 {
				buf = append(buf, ';')
			}
			buf = c.list[i].appendPlain(buf)
		}
		return buf
	default:
		return c.appendScalar(buf)
	}
}
