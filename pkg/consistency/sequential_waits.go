package consistency

import (
	"math"
	"slices"
)

const notTaken = math.MaxInt32

// waitSearch finds a sequential order where it is known where each operation got its value.
// All that is open then is the order of each key's blind writes (those that need no state).
//
// It takes the changes in their likely order, each after whatever it waits for: its process's
// previous operation, the maker of the state that it needs, and the readers of the state that it
// would replace. Where operations wait for each other in a circle, it learns that the orders
// of writes behind those waits cannot all hold, and backs up to the latest of them. It never
// tries the orders of unrelated operations, and a circle that rests on no order is a failure.
type waitSearch struct {
	*moves
	meter *meter
	maker []int32 // by state, or noNode

	// needers lists the operations that need each state, with the pending ones first.
	needers groups
	pending []int32 // by state: how many
	place   []int32 // by operation: where it is among the needers

	current  []int32 // by key
	leader   []int32 // by key: the last blind write taken, or noNode
	position []int32 // by operation: its place on the trail, or notTaken
	trail    []waitStep
	goal     int32 // how many of the changes, in their likely order, have been taken

	lessons lessons
	stack   []int32
	mark    []int32 // by operation: the last walk that reached it
	walk    int32
}

// waitStep is an operation on the trail, with what it takes to undo it.
type waitStep struct{ op, found, leader, goal int32 }

// wait is why an operation cannot be taken yet. It can if on is noNode.
type wait struct {
	on        int32
	inProcess bool  // on is its predecessor
	leader    int32 // the blind write that it waits behind, or noNode
	lesson    int32 // the lesson that holds it back, or noNode
}

func newWaitSearch(mv *moves, m *meter) *waitSearch {
	n := len(mv.of)
	s := &waitSearch{
		moves: mv, meter: m, maker: slices.Repeat([]int32{noNode}, int(mv.states)), pending: make([]int32, mv.states), place: make([]int32, n),
		current: slices.Clone(mv.initial), leader: slices.Repeat([]int32{noNode}, len(mv.initial)),
		position: slices.Repeat([]int32{notTaken}, n), trail: make([]waitStep, 0, n), mark: make([]int32, n),
	}
	s.needers = groupBy(n, mv.states, func(i int32) int32 {
		if !mv.of[i].counts {
			return noNode
		}
		return mv.of[i].need
	})
	for i, op := range mv.of {
		if op.counts && op.need != noNode {
			s.place[i] = s.pending[op.need]
			s.pending[op.need]++
		}
		if op.counts && op.leave != noNode && !op.onlyLooks() {
			s.maker[op.leave] = int32(i)
		}
	}
	return s
}

func (s *waitSearch) search() Result {
	for changes := s.likelyChanges(); int(s.goal) < len(changes); {
		if s.position[changes[s.goal]] != notTaken {
			s.goal++
			continue
		}
		stuck := s.pursue(changes[s.goal])
		switch {
		case !s.meter.spend(1):
			return Result{Reason: OutOfBudget}
		case s.lessons.bytes() > maxSearchBytes/2:
			return Result{Reason: OutOfMemory}
		case stuck != noNode && !s.learnFrom(stuck):
			return Result{Verdict: Fails, Reason: NoLegalOrder, Witness: int(stuck), Culprits: s.culprits()}
		}
	}
	order := make([]int, 0, len(s.of))
	for _, step := range s.trail {
		order = append(order, int(step.op))
	}
	for i, op := range s.of { // the reads of the last states
		if op.counts && s.position[i] == notTaken {
			order = append(order, i)
		}
	}
	return Result{Verdict: Holds, Order: order}
}

// pursue takes an operation and all that it waits for, or gives one on a circle of waits.
func (s *waitSearch) pursue(goal int32) (stuck int32) {
	s.walk++
	s.stack, s.mark[goal] = append(s.stack[:0], goal), s.walk
	for len(s.stack) > 0 && s.meter.spend(2) {
		top := s.stack[len(s.stack)-1]
		switch on := s.waitOf(top).on; {
		case on == noNode:
			s.take(top)
			s.stack = s.stack[:len(s.stack)-1]
		case s.mark[on] == s.walk:
			return on
		default:
			s.stack, s.mark[on] = append(s.stack, on), s.walk
		}
	}
	return noNode
}

func (s *waitSearch) waitOf(i int32) wait {
	w := wait{on: s.prev[i], inProcess: true, leader: noNode, lesson: noNode}
	if w.on != noNode && s.position[w.on] == notTaken {
		return w
	}
	op, key := s.of[i], s.h.Ops[i].Key
	state := s.current[key]
	w.on, w.inProcess = noNode, false
	if op.need != noNode && op.need != state {
		if w.on = s.maker[op.need]; w.on == noNode {
			w.on = i
		}
		return w
	}
	if op.leave == op.need {
		return w
	}
	for _, reader := range s.needers.of(state)[:s.pending[state]] {
		if reader != i {
			if w.on = reader; op.need == noNode {
				w.leader = s.leader[key]
			}
			return w
		}
	}
	w.lesson, w.on = s.lessons.against(i, s.position, s.meter)
	return w
}

func (s *waitSearch) take(i int32) {
	op, key := s.of[i], s.h.Ops[i].Key
	s.position[i], s.trail = int32(len(s.trail)), append(s.trail, waitStep{i, s.current[key], s.leader[key], s.goal})
	switch {
	case op.need != noNode:
		s.pending[op.need]--
		needers, last := s.needers.of(op.need), s.pending[op.need]
		other := needers[last]
		needers[s.place[i]], needers[last] = other, i
		s.place[other], s.place[i] = s.place[i], last
	case op.leave != noNode:
		s.leader[key] = i
	}
	s.current[key] = s.after(i, s.current[key])
}

// undo takes operations back until the trail has the given length.
func (s *waitSearch) undo(length int32) {
	for _, step := range slices.Backward(s.trail[length:]) {
		key := s.h.Ops[step.op].Key
		s.position[step.op], s.current[key], s.leader[key], s.goal = notTaken, step.found, step.leader, step.goal
		if need := s.of[step.op].need; need != noNode {
			s.pending[need]++
		}
	}
	s.trail = s.trail[:length]
}
