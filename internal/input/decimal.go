package input

import (
	"fmt"
	"strings"
)

// DecimalMark is what separates a number's fraction from its whole part. The
// zero value leaves it to the file to show.
type DecimalMark byte

// The decimal marks. Under each, the other is a thousands mark.
const (
	DecimalPoint DecimalMark = '.'
	DecimalComma DecimalMark = ','
)

// ParseDecimalMark reads the value of --decimal.
func ParseDecimalMark(text string) (DecimalMark, error) {
	switch strings.ToLower(text) {
	case "point", ".":
		return DecimalPoint, nil
	case "comma", ",":
		return DecimalComma, nil
	}
	return 0, fmt.Errorf("%s is not a decimal mark (point or comma)", Quote(text))
}

// Plain respells a finite number as strconv reads it: 1.234,5 becomes 1234.5.
// It gives text, since a float64 would drop the last digits of a timestamp.
func (m DecimalMark) Plain(text string) (plain string, ok bool) {
	sign, rest := cutSign(text)
	exponent := ""
	if at := max(strings.IndexByte(rest, 'e'), strings.IndexByte(rest, 'E')); at >= 0 {
		rest, exponent = rest[:at], rest[at:]
		if _, digits := cutSign(exponent[1:]); digits == "" || !AllDigits(digits) {
			return "", false
		}
	}
	whole, fraction := rest, ""
	if at := strings.IndexByte(rest, byte(m)); at >= 0 {
		whole, fraction = rest[:at], rest[at+1:]
	}
	switch {
	case whole == "" && fraction == "", !AllDigits(fraction):
		return "", false
	case !AllDigits(whole):
		if whole, ok = withoutThousandsMarks(whole); !ok {
			return "", false
		}
	case m == DecimalPoint:
		return text, true
	}
	return sign + whole + "." + fraction + exponent, true
}

// withoutThousandsMarks joins digits that one kind of mark groups in threes.
func withoutThousandsMarks(whole string) (string, bool) {
	first := LeadingDigits(whole)
	if first < 1 || first > 3 || whole[0] == '0' {
		return "", false
	}
	for _, mark := range []string{",", ".", " ", "\u00a0", "\u202f", "'", "’", "_"} {
		rest := whole[first:]
		for end := len(mark) + 3; len(rest) >= end && strings.HasPrefix(rest, mark) && AllDigits(rest[len(mark):end]); {
			rest = rest[end:]
		}
		if rest == "" {
			return strings.ReplaceAll(whole, mark, ""), true
		}
	}
	return "", false
}

func cutSign(text string) (sign, rest string) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[:1], text[1:]
	}
	return "", text
}

// readings says under which decimal marks text is a number.
func readings(text string) (point, comma bool) {
	_, point = DecimalPoint.Plain(text)
	_, comma = DecimalComma.Plain(text)
	return point, comma
}

// decimalMarkOf takes a column's mark from the first number that can be read in
// only one way. Failing that, 1.234 or 1,234 is a fraction if its mark is the
// usual one: a comma in a table of semicolons, and otherwise a point.
func (s Source) decimalMarkOf(cells []Cell, separator rune) (DecimalMark, error) {
	usual, unusual := DecimalPoint, DecimalComma
	if separator == ';' {
		usual, unusual = unusual, usual
	}
	var doubtful Cell
	for _, cell := range cells {
		switch point, comma := readings(cell.Text); {
		case point && !comma:
			return DecimalPoint, nil
		case comma && !point:
			return DecimalComma, nil
		case point && doubtful.Line == 0 && strings.IndexByte(cell.Text, byte(unusual)) >= 0:
			doubtful = cell
		}
	}
	if doubtful.Line != 0 {
		return 0, s.Errorf(doubtful.Line, "%s is ambiguous: its %q may mark thousands or decimals; give --decimal point or --decimal comma",
			Quote(doubtful.Text), string(rune(unusual)))
	}
	return usual, nil
}
