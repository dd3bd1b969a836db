package input

import (
	"bufio"
	"io"
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"
)

// This file reads tables whose cells are set apart by white space alone.

const spaceSeparator = ' '

var (
	// suffix matches a word that belongs to the one before it: the unit in "12 ms" or "time (s)".
	suffix  = regexp.MustCompile(`(?i)^([(\[].*[)\]]|[mnuµμ]?s|m?secs?|(milli|micro|nano)?seconds?|min(ute)?s?|h|hours?|[ap]m)$`)
	wideGap = regexp.MustCompile(`\s{2,}|\t|\|`)
)

// spacedRows yields the rows that are not blank.
func (q ColumnQuery) spacedRows(text io.Reader) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		lines := bufio.NewScanner(text)
		lines.Buffer(nil, math.MaxInt) // a Stream has checked their length
		var next row
		for lines.Scan() {
			next.line++
			next.text = string(Statement(lines.Bytes()))
			if next.cells = q.appendWords(next.cells[:0], next.text); len(next.cells) > 0 && !yield(next, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(row{}, err)
		}
	}
}

// appendWords splits a line at spaces, tabs and bars, except within a value such as a date and its time.
func (q ColumnQuery) appendWords(cells []string, line string) []string {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '|' }) {
		switch word = strings.Trim(word, `"`); {
		case word == "":
		case len(cells) > 0 && q.continues(cells[len(cells)-1], word):
			cells[len(cells)-1] += " " + word
		default:
			cells = append(cells, word)
		}
	}
	return cells
}

// continues reports whether a word belongs to the cell before it.
func (q ColumnQuery) continues(cell, word string) bool {
	if !startsLikeNumber(word) && (unitNamed(word) != 0 || suffix.MatchString(word)) {
		return true
	}
	return q.Accepts != nil && startsLikeNumber(cell) && q.Accepts(cell+" "+word)
}

// splitAtSpaces reports whether spaces separate columns. The hard case is 1 100: one number or two?
func (s Source) splitAtSpaces(spaces, whole, commas sample, query ColumnQuery) (bool, error) {
	switch {
	case spaces.votes < max(whole.votes, commas.votes, 1), spaces.hasCommaBetweenCells(query):
		return false, nil
	case spaces.votes > whole.votes:
		return true, nil
	}

	// Every line reads both ways. A heading is evidence, and so is a group such as 050.
	var heading row
	if spaces.first > 0 {
		heading = spaces.rows[spaces.first-1]
	}
	padded := func(r row) bool {
		return len(r.cells) > 1 && len(r.cells[1]) > 2 && r.cells[1][0] == '0' && AllDigits(r.cells[1][:3])
	}
	example := spaces.rows[spaces.first]
	switch {
	case query.Name != "":
		return !query.fits(heading.text), nil
	case query.Accepts != nil && query.Accepts(example.text):
		return false, nil
	case query.Decimal != 0, len(heading.cells) == 1 && query.fits(heading.text), slices.ContainsFunc(spaces.rows, padded):
		return false, nil
	case len(heading.cells) == len(example.cells) && RowNumbers.MatchString(heading.cells[0]):
		return true, nil
	}
	return false, s.Errorf(example.line,
		"%s is ambiguous: if it is a row, give --column; if spaces mark thousands, give --decimal point or --decimal comma", Quote(example.text))
}

// hasCommaBetweenCells tells "1, 100" and "1,a b,2" from "1 0,5".
func (top sample) hasCommaBetweenCells(query ColumnQuery) bool {
	return slices.ContainsFunc(top.rows[top.first].cells, func(cell string) bool {
		return strings.Contains(cell, ",") && (strings.Trim(cell, ",") != cell || !query.isValue(cell))
	})
}

// spacedHeadings splits a row above the data into one heading per column, at
// wide gaps if some have several words. A row that does not fit is a title.
func spacedHeadings(above row, width int) []string {
	if len(above.cells) == width {
		return above.cells
	}
	headings := slices.DeleteFunc(wideGap.Split(above.text, -1), func(heading string) bool { return heading == "" })
	if len(headings) != width {
		return []string{above.text}
	}
	for i, heading := range headings {
		headings[i] = strings.TrimSpace(heading)
	}
	return headings
}
