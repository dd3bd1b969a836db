package crdt

import (
	"slices"

	"example.com/dsx/pkg/crdt"
)

// memo merges each pair of distinct states only once. The 77,280 orders of five
// replicas pass through a few dozen states, and a large set is slow to merge.
type memo[S crdt.State[S]] struct {
	states []S
	merged map[[2]int]int // by the indices of two states, in order
}

// memoized refers to one state of a memo, and is itself a crdt.State.
type memoized[S crdt.State[S]] struct {
	memo  *memo[S]
	index int
}

func memoize[S crdt.State[S]](states []S) []*memoized[S] {
	m := &memo[S]{merged: map[[2]int]int{}}
	standIns := make([]*memoized[S], len(states))
	for i, state := range states {
		standIns[i] = &memoized[S]{m, m.indexOf(state)}
	}
	return standIns
}

func (m *memo[S]) indexOf(state S) int {
	if i := slices.IndexFunc(m.states, state.Equal); i >= 0 {
		return i
	}
	m.states = append(m.states, state)
	return len(m.states) - 1
}

func (s *memoized[S]) Merge(other *memoized[S]) {
	m, pair := s.memo, [2]int{s.index, other.index}
	index, known := m.merged[pair]
	if !known {
		index = m.indexOf(crdt.Join(m.states[s.index], m.states[other.index]))
		m.merged[pair] = index
	}
	s.index = index
}

func (s *memoized[S]) Clone() *memoized[S] { return new(*s) }

func (s *memoized[S]) Equal(other *memoized[S]) bool { return s.index == other.index }
