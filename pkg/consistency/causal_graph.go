package consistency

import (
	"cmp"
	"slices"
)

// maxConflicts bounds the memory of a list of conflicts, with its links.
const maxConflicts = maxSearchBytes / 32

// conflict is an edge of CF: a write must come before the source of a read.
type conflict struct {
	write, read int32
	since       int32 // for a session guarantee: the node at which the reader's process learnt of the write
}

// interval is a range of nodes, both ends included.
type interval struct{ lo, hi int32 }

// cycleRegions are disjoint, ascending intervals. Causal links follow the numbering, so a cycle lies
// within the intervals that back edges span, and the rest needs no search (BenchmarkHeuristics/cycle-regions).
type cycleRegions []interval

func mergeIntervals(spans []interval) cycleRegions {
	if disabled == "cycle-regions" {
		return cycleRegions{{0, notStale}}
	}
	slices.SortFunc(spans, func(a, b interval) int { return cmp.Compare(a.lo, b.lo) })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.lo <= merged[last].hi {
			merged[last].hi = max(merged[last].hi, s.hi)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// find gives the index of the interval that holds v, if one does.
func (regions cycleRegions) find(v int32) (int, bool) {
	i, _ := slices.BinarySearchFunc(regions, v, func(s interval, v int32) int { return cmp.Compare(s.hi, v) })
	return i, i < len(regions) && regions[i].lo <= v
}

// causalWalk searches backwards along causal links and conflicts. Its marks carry
// the number of the search, so that a search costs only what it visits.
type causalWalk struct {
	g         *causalOrder
	search    int32
	mark      []int32
	toward    []int32 // the next node on the way to where the search began
	by        []int32 // the conflict that leads there, or none
	conflicts []conflict
	first     []int32 // by node: the first conflict on it
	next      []int32 // by conflict: the next one on the same node
}

// walker returns the order's walk, set to follow these conflicts.
func (g *causalOrder) walker(conflicts []conflict) *causalWalk {
	if n := len(g.op); g.walk == nil {
		g.walk = &causalWalk{
			g: g, mark: make([]int32, n), toward: make([]int32, n), by: make([]int32, n),
			first: slices.Repeat([]int32{none}, n),
		}
	}
	w := g.walk
	for _, d := range w.conflicts {
		w.first[g.source[d.read]] = none
	}
	w.conflicts, w.next = conflicts, w.next[:0]
	for i, d := range conflicts {
		s := g.source[d.read]
		w.next, w.first[s] = append(w.next, w.first[s]), int32(i)
	}
	return w
}

// cycle finds conflicts that contradict each other and causality, with the nodes that
// connect them. It gives none if there are none, or if m runs out.
func (g *causalOrder) cycle(conflicts []conflict, regions cycleRegions, m *meter) (links []int32, used []conflict) {
	w := g.walker(conflicts)
	w.search += 2
	for _, d := range conflicts {
		s := g.source[d.read]
		if d.write < s || w.mark[s] >= w.search-1 {
			continue
		}
		at, _ := regions.find(s)
		if closing, found := w.descend(s, regions[at].lo, m); found {
			links, used = w.path(g.source[closing.read], closing.write, regions[at].lo, m.fresh())
			return links, append(used, closing)
		}
		if !m.spend(1) {
			break
		}
	}
	return nil, nil
}

// descend searches depth first from root, no lower than floor, for a conflict on a cycle.
func (w *causalWalk) descend(root, floor int32, m *meter) (conflict, bool) {
	type frame struct{ node, pending, taken int32 }
	open, closed := w.search-1, w.search
	stack := []frame{{root, w.first[root], none}}
	w.mark[root] = open
	for len(stack) > 0 && m.spend(1) {
		top := &stack[len(stack)-1]
		v := w.g.prev[top.node]
		if top.taken = top.pending; top.taken != none {
			v, top.pending = w.conflicts[top.taken].write, w.next[top.taken]
		} else if v < floor || w.mark[v] == closed {
			if v = w.g.source[top.node]; v < floor || w.mark[v] == closed {
				w.mark[top.node], stack = closed, stack[:len(stack)-1]
				continue
			}
		}
		switch {
		case v < floor || w.mark[v] == closed:
		case w.mark[v] == open: // causal links alone make no cycle, so the last conflict taken is on it
			for stack[len(stack)-1].taken == none {
				stack = stack[:len(stack)-1]
			}
			return w.conflicts[stack[len(stack)-1].taken], true
		default:
			w.mark[v], stack = open, append(stack, frame{v, w.first[v], none})
		}
	}
	return conflict{}, false
}

// path finds a way between two nodes that changes process as few times as it can, and
// stays at or above floor. It gives the nodes at which it does, and the conflicts that it uses, or nil.
func (w *causalWalk) path(from, to, floor int32, m *meter) (links []int32, used []conflict) {
	w.search += 2
	queued, walked := w.search-1, w.search
	queue := []int32{to}
	w.mark[to] = queued
	reach := func(v, toward, by int32) {
		if v >= floor && w.mark[v] < queued {
			w.mark[v], w.toward[v], w.by[v], queue = queued, toward, by, append(queue, v)
		}
	}
	for ; len(queue) > 0 && w.mark[from] < queued; queue = queue[1:] {
		// Program order costs no change of process, so it takes over the nodes that wait in the queue.
		for v := queue[0]; v >= floor && w.mark[v] != walked && m.spend(1); v = w.g.prev[v] {
			if w.mark[v] = walked; v != queue[0] {
				w.toward[v], w.by[v] = queue[0], none
			}
			reach(w.g.source[v], v, none)
			for d := w.first[v]; d != none; d = w.next[d] {
				reach(w.conflicts[d].write, v, d)
			}
		}
	}
	if w.mark[from] < queued {
		return nil, nil
	}
	for v := from; v != to; v = w.toward[v] {
		links = append(links, v)
		if w.by[v] != none {
			used = append(used, w.conflicts[w.by[v]])
		}
	}
	return append(links, to), used
}

// causalPath gives the nodes that show from to be causally before to, if it is.
func (g *causalOrder) causalPath(from, to int32, m *meter) []int32 {
	links, _ := g.walker(nil).path(from, to, from, m)
	return links
}
