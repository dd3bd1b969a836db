package raftgrade

import (
	"strings"
	"testing"
	"time"

	"example.com/dsx/exercises/grade/rubric"
	"example.com/dsx/exercises/raft"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/learner"
)

func playScenario(tb testing.TB, text string, program learner.Program) rubric.Result {
	tb.Helper()
	r, err := ScenarioRubric(tb.Context(), input.String("test.txt", text), true)
	if err != nil {
		tb.Fatal(err)
	}
	result, err := r.Checks[0].Run(tb.Context(), program, 1)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func TestFigure8PassesACorrectRaftAndFailsItsBug(t *testing.T) {
	t.Parallel()
	passed := playScenario(t, raft.Scenarios["figure-8"], solution(t, "raft.py"))
	if passed.Failure != nil || passed.Story == nil || !strings.Contains(passed.Note, "no-op") {
		t.Errorf("want a pass with its story and a note on the setting, got %+v", passed)
	}
	failed := playScenario(t, raft.Scenarios["figure-8"], solution(t, "raft.py", bugNamed("commit-old-term").edits...))
	if f := failed.Failure; f == nil || !f.Safety || !strings.Contains(f.Hint, "Figure 8") {
		t.Errorf("got %+v", f)
	}
}

func TestAScenarioEndsWithACheckOfProgress(t *testing.T) {
	t.Parallel()
	const text = "dsx scenario 1\nprotocol: raft\ncrash A\npartition B | C\n"
	if f := playScenario(t, text, solution(t, "raft.py")).Failure; f != nil {
		t.Errorf("the faults did not end: %+v", f)
	}
	if f := playScenario(t, text, solution(t, "raft.py", "self.votes.add(peer)", "pass")).Failure; f == nil || f.Expected != "Progress" {
		t.Errorf("got %+v", f)
	}
}

func TestAMistakeInAScenarioIsAnErrorBeforeAnyProgramRuns(t *testing.T) {
	for text, want := range map[string]string{
		"protocol: raft\nheal\nexpect A trem 1\n":                                "test.txt:4",
		"protocol: raft\nnodes: 5\n" + strings.Repeat("submit A put x 1\n", 501): "test.txt:504: a submission on 5 nodes gets at most 500 commands",
		"protocol: raft\nnodes: 5\n" + strings.Repeat("check progress\n", 501):   "at most 500 commands",
		"protocol: raft\ntimeout Z\n":                                            "test.txt:3", "protocol: paxos\nheal\n": "for the protocol", "protocol: raft\nnodes: 1\nheal\n": "2 nodes or more",
	} {
		if _, err := ScenarioRubric(t.Context(), input.String("test.txt", "dsx scenario 1\n"+text), true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want an error with %q, got %v", text, want, err)
		}
	}
}

func TestEndlessMessagesAreTheSubmissionsFaultAndNotTheScenarios(t *testing.T) {
	t.Parallel()
	program := solution(t, "raft.py", "        before = self.nextIndex[peer]", "        self.broadcast(0)\n        before = self.nextIndex[peer]")
	if f := playScenario(t, raft.Scenarios["figure-8"], program).Failure; f == nil || f.Hint != endlessMessages.hint {
		t.Errorf("got %+v", f)
	}
}

func TestASubmissionIsHeldToTheExpectationsThatItShows(t *testing.T) {
	t.Parallel()
	text := raft.Scenarios["stale-leader"]
	passed := playScenario(t, text, solution(t, "raft.py"))
	if passed.Failure != nil || !strings.Contains(passed.Note, "met: 8 of 9. The others are about replies") {
		t.Fatalf("got %+v, %+v", passed, passed.Failure)
	}
	// Notes and expectations take no line of their own, so these are steps 4 and 14.
	if steps := passed.Story.Case; !strings.Contains(steps[3], "A commits entry") || !strings.Contains(steps[13], "A steps down") {
		t.Errorf("got %q", steps)
	}
	f := playScenario(t, strings.Replace(text, "expect leader A", "expect leader B", 1), solution(t, "raft.py")).Failure
	if f == nil || f.Expected != "leader: B (line 12, after step 4)" || f.Received != "A" || f.Safety {
		t.Errorf("got %+v", f)
	}
}

func TestThePageOfAScenarioHoldsEveryEvent(t *testing.T) {
	t.Parallel()
	whole := playScenario(t, "dsx scenario 1\nprotocol: raft\nnodes: 3\nwait 1m\n", solution(t, "raft.py")).Story.Diagram.Whole()
	// A heartbeat is a timeout, two requests and two replies. The first second goes to the election.
	if least := 5 * int(59*time.Second/heartbeatInterval); len(whole.Events) < least || whole.MoreEvents > 0 {
		t.Errorf("%d events are drawn and %d are not; want at least %d, and none left out", len(whole.Events), whole.MoreEvents, least)
	}
}

// BenchmarkLongScenario has as many commands as five nodes may get.
func BenchmarkLongScenario(b *testing.B) {
	text := "dsx scenario 1\nprotocol: raft\nnodes: 5\ntimeout A\ndeliver all\n" + strings.Repeat("submit A put x 1\ndeliver all\n", 500)
	for _, file := range []string{"raft.py", "raft.js", "raft.go"} {
		b.Run(file, func(b *testing.B) {
			program := solution(b, file)
			for b.Loop() {
				if f := playScenario(b, text, program).Failure; f != nil {
					b.Fatalf("%+v", f)
				}
			}
		})
	}
}
