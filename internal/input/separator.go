package input

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Separator is what stands between the cells of a table. The zero value leaves it to the file to show.
type Separator rune

// The separators.
const (
	Tab       Separator = '\t'
	Semicolon Separator = ';'
	Bar       Separator = '|'
	Comma     Separator = ','
	// Spaces is any run of spaces and tabs.
	Spaces Separator = ' '
	// NoSeparator makes each line one cell. It is ASCII's unit separator, which text does not hold.
	NoSeparator Separator = '\x1f'
)

// SeparatorNames are the values of --separator.
var SeparatorNames = []string{"tab", "semicolon", "bar", "comma", "space", "none"}

// separators are in the order of their names, which is also the order in which a file is tested for them.
var separators = []Separator{Tab, Semicolon, Bar, Comma, Spaces, NoSeparator}

// ParseSeparator reads the value of --separator: a name, or the character itself.
func ParseSeparator(text string) (Separator, error) {
	for i, separator := range separators {
		if strings.EqualFold(text, SeparatorNames[i]) || text == string(separator) {
			return separator, nil
		}
	}
	return 0, fmt.Errorf("%s is not a separator (%s)", Quote(text), strings.Join(SeparatorNames, ", "))
}

// Name is the value of --separator that means s.
func (s Separator) Name() string { return SeparatorNames[slices.Index(separators, s)] }

// separatorOf is the first of tab, semicolon, bar and comma that most rows hold, or else Spaces.
// The comma comes last because it is also a decimal mark.
func separatorOf(rows []Row) Separator {
	rows = belowTitles(rows)
	for _, separator := range []Separator{Tab, Semicolon, Bar, Comma} {
		holding := 0
		for _, row := range rows {
			if row.holds(separator) {
				holding++
			}
		}
		if 2*holding > len(rows) {
			return separator
		}
	}
	return Spaces
}

// belowTitles is the lower half of a table's first rows, which is taken to hold data.
func belowTitles(rows []Row) []Row { return rows[len(rows)/2:] }

// notSeparating matches quoted text, a remark, and the tabs that only pad a comma or a semicolon.
var notSeparating = regexp.MustCompile(`"[^"]*"|\s(?:#|//)\s.*|([,;])\t+`)

func (r Row) holds(separator Separator) bool {
	return strings.ContainsRune(notSeparating.ReplaceAllString(r.Text, "$1"), rune(separator))
}

// alignedByTabs reports whether runs of tabs line the columns up: the rows that hold tabs
// differ in their number of cells, but not in their number of filled cells.
func alignedByTabs(rows []Row) bool {
	widths, filledWidths := map[int]bool{}, map[int]bool{}
	for _, row := range rows {
		if row.holds(Tab) {
			widths[len(row.Cells)], filledWidths[len(withoutEmpty(slices.Clone(row.Cells)))] = true, true
		}
	}
	return len(widths) > 1 && len(filledWidths) == 1
}

func withoutEmpty(cells []string) []string {
	return slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
}
