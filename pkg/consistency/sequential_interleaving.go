package consistency

import (
	"slices"

	"example.com/dsx/pkg/random"
)

const (
	// searchStepsPerState is the cost of remembering a state, against that of trying an operation.
	searchStepsPerState = 64
	maxRemembered       = maxSearchBytes / 128
	// stepsPerTaken is the cost of taking an operation and taking it back.
	stepsPerTaken = 16
)

// keyState is what the search knows of one content of one key.
type keyState struct {
	needs   int32 // successful operations still to come that must find it
	hopes   int32 // crashed ones that could
	makers  int32 // operations still to come that set it
	wanted  int32 // operations next in their processes that must find it
	waiting int32 // the first of the reads among those
}

// interleaving searches depth first for a sequential order where values repeat. It takes a read as soon as
// it is legal, which never hurts, and so branches only on the operations that change a key.
type interleaving struct {
	*moves
	demand  []keyState // by state
	current []int32    // by key

	follower, sibling []int32 // an operation's successor in its process, and the crashed ones beside that
	nextWaiting       []int32
	rank, ranked      []int32 // the order in which to try changes, and its inverse
	enabled           rankSet
	overwrites        []int32 // by key: operations still to come that could shorten its text
	finders           []int32 // by key: successful operations still to come that need a state

	trail          []taken
	choices        []choice
	deepest, stuck int // the longest trail, and an operation that was held up there
	remaining      int
	print          [2]uint64 // of the operations taken and the keys' states; 128 bits make a clash unthinkable
	deadEnds       map[[2]uint64]struct{}
}

// taken is an operation on the trail, with what it takes to undo it.
type taken struct{ op, found int32 }

func newInterleaving(mv *moves) *interleaving {
	n, keys := len(mv.of), len(mv.initial)
	s := &interleaving{
		moves: mv, demand: slices.Repeat([]keyState{{waiting: noNode}}, int(mv.states)), current: slices.Clone(mv.initial),
		follower: slices.Repeat([]int32{noNode}, n), sibling: make([]int32, n), nextWaiting: make([]int32, n),
		rank: make([]int32, n), ranked: mv.likelyChanges(), enabled: newRankSet(n), overwrites: make([]int32, keys), finders: make([]int32, keys),
		trail: make([]taken, 0, n), deepest: -1, deadEnds: map[[2]uint64]struct{}{},
	}
	for rank, i := range s.ranked {
		s.rank[i] = int32(rank)
	}
	for at, prev := range mv.prev {
		i := int32(at)
		if !mv.of[i].counts {
			continue
		}
		if s.count(i, 1); prev == noNode {
			s.enable(i)
		} else {
			s.sibling[i], s.follower[prev] = s.follower[prev], i
		}
	}
	for _, state := range s.current {
		s.wake(state)
	}
	s.choices = []choice{{trail: int32(len(s.trail))}}
	return s
}

// count adds operation i to those still to come, or with -1 takes it off.
func (s *interleaving) count(i, delta int32) {
	op := &s.h.Ops[i]
	if op.Outcome == OK {
		s.remaining += int(delta)
	}
	if need := s.of[i].need; need != noNode && op.Outcome == OK {
		s.demand[need].needs += delta
		s.finders[op.Key] += delta
	} else if need != noNode {
		s.demand[need].hopes += delta
	}
	if s.of[i].leave != noNode && !s.of[i].onlyLooks() {
		s.demand[s.of[i].leave].makers += delta
		s.overwrites[op.Key] += delta
	}
}

// enable notes that operation i is next in its process.
func (s *interleaving) enable(i int32) {
	if s.of[i].need != noNode {
		s.demand[s.of[i].need].wanted++
	}
	if s.of[i].onlyLooks() {
		state := &s.demand[s.of[i].need]
		s.nextWaiting[i], state.waiting = state.waiting, i
	} else {
		s.enabled.flip(s.rank[i])
	}
}

func (s *interleaving) disable(i int32) {
	if s.of[i].need != noNode {
		s.demand[s.of[i].need].wanted--
	}
	if !s.of[i].onlyLooks() {
		s.enabled.flip(s.rank[i])
	}
}

// wake takes the reads that wait for state, which a key now has, and then those that they let through.
func (s *interleaving) wake(state int32) {
	for pending := []int32{state}; len(pending) > 0; {
		state = pending[len(pending)-1]
		i := s.demand[state].waiting
		if i == noNode {
			pending = pending[:len(pending)-1]
			continue
		}
		s.demand[state].waiting = s.nextWaiting[i]
		s.take(i, state)
		pending = s.legalFollowers(pending, i)
	}
}

// legalFollowers appends the state that i's successor reads, if its key has that state.
func (s *interleaving) legalFollowers(states []int32, i int32) []int32 {
	for next := s.follower[i]; next != noNode; next = s.sibling[next] {
		if s.of[next].onlyLooks() && s.current[s.h.Ops[next].Key] == s.of[next].need {
			states = append(states, s.of[next].need)
		}
	}
	return states
}

func (s *interleaving) take(i, leaves int32) {
	key := s.h.Ops[i].Key
	s.trail = append(s.trail, taken{i, s.current[key]})
	s.toggle(i, s.current[key], leaves)
	s.current[key] = leaves
	s.count(i, -1)
	s.disable(i)
	for next := s.follower[i]; next != noNode; next = s.sibling[next] {
		s.enable(next)
	}
}

// undo takes operations back until the trail has the given length.
func (s *interleaving) undo(length int) {
	for len(s.trail) > length {
		last := s.trail[len(s.trail)-1]
		s.trail = s.trail[:len(s.trail)-1]
		for next := s.follower[last.op]; next != noNode; next = s.sibling[next] {
			s.disable(next)
			if s.of[next].onlyLooks() { // a process has one such successor, and it was the last to begin waiting
				s.demand[s.of[next].need].waiting = s.nextWaiting[next]
			}
		}
		key := s.h.Ops[last.op].Key
		s.toggle(last.op, last.found, s.current[key])
		s.current[key] = last.found
		s.count(last.op, 1)
		s.enable(last.op)
	}
}

// toggle records that operation i has moved its key between two states, or has been taken back.
func (s *interleaving) toggle(i, from, to int32) {
	for half := range s.print {
		seed := uint64(half)
		s.print[half] ^= random.Derive(seed, uint64(i))
		if from != to {
			s.print[half] ^= random.Derive(seed+2, uint64(from)) ^ random.Derive(seed+2, uint64(to))
		}
	}
}
