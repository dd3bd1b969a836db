package ring

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/dsx/internal/format/keylist"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/ring"
)

const (
	// maxFlows bounds the memory of one scheme's pairs of servers.
	maxFlows = 1_000_000
	// maxScores bounds the work of rendezvous, which scores every server for every key.
	maxScores = 20_000_000_000
)

// Comparison is what one change does to the same keys under each scheme.
type Comparison struct {
	keylist.Counts
	Outcomes []*Outcome
	system   system
}

// Outcome is one scheme's part of a Comparison.
type Outcome struct {
	transition
	// Before, After and Lost count the keys of each server that was ever present.
	// Without a change, only Before is set.
	Before, After, Lost []int64
	// Moved keys changed owner. Those in Reshuffled went between two servers that both stay.
	Moved, Reshuffled int64

	stays []bool
	// flows counts the keys that go from one server to another. It is nil once past maxFlows.
	flows map[route]int64
}

type route struct{ from, to int32 }

// flow is the keys that take one route.
type flow struct {
	route
	keys int64
}

// Compare builds each scheme's placement before and after the change, and passes
// the keys through them all. It reads the keys once and keeps none of them.
func Compare(ctx context.Context, setup Setup) (Comparison, error) {
	sys, err := setup.load(ctx, ring.SchemeMD5, ring.SchemeModulo)
	if err != nil {
		return Comparison{}, err
	}
	c := Comparison{system: sys}
	for _, scheme := range sys.Schemes {
		t, err := sys.transition(scheme)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Comparison{}, err
		}
		if scheme == ring.SchemeRendezvous && int64(len(t.names))*int64(sys.Keys) > maxScores {
			return Comparison{}, fmt.Errorf("rendezvous scores every server for every key, and %s times --keys %d is over the limit of %s",
				report.Plural(len(t.names), "server"), sys.Keys, report.Count(int64(maxScores)))
		}
		c.Outcomes = append(c.Outcomes, newOutcome(t))
	}
	for batch, err := range keylist.InBatches(sys.keys(ctx, &c.Counts), c.locate) {
		if err != nil {
			return Comparison{}, err
		}
		for i, o := range c.Outcomes {
			o.count(batch.Result[i])
		}
	}
	return c, nil
}

// locate finds the keys' owners under each scheme.
func (c Comparison) locate(batch *keylist.Batch[[]holders]) {
	batch.Result = slices.Grow(batch.Result[:0], len(c.Outcomes))[:len(c.Outcomes)]
	for i, o := range c.Outcomes {
		batch.Result[i].find(o.transition, batch.Keys, 1)
	}
}

func newOutcome(t transition) *Outcome {
	servers := len(t.names)
	o := &Outcome{transition: t, Before: make([]int64, servers)}
	if t.after != nil {
		o.After, o.Lost, o.stays = make([]int64, servers), make([]int64, servers), make([]bool, servers)
		o.flows = map[route]int64{}
		for _, id := range t.after.ids {
			o.stays[id] = id < len(t.before.ids)
		}
	}
	return o
}

func (o *Outcome) count(owners holders) {
	for _, from := range owners.before {
		o.Before[from]++
	}
	for i, to := range owners.after {
		from := owners.before[i]
		o.After[to]++
		if from == to {
			continue
		}
		o.Moved++
		o.Lost[from]++
		if o.stays[from] && o.stays[to] {
			o.Reshuffled++
		}
		if o.flows != nil {
			o.flows[route{int32(from), int32(to)}]++
		}
	}
	if len(o.flows) > maxFlows {
		o.flows = nil
	}
}

// sortedFlows returns the largest first.
func (o *Outcome) sortedFlows() []flow {
	flows := make([]flow, 0, len(o.flows))
	for route, keys := range o.flows {
		flows = append(flows, flow{route, keys})
	}
	slices.SortFunc(flows, func(a, b flow) int {
		return cmp.Or(cmp.Compare(b.keys, a.keys), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	return flows
}

// spread describes how evenly one layout holds the keys.
type spread struct {
	deviation float64
	// busiest has the highest ratio of its keys to its fair share.
	busiest string
	keys    int64
	ratio   float64
}

func (s *layout) spread(byID []int64, keys int64) spread {
	nodes, loads, top := nodesOf(s.servers), make([]int64, len(s.ids)), 0
	for i, id := range s.ids {
		if loads[i] = byID[id]; loads[i]*int64(nodes[top].Weight) > loads[top]*int64(nodes[i].Weight) {
			top = i
		}
	}
	return spread{deviation: ring.Deviation(nodes, loads), busiest: nodes[top].Name, keys: loads[top], ratio: busiest(nodes, loads, keys)}
}

// idealMoves is the fraction of keys that must move if every server holds its fair share, before and after.
func (t transition) idealMoves() float64 {
	before, after := t.weights(t.before), t.weights(t.after)
	totalBefore, totalAfter := int64(ring.TotalWeight(nodesOf(t.before.servers))), int64(ring.TotalWeight(nodesOf(t.after.servers)))
	var gains int64 // in units of 1 / (totalBefore × totalAfter)
	for id := range t.names {
		gains += max(0, int64(after[id])*totalBefore-int64(before[id])*totalAfter)
	}
	return float64(gains) / float64(totalBefore*totalAfter)
}
