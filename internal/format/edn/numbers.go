package edn

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"example.com/dsx/internal/input"
)

// IsPlainInteger reports whether text is a whole number that needs no respelling.
func IsPlainInteger[T input.Text](text T) bool {
	return len(text) > 0 && input.AllDigits(text) && (text[0] != '0' || len(text) == 1)
}

func startsLikeNumber(token []byte) bool {
	return input.IsDigit(token[0]) || len(token) > 1 && (token[0] == '-' || token[0] == '+') && input.IsDigit(token[1])
}

var (
	decimal = regexp.MustCompile(`^[+-]?\d+(\.\d*)?([eE][+-]?\d{1,3})?$`)
	// integerOrRatio includes hexadecimal, in which Clojure prints an object's address.
	integerOrRatio = regexp.MustCompile(`^[+-]?((0|[1-9]\d*)(N|/\d+)?|0[xX][0-9a-fA-F]+N?)$`)
)

// Number gives a number its canonical spelling, if token is one. In EDN 1, 1.0 and 1M are three values; in JSON 1.0 is 1.
func (x Syntax) Number(token string) (string, bool) {
	edn := x == EDN
	if len(token) > maxNumber {
		return "", false
	}
	if edn && integerOrRatio.MatchString(token) {
		exact, ok := new(big.Rat).SetString(strings.TrimSuffix(token, "N"))
		if !ok {
			return "", false
		}
		return exact.RatString(), true
	}
	digits, suffix := token, ""
	if edn && strings.HasSuffix(token, "M") {
		digits, suffix = strings.TrimSuffix(token, "M"), "M"
	}
	if !decimal.MatchString(digits) {
		return "", false
	}
	if edn && suffix == "" {
		return spellDouble(digits)
	}
	exact, _ := new(big.Rat).SetString(digits)
	places, _ := exact.FloatPrec()
	return exact.FloatString(places) + suffix, true
}

func spellDouble(digits string) (string, bool) {
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil || !strings.ContainsAny(digits, ".eE") { // EDN allows no integer a leading zero
		return "", false
	}
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatInt(int64(x), 10) + ".0", true
	}
	return strconv.FormatFloat(x, 'g', -1, 64), true
}
