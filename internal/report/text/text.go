// Package text makes any string safe to show, and fits it into a given room.
package text

import (
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// Shorten cuts s to at most limit characters, ending in an ellipsis if it was longer.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	seen, cut := 0, 0
	for offset := range s {
		if seen == limit {
			return s[:cut] + "…"
		}
		seen, cut = seen+1, offset
	}
	return s
}

// Printable spells out, as Go escapes, what would move a terminal's cursor,
// reorder the text around it or break XML: control characters and stray bytes.
func Printable(s string) string {
	if !strings.ContainsFunc(s, needsEscape) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		char := s[:size]
		if needsEscape(r) {
			quoted := strconv.Quote(char)
			char = quoted[1 : len(quoted)-1]
		}
		out.WriteString(char)
		s = s[size:]
	}
	return out.String()
}

func needsEscape(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return r == utf8.RuneError ||
		unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point)
}

// Columns is the number of terminal columns in the widest line of s.
func Columns(s string) int {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return len(s) // nearly every cell of a long table
	}
	widest := 0
	for line := range strings.SplitSeq(s, "\n") {
		widest = max(widest, displaywidth.Options{ControlSequences: true}.String(line))
	}
	return widest
}

// Pad adds spaces after s until it fills that many terminal columns.
func Pad(s string, columns int) string {
	return s + strings.Repeat(" ", max(0, columns-Columns(s)))
}

// Fit returns s made Printable, and cut until measure finds it no wider than room.
func Fit[W int | float64](s string, room W, measure func(string) W) string {
	const longest = 400 // characters; no room holds more, and s may be huge
	s = Printable(Shorten(s, longest))
	if measure(s) <= room {
		return s
	}
	fits := sort.Search(longest, func(n int) bool { return measure(Shorten(s, n+1)) > room })
	return Shorten(s, fits)
}

// Wrap breaks s at spaces into lines that measure finds no wider than room. A longer word stays whole,
// and so does a time with its unit.
func Wrap[W int | float64](s string, room W, measure func(string) W) []string {
	var lines []string
	var used W
	for i, word := range words(s) {
		size := measure(word)
		switch grown := used + measure(" ") + size; {
		case i > 0 && grown <= room:
			lines[len(lines)-1] += " " + word
			used = grown
		case i == 0 || word != "":
			lines, used = append(lines, word), size
		}
	}
	return lines
}

func words(s string) (words []string) {
	for word := range strings.SplitSeq(s, " ") {
		last, unit := len(words)-1, strings.TrimRight(word, ".,;:)")
		if (unit == "s" || unit == "ms") && last >= 0 && strings.TrimRight(words[last], "0123456789") != words[last] {
			words[last] += " " + word
		} else {
			words = append(words, word)
		}
	}
	return words
}
