package paxos

import (
	"fmt"
	"slices"
	"testing"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/paxos"
	"example.com/dsx/pkg/search"
)

func mustRun(t *testing.T, cfg Config) Result {
	t.Helper()
	result, err := Run(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// share is how much of a sweep a test takes on.
func share(quick, whole int) int {
	if testkit.Full() {
		return whole
	}
	return quick
}

func TestEveryFlawIsFoundShrunkAndReplayed(t *testing.T) {
	// Shrinking is the costly part, so a quick search ends after a few failures.
	quickTrials := map[string]int{"accept-keeps-promise": 700, "own-value": 10, "largest-value": 400, "volatile-promise": 700}
	for _, bug := range Flaws.Names() {
		var worstTrials, worstSteps int
		for i := range uint64(share(1, 20)) {
			seed := 1 + i*1_000_000_007
			found := mustRun(t, Config{Options: cluster.Options{Bug: bug, Seed: seed, Trials: new(share(quickTrials[bug], 10_000))}}).Outcome
			if found.Story == nil || found.Story.Violation.Property != agreement || found.Story.Steps() > 30 {
				t.Fatalf("%s from seed %d: %+v", bug, seed, found.Story)
			}
			worstTrials, worstSteps = max(worstTrials, int(found.Search.FirstSeed-seed)+1), max(worstSteps, found.Story.Steps())
			for with, want := range map[string]report.Verdict{bug: report.Fails, "": report.Holds} {
				saved := input.String("saved", found.Story.Scenario.String())
				if got := mustRun(t, Config{Options: cluster.Options{Bug: with, Scenario: saved}}).Report().Verdict(); got != want {
					t.Errorf("%s from seed %d, replayed with the bug %q: %s", bug, seed, with, got)
				}
			}
		}
		t.Logf("%s: found by trial %d, shrunk to at most %d steps", bug, worstTrials, worstSteps)
	}
}

func TestCorrectPaxosPassesRunsThatDoSomething(t *testing.T) {
	found := mustRun(t, Config{Options: cluster.Options{Seed: 1, Trials: new(share(500, 1_000_000))}}).Outcome
	if found.Story != nil {
		t.Fatalf("%+v in\n%v", found.Story.Violation, found.Story.Scenario)
	}
	for _, count := range found.Search.Coverage {
		// Most runs are played as rounds, which have no pauses or cuts.
		if count.Trials < found.Search.Trials/10 {
			t.Errorf("only %d runs had any %s", count.Trials, count.Name)
		}
	}
}

func TestAStepShowsTheEndOfALongLogAndTheFinalStateAllOfIt(t *testing.T) {
	text := "dsx scenario 1\nprotocol: paxos\nmulti: on\n"
	for i := range 30 {
		text += fmt.Sprintf("submit A v%d\ndeliver all\n", i+1)
	}
	story := mustRun(t, Config{Options: cluster.Options{Scenario: input.String("long", text)}}).Outcome.Story
	if final := story.Final[0].Fields[2].Boxes; len(final) != 30 || final[0].Text != "v1" {
		t.Errorf("at the end, A has learned %+v", final)
	}
	var learned []diagram.Box
	for _, event := range story.Diagram.Events {
		if event.Lane == 0 && event.State != nil {
			learned = event.State.Fields[2].Boxes
		}
	}
	if len(learned) != 25 || learned[0].Hint != "6 earlier entries" || learned[1].Text != "v7" || learned[24].Text != "v30" {
		t.Errorf("A has learned %+v", learned)
	}
}

func TestANodeThatHasLearnedNothingNewIsAStall(t *testing.T) {
	for _, multi := range []int{0, 1} {
		story, err := tellStory(t.Context(), protocol{}, search.Setup{Nodes: 3, Settings: map[string]int{multiSetting: multi}})
		if err != nil {
			t.Fatal(err)
		}
		story.Cluster.Recovering()
		if stalled := story.Check(search.InRecovery) != nil; stalled != (multi == 1) {
			t.Errorf("multi %d: stalled is %v after the story", multi, stalled)
		}
	}
}

// sizes calls visit with every pair of quorum sizes of each cluster.
func sizes(clusters []int, visit func(Config, paxos.Quorums)) {
	for _, nodes := range clusters {
		for i := range nodes * nodes {
			q := paxos.Quorums{Phase1: i/nodes + 1, Phase2: i%nodes + 1}
			visit(Config{Nodes: &nodes, Q1: &q.Phase1, Q2: &q.Phase2}, q)
		}
	}
}

func TestStoriesAdoptAndCostsMatchTheFormulas(t *testing.T) {
	sizes([]int{2, 3, 5}, func(cfg Config, q paxos.Quorums) {
		for multi, want := range map[bool]string{false: "[x]", true: "[x y z]"} {
			if cfg.Multi = &multi; !q.Intersect(*cfg.Nodes) {
				continue
			}
			result := mustRun(t, cfg)
			var chosen []paxos.Value
			for _, choice := range result.Story.Chosen {
				chosen = append(chosen, choice.Value)
			}
			adopted := result.Story.did(result.Story.Trace[*cfg.Nodes-1].Node, paxos.Adopted)
			if fmt.Sprint(chosen) != want || !slices.Contains(adopted, string(chosen[len(chosen)-1])) || result.Report().Verdict() != report.Holds {
				t.Errorf("%d nodes, %+v: chose %v, adopted %v", *cfg.Nodes, q, chosen, adopted)
			}
			for _, cost := range result.Costs {
				if cost.Decision != cost.Predicted {
					t.Errorf("%d nodes, %+v: %+v", *cfg.Nodes, q, cost)
				}
			}
		}
	})
}

func TestQuorumsThatDoNotIntersectBreakAgreement(t *testing.T) {
	sizes([]int{2, 3, 7, 5}[:share(3, 4)], func(cfg Config, q paxos.Quorums) {
		if q.Intersect(*cfg.Nodes) {
			return
		}
		if *cfg.Nodes > defaultNodes {
			cfg.Multi = new(q.Phase1%2 == 0)
		}
		if story := mustRun(t, cfg).Outcome.Story; story == nil || story.Violation.Property != agreement {
			t.Errorf("%d nodes, %+v: %+v", *cfg.Nodes, q, story)
		}
	})
}

func FuzzParseRequest(f *testing.F) {
	for _, text := range []string{"propose x", "PROPOSE  café", "7", "propose", "put x 1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var p protocol
		if first, err := p.ParseRequest(text); err == nil {
			if again, err := p.ParseRequest(p.FormatRequest(first)); err != nil || again != first || requestedValue(first) == paxos.NoOp {
				t.Errorf("%q is read as %q, and then as %q (%v)", text, first, again, err)
			}
		}
	})
}
