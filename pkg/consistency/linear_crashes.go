package consistency

import (
	"cmp"
	"slices"
)

// A crashed operation may take effect at any time after its call, or never. It stays minimal
// for ever, so linearSearch keeps it out of the window, and uses it only where it is needed.

// wastesCrash reports whether op would overwrite the effect of a crashed operation that
// nothing has seen. The order is then legal without that one (BenchmarkHeuristics/no-overwritten-crash).
func wastesCrash(op *regOp, f *searchFrame) bool {
	return f.afterCrash && op.isBlind() && disabled != "no-overwritten-crash"
}

// isUsefulCrash reports whether a crashed operation leads to a state that a minimal operation
// or another crashed one needs, and not back to an earlier state of this run of crashed
// operations. Any other can wait (BenchmarkHeuristics/lazy-crashes).
func (s *linearSearch) isUsefulCrash(op *regOp) bool {
	to := s.after(op, s.state)
	for _, f := range slices.Backward(s.frames) {
		if f.state == to {
			return false
		}
		if !f.afterCrash {
			break
		}
	}
	return s.future.of[to].waiting > 0 || s.future.of[to].hasOptionalExit || disabled == "lazy-crashes"
}

// crashPool holds the crashed operations. Those with the same effect form a class, and are used in
// order of call, since any one of them would do (symmetry reduction; BenchmarkHeuristics/crash-symmetry).
type crashPool struct {
	ops     []regOp
	classes []crashClass
	info    []crashInfo // by operation
	// sets is a tree of all the sets of used operations so far: each adds one operation to its parent.
	sets []crashSetNode
	used crashSet
}

type crashClass struct {
	members []int32
	used    int
}

type crashInfo struct {
	class int32
	set   crashSet // while it is used: the set that it made; else 0
}

// crashSet is an index into crashPool.sets. 0 is the empty set.
type crashSet int32

type crashSetNode struct {
	parent crashSet
	op     int32
}

func newCrashPool(ops []regOp) crashPool {
	var crashed []int32
	for i := range int32(len(ops)) {
		if ops[i].crashed && !ops[i].dropped {
			crashed = append(crashed, i)
		}
	}
	if crashed == nil {
		return crashPool{}
	}
	// A compare-and-set comes before the blind write of the same value, which is the more useful one to keep.
	byEffect := func(a, b int32) int {
		x, y := &ops[a], &ops[b]
		return cmp.Or(cmp.Compare(x.set, y.set), cmp.Compare(y.need, x.need), cmp.Compare(x.piece, y.piece))
	}
	slices.SortStableFunc(crashed, byEffect)
	p := crashPool{ops: ops, info: make([]crashInfo, len(ops)), sets: make([]crashSetNode, 1)}
	for n, i := range crashed {
		if n == 0 || byEffect(crashed[n-1], i) != 0 || disabled == "crash-symmetry" {
			p.classes = append(p.classes, crashClass{})
		}
		class := len(p.classes) - 1
		p.classes[class].members, p.info[i].class = append(p.classes[class].members, i), int32(class)
	}
	return p
}

// next returns the first unused operation of a class if it is called by the deadline, or else none.
func (p *crashPool) next(class int32, deadline int64) int32 {
	if c := &p.classes[class]; c.used < len(c.members) && p.ops[c.members[c.used]].call <= deadline {
		return c.members[c.used]
	}
	return none
}

func (p *crashPool) use(i int32) {
	p.classes[p.info[i].class].used++
	p.sets = append(p.sets, crashSetNode{p.used, i})
	p.used = crashSet(len(p.sets) - 1)
	p.info[i].set = p.used
}

// undo takes back the last use, which was of operation i.
func (p *crashPool) undo(i int32) {
	p.classes[p.info[i].class].used--
	p.info[i].set, p.used = 0, p.sets[p.used].parent
}

// hasUsedAll reports whether set is a subset of the operations that are used now.
func (p *crashPool) hasUsedAll(set crashSet, m *meter) bool {
	for ; set != 0; set = p.sets[set].parent {
		m.used++
		switch p.info[p.sets[set].op].set {
		case 0:
			return false
		case set: // an ancestor of the current set
			return true
		}
	}
	return true
}

func (p *crashPool) bytes() int { return 8 * len(p.sets) }
