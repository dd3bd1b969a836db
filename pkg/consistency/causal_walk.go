package consistency

import (
	"cmp"
	"slices"
)

// maxDemands bounds the memory of a list of demands, with its links.
const maxDemands = maxSearchBytes / 32

// demand says that a write must come before the source of a read.
type demand struct {
	write, read int32
	since       int32 // the read by which the reader came to know of the write
}

// stretch is a range of nodes, both ends included.
type stretch struct{ lo, hi int32 }

// tangles are disjoint, ascending stretches. Causal links follow the numbering,
// so a cycle lies within the stretches that demands against it span.
type tangles []stretch

func mergeTangles(spans []stretch) tangles {
	slices.SortFunc(spans, func(a, b stretch) int { return cmp.Compare(a.lo, b.lo) })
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

// find gives the index of the stretch that holds v, if one does.
func (t tangles) find(v int32) (int, bool) {
	i, _ := slices.BinarySearchFunc(t, v, func(s stretch, v int32) int { return cmp.Compare(s.hi, v) })
	return i, i < len(t) && t[i].lo <= v
}

// causalWalk searches backwards along causal links and demands. Its marks carry
// the number of the search, so that a search costs only what it visits.
type causalWalk struct {
	g       *causalOrder
	search  int32
	mark    []int32
	toward  []int32 // the next node on the way to where the search began
	by      []int32 // the demand that leads there, or noNode
	demands []demand
	first   []int32 // by node: the first demand on it
	next    []int32 // by demand: the next one on the same node
}

// walker returns the order's walk, obeying demands.
func (g *causalOrder) walker(demands []demand) *causalWalk {
	if n := len(g.op); g.walk == nil {
		g.walk = &causalWalk{
			g: g, mark: make([]int32, n), toward: make([]int32, n), by: make([]int32, n),
			first: slices.Repeat([]int32{noNode}, n),
		}
	}
	w := g.walk
	for _, d := range w.demands {
		w.first[g.source[d.read]] = noNode
	}
	w.demands, w.next = demands, w.next[:0]
	for i, d := range demands {
		s := g.source[d.read]
		w.next, w.first[s] = append(w.next, w.first[s]), int32(i)
	}
	return w
}

// cycle finds demands that contradict each other and causality, with the nodes that
// connect them. It gives none if there are none, or if m runs out.
func (g *causalOrder) cycle(demands []demand, t tangles, m *meter) (links []int32, used []demand) {
	w := g.walker(demands)
	w.search += 2
	for _, d := range demands {
		s := g.source[d.read]
		if d.write < s || w.mark[s] >= w.search-1 {
			continue
		}
		at, _ := t.find(s)
		if closing, found := w.descend(s, t[at].lo, m); found {
			links, used = w.path(g.source[closing.read], closing.write, t[at].lo, m.fresh())
			return links, append(used, closing)
		}
		if !m.spend(1) {
			break
		}
	}
	return nil, nil
}

// descend searches depth first from root, no lower than floor, for a demand on a cycle.
func (w *causalWalk) descend(root, floor int32, m *meter) (demand, bool) {
	type frame struct{ node, pending, taken int32 }
	open, closed := w.search-1, w.search
	stack := []frame{{root, w.first[root], noNode}}
	w.mark[root] = open
	for len(stack) > 0 && m.spend(1) {
		top := &stack[len(stack)-1]
		v := w.g.prev[top.node]
		if top.taken = top.pending; top.taken != noNode {
			v, top.pending = w.demands[top.taken].write, w.next[top.taken]
		} else if v < floor || w.mark[v] == closed {
			if v = w.g.source[top.node]; v < floor || w.mark[v] == closed {
				w.mark[top.node], stack = closed, stack[:len(stack)-1]
				continue
			}
		}
		switch {
		case v < floor || w.mark[v] == closed:
		case w.mark[v] == open: // causal links alone make no cycle, so the last demand taken is on it
			for stack[len(stack)-1].taken == noNode {
				stack = stack[:len(stack)-1]
			}
			return w.demands[stack[len(stack)-1].taken], true
		default:
			w.mark[v], stack = open, append(stack, frame{v, w.first[v], noNode})
		}
	}
	return demand{}, false
}

// path finds a way between two nodes that changes process as seldom as it can, and
// stays at or above floor. It gives the nodes at which it does, and the demands that it uses, or nil.
func (w *causalWalk) path(from, to, floor int32, m *meter) (links []int32, used []demand) {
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
				w.toward[v], w.by[v] = queue[0], noNode
			}
			reach(w.g.source[v], v, noNode)
			for d := w.first[v]; d != noNode; d = w.next[d] {
				reach(w.demands[d].write, v, d)
			}
		}
	}
	if w.mark[from] < queued {
		return nil, nil
	}
	for v := from; v != to; v = w.toward[v] {
		links = append(links, v)
		if w.by[v] != noNode {
			used = append(used, w.demands[w.by[v]])
		}
	}
	return append(links, to), used
}

// causalPath gives the nodes that show from to be causally before to, if it is.
func (g *causalOrder) causalPath(from, to int32, m *meter) []int32 {
	links, _ := g.walker(nil).path(from, to, from, m)
	return links
}
