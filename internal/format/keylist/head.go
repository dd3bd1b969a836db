package keylist

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"example.com/dsx/internal/input"
)

// This file tells from a file's first lines whether it may be a table. Any line
// can be a key, so these signs never decide how to read: they only call for --column.

const headBytes = 64 << 10

var (
	// keyHeading matches the headings that exports give their keys: key, "Cache key", user_id, userId.
	keyHeading = regexp.MustCompile(`^(?i:([\pL_ -]*[_ -])?(keys?|ids?|uuid|name|ur[il]s?)|_?key_?name|user(name|id)?|e-?mail|path|sku|chaves?)$|^\pL+(Key|Id|ID)$`)
	// words matches text with none of the digits and punctuation that set a key apart from a heading.
	words = regexp.MustCompile(`^\s*\pL[\pL\s_|-]*$`)
	// spacedHeader matches a header whose columns only spaces divide.
	spacedHeader = regexp.MustCompile(`(?i)^\s*\pL+\s+(key|count|hits|requests|size|type|value)\s*$`)
	quotedCell   = regexp.MustCompile(`^"([^"]|"")*"$`)
	// countedKey matches a line of uniq -c, with its padding or as people type it.
	countedKey = regexp.MustCompile(`^( +\d+ |\d+ [^\s,;]+$)`)
	// displayed matches what a client prints for people: the rule under a header, or an item of redis-cli.
	displayed  = regexp.MustCompile(`^([+| :]*---[-+| :]*$| *1\) ")`)
	jsonRecord = regexp.MustCompile(`^\{.*"key" *:`)
)

// head is the first lines of a file, without the empty ones.
type head []input.Row

func headOf(file *input.Reader) head {
	text, _ := file.Peek(headBytes) // reading meets the same error
	if len(text) > headBytes {
		text = text[:bytes.LastIndexByte(text[:headBytes], '\n')+1]
	}
	var lines head
	for i, line := range strings.Split(string(text), "\n") {
		if line != "" {
			lines = append(lines, input.Row{Line: i + 1, Text: line})
		}
	}
	return lines
}

func (h head) count(match func(line string) bool) (count int) {
	for _, line := range h {
		if match(line.Text) {
			count++
		}
	}
	return count
}

func (h head) most(match func(line string) bool) bool { return 2*h.count(match) > len(h) }

// checkForm refuses the output of a client, from which no --column could take the keys' exact text.
func (l list) checkForm(h head) error {
	for _, line := range h[:min(len(h), 3)] {
		if displayed.MatchString(line.Text) || jsonRecord.MatchString(line.Text) {
			return l.Errorf(line.Line, "%s looks like a drawn table, a numbered list or a JSON record: export the bare keys (psql -At, redis-cli --raw, jq -r .key), "+
				"or give --column %s if each line is one key", input.Quote(line.Text), WholeLine)
		}
	}
	return nil
}

// signOfTable returns a line and a clause that says why it makes the file look like a table, or else "".
func (h head) signOfTable() (line input.Row, sign string) {
	for _, separator := range []input.Separator{input.Tab, input.Semicolon, input.Comma} {
		if line, found := h.splitsAt(separator); found {
			return line, "splits at a " + separator.Name() + ", as most lines do"
		}
	}
	switch {
	case h.most(countedKey.MatchString):
		return h[0], "starts with a count, as from uniq -c (where the keys are column 2)"
	case h.most(quotedCell.MatchString):
		return h[0], "is quoted like a cell, as most lines are"
	case len(h) > 1 && h.startsWithHeader():
		return h[0], "looks like a header"
	case len(h) > 2 && strings.Contains(h[0].Text, " ") && h[1:].startsWithHeader():
		return h[1], "looks like a header below a title"
	}
	return input.Row{}, ""
}

// splitsAt reports whether most lines split into the same number of cells, and returns the first such line.
func (h head) splitsAt(separator input.Separator) (first input.Row, found bool) {
	alike := map[int]head{}
	for _, line := range h {
		count := countUnenclosed(line.Text, separator)
		if len(h) == 1 { // a lone line in brackets is a list of keys
			count = strings.Count(line.Text, string(separator))
		}
		if count > 0 {
			if alike[count] = append(alike[count], line); 2*len(alike[count]) > len(h) {
				return alike[count][0], true
			}
		}
	}
	return input.Row{}, false
}

// countUnenclosed counts the separators outside quotes and brackets, so that a key in JSON has none.
func countUnenclosed(line string, separator input.Separator) (count int) {
	depth, quoted := 0, false
	for _, r := range line {
		switch {
		case r == '"':
			quoted = !quoted
		case quoted:
		case strings.ContainsRune("{[(", r):
			depth++
		case strings.ContainsRune(")]}", r):
			depth--
		case r == rune(separator) && depth <= 0:
			count++
		}
	}
	return count
}

// startsWithHeader reports whether the first line names a column, or is words above numbers or above many lines with digits.
func (h head) startsWithHeader() bool {
	const many = 10
	first, rest := h[0].Text, h[1:]
	cells := strings.FieldsFunc(first, func(r rune) bool { return strings.ContainsRune("\t;|,\"", r) })
	if !hasDigit(first) && slices.ContainsFunc(cells, isKeyHeading) || spacedHeader.MatchString(first) {
		return true
	}
	return words.MatchString(first) && (rest.count(input.AllDigits) == len(rest) || len(rest) >= many && rest.count(hasDigit) == len(rest))
}

func isKeyHeading(cell string) bool { return keyHeading.MatchString(strings.TrimSpace(cell)) }
func hasDigit(text string) bool     { return strings.ContainsAny(text, "0123456789") }

// hasUnquotedMark reports whether a line has a comma or a quote that a CSV writer would have put in quotes.
func hasUnquotedMark(line string) bool {
	return strings.ContainsAny(line, `,"`) && !quotedCell.MatchString(line)
}

func needsItsQuotes(line string) bool {
	return quotedCell.MatchString(line) && strings.ContainsAny(input.Unquote(line), `,;"`)
}
