package consistency

import (
	"math"
	"slices"
)

// moves is a whole history as guarded writes: every key's register, with the
// states numbered across the keys. Neither search for a sequential order looks further.
type moves struct {
	h      *History
	of     []move  // by operation
	prev   []int32 // by operation: its process's previous successful one
	states int32
	// initial and unseen are by key. Only a key whose appends depend on its state has an unseen one.
	initial, unseen []int32
	appended        map[appendStep]int32
	unique          []bool // by key: every state that is needed can arise in only one way
	unwritten       int32  // an operation that needs a state that nothing sets, or noNode
}

// move is what an operation does to its key. A read needs and leaves the same state.
type move struct {
	need, leave int32 // noNode if it needs none, or if what it leaves depends on what it finds
	piece       int32 // as in regOp
	counts      bool  // it succeeded, or it crashed and may be needed
}

func (mv move) onlyLooks() bool { return mv.need != noNode && mv.need == mv.leave }

// newMoves gives a reason if it cannot finish.
func newMoves(h *History, m *meter) (*moves, Reason) {
	_, keys := processesAndKeys(h)
	s := &moves{
		h: h, of: make([]move, len(h.Ops)), prev: programOrder(h), initial: make([]int32, keys), unseen: make([]int32, keys),
		appended: map[appendStep]int32{}, unique: make([]bool, keys), unwritten: noNode,
	}
	byKey := effectiveByKey(h, keys)
	var r register
	var numbers []int32
	for key := range keys {
		ids := byKey.of(key)
		if reason := r.load(h, h.Ops, ids, m); reason != NoReason {
			return nil, reason
		}
		if at := r.firstUnwritten(); at != noOp {
			s.unwritten = ids[at]
		}
		numbers = zeroed(numbers, len(r.states))
		s.add(key, &r, ids, numbers)
	}
	return s, NoReason
}

// effectiveByKey groups the operations that may have taken effect.
func effectiveByKey(h *History, keys int32) groups {
	return groupBy(len(h.Ops), keys, func(i int32) int32 { return effectiveKey(&h.Ops[i]) })
}

// add takes in one key. numbers has room for each of its states' new numbers, plus one.
func (s *moves) add(key int32, r *register, ids, numbers []int32) {
	number := func(state regState) int32 {
		if state != anyState && numbers[state] == 0 {
			s.states++
			numbers[state] = s.states
		}
		return numbers[state] - 1
	}
	s.initial[key], s.unseen[key], s.unique[key] = number(r.initial), noNode, r.hasUniqueSources()
	for n, op := range r.ops {
		if op.isRead() {
			op.set = op.need
		}
		if !op.dropped {
			s.of[ids[n]] = move{need: number(op.need), leave: number(op.set), piece: op.piece, counts: true}
		}
	}
	if r.appended == nil {
		return
	}
	for state := range regState(len(r.states)) { // not in the map's order, which varies
		number(state)
	}
	s.unseen[key] = number(unseenState)
	for step, to := range r.appended {
		s.appended[appendStep{regState(number(step.from)), step.piece}] = number(to)
	}
}

// after gives the state that operation i leaves when it finds from.
func (s *moves) after(i, from int32) int32 {
	switch mv := s.of[i]; {
	case mv.leave != noNode:
		return mv.leave
	case mv.piece == 0:
		return from
	}
	if to, seen := s.appended[appendStep{regState(from), s.of[i].piece}]; seen {
		return to
	}
	return s.unseen[s.h.Ops[i].Key]
}

// likelyChanges lists the operations other than reads as a linearization would, since most histories are nearly
// linearizable. The only write of a value goes at the first return or the last call among it and its readers, if sooner.
func (s *moves) likelyChanges() []int32 {
	type uses struct {
		firstEnd, lastStart int64
		makers              int
	}
	of := slices.Repeat([]uses{{firstEnd: math.MaxInt64, lastStart: math.MinInt64}}, int(s.states))
	var changes []int32
	for i, mv := range s.of {
		if mv.counts && !mv.onlyLooks() {
			changes = append(changes, int32(i))
		}
		if !mv.counts || mv.leave == noNode {
			continue
		}
		state, op := &of[mv.leave], &s.h.Ops[i]
		if !mv.onlyLooks() {
			state.makers++
		}
		if op.Outcome == OK && s.h.Timed {
			state.firstEnd, state.lastStart = min(state.firstEnd, op.Return), max(state.lastStart, op.Call)
		}
	}
	moments := likelyStarts(s.h)
	for _, i := range changes {
		if state := s.of[i].leave; state != noNode && of[state].makers == 1 {
			moments[i] = max(moments[i], min(of[state].firstEnd, of[state].lastStart))
		} else if s.h.Ops[i].Outcome == Crashed {
			moments[i] = math.MaxInt64
		}
	}
	sortByMoment(changes, moments)
	return changes
}
