package keylist

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/dsx/internal/input"
)

// This file tells from a file's first lines whether it may be a table. Any line
// can be a key, so these signs never decide how to read: they only call for --column.

const headBytes = 64 << 10

// head is the first lines of a file, without the empty ones.
type head []input.Line

func headOf(file *input.Reader) head {
	text, _ := file.Peek(headBytes) // reading meets the same error
	if len(text) > headBytes {
		text = text[:bytes.LastIndexByte(text[:headBytes], '\n')+1]
	}
	var lines head
	for i, line := range bytes.Split(text, []byte{'\n'}) {
		if len(line) > 0 {
			lines = append(lines, input.Line{Number: i + 1, Bytes: line})
		}
	}
	return lines
}

var (
	// keyHeading matches the headings that exports give their keys: key, "Cache key", user_id, userId.
	keyHeading = regexp.MustCompile(`^(?i:([\pL_ -]*[_ -])?(keys?|ids?|uuid|name|ur[il]s?)|_?key_?name|user(name|id)?|e-?mail|path|sku|chaves?)$|^\pL+(Key|Id|ID)$`)
	quotedText = regexp.MustCompile(`"[^"]*"`)
	quotedCell = regexp.MustCompile(`^"([^"]|"")*"$`)
	// redisItem matches a key as redis-cli shows it on a terminal.
	redisItem = regexp.MustCompile(`^ *\d+\) "`)
	// countHeader matches a header whose columns only spaces or bars divide.
	countHeader = regexp.MustCompile(`(?i)^[\s|]*(key[\s|]+\pL[\pL\s|_]*|\pL+[\s|]+(key|count)[\s|]*)$`)
)

func isKeyHeading(cell string) bool { return keyHeading.MatchString(strings.TrimSpace(cell)) }

// signOfTable returns a clause that says why the file looks like a table, with its line, or else "".
func (h head) signOfTable() (number int, sign string) {
	if len(h) == 0 {
		return 0, ""
	}
	first := h[0]
	if line, name := h.splitAlike(); name != "" {
		return line.Number, fmt.Sprintf("%s splits at a %s, as most lines do", input.Quote(line.Bytes), name)
	}
	switch {
	case h.isCounted():
		return first.Number, "the lines start with a count, as from uniq -c (where the keys are column 2)"
	case h.most(redisItem.Match):
		return first.Number, "the lines are numbered and quoted, as by redis-cli without --raw"
	case h.most(quotedCell.Match):
		return first.Number, "most lines are quoted like cells"
	case h.startsWithHeader():
		return first.Number, input.Quote(first.Bytes) + " looks like a header"
	}
	return 0, ""
}

func (h head) most(match func(line []byte) bool) bool {
	count := 0
	for _, line := range h {
		if match(line.Bytes) {
			count++
		}
	}
	return 2*count > len(h)
}

// splitAlike finds a separator at which most lines split into the same number of cells, and the first such line.
func (h head) splitAlike() (first input.Line, name string) {
	for _, separator := range []input.Separator{input.Tab, input.Semicolon, input.Comma} {
		alike := map[int]head{}
		for _, line := range h {
			if count := countUnquoted(string(line.Bytes), separator); count > 0 {
				if alike[count] = append(alike[count], line); 2*len(alike[count]) > len(h) {
					return alike[count][0], separator.Name()
				}
			}
		}
	}
	return input.Line{}, ""
}

func countUnquoted(text string, separator input.Separator) int {
	if strings.Contains(text, `"`) {
		text = quotedText.ReplaceAllString(text, "")
	}
	return strings.Count(text, string(separator))
}

// startsWithHeader reports whether the first line names a column, or is words above many lines with digits.
// Below a title, which has spaces, the second line may name one too.
func (h head) startsWithHeader() bool {
	if len(h) < 2 {
		return false
	}
	const many = 10
	first, rest := h[0].Bytes, h[1:]
	if namesColumn(first) || bytes.ContainsRune(first, ' ') && namesColumn(rest[0].Bytes) {
		return true
	}
	allRest := func(match func([]byte) bool) bool {
		return !slices.ContainsFunc(rest, func(line input.Line) bool { return !match(line.Bytes) })
	}
	isWords := !hasDigit(first) && bytes.IndexFunc(first, unicode.IsLetter) == 0
	return isWords && (allRest(input.AllDigits) || len(rest) >= many && allRest(hasDigit))
}

func namesColumn(line []byte) bool {
	cells := strings.FieldsFunc(string(line), func(r rune) bool { return strings.ContainsRune("\t;|,\"", r) })
	return !hasDigit(line) && slices.ContainsFunc(cells, isKeyHeading) || countHeader.Match(line)
}

func hasDigit[T input.Text](text T) bool { return strings.ContainsAny(string(text), "0123456789") }

// isCounted reports whether the lines start with a count, and either pad it as uniq does or hold no other separator.
func (h head) isCounted() bool {
	_, separator := h.splitAlike()
	return h.most(func(line []byte) bool {
		_, counted := afterCount(line)
		return counted && (separator == "" || line[0] == ' ')
	})
}

func afterCount(line []byte) (key []byte, counted bool) {
	line = bytes.TrimLeft(line, " ")
	digits := input.LeadingDigits(line)
	key, spaced := bytes.CutPrefix(line[digits:], []byte{' '})
	return key, digits > 0 && spaced
}

// hasCSVMarks reports whether a line has a comma or a quote that CSV would not have left bare.
func (h head) hasCSVMarks() bool {
	return slices.ContainsFunc(h, func(line input.Line) bool {
		return bytes.ContainsAny(line.Bytes, `,"`) && !quotedCell.Match(line.Bytes)
	})
}

func needsItsQuotes(line string) bool {
	return quotedCell.MatchString(line) && strings.ContainsAny(input.Unquote(line), `,;"`)
}
