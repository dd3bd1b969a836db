package consistency

import (
	"cmp"
	"slices"
)

// causalPasts computes the causal past of each node in turn, as a vector clock. A
// column is a process's successful writes, or one crashed write. An entry is one
// more than the column's latest write in the past.
type causalPasts struct {
	g        *causalOrder
	column   []int32
	width    int32
	clocks   *clockStore
	clock    []sharedClock
	byColumn map[int32][]int32 // by key: its writes, sorted by column when first needed
	scratch  []int32
}

func newCausalPasts(g *causalOrder) *causalPasts {
	p := &causalPasts{g: g, clock: make([]sharedClock, len(g.op)), byColumn: map[int32][]int32{}}
	p.column, p.width = g.columns()
	return p
}

// columns groups the writes so that those of a column are in program order.
func (g *causalOrder) columns() (column []int32, width int32) {
	column = make([]int32, len(g.op))
	ofProcess := slices.Repeat([]int32{none}, len(g.nodes))
	for v, i := range g.op {
		switch op := &g.h.Ops[i]; {
		case op.Kind == Read:
		case op.Outcome == Crashed:
			column[v], width = width, width+1
		case ofProcess[op.Process] == none:
			column[v], ofProcess[op.Process], width = width, width, width+1
		default:
			column[v] = ofProcess[op.Process]
		}
	}
	return column, width
}

// sweep visits the reads in order, and says why it stopped early. A clock lives
// only until the last node that links to it.
func (p *causalPasts) sweep(m *meter, visit func(read int32) (more bool)) Reason {
	g, f := p.g, newClockStore(p.width)
	p.clocks = f
	users := make([]int32, len(g.op))
	g.countLinks(users, 0, int32(len(g.op)-1))
	for v := range int32(len(g.op)) {
		before := p.clockOf(g.prev[v])
		switch s := g.source[v]; s {
		case notARead:
			p.clock[v] = f.with(before, f.height, p.column[v], v+1)
		case none:
			p.clock[v] = f.retain(before)
		default:
			p.clock[v] = f.join(before, p.clock[s], f.height, m)
		}
		if g.isRead(v) && !visit(v) || f.full() {
			return OutOfMemory
		}
		users[v]++
		for _, u := range [...]int32{g.prev[v], g.source[v], v} {
			if u < 0 {
				continue
			}
			if users[u]--; users[u] == 0 {
				f.release(p.clock[u], f.height)
			}
		}
		if !m.spend(1) {
			return OutOfBudget
		}
	}
	return NoReason
}

// countLinks sets counts, for the nodes from lo to hi, to how many of them link to each.
func (g *causalOrder) countLinks(counts []int32, lo, hi int32) {
	for v := lo; v <= hi; v++ {
		counts[v] = 0
		if u := g.prev[v]; u >= lo {
			counts[u]++
		}
		if u := g.source[v]; u >= lo {
			counts[u]++
		}
	}
}

func (p *causalPasts) clockOf(v int32) sharedClock {
	if v < 0 {
		return 0
	}
	return p.clock[v]
}

func (p *causalPasts) includes(c sharedClock, write int32) bool {
	return write < p.clocks.get(c, p.column[write])
}

// conflictingWrites lists the writes to r's key, from node floor on, that are in r's past and not
// in its source's. It may leave out all but the last of a column. The next call overwrites the list.
func (p *causalPasts) conflictingWrites(r, floor int32, m *meter) []int32 {
	key, known := p.g.key[r], p.clockOf(p.g.source[r])
	candidates := p.g.writesBetween(key, floor, r)
	// Behind a partition, many writes lie between a read and its source, but
	// their two clocks differ in few columns (BenchmarkHeuristics/clock-difference).
	if len(candidates) > 0 && disabled != "clock-difference" {
		p.scratch = p.clocks.ahead(p.scratch[:0], p.clock[r], known, p.clocks.height)
		for i, entry := range p.scratch {
			if p.scratch[i] = entry - 1; entry > floor && p.g.key[entry-1] != key {
				p.scratch[i] = p.lastInColumn(key, entry-1)
			}
		}
		candidates = p.scratch
	}
	m.spend(len(candidates))
	writes := p.scratch[:0]
	for _, w := range candidates {
		if w >= floor && p.includes(p.clock[r], w) && !p.includes(known, w) {
			writes = append(writes, w)
		}
	}
	p.scratch = writes
	return writes
}

// lastInColumn gives the last write to key that comes before write in its column, or none.
func (p *causalPasts) lastInColumn(key, write int32) int32 {
	compare := func(a, b int32) int { return cmp.Or(cmp.Compare(p.column[a], p.column[b]), cmp.Compare(a, b)) }
	if p.byColumn[key] == nil {
		p.byColumn[key] = slices.SortedFunc(slices.Values(p.g.writes[key]), compare)
	}
	writes := p.byColumn[key]
	if at, _ := slices.BinarySearchFunc(writes, write, compare); at > 0 && p.column[writes[at-1]] == p.column[write] {
		return writes[at-1]
	}
	return none
}
