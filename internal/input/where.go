package input

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// This file picks one series out of a table that holds several.

// anyValue in a Condition keeps every row.
const anyValue = "*"

// Condition keeps the rows that have Value in Column, a heading or a position from 1.
type Condition struct {
	Column, Value string
}

// ParseCondition reads a value of --where.
func ParseCondition(text string) (Condition, error) {
	column, value, found := strings.Cut(text, "=")
	if column = strings.TrimSpace(column); !found || column == "" {
		return Condition{}, fmt.Errorf("%s is not COLUMN=VALUE (such as node=db-1)", Quote(text))
	}
	return Condition{Column: column, Value: strings.TrimSpace(value)}, nil
}

// maxLabels is the most different values that are remembered of a column.
const maxLabels = 1000

// labels is what one column holds, in the rows seen so far.
type labels struct {
	values        []string // in order of appearance
	seen          map[string]bool
	latest        string
	rows, changes int
}

func (l *labels) add(value string) {
	if value == "" || len(l.values) == maxLabels {
		return
	}
	if l.rows++; value == l.latest {
		return
	}
	l.latest = value
	l.changes++
	if value = norm.NFC.String(value); !l.seen[value] {
		if l.seen == nil {
			l.seen = map[string]bool{}
		}
		l.seen[value], l.values = true, append(l.values, value)
	}
}

// filter applies a query's conditions, and watches the other columns for signs of several series.
type filter struct {
	header     Row
	conditions []placedCondition
	watched    []watchedColumn
}

type placedCondition struct {
	Condition
	index   int
	offered labels
	met     bool
}

type watchedColumn struct {
	labels
	index      int
	named      bool // its heading says that it tells series apart
	unlabelled bool // it holds text, and no heading says what that means
}

// mixes reports whether the column shows several series. Unless it is named, its values have to repeat, as those of an ID do not.
// Under a heading such as "note" they also have to keep alternating, as the names of interleaved series do.
func (c *watchedColumn) mixes() bool {
	repeats, alternates := 2*len(c.values) <= c.rows, 3*(c.changes-1) >= c.rows
	return len(c.values) > 1 && (c.named || repeats && (c.unlabelled || alternates))
}

func (l *layout) newFilter(query columnQuery) (*filter, error) {
	f := &filter{header: l.header}
	accountedFor := []int{l.wanted, l.columnOfUnits()}
	for _, condition := range query.Where {
		index, err := l.find("--where", condition.Column)
		if err != nil {
			return nil, err
		}
		condition.Value = norm.NFC.String(condition.Value)
		if accountedFor = append(accountedFor, index); condition.Value != anyValue {
			f.conditions = append(f.conditions, placedCondition{Condition: condition, index: index})
		}
	}
	for index := range l.columns() {
		words := Words(l.heading(index))
		named := query.namesSeries(l.heading(index))
		// Under another heading, numbers that repeat are likely to be measurements.
		measured := slices.Contains(l.valued, index) && len(words) > 0 && !rowNumbers.MatchString(l.heading(index))
		partOfDate := l.data[0].Cell(index) == l.data[0].Cell(l.wanted) && len(l.dates) > 0
		if !slices.Contains(accountedFor, index) && !partOfDate && (named || !measured) {
			f.watched = append(f.watched, watchedColumn{index: index, named: named, unlabelled: len(words) == 0 && !slices.Contains(l.valued, index)})
		}
	}
	return f, nil
}

// keeps reports whether a row meets every condition.
func (f *filter) keeps(row Row) bool {
	kept := true
	for i := range f.conditions {
		condition := &f.conditions[i]
		value := norm.NFC.String(row.Cell(condition.index))
		condition.offered.add(value)
		condition.met = condition.met || value == condition.Value
		kept = kept && value == condition.Value
	}
	for i := 0; kept && i < len(f.watched); i++ {
		f.watched[i].add(row.Cell(f.watched[i].index))
	}
	return kept
}

var plainWord = regexp.MustCompile(`^[\w.:/-]{1,60}$`)

// check fails if a condition met no row, or if the rows kept seem to hold several series.
func (f *filter) check() error {
	for _, condition := range f.conditions {
		if !condition.met {
			return fmt.Errorf("--where: no row has %s in column %s (it has %s)",
				Quote(condition.Value), Quote(condition.Column), cmp.Or(QuoteSome(condition.offered.values), "no values"))
		}
	}
	for _, column := range f.watched {
		if !column.mixes() {
			continue
		}
		name, value := f.header.Cell(column.index), column.values[0]
		if !plainWord.MatchString(name) {
			name = strconv.Itoa(column.index + 1)
		}
		if !plainWord.MatchString(value) {
			value = "VALUE"
		}
		return fmt.Errorf("the rows seem to mix several series, since column %s has %s; pick one with --where %[1]s=%[3]s, or keep all with --where '%[1]s=%[4]s'",
			name, QuoteSome(column.values), value, anyValue)
	}
	return nil
}
