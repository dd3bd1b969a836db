package crdt

import (
	"context"
	"iter"
	"math/rand/v2"

	"example.com/dsx/pkg/crdt"
)

const (
	// maxReplicasEnumerated keeps the run quick: five replicas have 77,280
	// orders, and six have over two million.
	maxReplicasEnumerated = 5
	sampledOrders         = 1000
	listedOrders          = 12 // all that three replicas have
)

// Merges is what trying the merge in other orders found.
type Merges struct {
	// Orders and Duplicated merge each replica's state after its last update; the
	// latter with one state arriving twice. Sampled says that not all were tried.
	Orders, Duplicated crdt.OrderCheck
	Sampled            bool
	Listed             []MergeOrder

	Laws []crdt.LawCheck
	// LawStates names the states that Laws were tried on.
	LawStates []string
}

// MergeOrder is the outcome of one order and grouping.
type MergeOrder struct {
	Order crdt.Order
	State
	Correct bool // the state is the one that holds every update
}

func checkMerges[S crdt.State[S]](ctx context.Context, p *runner[S], truth State, rng *rand.Rand) (Merges, error) {
	states, n := p.contributions, len(p.contributions)
	m := Merges{Sampled: n > maxReplicasEnumerated, LawStates: p.sampleNames}
	once, twice := crdt.Orders(n), crdt.OrdersWithDuplicate(n)
	if m.Sampled {
		once, twice = crdt.RandomOrders(rng, n, 0, sampledOrders), crdt.RandomOrders(rng, n, 1, sampledOrders)
	}
	var err error
	if m.Listed, err = list(p, once, truth); err != nil {
		return Merges{}, err
	}
	if m.Sampled { // such orders seldom meet a pair of states twice
		err = tryOrders(ctx, &m, states, once, twice)
	} else {
		err = tryOrders(ctx, &m, memoize(states), once, twice)
	}
	if err != nil {
		return Merges{}, err
	}
	m.Laws, err = crdt.CheckLaws(ctx, p.sample)
	return m, err
}

// tryOrders compares the result of each order with that of the first. The listed orders, which include the
// first, are compared with the oracle.
func tryOrders[S crdt.State[S]](ctx context.Context, m *Merges, states []S, once, twice iter.Seq[crdt.Order]) (err error) {
	first := crdt.Evaluate(m.Listed[0].Order, states)
	if m.Orders, err = crdt.CheckOrders(ctx, states, once, first); err != nil {
		return err
	}
	m.Duplicated, err = crdt.CheckOrders(ctx, states, twice, first)
	return err
}

func list[S crdt.State[S]](p *runner[S], orders iter.Seq[crdt.Order], truth State) ([]MergeOrder, error) {
	var listed []MergeOrder
	for order := range orders {
		merged := MergeOrder{Order: order}
		if err := p.read(&merged.State, crdt.Evaluate(order, p.contributions)); err != nil {
			return nil, err
		}
		merged.Correct = p.kind.matches(merged.State, truth)
		if listed = append(listed, merged); len(listed) == listedOrders {
			break
		}
	}
	return listed, nil
}
