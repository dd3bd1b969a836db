package servers

import (
	"regexp"
	"slices"
	"strings"

	"example.com/dsx/internal/input"
)

// role is what a column holds.
type role int

const (
	nameColumn role = iota
	portColumn
	weightColumn
	tokenColumn
	rackColumn
	datacenterColumn
	stateColumn
)

// headings match a column's heading, reduced to its letters in lower case.
var headings = []*regexp.Regexp{
	nameColumn:       regexp.MustCompile(`^((server|node|host|machine)(s|name|address)?|name|address|ip(address)?|endpoint|peer|backend|servidor(es)?|nome|nó)$`),
	portColumn:       regexp.MustCompile(`^porta?$`),
	weightColumn:     regexp.MustCompile(`^(weights?|peso)$`),
	tokenColumn:      regexp.MustCompile(`^tokens?$`),
	rackColumn:       regexp.MustCompile(`^rack$`),
	datacenterColumn: regexp.MustCompile(`^(dc|datacent(er|re))$`),
	stateColumn:      regexp.MustCompile(`^state$`),
}

var (
	// labelHeading matches the headings of numbers that only label a row. A row number may have no heading.
	labelHeading = regexp.MustCompile(`^((server|node|host)?(id|no|nr)|index|row|line|rack|dc|datacent(er|re)|zone|az|version)$`)
	poolHeading  = regexp.MustCompile(`^(pool|upstream|cluster|env(ironment)?)(name)?$`)
	// membershipHeading matches a column that could say which servers are on the ring, and offValue a cell that could take one off.
	membershipHeading = regexp.MustCompile(`^(is)?(enabled?|disabled?|active|up|down|backup|online|health(y)?|state|status|role)$|` + poolHeading.String())
	offValue          = regexp.MustCompile(`(?i)^(down|backup|disabled|inactive|offline|drain(ed|ing)?|removed|retired|decommissioned|spare|standby)$`)
	// amount matches a number with an optional unit: 2, 1.5, 50%, 64 GB, 2x.
	amount = regexp.MustCompile(`^\d+([.,]\d+)?([eE]\+?\d+)?\s*(%|[xX]|[kKMGT]i?B?)?$`)
)

// columns says where each role is in a row.
type columns map[role]int

func (c columns) has(r role) bool {
	_, found := c[r]
	return found
}

func (c columns) cell(of input.Row, r role) string {
	if at, found := c[r]; found {
		return of.Cell(at)
	}
	return ""
}

func letters(heading string) string { return strings.Join(input.Words(heading), "") }

// roleOf returns the role that a heading names, or -1.
func roleOf(cell string) role {
	if strings.ContainsAny(cell, "0123456789.=") { // node1 and 10.0.0.1.ip are names, though their letters spell a heading
		return -1
	}
	reduced := letters(cell)
	return role(slices.IndexFunc(headings, func(heading *regexp.Regexp) bool { return heading.MatchString(reduced) }))
}

func isNameHeading(cell string) bool    { return roleOf(cell) == nameColumn }
func isUnknownHeading(cell string) bool { return roleOf(cell) < 0 }

func (r *reader) layoutOf(header input.Row) (columns, error) {
	layout := columns{}
	for at, cell := range header.Cells {
		of := roleOf(cell)
		if layout.has(of) {
			return nil, r.source.Errorf(header.Line, "columns %s and %s could mean the same (keep the one that your system uses)",
				input.Quote(header.Cells[layout[of]]), input.Quote(cell))
		}
		if of >= 0 {
			layout[of] = at
		}
	}
	return layout, nil
}

// checkUnused refuses a column that dsx would not use, and that could be a weight or a port, or take a server off the ring.
func (r *reader) checkUnused(layout columns, header input.Row, rows []input.Row) error {
	const mostColumns = 1000
	if len(header.Cells) > mostColumns {
		return r.source.Errorf(header.Line, "more columns than the limit of %d", mostColumns)
	}
	for at, heading := range header.Cells {
		of := roleOf(heading)
		if of >= 0 && (of <= weightColumn || layout.has(tokenColumn)) {
			continue
		}
		if !layout.has(tokenColumn) || poolHeading.MatchString(letters(heading)) { // within one cluster, tokens alone determine the ring
			if err := r.checkColumn(layout, header, at, rows); err != nil {
				return err
			}
		}
		if heading != "" {
			r.remark("column %s is not used", input.Quote(heading))
		}
	}
	return nil
}

func (r *reader) checkColumn(layout columns, header input.Row, at int, rows []input.Row) error {
	heading, reduced, words := input.Quote(header.Cells[at]), letters(header.Cells[at]), input.Words(header.Cells[at])
	isLabel, isMembership := labelHeading.MatchString(reduced) || reduced == "" && at == 0, membershipHeading.MatchString(reduced)
	for _, row := range rows {
		cell := row.Cell(at)
		switch {
		case offValue.MatchString(cell), isMembership && !strings.EqualFold(cell, rows[0].Cell(at)):
			return r.source.Errorf(row.Line, "%s in column %s could mean that this server is not on the ring (keep only the rows of one ring, or delete the column)", input.Quote(cell), heading)
		case isMembership || isLabel || !amount.MatchString(cell):
		case slices.Contains(words, "port") && !layout.has(portColumn) && !strings.Contains(layout.cell(row, nameColumn), ":"):
			return r.source.Errorf(header.Line, "column %s could be the port: head it \"port\" if so, or else delete it", heading)
		case !layout.has(weightColumn):
			return r.source.Errorf(header.Line, "column %s could be the weight: head it \"weight\" if so, or else delete it or add a column of weights", heading)
		case slices.Contains(words, "weight"):
			return r.source.Errorf(header.Line, "columns %s and %s could both be the weight (keep the one that your system uses)",
				input.Quote(header.Cells[layout[weightColumn]]), heading)
		}
	}
	return nil
}
