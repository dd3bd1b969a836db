package consistency

import (
	"slices"

	"example.com/dsx/pkg/random"
)

// nextChoice tries completed operations before crashed ones, and each kind in two passes, the likelier first.
func (s *registerSearch) nextChoice(f *searchFrame) int32 {
	urgent := &s.ops[s.window[0]]
	width, kinds := int32(len(s.window)), int32(len(s.crashes.kinds))
	for f.cursor < 2*width {
		n, firstPass := f.cursor, f.cursor < width
		if f.cursor++; !firstPass {
			n -= width
		}
		op := &s.ops[s.window[n]]
		if s.allows(op, f) && s.isLikely(s.window[n], f.whim) == firstPass && !s.hasEarlierTwin(n) {
			return s.window[n]
		}
	}
	s.meter.used += int64(2*(width+kinds) - f.cursor)
	for f.cursor < 2*(width+kinds) {
		n := f.cursor - 2*width
		firstPass := n < kinds
		if f.cursor++; !firstPass {
			n -= kinds
		}
		if i := s.crashes.offer(n, urgent.ret); i != noOp {
			if op := &s.ops[i]; (op.set == urgent.need) == firstPass && s.allows(op, f) && s.isWorthCrashing(op, n) {
				return i
			}
		}
	}
	return noOp
}

// isLikely favours a compare-and-set, since the state that it needs may not come back,
// an append that leads towards a text that was found, and otherwise a write that serves the operation that must return soonest.
func (s *registerSearch) isLikely(i int32, w whim) bool {
	op, wanted := &s.ops[i], s.ops[s.window[0]].need
	likely := op.need != anyState || op.set == wanted && s.left[s.state].waiting == 0
	if op.piece != 0 {
		likely = s.after(op) != unseenState
	}
	switch {
	case w == whim{}:
		return likely
	case op.set == w.spare && op.set != wanted:
		return false
	}
	return likely != (random.Derive(uint64(w.seed), uint64(i))%8 == 0)
}

func (s *registerSearch) allows(op *regOp, f *searchFrame) bool {
	if op.need != anyState {
		return op.need == s.state
	}
	return !f.lastChance && (op.piece != 0 || !f.inRun)
}

// isLastChance reports whether some operation needs the present state, and must
// return before anything can set it again. It looks only a little way ahead.
func (s *registerSearch) isLastChance() bool {
	if left := s.left[s.state]; left.needs == 0 || left.sets == 0 || left.renewable {
		return left.needs > 0 && left.sets == 0
	}
	deadline := afterAll
	ahead := s.ops[s.frontier:min(len(s.ops), int(s.frontier)+4*len(s.window))]
	for _, i := range s.window {
		if op := &s.ops[i]; op.set == s.state {
			return false
		} else if op.need == s.state {
			deadline = min(deadline, op.ret)
		}
	}
	for i := range ahead {
		switch op := &ahead[i]; {
		case op.call > deadline:
			return true
		case op.set == s.state:
			return false
		case op.need == s.state:
			deadline = min(deadline, op.ret)
		}
	}
	return false
}

func (s *registerSearch) isWanted(state regState) bool {
	return s.left[state].needs > 0 || s.left[state].feeds
}

// isHidden reports whether nothing still to be ordered can see what an enabled operation writes.
func (s *registerSearch) isHidden(op *regOp) bool {
	left := &s.left[op.set]
	return op.isBlind() && left.waiting == 0 && !left.feeds && (left.next == noOp || op.ret < s.ahead[left.next].since)
}

func (s *registerSearch) hasEarlierTwin(n int32) bool {
	op := &s.ops[s.window[n]]
	hidden := s.isHidden(op)
	for _, i := range s.window[:n] {
		other := &s.ops[i]
		if other.need == op.need && other.set == op.set && other.piece == op.piece || hidden && s.isHidden(other) {
			return true
		}
	}
	return false
}

func (s *registerSearch) isWorthCrashing(op *regOp, kind int32) bool {
	to := s.after(op)
	for n := len(s.frames) - 1; ; n-- {
		if s.frames[n].state == to {
			return false
		}
		if !s.frames[n].inRun {
			break
		}
	}
	if op.isBlind() && s.crashes.hasSpare(kind, s.state, s.ops[s.window[0]].ret) {
		return false
	}
	return s.left[to].feeds ||
		s.left[to].needs > 0 && slices.ContainsFunc(s.window, func(i int32) bool { return s.ops[i].need == to })
}
