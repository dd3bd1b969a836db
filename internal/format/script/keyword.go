package script

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/dsx/internal/input"
)

var verbs = [...]string{Set: "set", Add: "add", Remove: "remove"}

// verbOf returns the kind of step that the second word of text names, if it names one.
func verbOf(text string) (kind Kind, found bool) {
	_, rest := cutWord(text)
	second, _ := cutWord(rest)
	for kind = Set; kind <= Remove; kind++ {
		if strings.EqualFold(second, verbs[kind]) {
			return kind, true
		}
	}
	return 0, false
}

func cutWord(text string) (word, rest string) {
	if end := strings.IndexFunc(text, input.IsSeparator); end >= 0 {
		return text[:end], strings.TrimLeftFunc(text[end:], input.IsSeparator)
	}
	return text, ""
}

// parseKeywordUpdate reads A set red, A set red at 5, A add milk or A remove milk.
func (r *reader) parseKeywordUpdate(text string, kind Kind) (step Step, err error) {
	words := strings.FieldsFunc(text, input.IsSeparator)
	switch {
	case kind == Set && len(words) == 5 && strings.EqualFold(words[3], "at"):
		if step.Amount, err = strconv.ParseInt(words[4], 10, 64); err != nil || step.Amount < 0 {
			return Step{}, fmt.Errorf("%s is not a time (a whole number from 0 to 2^63 - 1)", input.Quote(words[4]))
		}
	case len(words) != 3:
		return Step{}, fmt.Errorf("%s is not a step (a value is one word: A set red, A set red at 5, A add milk, A remove milk)", input.Quote(text))
	}
	step.Kind, step.Word = kind, strings.Clone(words[2]) // or it would keep its whole line, with any padding
	switch unsigned := strings.TrimPrefix(step.Word, "-"); {
	case unsigned == "" || !isName(unsigned):
		return Step{}, fmt.Errorf("%s is not a value (letters and digits, with - _ . or : between them)", input.Quote(step.Word))
	case utf8.RuneCountInString(step.Word) > maxNameRunes:
		return Step{}, fmt.Errorf("the value %s is longer than the limit of %d characters", input.Quote(step.Word), maxNameRunes)
	}
	if kind != Set {
		if r.elements[step.Word] = true; len(r.elements) > maxElements {
			return Step{}, fmt.Errorf("%s is one element more than the limit of %d", input.Quote(step.Word), maxElements)
		}
	}
	step.Replica, err = r.replica(words[0])
	return step, err
}
