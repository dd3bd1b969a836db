package servers

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"example.com/dsx/internal/input"
)

var (
	// zeroFraction is how a spreadsheet may end a whole number. Three zeros could be thousands.
	zeroFraction = regexp.MustCompile(`([.,]00?|([.,]0+)?E\+00)$`)
	totalLabel   = regexp.MustCompile(`(?i)^((grand )?total|sum):?$`)
	longNumber   = regexp.MustCompile(`^[-+]?\d{10,}$`)
)

// maxTitles is the most lines that may stand above a header.
const maxTitles = 20

// readTable reads servers with weights, or tokens with their nodes, with or without a header.
func (r *reader) readTable(ctx context.Context) error {
	table, rows, err := r.tableRows(ctx)
	if err != nil || len(rows) == 0 {
		return err
	}
	if last := rows[len(rows)-1]; len(last.Cells) > 1 && totalLabel.MatchString(last.Cells[0]) {
		return r.source.Errorf(last.Line, "%s could be a sum or a server (delete the row or, if it is a server, move it up)", input.Quote(last.Text))
	}
	at := headerAt(rows, table.Separator)
	if at < 0 {
		if layout, found := tokenLayout(rows[0]); found {
			return r.readRows(layout, 2, rows)
		}
		if err := r.checkComments(table.HeadComments); err != nil {
			return err
		}
		return r.readList(rows, table.Separator, false)
	}
	header, body := rows[at], rows[at+1:]
	if isLoneHeading(header, table.Separator) {
		err = r.readUnderHeading(header, body, table.Separator)
	} else {
		err = r.readHeaded(header, body)
	}
	if err != nil {
		return err
	}
	for _, above := range rows[:at] {
		if !r.isTitle(above) {
			return r.source.Errorf(above.Line, "%s could be a server, yet stands above the header (move it below, or start it with #)", input.Quote(above.Text))
		}
		r.passOver("lines above the header")
	}
	return nil
}

// tableRows returns the rows without their remarks, the dashes of a typed list, and empty cells at the end.
func (r *reader) tableRows(ctx context.Context) (*input.Table, []input.Row, error) {
	for i, l := range r.lines {
		switch {
		case l.text == "", strings.Count(l.text, `"`)%2 == 1: // the # may be a heading, or in a quoted cell
		case strings.HasPrefix(l.raw, "\t") && strings.Contains(l.text, "\t"): // the first cell is empty
			r.lines[i].raw = "\t" + l.text
		default:
			r.lines[i].raw = strings.TrimPrefix(l.text, "- ")
		}
	}
	file, err := input.String(r.source.Name, joinLines(r.lines)).Open(ctx, 0)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	table, err := file.Table(input.TableFormat{})
	if err != nil {
		return nil, nil, err
	}
	rows := make([]input.Row, 0, len(r.lines))
	for row, err := range table.Rows() {
		if err != nil {
			return nil, nil, err
		}
		row.Cells = slices.Clone(row.Cells[:row.Filled()])
		rows = append(rows, row)
	}
	return table, rows, nil
}

// headerAt returns the index of the header, or -1.
func headerAt(rows []input.Row, separator input.Separator) int {
	for at, row := range rows[:min(len(rows), maxTitles+1)] {
		below := rows[at+1:]
		switch {
		case !isHeader(row):
		case len(below) > 0 && len(below[0].Cells) > 1 && isHeader(below[0]) && below[0].Text != row.Text: // a title such as "Servers"
		case isLoneHeading(row, separator):
			// Below a server, a lone "server" is another.
			if at == 0 || isProse(rows[at-1].Text) || label.MatchString(rows[at-1].Text) {
				return at
			}
		case separator != input.Spaces || len(slices.DeleteFunc(slices.Clone(row.Cells), isUnknownHeading)) > 1:
			return at
		case slices.ContainsFunc(below, func(next input.Row) bool { return len(next.Cells) == len(row.Cells) }) && !isUnknownHeading(row.Cells[0]):
			return at // unlike a title such as "Cache servers"
		}
	}
	return -1
}

func isHeader(row input.Row) bool {
	return slices.ContainsFunc(row.Cells, isNameHeading) && !slices.ContainsFunc(row.Cells, wholeNumber.MatchString)
}

// isLoneHeading reports whether a header has one column, whose heading may be two words.
func isLoneHeading(header input.Row, separator input.Separator) bool {
	return len(header.Cells) == 1 || separator == input.Spaces && strings.Count(header.Text, " ") == 1 && isNameHeading(header.Text)
}

func (r *reader) readHeaded(header input.Row, rows []input.Row) error {
	layout, err := r.layoutOf(header)
	if err != nil {
		return err
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row input.Row) bool { return slices.Equal(row.Cells, header.Cells) })
	if err := r.readRows(layout, len(header.Cells), rows); err != nil {
		return err
	}
	return r.checkUnused(layout, header, rows)
}

// tokenLayout recognises a token and a node, in either order, without a header.
func tokenLayout(first input.Row) (layout columns, found bool) {
	switch {
	case len(first.Cells) != 2:
		return nil, false
	case longNumber.MatchString(first.Cells[1]), floatNumber.MatchString(first.Cells[1]) && len(first.Cells[1]) > len("1e4"):
		return columns{nameColumn: 0, tokenColumn: 1}, true
	}
	return columns{tokenColumn: 0, nameColumn: 1}, longNumber.MatchString(first.Cells[0]) || floatNumber.MatchString(first.Cells[0])
}

func (r *reader) readRows(layout columns, width int, rows []input.Row) error {
	var datacenter string
	for _, row := range rows {
		if len(row.Cells) > width {
			return r.source.Errorf(row.Line, "%s has %d cells where the table has %d columns", input.Quote(row.Text), len(row.Cells), width)
		}
		name, err := r.nameIn(layout, row)
		if err != nil {
			return err
		}
		if layout.has(weightColumn) && layout.cell(row, weightColumn) == "" {
			r.passOver("empty weights, taken as 1")
		}
		if layout.has(tokenColumn) {
			err = r.tokenRow(layout, row, name, &datacenter)
		} else {
			err = r.addWeighted(row.Line, name, layout.cell(row, weightColumn))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// nameIn returns a row's server, with its port if a column gives one.
func (r *reader) nameIn(layout columns, row input.Row) (string, error) {
	name, port := layout.cell(row, nameColumn), zeroFraction.ReplaceAllString(layout.cell(row, portColumn), "")
	switch {
	case port == "" || name == "" || strings.HasSuffix(name, ":"+port) && strings.Count(name, ":") == 1:
		return name, nil
	case !input.AllDigits(port):
		return "", r.source.Errorf(row.Line, "%s is not a port (a whole number)", input.Quote(port))
	case strings.Count(name, ":") == 1:
		return "", r.source.Errorf(row.Line, "%s has a port, and its row gives another, %s (keep one)", input.Quote(name), port)
	}
	return name + ":" + port, nil
}

func (r *reader) tokenRow(layout columns, row input.Row, name string, datacenter *string) error {
	if err := r.oneDatacenter(row.Line, datacenter, layout.cell(row, datacenterColumn)); err != nil {
		return err
	}
	if err := r.checkNotMoving(row.Line, name, layout.cell(row, stateColumn)); err != nil {
		return err
	}
	return r.addToken(row.Line, name, layout.cell(row, rackColumn), layout.cell(row, tokenColumn))
}

func (r *reader) addWeighted(number int, name, weightText string) (err error) {
	weight := 1
	if weightText != "" {
		if weight, err = r.weight(number, zeroFraction.ReplaceAllString(weightText, "")); err != nil {
			return err
		}
	}
	return r.add(number, Server{Name: name, Weight: weight})
}
