package raft

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
)

// checkScenarioFile replays a file that is named after its bug, with and without that bug.
func checkScenarioFile(t *testing.T, path, breaks string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	source := input.String(path, string(text))
	with := runLab(t, cluster.Options{Bug: strings.TrimSuffix(filepath.Base(path), ".txt"), Scenario: source})
	if v := with.Story.Violation; v == nil || v.Property != breaks || len(with.Story.Skipped()) > 0 || with.Report().Verdict() != report.Fails {
		t.Errorf("%s with its bug: breaks %v and skips %v, want it to break %s", path, v, with.Story.Skipped(), breaks)
	}
	if without := runLab(t, cluster.Options{Scenario: source}); without.Story.Violation != nil || without.Report().Verdict() != report.Holds {
		t.Errorf("%s without its bug: breaks %v", path, without.Story.Violation)
	}
}

func TestALongScenarioShowsTheStepThatFails(t *testing.T) {
	text, err := os.ReadFile("../../testdata/two_votes.txt")
	if err != nil {
		t.Fatal(err)
	}
	long := strings.Replace(string(text), "timeout A\n", strings.Repeat("heal\n", 300)+"timeout A\n", 1)
	var out strings.Builder
	terminal, _ := report.ChooseFormat("table", "")
	result := runLab(t, cluster.Options{Bug: "volatile-vote", Scenario: input.String("long", long)})
	if err := terminal.Write(&out, result.Report(), report.Options{}); err != nil || !strings.Contains(out.String(), "307  deliver vote-reply C -> B") {
		t.Errorf("step 307 is missing, error %v:\n%s", err, &out)
	}
}

// The second line of each file names the property that it broke when it was saved.
func TestRunsSavedByTheReleasedBinaryReplayWithTheSameOutcome(t *testing.T) {
	paths, err := filepath.Glob("../../testdata/saved/raft/*.txt")
	if err != nil || len(paths) != 11 {
		t.Fatalf("found %d files, want 11: %v", len(paths), err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		_, comment, _ := strings.Cut(string(text), "\n# Breaks ")
		property, _, _ := strings.Cut(comment, ".")
		checkScenarioFile(t, path, property)
	}
}

func TestAReelectedLeaderThatTrustsItsEarlierTermLosesACommit(t *testing.T) {
	for _, bug := range []string{"stale-append-reply", "stale-match-index"} {
		checkScenarioFile(t, filepath.Join("testdata", bug+".txt"), "Leader Completeness")
	}
}
