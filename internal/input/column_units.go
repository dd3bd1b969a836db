package input

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Reading says which column of a file was read, and in which unit.
type Reading struct {
	Position int    // from 1, or 0 if the file is no table
	Heading  string // empty if there is no header
	// Unit is that of the numbers, or 0 for dates and for numbers in several units.
	Unit time.Duration
	// Basis says in words where the unit came from.
	Basis string
	// Assumed says that nothing gave the unit, so the caller has to check that no other is plausible.
	Assumed bool
}

// Column names the column by its heading, or else its position.
func (r Reading) Column() string { return cmp.Or(r.Heading, strconv.Itoa(r.Position)) }

// String is a phrase such as: column "rtt_us", in us (as its heading says).
func (r Reading) String() string {
	column := "column " + strconv.Itoa(r.Position)
	if r.Heading != "" {
		column = "column " + Quote(r.Heading)
	}
	if r.Unit == 0 {
		return column + ", " + r.Basis
	}
	return fmt.Sprintf("%s, in %s (%s)", column, UnitName(r.Unit), r.Basis)
}

var (
	// otherUnit matches a unit in a heading that --unit does not offer, or a word that may or may not be a unit.
	otherUnit = regexp.MustCompile(`(?i)[(\[](min|h|d|cs)[)\]]|[(\[_](second|micro|nano)\b|(^|[^\pL])(minut[eo]s|hours|days|ticks|cycles|jiffies)($|[^\pL])`)
	// unitedStates matches what may be the country and not microseconds.
	unitedStates = regexp.MustCompile(`[a-z] US$|\bUS \pL[a-z]`)
)

// Reading finds the unit of the column's bare numbers: that of --unit, or of the heading, or else usual.
// The usual unit is refused if the file mentions another unit.
func (c Column) Reading(usual time.Duration) (Reading, error) {
	reading := Reading{Position: c.Position, Heading: c.Heading}
	var bare Cell
	written := map[time.Duration]bool{}
	for cell := range c.Cells.All {
		if _, unit := CutUnit(cell.Text); unit == 0 {
			bare = cmp.Or(bare, cell)
		} else if unit != reading.Unit {
			reading.Unit, written[unit] = unit, true
		}
	}
	const advice = "so the unit is ambiguous; give --unit s, ms, us or ns"
	switch named := unitsIn(c.Heading); {
	case bare.Line == 0 && len(written) > 1:
		reading.Unit, reading.Basis = 0, "each value in its own unit"
	case bare.Line == 0:
		reading.Basis = "as each value says"
	case c.flagUnit != 0:
		reading.Unit, reading.Basis = c.flagUnit, "as --unit says"
	case len(named) > 1, len(named) == 1 && unitedStates.MatchString(c.Heading), len(named) == 0 && otherUnit.MatchString(c.Heading):
		return reading, c.Errorf(0, "the heading %s names no single unit that dsx reads; convert the numbers, or give --unit s, ms, us or ns", Quote(c.Heading))
	case len(named) == 1:
		reading.Unit, reading.Basis = named[0], "as its heading says"
	case len(written) > 1, len(written) == 1 && !written[usual]:
		if _, err := c.duration(bare, usual); err != nil {
			return reading, err
		}
		return reading, c.Errorf(bare.Line, "%s has no unit though other values have, %s", Quote(bare.Text), advice)
	default:
		reading.Unit, reading.Basis, reading.Assumed = usual, "the default of --unit", len(written) == 0
		for _, text := range c.preamble {
			for _, unit := range unitsIn(text) {
				if unit != usual {
					return reading, c.Errorf(0, "%s mentions %s, but bare numbers are read as %s, %s", Quote(text), UnitName(unit), UnitName(usual), advice)
				}
				reading.Basis, reading.Assumed = "as the text above it says", false
			}
		}
	}
	return reading, nil
}

// Duration is a cell and its value.
type Duration struct {
	Cell
	Value time.Duration
}

// Durations yields the cells as lengths of time, with bare numbers in unit. An error ends the sequence.
func (c Column) Durations(unit time.Duration) iter.Seq2[Duration, error] {
	return func(yield func(Duration, error) bool) {
		for cell := range c.Cells.All {
			value, err := c.duration(cell, unit)
			if !yield(Duration{cell, value}, err) || err != nil {
				return
			}
		}
	}
}

func (c *Column) duration(cell Cell, bareUnit time.Duration) (time.Duration, error) {
	number, unit := CutUnit(cell.Text)
	plain, ok := c.Decimal.Plain(number)
	switch {
	case !ok && IsNumber(number):
		return 0, c.Errorf(cell.Line, "%s is not a number in a column whose decimal mark is %q", Quote(cell.Text), string(rune(c.Decimal)))
	case !ok:
		return 0, c.Errorf(cell.Line, "%s is not %s", Quote(cell.Text), c.what)
	}
	value, ok := Nanoseconds(plain, cmp.Or(unit, bareUnit))
	if !ok {
		return 0, c.Errorf(cell.Line, "%s is out of range (292 years from zero); give its unit with --unit ms, us or ns", Quote(strings.TrimSpace(cell.Text)))
	}
	return value, nil
}
