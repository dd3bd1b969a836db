package report

import (
	"math"
	"strconv"
	"time"

	"example.com/dsx/internal/report/text"
	"example.com/dsx/internal/stats"
)

type kind uint8

const (
	kindNull kind = iota
	kindInt
	kindUint
	kindFloat
	kindBool
	kindText
	kindList
)

// Cell is one typed value. The zero Cell is Null.
//
// A Cell is four words, the largest struct that the compiler keeps in registers.
// A larger one makes bulk output about a quarter slower.
type Cell struct {
	form *form  // nil in the zero Cell
	bits uint64 // an integer, a float's bits, or 1 for true
	text string
}

// form holds the kind of a cell and the fields that few cells use. Cells share forms, so a form is never changed.
type form struct {
	kind  kind
	list  []Cell
	shown string // what people see instead, if not empty
	brief string // what a terminal shows without --details, if not empty
}

var (
	intForm   = form{kind: kindInt}
	uintForm  = form{kind: kindUint}
	floatForm = form{kind: kindFloat}
	boolForm  = form{kind: kindBool}
	textForm  = form{kind: kindText}
)

func (c Cell) kind() kind {
	if c.form == nil {
		return kindNull
	}
	return c.form.kind
}

// Integer is any integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Null is a cell without a value.
func Null() Cell { return Cell{} }

// Int is an exact integer. Hashes, tokens and seeds are Text.
func Int[T Integer](n T) Cell {
	if n < 0 {
		return Cell{form: &intForm, bits: uint64(n)}
	}
	return Cell{form: &uintForm, bits: uint64(n)}
}

// Float is a measured number. NaN and the infinities have no value.
func Float(x float64) Cell {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return Null()
	}
	if x == 0 {
		x = 0 // drops the sign of -0
	}
	return Cell{form: &floatForm, bits: math.Float64bits(x)}
}

// Millis is a duration as a Float in milliseconds, for a key that ends in _ms.
func Millis(d time.Duration) Cell { return Float(stats.Millis(d)) }

// Bool is true or false, which people read as yes or no.
func Bool(b bool) Cell {
	if b {
		return Cell{form: &boolForm, bits: 1}
	}
	return Cell{form: &boolForm}
}

// Text is a string, which may come from the user: each format escapes it.
func Text(s string) Cell { return Cell{form: &textForm, text: s} }

// TextOrNull is Text, or Null for the empty string.
func TextOrNull(s string) Cell {
	if s == "" {
		return Null()
	}
	return Text(s)
}

// LongText is Text of which a terminal without --details shows only so many characters.
func LongText(s string, briefRunes int) Cell { return Text(s).InBrief(text.Shorten(s, briefRunes)) }

// List is an array of cells. It refers to items and does not copy them.
func List(items ...Cell) Cell { return Cell{form: &form{kind: kindList, list: items}} }

// ListOf is the array of cell(item) for each item, such as ListOf(names, Text).
func ListOf[T any](items []T, cell func(T) Cell) Cell {
	cells := make([]Cell, len(items))
	for i, item := range items {
		cells[i] = cell(item)
	}
	return List(cells...)
}

// ShownAs makes people see text in place of the value. CSV and JSON keep the value.
func (c Cell) ShownAs(text string) Cell {
	c.form = c.copyOfForm()
	c.form.shown = text
	return c
}

// InBrief gives a long cell a short form, for a terminal without --details.
func (c Cell) InBrief(text string) Cell {
	c.form = c.copyOfForm()
	c.form.brief = text
	return c
}

func (c Cell) copyOfForm() *form {
	if c.form == nil {
		return &form{}
	}
	return new(*c.form)
}

func (c Cell) isNumber() bool {
	kind := c.kind()
	return kind == kindInt || kind == kindUint || kind == kindFloat
}

// significantDigits hides the last bits of a float, which differ between CPUs.
const significantDigits = 9

// appendScalar appends a number or a boolean as CSV and JSON both spell it.
func (c Cell) appendScalar(buf []byte) []byte {
	switch c.kind() {
	case kindInt:
		return strconv.AppendInt(buf, int64(c.bits), 10)
	case kindUint:
		return strconv.AppendUint(buf, c.bits, 10)
	case kindFloat:
		return strconv.AppendFloat(buf, math.Float64frombits(c.bits), 'g', significantDigits, 64)
	case kindBool:
		return strconv.AppendBool(buf, c.bits == 1)
	default:
		return buf
	}
}
