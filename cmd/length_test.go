package cmd_test

import (
	"strings"
	"testing"
)

func TestAnAnswerStaysWithinSixtyLinesAtLargerSizes(t *testing.T) {
	for _, command := range []string{
		"crdt --replicas 4", "crdt --type lww-register --ops 10", "election --nodes 15 --trials 5", "lamport --processes 4", "lamport --events 100",
		"phi --detector akka --trials 100", "ring --nodes 20 --vnodes 5 --keys 1000", "raft --nodes 25", "paxos --nodes 15",
		"drift --nodes 20 --messages 100", "generals --messages 12 --trials 10",
	} {
		if out, status := printed(t, command); status != 0 || strings.Count(out, "\n") > 60 {
			t.Errorf("dsx %s exits with %d and prints %d lines", command, status, strings.Count(out, "\n"))
		}
	}
}

func TestAShortenedTableOfStepsEndsWithTheConvergedState(t *testing.T) {
	if out, _ := printed(t, "crdt --replicas 4"); !strings.Contains(out, "\nRows 5 to 18 of 18") {
		t.Errorf("got\n%s", out)
	}
}

func TestMarkdownHoldsTheRowsThatTheAnswerLeavesOut(t *testing.T) {
	for command, rows := range map[string][]string{
		"quorum --n 15 --trials 10":                                   {"| 15 | 13 | 15 | write-heavy", "| 15 | 10 | yes | 5 | 9 |"},
		"ring --scheme md5,modulo --nodes 8 --to-nodes 9 --keys 2000": {"| md5 | db-node-4 | db-node-9 |", "| md5 | db-node-8 | db-node-9 |"},
		"crdt --replicas 9":                                           {"order and grouping |"},
		"shard --trials 1 --requests 100":                             {"| 85% |"},
	} {
		out, _ := printed(t, command+" --format markdown")
		for _, row := range rows {
			if !strings.Contains(strings.Join(strings.Fields(out), " "), row) {
				t.Errorf("dsx %s lacks %q", command, row)
			}
		}
	}
}
