package shiviz

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/random"
)

func TestSearchingInPartsFindsWhatRegexpFindsInTheWhole(t *testing.T) {
	atoms := []string{"a", "b", "é", ".", ".*", ".*?", `\n`, `\n?`, `\s`, `\s*`, "[^a]{0,2}", "[^a]+", "^", "$", `\b`, `\B`, "(a|\n)", "(b)?", "|"}
	rng := random.New(1)
	draw := func(from []string, most int) (text string) {
		for range rng.IntN(most + 1) {
			text += from[rng.IntN(len(from))]
		}
		return text
	}
	for trial := range 3000 {
		regex, text := "(?:"+draw(atoms, 4)+")[ab]", draw([]string{"a", "b", "é", " ", "\n", "\n"}, 40)+"\n"
		if trial%50 == 0 {
			text = strings.Repeat(text, 200)
		}
		if trial == 0 {
			regex, text = `^(a)\s+é`, strings.Repeat("a\n é a é"+strings.Repeat(" ", 500)+"\n", 5000)
		}
		var want []string
		line, counted := 1, 0
		for _, match := range regexp.MustCompile("(?m)"+regex).FindAllStringIndex(text, -1) {
			line, counted = line+strings.Count(text[counted:match[0]], "\n"), match[0]
			want = append(want, fmt.Sprint(line, text[match[0]:match[1]]))
		}
		if got := searchAll(t, regex, text); !slices.Equal(got, want) {
			t.Fatalf("%q in %q: got %q, want %q", regex, text, got, want)
		}
	}
}

func searchAll(t *testing.T, regex, text string) (matches []string) {
	t.Helper()
	s, err := newSearch(regex)
	if err != nil {
		t.Fatal(err)
	}
	s.onRest = func(input.Line, bool) error { return nil }
	s.onMatch = func() error {
		matches = append(matches, fmt.Sprint(s.line, string(s.text[s.match[2]:s.match[3]])))
		return nil
	}
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		err = errors.Join(err, s.add(t.Context(), input.Line{Number: i + 1, Bytes: []byte(line)}))
	}
	if err = errors.Join(err, s.flush(t.Context())); err != nil {
		t.Fatal(err)
	}
	return matches
}

func TestACancelledSearchIsNotTakenForALogWithNoEvents(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := parse(ctx, above, viaRegex(clockFirstRegex)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
