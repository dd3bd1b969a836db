package consistency

import (
	"math"
	"slices"
)

const notTaken = math.MaxInt32

// clauseSearch finds a sequential order where it is known where each operation got its value.
// All that is left to choose is the order of each key's blind writes (those that need no state).
//
// It takes the updates in their likely order, each after whatever it waits for: its process's
// previous operation, the setter of the state that it needs, and the readers of the state that it
// would replace. Where operations wait for each other in a cycle, it learns a clause: the
// orders of writes that cause those waits cannot all hold. It then backjumps to the latest of them, as in
// conflict-driven clause learning. A cycle that depends on no order of writes proves a failure.
type clauseSearch struct {
	*transitions
	meter  *meter
	setter []int32 // by state, or none

	// readers lists the operations that need each state, with the pending ones first.
	readers [][]int32
	pending []int32 // by state: how many
	place   []int32 // by operation: where it is among the readers

	current   []int32 // by key
	lastWrite []int32 // by key: the last blind write taken, or none
	position  []int32 // by operation: its place on the trail, or notTaken
	trail     []trailEntry
	goal      int32 // how many of the updates, in their likely order, have been taken

	clauses learnedClauses
	stack   []int32
	mark    []int32 // by operation: the last walk that reached it
	walk    int32
}

// trailEntry is an operation on the trail, with what it takes to undo it.
type trailEntry struct{ op, found, lastWrite, goal int32 }

// wait is why an operation cannot be taken yet. It can if on is none.
type wait struct {
	on        int32
	inProcess bool    // on is its predecessor
	behind    int32   // the blind write that it waits behind, or none
	clause    *clause // the learned clause that blocks it, if any
}

func newClauseSearch(t *transitions, m *meter) *clauseSearch {
	n := len(t.of)
	s := &clauseSearch{
		transitions: t, meter: m, setter: slices.Repeat([]int32{none}, int(t.states)), pending: make([]int32, t.states), place: make([]int32, n),
		current: slices.Clone(t.initial), lastWrite: slices.Repeat([]int32{none}, len(t.initial)),
		position: slices.Repeat([]int32{notTaken}, n), trail: make([]trailEntry, 0, n), mark: make([]int32, n),
		clauses: learnedClauses{byFirst: map[int32][]*clause{}},
	}
	s.readers = groupBy(n, int(t.states), func(i int32) int32 {
		if !t.of[i].included {
			return none
		}
		return t.of[i].need
	})
	for i, op := range t.of {
		if op.included && op.need != none {
			s.place[i] = s.pending[op.need]
			s.pending[op.need]++
		}
		if op.included && op.set != none && !op.isRead() {
			s.setter[op.set] = int32(i)
		}
	}
	return s
}

func (s *clauseSearch) run() Result {
	for updates := s.updatesInLikelyOrder(); int(s.goal) < len(updates); {
		if s.position[updates[s.goal]] != notTaken {
			s.goal++
			continue
		}
		stuck := s.takeWithDependencies(updates[s.goal])
		switch {
		case !s.meter.spend(1):
			return Result{Reason: OutOfBudget}
		case s.clauses.bytes > maxSearchBytes:
			return Result{Reason: OutOfMemory}
		case stuck != none:
			if empty := s.resolveConflict(stuck); empty != nil {
				return Result{Verdict: Fails, Reason: NoLegalOrder, Witness: int(stuck), Culprits: s.culprits(empty)}
			}
		}
	}
	order := make([]int, 0, len(s.of))
	for _, step := range s.trail {
		order = append(order, int(step.op))
	}
	for i, op := range s.of { // the reads of the last states
		if op.included && s.position[i] == notTaken {
			order = append(order, i)
		}
	}
	return Result{Verdict: Holds, Order: order}
}

// takeWithDependencies takes an operation and all that it waits for, or gives one on a cycle of waits.
func (s *clauseSearch) takeWithDependencies(goal int32) (stuck int32) {
	s.walk++
	s.stack, s.mark[goal] = append(s.stack[:0], goal), s.walk
	for len(s.stack) > 0 && s.meter.spend(2) {
		top := s.stack[len(s.stack)-1]
		switch on := s.waitOf(top).on; {
		case on == none:
			s.take(top)
			s.stack = s.stack[:len(s.stack)-1]
		case s.mark[on] == s.walk:
			return on
		default:
			s.stack, s.mark[on] = append(s.stack, on), s.walk
		}
	}
	return none
}

func (s *clauseSearch) waitOf(i int32) wait {
	w := wait{on: s.prev[i], inProcess: true, behind: none}
	if w.on != none && s.position[w.on] == notTaken {
		return w
	}
	op, key := s.of[i], s.h.Ops[i].Key
	state := s.current[key]
	w.on, w.inProcess = none, false
	if op.need != none && op.need != state {
		if w.on = s.setter[op.need]; w.on == none {
			w.on = i
		}
		return w
	}
	if op.set == op.need {
		return w
	}
	for _, reader := range s.readers[state][:s.pending[state]] {
		if reader != i {
			if w.on = reader; op.need == none {
				w.behind = s.lastWrite[key]
			}
			return w
		}
	}
	w.clause, w.on = s.clauses.violatedBy(i, s.position, s.meter)
	return w
}

func (s *clauseSearch) take(i int32) {
	op, key := s.of[i], s.h.Ops[i].Key
	s.position[i], s.trail = int32(len(s.trail)), append(s.trail, trailEntry{i, s.current[key], s.lastWrite[key], s.goal})
	switch {
	case op.need != none:
		s.pending[op.need]--
		readers, last := s.readers[op.need], s.pending[op.need]
		other := readers[last]
		readers[s.place[i]], readers[last] = other, i
		s.place[other], s.place[i] = s.place[i], last
	case op.set != none:
		s.lastWrite[key] = i
	}
	s.current[key] = s.after(i, s.current[key])
}

// backjump takes operations back until the trail has the given length.
func (s *clauseSearch) backjump(length int32) {
	for _, step := range slices.Backward(s.trail[length:]) {
		key := s.h.Ops[step.op].Key
		s.position[step.op], s.current[key], s.lastWrite[key], s.goal = notTaken, step.found, step.lastWrite, step.goal
		if need := s.of[step.op].need; need != none {
			s.pending[need]++
		}
	}
	s.trail = s.trail[:length]
}
