package shiviz

import (
	"fmt"
	"strings"
	"testing"
)

// No other clock knows of the damaged event, so only its own line shows that it is missing.
func TestADamagedLastEventIsRefusedInEachLayout(t *testing.T) {
	layouts := []struct{ event, regex string }{
		{"%s\n%s\n", ""}, {"%[2]s\n%[1]s\n", ""}, {"%s %s\n", ""}, {"17 %s\n%s\n", ""}, {"2024-03-04 12:00 %s\n%s\n", ""},
		{"%s\n%s\n", clockFirstRegex},
		{"%s\n%s\n", "(?:" + clockFirstRegex + ")"}, {"INFO %s %s\n", `INFO (?<host>\w+) (?<clock>{.*}) (?<event>.*)`},
	}
	damaged := []string{
		`H {"A":1, "H":N`, `H {"A":1, "H":`, `H {"A`, `H "A":1, "H":N}`, `H{"A":1, "H":N}`, `H {"A":1 "H":N}`, `H {"A":1, "H":-N}`,
		`H {A:1, H:N}`, `H {'A':1, 'H':N}`, `H {“A”:1, “H”:N}`, `H {"A":1}`, `H {"A":1, "H":"N"}`, `H: {"A":1, "H":N}`, `H ["A":1, "H":N]`,
	}
	for _, layout := range layouts {
		event := func(clock string) string { return fmt.Sprintf(layout.event, clock, "text") }
		for _, clock := range damaged {
			for _, names := range []*strings.Replacer{strings.NewReplacer("H", "B", "N", "2"), strings.NewReplacer("H", "C", "N", "1")} {
				bad, a, b := event(names.Replace(clock)), event(`A {"A":1}`), event(`B {"B":1}`)
				for _, text := range []string{a + b + bad, b + bad + a, bad + a + b} {
					if log, err := parse(t.Context(), text, Options{Regex: layout.regex}); err == nil {
						t.Errorf("%q with regex %q gave %s", text, layout.regex, describe(log))
					}
				}
			}
		}
	}
}

func TestAnEventIsNotLostInTheTextOfAnother(t *testing.T) {
	for _, c := range []struct {
		text    string
		options Options
	}{
		{text: above + "A {\"A\":2}\nA {\"A\":3"},
		{text: above + "A {\"A\":2}\nC {\"A\":2, \"C\":1"},
		{text: above + "A {\"A\":2}\nA {\"A\":-3}"},
		{text: above + "A {\"A\":2}\ndoneB {\"A\":1, \"B\":2}\nstop"},
		{text: above + "A {\"A\":2}B {\"A\":1, \"B\":2}\nstop"},
		{text: above + "A {\"A\":2}\nA {\"A\":3}\nstop", options: viaRegex(clockFirstRegex)},
		{text: above + "B"},
		{text: above + "A {\"A\":2}\nC{\"A\":2, \"C\":1}"},
		{text: above + "A {\"A\":2}\nc {\"A\":2, \"C\":1}"},
		{text: above + "A {\"A\":2}\nmy client {\"A\":2, \"my client\":1}"},
		{text: above + "A {\"A\":2}\n\nA {\"A:3}"},
		{text: above + "A {\"A\":2}\n\nA \"A\":3}"},
		{text: "\n\nA {\"A\":1} ping\nA {\"A\":2}\nA \"A\":3} stop"},
		{text: "\n\n\n\n<A {\"A\":1} x><A {\"A\":2 y>", options: Options{Regex: `<(?<host>\w) (?<clock>{[^}]*}) (?<event>\w)>`}},
	} {
		if _, err := parse(t.Context(), c.text, c.options); err == nil || !strings.HasPrefix(err.Error(), "t:5: ") {
			t.Errorf("%q gave %v", c.text, err)
		}
	}
}

func TestAHostThatTheRegexMissesIsRefused(t *testing.T) {
	text, regex := "[a] {\"a\":1} ping\n[b-1] {\"a\":1,\"b-1\":1} pong\n", `\[(?<host>\w+)\] (?<clock>{.*}) (?<event>.*)`
	if _, err := parse(t.Context(), text, Options{Regex: regex}); err == nil || !strings.Contains(err.Error(), "t:2: ") {
		t.Errorf("got %v", err)
	}
}
