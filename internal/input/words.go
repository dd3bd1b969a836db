package input

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// This file holds the small pieces of spelling that several formats share.

// Text is either of the forms in which a reader holds a piece of a file.
type Text interface{ ~string | ~[]byte }

// IsSeparator reports whether r stands between the words of a typed line. That
// covers what a spreadsheet puts between and around cells.
func IsSeparator(r rune) bool { return r == ',' || r == ';' || r == '"' || unicode.IsSpace(r) }

// wordStart matches where a word starts within camelCase.
var wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// Words splits a heading into its words, in lower case: rtt_ms, "RTT (ms)" and rttMs have the same two.
func Words(heading string) []string {
	spaced := wordStart.ReplaceAllString(norm.NFC.String(heading), "$1 $2")
	return strings.FieldsFunc(strings.ToLower(spaced), func(r rune) bool { return !unicode.IsLetter(r) })
}

const digits = "0123456789"

func startsLikeNumber(text string) bool {
	for i := range len(text) {
		if b := text[i]; b != '+' && b != '-' && b != '.' && b != ',' {
			return IsDigit(b)
		}
	}
	return false
}

// IsDigit reports whether b is one of 0 to 9.
func IsDigit(b byte) bool { return '0' <= b && b <= '9' }

// LeadingDigits counts the digits that text starts with.
func LeadingDigits[T Text](text T) int {
	count := 0
	for count < len(text) && IsDigit(text[count]) {
		count++
	}
	return count
}

// AllDigits reports whether text holds nothing but digits, as empty text does.
func AllDigits[T Text](text T) bool { return LeadingDigits(text) == len(text) }

// OpensComment reports whether text starts with # or //.
func OpensComment[T Text](text T) bool {
	return len(text) > 0 && text[0] == '#' || len(text) > 1 && text[0] == '/' && text[1] == '/'
}

// Unquote removes one pair of single or double quotes from around text. It knows no escapes.
func Unquote(text string) string {
	if last := len(text) - 1; last > 0 && (text[0] == '"' || text[0] == '\'') && text[last] == text[0] {
		return text[1:last]
	}
	return text
}
