package shiviz

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/clock"
	"example.com/dsx/pkg/random"
)

func parse(ctx context.Context, text string, options Options) (*Log, error) {
	file, err := input.String("t", text).Open(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(ctx, file, options)
}

func describe(l *Log) string {
	var events []string
	for e := range l.Execution.Events() {
		events = append(events, fmt.Sprint(l.Execution.Name(e), " ", l.Text(e), " ", l.Execution.Lamport(e)))
	}
	return strings.Join(events, ", ")
}

// viaRegex is a pattern that means the same but gets no direct scanner.
func viaRegex(pattern string) Options { return Options{Regex: "(?:" + pattern + ")"} }

const (
	above = "A {\"A\":1}\nping\nB {\"A\":1, \"B\":1}\npong\n"
	below = "ping\nA {\"A\":1}\npong\nB {\"A\":1, \"B\":1}\n"
	other = "C {\"C\":1}\nalone\n"
)

var spellings = []struct {
	text    string
	options Options
	skipped int
}{
	{text: above},
	{text: below},
	{text: strings.TrimSpace(above)},
	{text: strings.ReplaceAll(above, " ", "\u00a0")},
	{text: strings.ReplaceAll(above, "\n", "  \n\n  ")},
	{text: strings.ReplaceAll(below, "\n", "\t\n\n")},
	{text: "My run\n" + above + "the end\n", skipped: 2},
	{text: "My run\n" + below + "# the end\n", skipped: 2},
	{text: "A {\"A\":1} ping\nB\t{\"A\":1,\"B\":1,\"C\":0} pong"},
	{text: "My run\nA {\"A\":1} ping\nB {\"A\":1,\"B\":1} pong", skipped: 1},
	{text: "A {\"A\":1} ping\nB {\"A\":1,\"B\":1} pong\nexit status 0", skipped: 1},
	{text: strings.ReplaceAll(above, `"`, `\"`)},
	{text: strings.ReplaceAll(above, `"A"`, `"\u0041" `)},
	{text: "17 A {\"A\":1}\nping\n18 B {\"A\":1, \"B\":1}\npong\n"},
	{text: clockFirstRegex + "\n\n" + above},
	{text: "\n" + clockFirstRegex + "\n" + above},
	{text: textFirstRegex + "\n" + below},
	{text: "# a run\n(?<host>\\S*) #(?<clock>{.*})\\n(?<event>.*)\n\n" + strings.ReplaceAll(above, " {", " #{"), skipped: 1},
	{text: "My run\n" + clockFirstRegex + "\n\n" + above, skipped: 1},
	{text: `{"at":1,"host":"A","vc":{"A":1},"msg":"ping","n":{}}` + "\n" + `{"at":2,"host":"B","vc":{"A":1,"B":1},"msg":"pong"}`,
		options: Options{Regex: `(?<host>\w+)","vc":(?<clock>{.*?}),"msg":"(?<event>\w+)`}},
	{text: "My run\n=== one ===\n" + above + "=== two ===\n" + other, skipped: 1},
	{text: "[09:00] A {\"A\":1}\nping\n[09:01] B {\"A\":1, \"B\":1}\npong\n"},
	{text: "#A {\"A\":1} ping\n#B {\"A\":1,\"B\":1} pong", options: Options{Regex: `#(?<host>\w) (?<clock>{.*}) (?<event>.*)`}},
	{text: above + "main.T{x:1}\n", skipped: 1},
	{text: above + "# B {\"A\":1, \"B\":2}\n", skipped: 1},
	{text: above + "sent as A {\"A\":1}\nwith the options {\"retries\":1}\n", skipped: 2, options: viaRegex("^" + clockFirstRegex)},
	{text: clockFirstRegex + "\n^-+$\n" + above + "\ufeff" + clockFirstRegex + "\n^-+$\n"},
	{text: "A {\"A\":1}\nping\n" + timestampedRegex + "\n\n17 B {\"A\":1, \"B\":1}\npong\n"},
	{text: clockFirstRegex + "\n^-+$\n" + above + "---\n" + other},
	{text: "(?<clock>broken\n\n" + above, options: Options{Regex: clockFirstRegex}},
	{text: "=== one ===\n" + other + "=== two ===\n" + below, options: Options{Execution: "two"}},
	{text: " \n=== Execution #Mon  ===\n" + other + " \n=== Execution #Tue  ===\n" + above, options: Options{Execution: "2"}},
	{text: "notes\nrun x\n" + other + "run y\n" + above, options: Options{ExecutionRegex: `^run (?<trace>\w)`, Execution: "y"}, skipped: 1},
	{text: "> [A] ping {\"A\":1}.\nnoise\n[B] pong {\"A\":1,\"B\":1}", options: Options{Regex: `\[(?<host>\w)\] (?<event>\w+) (?<clock>{.*})`}, skipped: 1},
}

func TestEverySpellingGivesTheSameExecution(t *testing.T) {
	for _, c := range spellings {
		got, err := parse(t.Context(), c.text, c.options)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if describe(got) != "A:1 ping 1, B:1 pong 2" || got.Skipped != c.skipped || c.options.Regex == "" && !Detect([]byte(c.text)) {
			t.Errorf("%q gave %s, skipping %d", c.text, describe(got), got.Skipped)
		}
	}
}

func TestAnEventWithNoTextDoesNotSwallowTheNextClock(t *testing.T) {
	for text, want := range map[string]string{
		"A {\"A\":1}\nping\nA {\"A\":2}\nB {\"B\":1}\n":      "A:1 ping 1, B:1  1, A:2  2",
		"A {\"A\":1}\nB {\"B\":1}\npong\n":                   "A:1  1, B:1 pong 1",
		"17 A {\"A\":1}\n18 B {\"B\":1}\npong\n":             "A:1  1, B:1 pong 1",
		"A {\"A\":1}\nok {\"ok\":true}\nB {\"B\":1}\npong\n": `A:1 ok {"ok":true} 1, B:1 pong 1`,
	} {
		got, err := parse(t.Context(), text, Options{})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if describe(got) != want || got.Skipped != 0 {
			t.Errorf("%q gave %s, skipping %d", text, describe(got), got.Skipped)
		}
	}
}

func TestBracesInATraceDoNotMakeItALog(t *testing.T) {
	if Detect([]byte("# like A {\"A\":1}\nA: local(x={1}) send(m) # {}")) {
		t.Error("a trace was taken for a log")
	}
}

var refusals = []struct {
	text    string
	options Options
	want    string
}{
	{text: "{}", want: "t: no event has a line"},
	{text: above + "A {\"A\":1}\nx", want: "t:5: impossible clock: A:1 is logged twice"},
	{text: above + "A {\"A\":3}\nx", want: "t:5: impossible clock: the log has A:3 but not A:2"},
	{text: above + "A {\"B\":1}\nx", options: viaRegex(clockFirstRegex), want: "t:5: impossible clock: it lacks an entry"},
	{text: above + "A {\"A\":2,\"A\":2}\nx", want: `t:5: impossible clock: it lists "A" twice`},
	{text: above + "A {\"A\":2,\"Z\":1}\nx", want: "t:5: impossible clock: A:2 knows of Z:1"},
	{text: below + "x\nB {\"B\":2}", want: `t:6: impossible clock: B:2 has "A" at 0, but it follows B:1, which has it at 1`},
	{text: above + "C {\"B\":1,\"C\":1}\nx", want: `t:5: impossible clock: C:1 has "A" at 0, but it follows B:1`},
	{text: "A {\"A\":1,\"B\":1}\nB {\"A\":1,\"B\":1}", want: "t:1: causal cycle"},
	{text: above + "A {\"A\":-2}\nx", options: viaRegex(clockFirstRegex), want: `t:5: "{\"A\":-2}" is not a clock`},
	{text: above + "A {\"A\":2.5}\nx", want: "t:5: "},
	{text: above + "A {A:2}\nx", want: "t:5: "},
	{text: above + "A {\"A\":2", want: "t:5: "},
	{text: above + "A {\"A\":18446744073709551618}\nx", want: "t:5: "},
	{text: above + "A {\"A\":4294967298}\nx", want: "t:5: the clock has"},
	{text: clockFirstRegex + "\n\n=== a ===\n" + other + "=== b ===\nA {\"A\":0}\nx", options: Options{Execution: "b"}, want: "t:7: impossible"},
	{text: clockFirstRegex + "\n\n" + above + textFirstRegex + "\n\n", want: "t:7: the header"},
	{text: "(?<clock>\n\n" + above, want: "t:1: the header's regex"},
	{text: clockFirstRegex + "\n(?<trace>\n" + above, want: "t:2: the header's delimiter"},
	{text: above, options: Options{Regex: "(?<host>x)(?<clock>y)"}, want: "t: no event matches"},
	{text: above, options: Options{Regex: "(?<host>.)"}, want: `--regex "(?<host>.)" needs the groups`},
	{text: above, options: Options{Regex: "(?<host>)(?<clock>)"}, want: `--regex "(?<host>)(?<clock>)" matches empty`},
	{text: above, options: Options{Regex: "(?=x)"}, want: `--regex "(?=x)" is not RE2`},
	{text: above, options: Options{ExecutionRegex: "x*"}, want: `--execution-regex "x*" matches everywhere`},
	{text: above, options: Options{Execution: "2"}, want: `t: --execution "2" is neither`},
	{text: "=== a ===\n" + above + "=== a ===\n" + other, options: Options{Execution: "a"}, want: "t: several executions"},
}

func TestABadLogIsRefusedAtItsLine(t *testing.T) {
	for _, c := range refusals {
		if _, err := parse(t.Context(), c.text, c.options); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%q gave %v, want %s", c.text, err, c.want)
		}
	}
}

func TestTheDirectScannersAgreeWithTheirRegexes(t *testing.T) {
	hosts := []string{"a", "node:80", "T[main,5]", "é"}
	texts := []string{"x", "two words", `put{"k":1}`, `got a {"a":1}`, "# 1", "} {"}
	testkit.Check(t, func(t *rapid.T) {
		pattern := rapid.SampledFrom([]string{clockFirstRegex, textFirstRegex}).Draw(t, "layout")
		clocks, last := map[string]clock.Vector{}, clock.Vector{}
		var log strings.Builder
		for i := range rapid.IntRange(1, 12).Draw(t, "events") {
			host, text := rapid.SampledFrom(hosts).Draw(t, "host"), "start"
			if clocks[host] == nil {
				clocks[host] = clock.Vector{}
			}
			if i > 0 {
				text = rapid.SampledFrom(texts).Draw(t, "text")
			}
			if rapid.Bool().Draw(t, "local") {
				last = nil
			}
			last = clocks[host].Receive(host, last)
			encoded, _ := json.Marshal(last)
			if pattern == clockFirstRegex {
				fmt.Fprintf(&log, "%s %s\n%s\n", host, encoded, text)
			} else {
				fmt.Fprintf(&log, "%s\n%s %s\n", text, host, encoded)
			}
			log.WriteString(rapid.SampledFrom([]string{"", "", "\n"}).Draw(t, "gap"))
		}
		want, err := parse(t.Context(), log.String(), viaRegex(pattern))
		if err != nil {
			t.Fatal(err)
		}
		for _, options := range []Options{{}, {Regex: pattern}} {
			if got, err := parse(t.Context(), log.String(), options); err != nil || describe(got) != describe(want) || got.Skipped != want.Skipped {
				t.Fatalf("%q with %+v differs from its regex (%v)", log.String(), options, err)
			}
		}
	})
}

func TestALongLogKeepsEveryEventAndLineInEachLayout(t *testing.T) {
	shapes := []struct{ event, regex string }{
		{"%s %s\n%s\n", ""}, {"%[3]s\n%[1]s %[2]s\n", ""}, {"%s %s %s\n", ""},
		{"%s %s\n%s\n", "^(?:" + clockFirstRegex + ")"}, {"<%s %s %s>", `<(?<host>\w) (?<clock>[^}]*})\s+(?<event>\w+)>`},
	}
	for trial := range 60 {
		rng, shape := random.New(2, uint64(trial)), shapes[trial%len(shapes)]
		wanted := []struct{ flag, name string }{{"", "one"}, {"2", "2"}, {"3", "three"}, {"two", "two"}}[rng.IntN(4)]
		divider, options := "=== %s ===\n", Options{Regex: shape.regex, Execution: wanted.flag}
		if trial%3 == 0 {
			divider, options.ExecutionRegex = "run\n%s\n", `^run\n(?<trace>\w+)`
		}
		var text strings.Builder
		var want []string
		noise := 0
		for _, name := range []string{"one", "two", "none", "three", "2"} {
			fmt.Fprintf(&text, "\n"+divider, name)
			for i := 0; i < 100 && name != "none"; i++ {
				host := string(rune('A' + i%2))
				fmt.Fprintf(&text, shape.event, host, fmt.Sprintf(`{"%s":%d}`, host, i/2+1), "of"+name)
				if name == wanted.name {
					want = append(want, fmt.Sprint("of"+name, 1+strings.Count(text.String()[:strings.LastIndex(text.String(), "{")], "\n")))
				}
				if lines := 1 + rng.IntN(2)*300; i < 99 && rng.IntN(20) == 0 {
					if text.WriteString(strings.Repeat("\nnoise\n", lines)); name == wanted.name {
						noise += lines
					}
				}
			}
		}
		log, err := parse(t.Context(), text.String(), options)
		if err != nil {
			t.Fatalf("trial %d: %v", trial, err)
		}
		var got []string
		for e := range log.Execution.Events() {
			got = append(got, fmt.Sprint(log.Text(e), log.Line(e)))
		}
		if !slices.Equal(got, want) || log.Skipped != noise || len(log.Executions) != 4 {
			t.Fatalf("trial %d: got %v, skipping %d, of %v; want %v, skipping %d", trial, got, log.Skipped, log.Executions, want, noise)
		}
	}
}

func TestRealLogsGiveTheirKnownCounts(t *testing.T) {
	expected, err := os.ReadFile(testkit.Corpus(t, "shiviz", "expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(expected)), "\n")[1:] {
		field := strings.Split(row, "\t")
		text, err := os.ReadFile(testkit.Corpus(t, "shiviz", field[0]))
		if err != nil {
			t.Fatal(err)
		}
		given, unaided := viaRegex(field[1]), Options{}
		if field[6] != "-" {
			given.ExecutionRegex, given.Execution, unaided.Execution = "(?:"+field[6]+")", field[7], field[7]
		}
		if field[0] == "ewd998.log" || field[0] == "simple-reliable-broadcast.log" {
			unaided.Regex = field[1]
		}
		for _, options := range []Options{given, unaided} {
			log, err := parse(t.Context(), string(text), options)
			if err != nil {
				t.Fatalf("%s with %+v: %v", field[0], options, err)
			}
			x := log.Execution
			got := fmt.Sprint(len(x.Processes()), x.Len(), x.Pairs().Ordered, x.Pairs().Concurrent)
			if want := strings.Join(field[2:6], " "); got != want {
				t.Errorf("%s with %+v: got %s, want %s", field[0], options, got, want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range spellings {
		f.Add(c.text, c.options.Execution)
	}
	for _, c := range refusals {
		f.Add(c.text, c.options.Execution)
	}
	f.Add(appended("A", 0, 60)+appended("B", 1, 61), "2")
	f.Fuzz(func(t *testing.T, text, execution string) {
		log, err := parse(t.Context(), text, Options{Execution: execution})
		if err != nil {
			return
		}
		if strings.Contains(text, "\r") || strings.HasPrefix(text, "\ufeff") || strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
			return // what was read is not these bytes
		}
		lines := strings.Split(text, "\n")
		for e := range log.Execution.Events() {
			if !strings.Contains(text, log.Text(e)) || log.Line(e) < 1 || log.Line(e) > len(lines) {
				t.Fatalf("%v has text %q and line %d", e, log.Text(e), log.Line(e))
			}
		}
	})
}

func FuzzClocksAgreeWithEncodingJSON(f *testing.F) {
	for _, text := range []string{`{}`, ` { "a" : 1 , "b\"\u00e9":0 } `, `{"a":1,}`, `{"a":1}}`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want map[string]uint64
		entries, err := new(clockParser).parse([]byte(text))
		if json.Unmarshal([]byte(text), &want) != nil || err != nil || strings.ToValidUTF8(text, "") != text {
			return
		}
		got := map[string]uint64{}
		for _, entry := range entries {
			got[entry.Process] = entry.Count
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
