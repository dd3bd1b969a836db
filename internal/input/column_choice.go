package input

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Fit is how well a heading fits a [Quantity].
type Fit int

// Without --column, a column is read only if it fits by two steps better than any other.
const (
	Unfit    Fit = iota // it names something else
	Possible            // it says nothing, or there is no header
	Likely              // it names something of the kind
	Named               // it names the quantity itself
)

// rowNumbers matches the heading of a column that only counts the rows.
var rowNumbers = regexp.MustCompile(`(?i)^(#|n|n[orº]\.?|num|number|id|index|row|count|(icmp_)?seq(uence)?[_ ]?(no|num|number)?)$`)

// sameHeading ignores letter case, and whether an accent is one character with its letter or, as on macOS, a second one.
func sameHeading(a, b string) bool {
	return strings.EqualFold(norm.NFC.String(strings.TrimSpace(a)), norm.NFC.String(strings.TrimSpace(b)))
}

// find returns the index of the one column that a flag names by heading or position.
func (l *layout) find(flag, name string) (int, error) {
	var found []int
	for i, heading := range l.header.Cells {
		if bare, _, _ := strings.Cut(heading, " ("); sameHeading(heading, name) || sameHeading(bare, name) {
			found = append(found, i)
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	if index := position(name, l.columns()); index >= 0 {
		return index, nil
	}
	return 0, fmt.Errorf("%s %s does not name one column (%s)", flag, Quote(name), l.choices())
}

func (l *layout) columns() int {
	return max(l.data[0].Filled(), l.valued[len(l.valued)-1]+1, l.header.Filled())
}

// choose returns the index of the wanted column.
func (l *layout) choose(q columnQuery) (int, error) {
	if q.Column != "" {
		return l.find("--column", q.Column)
	}
	fits := l.fits(q)
	var candidates []int
	for i, fit := range fits {
		if fit > Unfit {
			candidates = append(candidates, i)
		}
	}
	switch {
	case len(candidates) == 1:
		return candidates[0], nil
	case len(candidates) == 0 && len(l.valued) == 1 && rowNumbers.MatchString(l.heading(l.valued[0])):
		return 0, errors.New("the only column of values seems to number the rows; name the one to read with --column")
	case len(candidates) == 0:
		return 0, fmt.Errorf("no heading suggests %s; choose a column with --column (%s)", q.Name, l.choices())
	}
	for _, i := range candidates {
		if values := l.values(i); q.Allows != nil && len(values) > 0 && !q.Allows(Words(l.heading(i)), values) {
			fits[i] = Unfit
		}
	}
	best := slices.Index(fits, slices.Max(fits))
	if slices.Sort(fits); fits[len(fits)-1]-fits[len(fits)-2] < 2 {
		return 0, fmt.Errorf("several columns hold values that could be meant; choose one with --column (%s)", l.choices())
	}
	return best, nil
}

// fits rates each column by its heading. One without values counts only if its heading calls for it.
func (l *layout) fits(q columnQuery) []Fit {
	fits := make([]Fit, l.columns())
	for i := range fits {
		switch fit := q.Rate(Words(l.heading(i))); {
		case rowNumbers.MatchString(l.heading(i)), q.namesSeries(l.heading(i)):
		case fit >= Likely, slices.Contains(l.valued, i):
			fits[i] = fit
		}
	}
	for _, date := range l.dates {
		if l.separator != Spaces { // each of its columns holds all of it
			parts := fits[date.from:min(date.to, len(fits))]
			best := slices.Index(parts, slices.Max(parts))
			clear(parts[:best])
			clear(parts[best+1:])
		}
	}
	return fits
}

// values are the cells of a column in the head, without the empty ones.
func (l *layout) values(index int) (values []string) {
	for _, row := range l.data {
		values = append(values, row.Cell(index))
	}
	return withoutEmpty(values)
}

// choices lists what --column accepts.
func (l *layout) choices() string {
	const listed = 12
	var names []string
	for _, heading := range l.header.Cells[:min(l.header.Filled(), listed)] {
		names = append(names, Quote(heading)+", ")
	}
	if len(names) == 0 {
		return fmt.Sprintf("there is no header, so a number from 1 to %d", l.columns())
	}
	return fmt.Sprintf("%sor a number from 1 to %d", strings.Join(names, ""), l.columns())
}
