package consistency

import (
	"cmp"
	"slices"
)

// crashPool hands out crashed operations. Those with the same effect form a
// kind, and are spent in order of call.
type crashPool struct {
	ops     []regOp
	reuse   bool    // a kind never runs out
	members []int32 // by effect, with the blind write last among those that set one state; then by call
	kinds   []crashKind
	info    []crashInfo // by operation
	// The sets of spent operations that the search has been through form a tree.
	tree    []spentSet
	current int32
}

type crashKind struct{ from, size, spent int32 }

type crashInfo struct {
	kind int32
	set  int32 // the node of tree that it made, while it is spent; else 0
}

type spentSet struct{ parent, op int32 }

func (p *crashPool) reset(ops []regOp, reuse bool) {
	p.ops, p.reuse, p.members, p.kinds = ops, reuse, p.members[:0], p.kinds[:0]
	p.tree, p.current, p.info = zeroed(p.tree, 1), 0, zeroed(p.info, len(ops))
	for i := range ops {
		if ops[i].crashed && !ops[i].dropped {
			p.members = append(p.members, int32(i))
		}
	}
	byEffect := func(a, b int32) int {
		x, y := &ops[a], &ops[b]
		return cmp.Or(int(x.set-y.set), int(y.need-x.need), int(x.piece-y.piece))
	}
	slices.SortFunc(p.members, func(a, b int32) int { return cmp.Or(byEffect(a, b), int(a-b)) })
	for n, i := range p.members {
		if n == 0 || byEffect(p.members[n-1], i) != 0 {
			p.kinds = append(p.kinds, crashKind{from: int32(n)})
		}
		p.kinds[len(p.kinds)-1].size++
		p.info[i].kind = int32(len(p.kinds) - 1)
	}
}

// unspent returns the next operation of a kind, if it is called by the deadline.
func (p *crashPool) unspent(kind int32, deadline int64) int32 {
	if k := p.kinds[kind]; k.spent < k.size && p.ops[p.members[k.from+k.spent]].call <= deadline {
		return p.members[k.from+k.spent]
	}
	return noOp
}

func (p *crashPool) offer(kind int32, deadline int64) int32 {
	i := p.unspent(kind, deadline)
	if i == noOp && p.reuse && p.kinds[kind].spent > 0 {
		return p.members[p.kinds[kind].from]
	}
	return i
}

// hasSpare reports whether a compare-and-set can do from state what a kind of blind write does.
func (p *crashPool) hasSpare(write int32, state regState, deadline int64) bool {
	effect := func(kind int32) *regOp { return &p.ops[p.members[p.kinds[kind].from]] }
	for kind := write - 1; kind >= 0 && effect(kind).set == effect(write).set; kind-- {
		if effect(kind).need == state {
			return p.unspent(kind, deadline) != noOp
		}
	}
	return false
}

func (p *crashPool) take(i int32) {
	p.kinds[p.info[i].kind].spent++
	if !p.reuse {
		p.tree = append(p.tree, spentSet{p.current, i})
		p.current = int32(len(p.tree) - 1)
		p.info[i].set = p.current
	}
}

func (p *crashPool) giveBack(i int32) {
	p.kinds[p.info[i].kind].spent--
	p.info[i].set, p.current = 0, p.tree[p.current].parent
}
