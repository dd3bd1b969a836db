package trace_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/dsx/internal/format/trace"
	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/clock"
)

func parse(ctx context.Context, text string) (*trace.Trace, error) {
	file, err := input.String("t", text).Open(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return trace.Read(ctx, file)
}

func describe(t *trace.Trace) string {
	var events []string
	for e := range t.Execution.Events() {
		events = append(events, fmt.Sprint(t.Execution.Name(e), " ", t.Text(e), " ", t.Execution.Lamport(e)))
	}
	return strings.Join(events, ", ")
}

var spellings = []string{
	"A: local send(m1)\nB: recv(m1)\n",
	"A:local,send(m1);\nB :recv(m1)",
	"  A:\tLOCAL Send ( m1 )  \n\n\nB: Receive(m1)",
	"Homework 3\n# first\nA: local() send(m1) // note\nB: recv(m1) # done\n",
	"Homework 3(b) (draft), on how to send and receive\nA: local send(m1)\nB: recv(m1)",
	"A: local\nB: recv(m1)\n\ufeff# more\n\ufeffA: send(m1)\n",
	"A:\nB:\nA: local send(m1)\nB: recv(m1)",
	"A: local\nB: recv(m1)\nA: send(m1)\n",
	"\"A: local, send(m1)\",,\nB:;recv(m1);;\n,,,\n",
	"A:\u00a0local\u00a0send(m1)\nB: recv(m1)",
}

func TestEverySpellingGivesTheSameTrace(t *testing.T) {
	const want = "A:1 local 1, A:2 send(m1) 2, B:1 recv(m1) 3"
	for _, text := range spellings {
		got, err := parse(t.Context(), text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if describe(got) != want || got.Titles != strings.Count(text, "Homework") {
			t.Errorf("%q gave %s and %d titles", text, describe(got), got.Titles)
		}
	}
}

func TestAMessageMayReachNobodyOrSeveral(t *testing.T) {
	got, err := parse(t.Context(), "db:5432: send(all) send(lost) recv(all)\nnode 2: recv(all) local(x=1)\nidle:")
	if err != nil {
		t.Fatal(err)
	}
	const want = "db:5432:1 send(all) 1, db:5432:2 send(lost) 2, node 2:1 recv(all) 2, db:5432:3 recv(all) 3, node 2:2 local(x=1) 3"
	if describe(got) != want || len(got.Execution.Processes()) != 3 || !slices.Equal(got.Unreceived, []clock.Event{{Process: 0, Index: 2}}) {
		t.Errorf("got %s, unreceived %v", describe(got), got.Unreceived)
	}
}

var refusals = map[string]string{
	"":                                       "t: no events",
	"A:\nB:":                                 "t: no events",
	"hello\nworld":                           `t:1: "hello" is not a process`,
	"A local\nB: local":                      `t:1: "A local" is not a process`,
	"A: local\nthe end":                      `t:2: "the end" is not a process`,
	": local":                                `t:1: ": local" is not a process`,
	"A: local sned(m1) local":                `t:1: "sned(m1)" is not an event`,
	"A: send":                                `t:1: "send" is not an event`,
	"A: send()":                              `t:1: "send()" is not an event`,
	"A: send(m1 recv(m2)":                    `t:1: "send(m1" is not an event`,
	"A: send(m1, B)":                         `t:1: "send(m1, B)" is not an event`,
	"A: local\n\nB: local recv(m9)":          `t:3: B:2 receives "m9", which no process sends`,
	"A: send(m)\nB: send(m)":                 `t:2: message "m" is sent twice, first on line 1`,
	"#\nA: recv(m) send(m)":                  "t:2: causal cycle: A:1 would happen before itself (A:1 → A:2 → A:1)",
	"A: recv(y) send(x)\nB: recv(x) send(y)": "t:1: causal cycle: A:1 would happen before itself (A:1 → A:2 → B:1 → B:2 → A:1)",
	// C only waits on the cycle, so its line is not the one at fault.
	"C: recv(x)\nA: recv(y) send(x)\nB: recv(x) send(y)": "t:2: causal cycle: A:1",
}

func TestABadTraceIsRefusedAtItsLine(t *testing.T) {
	for text, want := range refusals {
		if _, err := parse(t.Context(), text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	for text := range refusals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := parse(t.Context(), text)
		if err != nil {
			return
		}
		for e := range got.Execution.Events() {
			for send := range got.Execution.Senders(e) {
				if got.Text(send) != "send"+strings.TrimPrefix(got.Text(e), "recv") || got.Execution.Compare(send, e) != clock.Before {
					t.Fatalf("%s is matched with %s", got.Text(e), got.Text(send))
				}
			}
		}
	})
}

func TestTitlesWithoutEndAreRefusedAtTheFirst(t *testing.T) {
	titles := strings.Repeat("some words\n", input.MaxTitles)
	if _, err := parse(t.Context(), titles+"A: local"); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := parse(t.Context(), titles+"more\nA: local"); err == nil || !strings.HasPrefix(err.Error(), `t:1: "some words" is not`) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestALineThatMayBeAProcessIsNoTitle(t *testing.T) {
	for _, line := range []string{
		"A sned(m1)", "A locl", "node 1 lcoal", "A LOKAL", "A send m1", "A,recv,m1", "node 1 send (m1)", "A - compute(x)",
		"A local C: local", "A send(m1) C: recv(m1)", "A: sned(m1)",
	} {
		if _, err := parse(t.Context(), line+"\nB: local"); err == nil || !strings.HasPrefix(err.Error(), "t:1: ") {
			t.Errorf("%q gave %v", line, err)
		}
	}
}

func TestATitleWithAColonIsNoProcess(t *testing.T) {
	for _, text := range []string{
		"Exercise 3: two processes\nA: local", "Exercise 3:\nA: local", "Trace:\nAlice: local", "Due at 10:30:\nA: local",
		"A: local\nPart 2:\nB: local",
	} {
		if _, err := parse(t.Context(), text); err == nil || !strings.Contains(err.Error(), "with #") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestAProcessMayHaveNoEvents(t *testing.T) {
	for _, text := range []string{"A:\nB: local", "node 9: local\nnode 10:", "Ana: local\nBen:"} {
		if got, err := parse(t.Context(), text); err != nil || len(got.Execution.Processes()) != 2 {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
