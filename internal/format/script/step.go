package script

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/dsx/internal/input"
)

const stepForms = "one a line: A +10, A -4, A set red, A add milk, A remove milk, A <-> B or A <- B"

// typographic undoes what word processors and slides make of arrows, minus signs and quotes.
var typographic = strings.NewReplacer("↔", "<->", "⟷", "<->", "←", "<-", "→", "->", "−", "-", "–", "-", "—", "-", "\ufe0f", "",
	"“", `"`, "”", `"`)

func (r *reader) parse(text string) (Step, error) {
	plain := text
	if strings.ContainsFunc(text, func(c rune) bool { return c >= utf8.RuneSelf }) {
		// An accent is one character on some systems and two on others, which must not make two names of one.
		plain = trimSeparators(norm.NFC.String(typographic.Replace(text)))
	}
	if kind, found := verbOf(plain); found {
		return r.parseKeywordUpdate(plain, kind)
	}
	if left, right, found := strings.Cut(plain, "<->"); found {
		return r.sync(text, Exchange, left, right)
	}
	if to, from, found := strings.Cut(plain, "<-"); found {
		return r.sync(text, Receive, to, from)
	}
	if from, to, found := strings.Cut(plain, "->"); found {
		// Replicas are numbered as they are mentioned, whichever way the arrow points.
		step, err := r.sync(text, Receive, from, to)
		step.Replica, step.Peer = step.Peer, step.Replica
		return step, err
	}
	return r.update(text, plain)
}

func (r *reader) sync(text string, kind Kind, left, right string) (Step, error) {
	left, right = trimSeparators(left), trimSeparators(right)
	if !isWord(left) || !isWord(right) {
		return Step{}, notAStep(text)
	}
	replica, err := r.replica(left)
	if err != nil {
		return Step{}, err
	}
	peer, err := r.replica(right)
	return Step{Kind: kind, Replica: replica, Peer: peer}, err
}

// update needs the sign, or a title such as "Exercise 4" would be a step.
// Only between the cells of a spreadsheet, which drops a plus, may it be missing.
func (r *reader) update(text, plain string) (Step, error) {
	if name, gap, number, found := r.unsigned(plain); found {
		if plain = name + " +" + number; !strings.ContainsAny(gap, ",;\t") {
			return Step{}, fmt.Errorf("%s is not a step: an amount needs its sign, as in %s, and a comment starts with #",
				input.Quote(text), input.Quote(plain))
		}
	}
	sign := strings.LastIndexAny(plain, "+-")
	if sign < 0 {
		return Step{}, notAStep(text)
	}
	name, digits := trimSeparators(plain[:sign]), trimSeparators(plain[sign+1:])
	if !isWord(name) || digits == "" {
		return Step{}, notAStep(text)
	}
	signed := plain[sign:sign+1] + digits
	amount, err := strconv.ParseInt(signed, 10, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return Step{}, fmt.Errorf("overflow: the amount %s is outside -2^63 to 2^63 - 1", input.Quote(signed))
	case err != nil:
		return Step{}, fmt.Errorf("%s is not an amount (a sign and digits only, such as +1000 or -4)", input.Quote(signed))
	case plain == name+signed && plain[sign] == '-' && r.mayBeAName(plain, name):
		return Step{}, fmt.Errorf("%s may be a name with no amount: to subtract, write %s", input.Quote(text), input.Quote(name+" "+signed))
	}
	replica, err := r.replica(name)
	return Step{Kind: Count, Replica: replica, Amount: amount}, err
}

// unsigned splits a name from a number with no sign, which may still be no amount.
// A comma can also stand inside a number: "12,5" has no name, and "B-1,500" has a sign.
func (r *reader) unsigned(plain string) (name, gap, number string, found bool) {
	name, number = cutWord(plain)
	if input.LeadingDigits(number) == 0 || strings.Trim(number, "0123456789.,") != "" || !isName(name) {
		return "", "", "", false
	}
	gap = plain[len(name) : len(plain)-len(number)]
	stem, last := "", name
	if dash := strings.LastIndexByte(name, '-'); dash >= 0 {
		stem, last = name[:dash], name[dash+1:]
	}
	inNumber := gap == "," && input.LeadingDigits(last) == len(last) && (stem == "" || !r.mayBeAName(name, stem))
	return name, gap, number, !inNumber
}

// mayBeAName distinguishes "node-1", a line that lacks its amount, from "B-4", a
// decrement typed with no space. The stem is what comes before the dash.
func (r *reader) mayBeAName(whole, stem string) bool {
	_, wholeKnown := r.index[strings.ToLower(whole)]
	_, stemKnown := r.index[strings.ToLower(stem)]
	return wholeKnown || !stemKnown && utf8.RuneCountInString(stem) > 1
}

func notAStep(text string) error {
	return fmt.Errorf("%s is not a step (%s; a comment starts with #)", input.Quote(text), stepForms)
}

func trimSeparators(text string) string { return strings.TrimFunc(text, input.IsSeparator) }

func isWord(text string) bool { return text != "" && !strings.ContainsFunc(text, input.IsSeparator) }

// isName keeps punctuation off both ends, so that "A <--> B" or "A: +1" makes no new replica.
func isName(name string) bool {
	const inner = "-_.:"
	return strings.Trim(name, inner) == name && !strings.ContainsFunc(name, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune(inner, c) && !unicode.IsMark(c)
	})
}
