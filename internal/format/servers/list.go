package servers

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"example.com/dsx/internal/input"
)

// This file reads servers that have no header to say what their cells are.

var (
	aroundEquals = regexp.MustCompile(`\s*=\s*`)
	// notAName matches bare punctuation, and the pieces of a list in JSON or a program.
	notAName = regexp.MustCompile(`^[^\pL\pN]*$|["']|^\[[^\]]*$`)
)

// lowestPort is where a bare number after a host starts to look more like its port than its weight.
const lowestPort = 1024

// checkComments refuses a header that is commented out, if the bare numbers below it are ports.
func (r *reader) checkComments(comments []string) error {
	for _, comment := range comments {
		words := input.Words(comment)
		if len(words) == 2 && isNameHeading(words[0]) && roleOf(words[1]) == portColumn && strings.ContainsAny(comment, ",;\t") {
			return r.source.Errorf(0, "%s is a comment, so the ports would be read as weights (take away its #)", input.Quote(comment))
		}
	}
	return nil
}

func (r *reader) readUnderHeading(header input.Row, rows []input.Row, separator input.Separator) error {
	heading := strings.Join(header.Cells, " ")
	if (heading == "backend" || heading == "peer") && len(rows) > 0 && formOf(rows[0].Cells[0]) == plainWord {
		return r.mayBeTitle(header, heading)
	}
	r.remark("%s is taken as a heading, not as a server", input.Quote(heading))
	return r.readList(rows, separator, true)
}

// readList reads a server to a row, or one row that holds what --servers takes. Below a heading there are no titles.
func (r *reader) readList(rows []input.Row, separator input.Separator, headed bool) error {
	for i, row := range rows {
		rows[i].Cells = typedWords(row, separator)
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row input.Row) bool { return len(row.Cells) == 0 })
	for !headed && len(rows) > 1 && isTitleOfList(rows[0], rows[len(rows)-1]) {
		r.passOver("lines of title")
		rows = rows[1:]
	}
	if len(rows) == 1 && strings.Contains(rows[0].Text, ",") && !slices.ContainsFunc(rows[0].Cells, input.IsNumber) {
		return r.readOneLine(rows[0])
	}
	webPorts := !slices.ContainsFunc(rows, func(row input.Row) bool { return !slices.Contains([]string{"80", "443"}, row.Cell(1)) })
	for _, row := range rows {
		if err := r.readBare(row, webPorts); err != nil {
			return err
		}
	}
	if at := ambiguousName(rows, headed); at >= 0 {
		return r.mayBeTitle(rows[at], rows[at].Cells[0])
	}
	return nil
}

func (r *reader) mayBeTitle(row input.Row, name string) error {
	return r.source.Errorf(row.Line, "%s could be a title or a server: start the line with # for a title, or write %s=%s for a server",
		input.Quote(row.Text), name, cmp.Or(row.Cell(1), "1"))
}

// typedWords returns a row's filled cells. People who type a list mix their separators, and no name holds one.
func typedWords(row input.Row, separator input.Separator) []string {
	if separator != input.Spaces && len(row.Cells) > 1 {
		return slices.DeleteFunc(row.Cells, func(cell string) bool { return cell == "" })
	}
	text := strings.Join(row.Cells, " ")
	if strings.Contains(text, "=") {
		text = aroundEquals.ReplaceAllString(text, "=")
	}
	return strings.FieldsFunc(text, input.IsSeparator)
}

// readBare reads NAME, NAME=WEIGHT, NAME WEIGHT or NAME weight=WEIGHT. webPorts says that every row's number is 80 or 443.
func (r *reader) readBare(row input.Row, webPorts bool) error {
	cells := row.Cells
	if len(cells) == 1 && !label.MatchString(cells[0]) {
		return r.addSpelled(row.Line, cells[0])
	}
	weight, labelled := strings.CutPrefix(strings.ToLower(row.Cell(1)), "weight=")
	if len(cells) > 2 || !input.IsNumber(weight) || label.MatchString(cells[0]) {
		return r.source.Errorf(row.Line, "%s is not a server and its weight (start a comment with #; other columns need a header, such as host,port,weight or token,node)",
			input.Quote(row.Text))
	}
	number, _ := input.ParseCount(weight) // addWeighted refuses a bad one
	if (webPorts || lowestPort <= number && number <= math.MaxUint16) && !labelled && !strings.ContainsAny(cells[0], ":/") {
		return r.source.Errorf(row.Line, "%s is ambiguous: write %s:%s for a port, or %[2]s=%[3]s for a weight", input.Quote(row.Text), cells[0], weight)
	}
	return r.addWeighted(row.Line, cells[0], weight)
}

func (r *reader) readOneLine(only input.Row) error {
	for _, cell := range only.Cells {
		if err := r.addSpelled(only.Line, cell); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) addSpelled(number int, text string) error {
	if notAName.MatchString(text) {
		return r.source.Errorf(number, "%s is not a server's name (give one name to a line, without quotes or brackets)", input.Quote(text))
	}
	node, err := Parse(text)
	if err != nil {
		return r.source.Errorf(number, "%w", err)
	}
	return r.add(number, Server{Name: node.Name, Weight: node.Weight})
}
