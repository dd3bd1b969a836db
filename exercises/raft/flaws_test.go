package raft

import (
	"io"
	"slices"
	"strings"
	"testing"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/flaw"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/output"
	"example.com/dsx/internal/testkit"
)

func mustRun(t *testing.T, cfg Config) Result {
	t.Helper()
	result, err := Run(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func runLab(t *testing.T, options cluster.Options) *cluster.Outcome {
	t.Helper()
	cfg := DefaultConfig()
	cfg.Options = options
	return mustRun(t, cfg).Outcome
}

var needTwoTermsOfOneLeader = []string{"stale-append-reply", "stale-match-index"}

func TestEveryFlawIsFoundShrunkAndReplayed(t *testing.T) {
	seeds, trials := uint64(1), 10 // shrinking is the costly part, so stop at the first failures
	if testkit.Full() {
		seeds, trials = 20, flaw.DefaultTrials
	}
	for i, bug := range Flaws {
		t.Run(bug.Name, func(t *testing.T) {
			const voteFlaws, seedsApart = 4, 1_000_003
			limit := 30
			switch {
			case i < voteFlaws:
				limit = 12
			case slices.Contains(needTwoTermsOfOneLeader, bug.Name):
				limit = 45
			}
			// A quick search shrinks so few failures that it may need several tries for the shortest kind.
			shows := func(s *cluster.Story) bool {
				return s != nil && s.Steps() <= limit && s.Violation.Property == bug.Breaks
			}
			var worstFirst uint64
			var steps []int
			failed, ran := 0, 0
			for n := range seeds {
				var saved strings.Builder
				save := output.Optional{Path: "saved", Create: func(string) (io.Writer, error) { return &saved, nil }}
				seed := 1 + n*seedsApart
				found := &cluster.Outcome{}
				for done := uint64(0); !shows(found.Story) && done < flaw.DefaultTrials; done += uint64(trials) {
					saved.Reset()
					found = runLab(t, cluster.Options{Bug: bug.Name, Seed: seed + done, Trials: &trials, Save: save})
				}
				if found.Story == nil {
					t.Errorf("seed %d: not found", seed)
					continue
				}
				if broken := found.Story.Violation.Property; broken != bug.Breaks {
					t.Errorf("seed %d: breaks %s, want %s", seed, broken, bug.Breaks)
				}
				if got := found.Story.Steps(); got > limit {
					t.Errorf("seed %d: shrunk only to %d steps", seed, got)
				}
				checkReplays(t, bug.Name, saved.String())
				worstFirst, steps = max(worstFirst, found.Search.FirstSeed-seed+1), append(steps, found.Story.Steps())
				failed, ran = failed+found.Search.Failed, ran+found.Search.Trials
			}
			t.Logf("%d of %d runs fail; the first by run %d; steps %v", failed, ran, worstFirst, steps)
		})
	}
}

func checkReplays(t *testing.T, bug, text string) {
	t.Helper()
	source := input.String("saved", text)
	if with := runLab(t, cluster.Options{Bug: bug, Scenario: source}).Story; with.Violation == nil || len(with.Skipped()) > 0 {
		t.Errorf("with its flaw, the saved run does not repeat:\n%s", text)
	}
	if without := runLab(t, cluster.Options{Scenario: source}).Story; without.Violation != nil {
		t.Errorf("correct Raft breaks %v in:\n%s", without.Violation, text)
	}
}

func TestCorrectRaftPassesRunsThatCoverEverything(t *testing.T) {
	trials := 500
	if testkit.Full() {
		trials = 1_000_000
	}
	outcome := runLab(t, cluster.Options{Seed: 1, Trials: &trials})
	if outcome.Story != nil {
		t.Fatalf("seed %d: %v", outcome.Search.FirstSeed, outcome.Story.Violation)
	}
	for _, count := range outcome.Search.Coverage {
		if count.Trials < trials/20 {
			t.Errorf("only %d of %d runs had any %s", count.Trials, trials, count.Name)
		}
	}
}
