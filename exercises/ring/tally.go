package ring

import (
	"context"
	"slices"

	"example.com/dsx/pkg/ring"
)

// locator is a placement that takes keys already hashed.
type locator interface {
	ring.Placement
	At(position uint32) int
}

// tally counts the keys of each node of one placement.
type tally struct {
	placement locator
	nodes     []ring.Node
	loads     []int64
	owners    []int // of the latest batch
}

func newTally(placement locator) *tally {
	nodes := placement.Nodes()
	return &tally{placement: placement, nodes: nodes, loads: make([]int64, len(nodes))}
}

func (t *tally) count(positions []uint32) {
	t.owners = slices.Grow(t.owners[:0], len(positions))[:len(positions)]
	for i, position := range positions {
		owner := t.placement.At(position)
		t.owners[i] = owner
		t.loads[owner]++
	}
}

// moveCounter counts the keys whose owner changes when one server leaves, or joins at the end.
type moveCounter struct {
	before, after    *tally
	changed          int // the server's index in the longer list
	moved, needless  int64
	expectedFraction float64
}

// count takes the batch that m.before has just counted.
func (m *moveCounter) count(positions []uint32) {
	m.after.count(positions)
	shorter, longer := m.before.owners, m.after.owners
	if len(m.after.nodes) < len(m.before.nodes) {
		shorter, longer = longer, shorter
	}
	for i, owner := range shorter {
		if owner >= m.changed {
			owner++
		}
		if owner != longer[i] {
			m.moved++
			if longer[i] != m.changed {
				m.needless++
			}
		}
	}
}

// comparison follows one scheme through the changes of a plan.
type comparison[P locator] struct {
	placement    P
	before       *tally
	moveCounters [2]*moveCounter // removal and addition; nil where the plan has none
}

// newComparison takes the placement before any change, and apply, which makes the one after a change.
func newComparison[P locator](
	ctx context.Context, plan Plan, placement P,
	expectedMoves func(before, after []ring.Node) float64, apply func(*Change) (P, error),
) (*comparison[P], error) {
	c := &comparison[P]{placement: placement, before: newTally(placement)}
	for i, change := range []*Change{plan.Removal, plan.Addition} {
		if change == nil {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		after, err := apply(change)
		if err != nil {
			return nil, err
		}
		c.moveCounters[i] = &moveCounter{
			before: c.before, after: newTally(after), expectedFraction: expectedMoves(plan.Servers, change.After),
			changed: indexOf(plan.everyNode(), change.Node.Name),
		}
	}
	return c, nil
}

func (c *comparison[P]) count(positions []uint32) {
	c.before.count(positions)
	for _, m := range c.moveCounters {
		if m != nil {
			m.count(positions)
		}
	}
}

func (c *comparison[P]) scheme(name string, expectedDeviation float64, keys int64) Scheme {
	var moves [2]*Move
	for i, m := range c.moveCounters {
		if m != nil {
			moves[i] = &Move{Loads: m.after.loads, Keys: m.moved, Needless: m.needless, Expected: m.expectedFraction * float64(keys)}
		}
	}
	return Scheme{
		Name: name, Loads: c.before.loads, Removal: moves[0], Addition: moves[1],
		Deviation: ring.Deviation(c.before.nodes, c.before.loads), ExpectedDeviation: expectedDeviation,
	}
}
