package raft

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/input"
)

// The files were saved before prevote-lease existed. In local-reads.txt a leader
// grants a pre-vote, and in always-truncate.txt a follower that has just heard from one.
func TestARunSavedWithoutLeasesStillReplays(t *testing.T) {
	for _, bug := range []string{"local-reads", "always-truncate"} {
		bytes, err := os.ReadFile(filepath.Join("testdata", bug+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		saved := string(bytes)
		checkReplays(t, bug, saved)
		checkReplays(t, bug, strings.ToUpper(saved))

		for name, edited := range map[string]string{
			"that asks for leases":  strings.Replace(saved, "nodes:", "prevote-lease: on\nnodes:", 1),
			"with a shorter header": strings.Replace(saved, "check-quorum: off", "", 1),
		} {
			if story := runLab(t, cluster.Options{Bug: bug, Scenario: input.String(bug, edited)}).Story; story.Violation != nil {
				t.Errorf("%s: a copy %s runs without leases", bug, name)
			}
		}
	}
}
