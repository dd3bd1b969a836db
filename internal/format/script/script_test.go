package script_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"example.com/dsx/internal/format/script"
	"example.com/dsx/internal/input"
)

const clean = "A +10\nB -4\nA <-> B\nA <- B\n"

func TestEachFormOfStepIsRead(t *testing.T) {
	got, err := script.Read(t.Context(), input.String("s", "node-1 -9223372036854775808\n\nnode-1-2\nsão.paulo<->node-1\nC -> node-1"))
	want := script.Script{
		Replicas: []string{"node-1", "são.paulo", "C"},
		Steps: []script.Step{
			{Kind: script.Count, Amount: -1 << 63, Line: 1},
			{Kind: script.Count, Amount: -2, Line: 3},
			{Kind: script.Exchange, Replica: 1, Peer: 0, Line: 4},
			{Kind: script.Receive, Replica: 0, Peer: 2, Line: 5},
		},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestAScriptAsPeopleTypeItReadsAsTheCleanOne(t *testing.T) {
	for name, text := range map[string]string{
		"Windows":        "\ufeffA +10\r\nB -4\r\n\r\nA <-> B\r\nA <- B",
		"joined":         "A +10\n\ufeff# more\nB -4\n\ufeffA <-> B\nA <- B\n",
		"comments":       "# stock\nA +10 # in\n  B -4 // out\nA <-> B\nA <- B\n",
		"no spaces":      "A+10\nB-4\nA<->B\nB->A\n",
		"more spaces":    "A + 10\nB\t-\t4\nA  <->  B\nA\u00a0<- B\n",
		"letter case":    "A +10\nB -4\na <-> b\na <- B\n",
		"word processor": "A +10\nB –4\nA ↔ B\nA ← B\n",
		"plus dropped":   "A;10;\nB;-4;\nA;<->;B\nA;<-;B\n",
		"spreadsheet":    "A,+10,\nB;-4;\n,,\n\"A\",\"<->\",\"B\"\nA\t<-\tB\n",
	} {
		got, err := script.Read(t.Context(), input.String(name, text))
		if err != nil || spell(got) != clean {
			t.Errorf("%s: got %q, %v", name, spell(got), err)
		}
	}
}

func TestStepsOfRegistersAndSetsKeepTheCaseOfTheirValues(t *testing.T) {
	got, err := script.Read(t.Context(), input.String("s", "A SET Red AT 5\na\tset\t-1.5\n\"node-1\",\"Add\",\"Milk\",\nA;remove;milk # gone"))
	if want := "A set Red at 5\nA set -1.5\nnode-1 add Milk\nA remove milk\n"; err != nil || spell(got) != want {
		t.Errorf("got %q, %v", spell(got), err)
	}
}

func TestAccentsQuotesAndCellsLeaveNamesAlone(t *testing.T) {
	got, err := script.Read(t.Context(), input.String("s", "São add café\nSa\u0303o remove “cafe\u0301”\nnode-1,500\neu-west\t2"))
	if want := "São add café\nSão remove café\nnode-1 +500\neu-west +2\n"; err != nil || spell(got) != want {
		t.Errorf("got %q, %v", spell(got), err)
	}
}

func TestASemicolonOrATabEndsANameThatLooksLikeANumber(t *testing.T) {
	got, err := script.Read(t.Context(), input.String("s", "1;10\nn-1;5\nn-2\t7\nn-1;-4"))
	if want := "1 +10\nn-1 +5\nn-2 +7\nn-1 -4\n"; err != nil || spell(got) != want {
		t.Errorf("got %q, %v", spell(got), err)
	}
}

func TestAReplicaMayBeNamedLikeATitle(t *testing.T) {
	const text = "lab +1\nhome <- lab\n"
	if got, err := script.Read(t.Context(), input.String("s", text)); err != nil || spell(got) != text {
		t.Errorf("got %q, %v", spell(got), err)
	}
}

func TestABadScriptIsRefusedWithItsLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                       "s: the script has no steps",
		"Exercise 4\nA +1":                  `s:1: "Exercise 4" is not a step`,
		"Exercise - 4\nA +1":                `s:1: the line reads as the step "Exercise -4", but may be a title`,
		"Problem set 3\nA set red":          "s:1: the line reads as the step",
		"Tutorial - 4\nA +1":                "s:1: the line reads as the step",
		"Week,2\nA,1":                       "s:1: the line reads as the step",
		"Exercise 3: two replicas\nA +1":    "s:1: ",
		"A 10":                              `an amount needs its sign, as in "A +10"`,
		"B-1,500":                           `"-1,500" is not an amount`,
		"A,1,500":                           `"+1,500" is not an amount`,
		"A;1.000":                           `"+1.000" is not an amount`,
		"A 1,000":                           "an amount needs its sign",
		"12,5":                              "is not a step",
		"A +1\nA +":                         `s:2: "A +" is not a step`,
		"+5":                                `"+5" is not a step`,
		"A +1 B +2":                         "is not a step",
		"A <-> B <-> C":                     "is not a step",
		"A <-":                              "is not a step",
		"A +-4":                             "is not a step",
		"A +1,000":                          `"+1,000" is not an amount`,
		"A +1.5":                            `"+1.5" is not an amount`,
		"A +9223372036854775808":            "overflow",
		"A add":                             "a value is one word",
		"A add oat milk":                    "a value is one word",
		"A add milk at 5":                   "a value is one word",
		"A set red at -1":                   `"-1" is not a time`,
		"A set \x1b[2J":                     "is not a value",
		"A set " + strings.Repeat("x", 65):  "limit of 64 characters",
		addsOf(257):                         `s:257: "e256" is one element more than the limit of 256`,
		strings.Repeat(addsOf(250), 81):     "s:20001: steps × replicas × elements is 20001 × 1 × 250, past the limit",
		"node-1":                            `may be a name with no amount: to subtract, write "node -1"`,
		"n-1 +5\nn-1":                       `s:2: "n-1" may be a name`,
		"A<-->B":                            `"->B" is not a replica's name`,
		"A\x1b[2J +1":                       `"A\x1b[2J" is not a replica's name`,
		"caf\xe9 +1":                        "is not a replica's name",
		strings.Repeat("x", 65) + " +1":     "limit of 64 characters",
		updatesOf(257):                      `s:257: "r256" is one replica more than the limit of 256`,
		strings.Repeat(updatesOf(250), 801): "s:200001: 200001 steps times 250 replicas is past the limit",
	} {
		if _, err := script.Read(t.Context(), input.String("s", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzWhatIsReadSurvivesBeingWrittenAgain(f *testing.F) {
	f.Add(clean)
	f.Add("A set -1 at 5\nadd ADD add\nB,remove,x")
	f.Add("n-1+0\nb→n-1\n\"É\";−7 # x")
	f.Fuzz(func(t *testing.T, text string) {
		first, err := script.Read(t.Context(), input.String("s", text))
		if err != nil {
			return
		}
		second, err := script.Read(t.Context(), input.String("s", spell(first)))
		if err != nil || spell(second) != spell(first) {
			t.Fatalf("%q became %q, %v", spell(first), spell(second), err)
		}
	})
}

func updatesOf(replicas int) string { return numbered("r%d +1\n", replicas) }
func addsOf(elements int) string    { return numbered("A add e%d\n", elements) }

func numbered(format string, lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func spell(s script.Script) string {
	var text strings.Builder
	for _, step := range s.Steps {
		text.WriteString(s.Format(step) + "\n")
	}
	return text.String()
}
