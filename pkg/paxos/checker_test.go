package paxos_test

import (
	"testing"

	"example.com/dsx/pkg/paxos"
	"example.com/dsx/pkg/sim"
)

func TestForgetKeepsChoicesAndTheVotesOfLaterBallots(t *testing.T) {
	nodes, err := paxos.NewCluster(3, paxos.Config{Retry: sim.Fixed(3)})
	if err != nil {
		t.Fatal(err)
	}
	checker := paxos.NewChecker(nodes[0])
	vote := func(voter sim.NodeID, ballot paxos.Ballot, value paxos.Value) *paxos.Violation {
		return checker.Observe(voter, []paxos.Event{{Action: paxos.Requested, Value: value}, {Action: paxos.Voted, Ballot: ballot, Value: value}})
	}
	if vote(0, 1, "x") != nil || vote(1, 1, "x") != nil || vote(1, 2, "y") != nil {
		t.Fatal("a violation with only one value chosen")
	}
	checker.Forget(2)
	if violation := vote(2, 2, "y"); violation == nil || violation.Property != paxos.Agreement {
		t.Fatalf("two values are chosen, and the checker says %v", violation)
	}
	checker.Forget(3)
	if violation := vote(0, 2, "y"); violation != nil {
		t.Fatalf("the votes of ballot 2 were kept: %v", violation)
	}
}
