package shiviz

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/dsx/pkg/random"
)

func TestSearchingInPartsFindsWhatRegexpFindsInTheWhole(t *testing.T) {
	atoms := []string{"a", "b", "é", ".", ".*", ".*?", `\n`, `\n?`, `\s`, `\s*`, "[^a]{0,2}", "[^a]+", "^", "$", `\A`, `\z`, `\b`, `\B`, "(a|\n)", "(b)?", "|"}
	rng := random.New(1)
	draw := func(from []string, most int) (text string) {
		for range rng.IntN(most + 1) {
			text += from[rng.IntN(len(from))]
		}
		return text
	}
	for trial := range 3000 {
		regex, text := draw(atoms, 4), []byte(draw([]string{"a", "b", "é", " ", "\n", "\n"}, 40))
		if trial == 0 {
			regex, text = `^(a)\s+é`, []byte(strings.Repeat("a\n é a é\n", 7000))
		}
		p, err := compile(regex)
		if err != nil {
			t.Fatal(err)
		}
		got, want := slices.Collect(p.matches(t.Context(), text, 0)), regexp.MustCompile("(?m)("+regex+")").FindAllSubmatchIndex(text, -1)
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%q in %q: got %v, want %v", regex, text, got, want)
		}
	}
}

func TestACancelledSearchIsNotTakenForALogWithNoEvents(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := parse(ctx, above, viaRegex(clockFirstRegex)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
