package input

import (
	"bytes"
	"iter"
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
func (q ColumnQuery) spacedRows(text []byte) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		var next row
		for line := range bytes.Lines(text) {
			next.line++
			line = Statement(line)
			next.text = string(line)
			if next.cells = q.appendWords(next.cells[:0], next.text); len(next.cells) > 0 && !yield(next, nil) {
				return
			}
		}
	}
}

// appendWords splits a line at spaces, tabs and bars, except within a value such as a date and its time.
func (q ColumnQuery) appendWords(cells []string, line string) []string {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '|' }) {
		if word = strings.Trim(word, "\"\n"); word == "" {
			continue
		}
		if last := len(cells) - 1; last >= 0 {
			if joined := cells[last] + " " + word; !startsLikeNumber(word) && suffix.MatchString(word) || q.Accepts != nil && q.Accepts(joined) {
				cells[last] = joined
				continue
			}
		}
		cells = append(cells, word)
	}
	return cells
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
