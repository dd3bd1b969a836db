package shard

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const (
	// A range is hot when it has over 1/hotRangeParts of a node's fair share of requests.
	hotRangeParts = 8
	// tolerance is how far over its fair share a node may be, so that noise moves nothing.
	tolerance = 1.05
)

// Ranges keeps keys in byte order, cut into ranges that each belong to one node.
type Ranges struct {
	nodes int
	// Range i holds the keys from starts[i] up to the next start. The first starts at "".
	starts []string
	owners []int
}

// NewRanges cuts the stored keys, which are distinct and in order, into one
// range per node, of equal size. With fewer keys than nodes, some nodes get none.
func NewRanges(nodes int, stored []string) (*Ranges, error) {
	if nodes < 1 {
		return nil, fmt.Errorf("shard: ranges need at least 1 node, not %d", nodes)
	}
	if !slices.IsSorted(stored) {
		return nil, errors.New("shard: ranges need the stored keys in byte order")
	}
	r := &Ranges{nodes: nodes}
	r.add("", 0)
	parts := min(nodes, len(stored))
	for node := 1; node < parts; node++ {
		r.add(stored[int64(node)*int64(len(stored))/int64(parts)], node)
	}
	return r, nil
}

func (r *Ranges) add(start string, owner int) {
	r.starts, r.owners = append(r.starts, start), append(r.owners, owner)
}

// Locate implements Layout.
func (r *Ranges) Locate(key string) int { return r.owners[r.rangeOf(key)] }

func (r *Ranges) rangeOf(key string) int {
	i, found := slices.BinarySearch(r.starts, key)
	if !found {
		i--
	}
	return i
}

// LocateSorted implements Layout. It searches for the end of each range, and looks at few of the keys.
func (r *Ranges) LocateSorted(keys []string, nodes []int) {
	for done := 0; done < len(keys); {
		i := r.rangeOf(keys[done])
		_, length := r.span(i, keys[done:])
		for end := done + max(length, 1); done < end; done++ {
			nodes[done] = r.owners[i]
		}
	}
}

// Borders is the number of places where neighbouring ranges belong to different nodes.
func (r *Ranges) Borders() int { return len(slices.Compact(slices.Clone(r.owners))) - 1 }

// span returns the indices of the sorted keys that lie in range i.
func (r *Ranges) span(i int, keys []string) (from, to int) {
	from, _ = slices.BinarySearch(keys, r.starts[i])
	to = len(keys)
	if i+1 < len(r.starts) {
		to, _ = slices.BinarySearch(keys, r.starts[i+1])
	}
	return from, to
}

// Grow implements Layout. The new node takes the end of every range, 1/(N+1) of the keys in all.
func (r *Ranges) Grow(stored []string) (Layout, error) {
	grown := &Ranges{nodes: r.nodes + 1}
	for i, start := range r.starts {
		from, to := r.span(i, stored)
		given := to/grown.nodes - from/grown.nodes // rounding errors cancel from range to range
		if given > 0 && given == to-from {
			grown.add(start, r.nodes)
			continue
		}
		grown.add(start, r.owners[i])
		if given > 0 {
			grown.add(stored[to-given], r.nodes)
		}
	}
	return grown, nil
}

// SplitHot halves hot ranges by load until each is no longer hot or is a single key, then
// moves ranges from the busiest node to the idlest for as long as that helps.
// The keys are distinct and in order, and keys[i] had requests[i] requests.
func (r *Ranges) SplitHot(keys []string, requests []int) *Ranges {
	total := sum(requests[:len(keys)])
	hot := total / (r.nodes * hotRangeParts)
	split := &Ranges{nodes: r.nodes}
	var loads []int
	var halve func(start string, from, to, load, owner int)
	halve = func(start string, from, to, load, owner int) {
		if load <= hot || to-from == 1 {
			split.add(start, owner)
			loads = append(loads, load)
			return
		}
		middle, lower := from+1, requests[from]
		for ; lower < load/2 && middle < to-1; middle++ {
			lower += requests[middle]
		}
		halve(start, from, middle, lower, owner)
		halve(keys[middle], middle, to, load-lower, owner)
	}
	for i, start := range r.starts {
		from, to := r.span(i, keys)
		halve(start, from, to, sum(requests[from:to]), r.owners[i])
	}
	split.rebalance(loads, tolerance*float64(total)/float64(r.nodes))
	return split
}

func sum(counts []int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

// rebalance moves ranges from the busiest node to the idlest. It terminates because
// every move lowers the sum of the squares of the nodes' loads.
func (r *Ranges) rebalance(loads []int, allowed float64) {
	nodeLoads, held := make([]int, r.nodes), make([][]int, r.nodes)
	for i, node := range r.owners {
		nodeLoads[node], held[node] = nodeLoads[node]+loads[i], append(held[node], i)
	}
	for {
		busiest, idlest := slices.Index(nodeLoads, slices.Max(nodeLoads)), slices.Index(nodeLoads, slices.Min(nodeLoads))
		if float64(nodeLoads[busiest]) <= allowed {
			return
		}
		gain := func(i int) int { return min(loads[i], nodeLoads[busiest]-nodeLoads[idlest]-loads[i]) }
		best := slices.MaxFunc(held[busiest], func(a, b int) int { return cmp.Or(gain(a)-gain(b), b-a) })
		if gain(best) <= 0 {
			return
		}
		r.owners[best] = idlest
		held[busiest], held[idlest] = slices.DeleteFunc(held[busiest], func(i int) bool { return i == best }), append(held[idlest], best)
		nodeLoads[busiest] -= loads[best]
		nodeLoads[idlest] += loads[best]
	}
}
