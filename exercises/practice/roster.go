package practice

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
)

const maxRosterMiB, maxNameLength = 16, 200

// Roster is a file of students: one name on each line, or a table.
type Roster struct {
	File input.Source
	// Column is a heading or a position from 1. Several, between commas, are joined into one name.
	Column    string
	Separator input.Separator
}

// The usual headings, as input.Words spells them.
var (
	nameHeading  = regexp.MustCompile(`^((full|display|student|student s|students) )?names?$|^nome( completo| do aluno)?$|^nombre$`)
	roleHeading  = regexp.MustCompile(`^(student|participant|aluno|estudante)s?$`)
	firstHeading = regexp.MustCompile(`^(first|given) ?name$|^(name|nome)$`)
	lastHeading  = regexp.MustCompile(`^(last|family|sur) ?name$|^(sobrenome|apelido)$`)
	otherHeading = regexp.MustCompile(`^(student |user |sis user )?(id|number|id number|e ?mail( address)?|login|user ?name)$|^matrícula$`)
)

var (
	// labelWord matches what titles, the headings of sections and footers hold, and names seldom do.
	labelWord = regexp.MustCompile(`(?i):|(^|\s)(names?|id|e-?mail|students|roster|list|class|course|section|group|lab|average|count|alunos|turma|grupo)(\s|$)`)
	sumLabel  = regexp.MustCompile(`(?i)^(sub|grand )?totals?($|[\s:])`)
	columnGap = regexp.MustCompile(`\s{2,}|\t`)

	listMarker = regexp.MustCompile(`^([-*•]|\d+[.)])\s+`)
)

// identity is what a sheet depends on. It is the same however a program spaces, capitalizes or encodes the name.
func identity(name string) string {
	name = strings.ReplaceAll(name, "’", "'")
	return strings.ToLower(norm.NFC.String(strings.Join(strings.Fields(name), " ")))
}

// headed lists the cells that are one of the headings. "Student 1" is a name, though Words drops its digit.
func headed(cells []string, headings ...*regexp.Regexp) []int {
	return those(report.Indices(len(cells)), func(i int) bool {
		words := strings.Join(input.Words(cells[i]), " ")
		return !strings.ContainsAny(cells[i], "0123456789") && slices.ContainsFunc(headings, func(h *regexp.Regexp) bool { return h.MatchString(words) })
	})
}

func hasHeading(cells ...string) bool {
	return len(headed(cells, nameHeading, roleHeading, firstHeading, lastHeading, otherHeading)) > 0
}

// isUsualHeader does not take "Ana,Student" for one: beside other cells, "Student" may be a role.
func isUsualHeader(row input.Row) bool {
	return len(headed(row.Cells, nameHeading, firstHeading, lastHeading, otherHeading)) > 0 || row.Filled() == 1 && hasHeading(row.Cells...)
}

// rosterLayout is where a table has its names.
type rosterLayout struct {
	header  input.Row // zero if there is none
	columns []int
	width   int
}

// read returns the students, and a sentence on how it found them.
func (r Roster) read(ctx context.Context) (students []string, reading string, err error) {
	file, err := r.File.Open(ctx, maxRosterMiB)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	table, err := file.Table(input.TableFormat{Separator: r.Separator})
	if err != nil {
		return nil, "", err
	}
	// A name holds spaces, and in a list under a single heading it may hold a comma.
	header := r.header(table.Head)
	if r.Separator == 0 && (table.Separator == input.Spaces || len(header.Cells) == 1 && header.Line == table.Head[0].Line) {
		if err := table.SplitAt(input.NoSeparator); err != nil {
			return nil, "", err
		}
	}
	if len(table.Head) == 0 {
		return nil, "", r.File.Errorf(0, "the roster has no names")
	}
	layout, err := r.layout(table.Head)
	if err != nil {
		return nil, "", err
	}
	if students, err = r.names(table, layout); err != nil {
		return nil, "", err
	}
	// Titles and footers stand at the ends, and "Distributed Systems" has the form of a name.
	ends := input.Quote(students[0])
	if len(students) > 1 {
		ends = "from " + ends + " to " + input.Quote(students[len(students)-1])
	}
	reading = fmt.Sprintf("The roster %s gives a sheet to %s, %s.", r.File.Name, report.Plural(len(students), "student"), ends)
	if layout.header.Line > 0 {
		headings := each(layout.columns, func(i int) string { return input.Quote(layout.header.Cell(i)) })
		reading += fmt.Sprintf(" The names are under %s on line %d.", report.And(headings), layout.header.Line)
	} else {
		reading += " It has no header, so its first line counts as a student; if that is a title, start it with #."
	}
	if table.Comments > 0 {
		reading += fmt.Sprintf(" dsx skipped %s, starting with %s.", report.Plural(table.Comments, "comment line"), input.Quote(table.HeadComments[0]))
	}
	return students, reading, nil
}

// wanted splits --column, unless all of it is one of the row's cells.
func (r Roster) wanted(row input.Row) []string {
	if len(cellsSpelled(row, r.Column)) > 0 {
		return []string{r.Column}
	}
	return each(strings.Split(r.Column, ","), strings.TrimSpace)
}

func cellsSpelled(row input.Row, text string) []int {
	return those(report.Indices(len(row.Cells)), func(i int) bool { return text != "" && identity(row.Cells[i]) == identity(text) })
}

// header is the widest of the first rows that has a usual heading, or one that --column names.
func (r Roster) header(rows []input.Row) (header input.Row) {
	const mostTitles = 10
	for _, row := range rows[:min(len(rows), mostTitles+1)] {
		named := slices.ContainsFunc(r.wanted(row), func(name string) bool { return !input.AllDigits(name) && len(cellsSpelled(row, name)) > 0 })
		if (named || isUsualHeader(row)) && row.Filled() > header.Filled() {
			header = row
		}
		if header.Filled() >= rows[len(rows)-1].Filled() {
			break
		}
	}
	return header
}

func (r Roster) layout(rows []input.Row) (rosterLayout, error) {
	l := rosterLayout{header: r.header(rows)}
	shown := l.header
	if l.header.Line == 0 {
		shown = slices.MaxFunc(rows, func(a, b input.Row) int { return cmp.Compare(a.Filled(), b.Filled()) })
	}
	l.width = shown.Filled()
	full, first, last := headed(l.header.Cells, nameHeading, roleHeading), headed(l.header.Cells, firstHeading), headed(l.header.Cells, lastHeading)
	switch {
	case r.Column != "":
		return r.chosenColumns(l, shown, rows)
	case l.width == 1:
		l.columns = []int{0}
	case len(first) == 1 && len(last) == 1:
		l.columns = []int{first[0], last[0]}
	case len(full) == 1:
		l.columns = full
	default:
		return l, r.File.Errorf(shown.Line, "it is unclear which of %s is the name: give --column a heading or a number, or --separator none if each line is one name",
			input.QuoteSome(shown.Cells))
	}
	return l, nil
}

func (r Roster) chosenColumns(l rosterLayout, shown input.Row, rows []input.Row) (rosterLayout, error) {
	named := false
	for _, name := range r.wanted(l.header) {
		found := cellsSpelled(l.header, name)
		named = named || len(found) > 0 && !input.AllDigits(name)
		if position, err := strconv.Atoi(name); err == nil && position >= 1 && position <= l.width {
			found = []int{position - 1}
		}
		if len(found) != 1 {
			return l, r.File.Errorf(shown.Line, "--column %s does not name one column (this row has %s)", input.Quote(name), input.QuoteSome(shown.Cells))
		}
		l.columns = append(l.columns, found[0])
	}
	lacksIDs := func(row input.Row) bool { return !strings.ContainsAny(row.Text, "0123456789@") }
	first, unsure := l.header, !named && !hasHeading(each(l.columns, l.header.Cell)...)
	if l.header.Line == 0 {
		first, unsure = rows[0], l.width > 1 && lacksIDs(rows[0]) && !lacksIDs(rows[len(rows)-1])
	}
	if unsure {
		return l, r.File.Errorf(first.Line, "%s may be a header or a student: give --column a heading, and add a header if the file has none", input.Quote(first.Text))
	}
	return l, nil
}

// studentRows are the rows below the header. One above it may be a title or a student, so it is refused.
func (r Roster) studentRows(table *input.Table, header input.Row) (rows []input.Row, err error) {
	for row, err := range table.Rows() {
		switch {
		case err != nil:
			return nil, err
		case row.Line < header.Line && (row.Filled() > 1 || !isUsualHeader(row)):
			return nil, r.File.Errorf(row.Line, "%s is above the header %s on line %d; if it is a title, delete it or start it with #; if it is a student, move the header above it",
				input.Quote(row.Text), input.Quote(header.Text), header.Line)
		// Joined files repeat the header, and Canvas adds rows for the maximum marks and for its test account.
		case row.Line <= header.Line, slices.Equal(row.Cells, header.Cells), row.Cell(0) == "Points Possible", row.Cell(0) == "Student, Test":
			continue
		case len(rows) == MaxStudents:
			return nil, r.File.Errorf(row.Line, "the roster has more than the limit of %s; split it, which changes no sheet", report.Plural(MaxStudents, "student"))
		}
		row.Cells = slices.Clone(row.Cells)
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, r.File.Errorf(0, "the roster has no names")
	}
	return rows, nil
}

// setApart finds the first row that has no student on the line before it or after it, as a title has none.
// It is -1 if there is no such row, or if the whole list is double-spaced.
func setApart(rows []input.Row, header input.Row) int {
	apart := those(report.Indices(len(rows)), func(i int) bool {
		line := rows[i].Line
		return rows[i].Filled() == 1 && rows[max(i-1, 0)].Line != line-1 && rows[min(i+1, len(rows)-1)].Line != line+1
	})
	if header.Line > 0 && len(apart) > 0 && rows[apart[0]].Line == header.Line+1 {
		apart = apart[1:]
	}
	if len(apart) == 0 || 2*len(apart) >= len(rows) {
		return -1
	}
	return apart[0]
}

// isNumberedTitle reports whether the first row alone has a digit, as "CS 425" has above a list of names.
func isNumberedTitle(rows []input.Row) bool {
	hasDigit := func(row input.Row) bool {
		return strings.ContainsAny(listMarker.ReplaceAllString(row.Text, ""), "0123456789")
	}
	return len(rows) > 1 && hasDigit(rows[0]) && !slices.ContainsFunc(rows[1:], hasDigit)
}

func (r Roster) names(table *input.Table, l rosterLayout) (students []string, err error) {
	rows, err := r.studentRows(table, l.header)
	if err != nil {
		return nil, err
	}
	lines, apart := map[string]int{}, setApart(rows, l.header) // lines is by identity
	titled := l.header.Line == 0 && l.width == 1 && isNumberedTitle(rows)
	for i, row := range rows {
		name := strings.Join(each(l.columns, row.Cell), " ")
		name = listMarker.ReplaceAllString(strings.Join(strings.Fields(name), " "), "")
		switch earlier := lines[identity(name)]; {
		case row.Filled() > max(l.width, len(l.header.Cells)):
			return nil, r.File.Errorf(row.Line, "%s has more cells than the header; put quotes around a name that holds a %s", input.Quote(row.Text), table.Separator.Name())
		case name == "":
			return nil, r.File.Errorf(row.Line, "%s has no name; add one, or delete the row", input.Quote(row.Text))
		case hasHeading(name):
			return nil, r.File.Errorf(row.Line, "%s is a heading, not a student; keep one header, on the first line, and give --column a heading from it", input.Quote(name))
		case l.width == 1 && hasHeading(columnGap.Split(row.Text, -1)...):
			return nil, r.File.Errorf(row.Line, "%s has columns aligned with spaces, which names also hold; put commas between the columns, or keep only the names", input.Quote(row.Text))
		case sumLabel.MatchString(name):
			return nil, r.File.Errorf(row.Line, "%s may label a sum, not a student; delete the row", input.Quote(name))
		case (i == apart || i == 0 && titled || labelWord.MatchString(name)) && !strings.Contains(row.Text, `"`+row.Cell(l.columns[0])+`"`):
			return nil, r.File.Errorf(row.Line, "%s may be a title or a note; if so, delete it or start it with #; if it is a student, put double quotes around the name", input.Quote(name))
		case !utf8.ValidString(name):
			return nil, r.File.Errorf(row.Line, "%s is not UTF-8; save the file as UTF-8", input.Quote(name))
		case utf8.RuneCountInString(name) > maxNameLength:
			return nil, r.File.Errorf(row.Line, "%s is longer than the limit of %d characters for a name", input.Quote(name), maxNameLength)
		case earlier > 0:
			return nil, r.File.Errorf(row.Line, "%s is also on line %d, and both would get the same sheet; make the names differ, or add a column of IDs, as in --column name,id",
				input.Quote(name), earlier)
		}
		students, lines[identity(name)] = append(students, name), row.Line
	}
	return students, nil
}
