package servers

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/dsx/internal/input"
)

// This file distinguishes other text from servers. Only what cannot be a server is passed over.

var (
	// prompt matches what a copy from a terminal has around the output.
	prompt = regexp.MustCompile(`^(\S*[$#>%]|\[.*\][$#])(\s|$)`)
	// networkAddress matches an IP address, host:port or a socket.
	networkAddress = regexp.MustCompile(`^(\d+(\.\d+){3}|\S*[\pL.\]]\S*:\d+|(unix:)?/\S+|[\da-fA-F:]*::[\da-fA-F:]*)$`)
	// label matches "Servers:", the [section] of an inventory, and a line of decoration.
	label = regexp.MustCompile(`^(\pL[\pL _-]*:|\[[\pL _-]+\]|[-=*_~]{2,})$`)
	// capitalWord matches a word as a title starts, and as few servers are named.
	capitalWord = regexp.MustCompile(`^\p{Lu}[\pL'’]*$`)
)

func isNetworkAddress(word string) bool { return networkAddress.MatchString(word) }

// isProse reports whether text is several words that are neither addresses nor a name and its weight.
func isProse(text string) bool {
	words := strings.Fields(text)
	if len(words) < 2 || strings.Contains(words[1], "=") || input.IsNumber(words[1]) && len(words) == 2 {
		return false
	}
	return !isNetworkAddress(strings.TrimRight(words[0], ",;")) && !isNetworkAddress(strings.Trim(words[1], `"'`))
}

// isTitle reports whether a row above the header cannot be one more of the servers that were read below it.
func (r *reader) isTitle(row input.Row) bool {
	cells := slices.DeleteFunc(slices.Clone(row.Cells), func(cell string) bool { return cell == "" })
	first, hasAddress := cells[0], slices.ContainsFunc(cells, isNetworkAddress)
	firstWord, _, severalWords := strings.Cut(first, " ")
	switch {
	case label.MatchString(first), isNameHeading(first), prompt.MatchString(row.Text) && !hasAddress:
		return true
	case severalWords: // which no name is
		return isProse(first) || capitalWord.MatchString(firstWord)
	case hasAddress, len(cells) == 2 && input.IsNumber(cells[1]):
		return false
	case capitalWord.MatchString(first):
		return !slices.ContainsFunc(r.Servers, func(s Server) bool { return capitalWord.MatchString(s.Name) })
	}
	// Spaces alone may have split a sentence into cells.
	return isProse(row.Text) && !slices.ContainsFunc(cells, input.IsNumber) && !strings.ContainsAny(row.Text, ",;|\t")
}

// isTitleOfList reports whether a row is a prompt, a label, or words that start with a capital as a server's do not.
func isTitleOfList(row, server input.Row) bool {
	first, _, _ := strings.Cut(row.Cells[0], " ")
	if label.MatchString(first) || prompt.MatchString(row.Text) {
		return len(row.Cells) == 1 || isProse(row.Text) && !slices.ContainsFunc(row.Cells, isNetworkAddress)
	}
	return isProse(row.Text) && capitalWord.MatchString(first) && !capitalWord.MatchString(server.Cells[0])
}

// form ranks names by how surely they are servers.
type form int

const (
	plainWord form = iota
	numberedName
	address
)

func formOf(name string) form {
	switch {
	case strings.ContainsAny(name, ".:/") || name == "localhost":
		return address
	case strings.ContainsAny(name, "0123456789"):
		return numberedName
	}
	return plainWord
}

// ambiguousName returns the index of a row that may as well be a title as a server, or -1. That is a first name
// of a lower form than all the others, or a word with a capital among names without. A weight after = removes the ambiguity.
func ambiguousName(rows []input.Row, headed bool) int {
	if len(rows) < 2 {
		return -1
	}
	spelled := func(row input.Row) bool { return strings.Contains(row.Text, "=") }
	lowest := address
	for _, row := range rows[1:] {
		name, _, _ := strings.Cut(row.Cells[0], "=")
		lowest = min(lowest, formOf(name))
	}
	first := rows[0]
	weighted := len(first.Cells) > 1 && len(rows[1].Cells) > 1
	if form := formOf(first.Cells[0]); !headed && !spelled(first) && !weighted && form < lowest && (len(rows) > 2 || lowest-form > 1) {
		return 0
	}
	capitalised := func(row input.Row) bool { return capitalWord.MatchString(row.Cells[0]) && !spelled(row) }
	if slices.ContainsFunc(rows, func(row input.Row) bool { return !unicode.IsUpper([]rune(row.Cells[0])[0]) }) {
		return slices.IndexFunc(rows, capitalised)
	}
	return -1
}
