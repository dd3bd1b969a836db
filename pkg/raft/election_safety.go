package raft

import (
	"fmt"
	"slices"
	"time"

	"example.com/dsx/pkg/sim"
)

// Victory is a node becoming leader.
type Victory struct {
	Term   Term
	Leader sim.NodeID
	At     time.Duration
}

// Elections records who wins each term of a run, and so checks Election Safety:
// at most one leader is ever elected in a term (§5.2). The zero value is ready.
type Elections struct {
	victories []Victory
}

// Reset forgets the run, and keeps its memory.
func (e *Elections) Reset() { e.victories = e.victories[:0] }

// Observe takes in a node's status, and must be called after each of its steps.
// It returns an error if the node leads a term that another has won.
func (e *Elections) Observe(now time.Duration, id sim.NodeID, status Status) error {
	if status.Role != Leader {
		return nil
	}
	first, won := e.Winner(status.Term)
	if !won {
		e.victories = append(e.victories, Victory{Term: status.Term, Leader: id, At: now})
	} else if first.Leader != id {
		return fmt.Errorf("nodes %d and %d both won term %d", first.Leader, id, status.Term)
	}
	return nil
}

// Winner returns the first victory in a term, or false if there has been none.
func (e *Elections) Winner(term Term) (Victory, bool) {
	// The term asked about is nearly always the latest.
	for _, victory := range slices.Backward(e.victories) {
		if victory.Term == term {
			return victory, true
		}
	}
	return Victory{}, false
}
