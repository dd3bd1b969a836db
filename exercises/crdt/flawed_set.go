package crdt

import (
	"cmp"
	"slices"
	"strings"

	"example.com/dsx/internal/format/script"
	"example.com/dsx/pkg/crdt"
)

// unionSet keeps every dot that either side of a merge holds.
type unionSet struct {
	dots []crdt.Tagged // sorted
	seen *crdt.GCounter
}

var setUnion = implementation[*unionSet]{
	dataType: setType,
	empty:    func() *unionSet { return &unionSet{seen: new(crdt.GCounter)} },
	update:   (*unionSet).update,
	value:    func(s *unionSet) (Value, error) { return membersOf(s.dots), nil },
	inspect: func(s *unionSet, replicas replicaList, state *State) {
		state.Dots, state.Seen = append(state.Dots[:0], s.dots...), vector(state.Seen, replicas, s.seen.Count)
	},
	// A dot that a later add replaced may come back, which does no harm.
	canonical: func(s State) State { return State{Seen: s.Seen, Value: s.Value} },
	legend:    setLegend + "With this bug a merge, written ⊔, keeps every dot that either side holds.",
}

func (s *unionSet) update(replica string, step script.Step) (operation, error) {
	if step.Kind == script.Remove {
		s.dots = slices.DeleteFunc(s.dots, func(t crdt.Tagged) bool { return t.Element == step.Word })
		return operation{}, nil
	}
	err := s.seen.Increment(replica, 1)
	s.unite(crdt.Tagged{Element: step.Word, Dot: crdt.Dot{Replica: replica, Count: s.seen.Count(replica)}})
	return operation{}, err
}

// unite keeps only the newest dot of an element from each replica, or the state would grow with every add.
func (s *unionSet) unite(dots ...crdt.Tagged) {
	all := make([]crdt.Tagged, 0, max(len(s.dots), len(dots))+1)
	for ours, theirs := range pairs(s.dots, dots, func(a, b *crdt.Tagged) int {
		return cmp.Or(strings.Compare(a.Element, b.Element), strings.Compare(a.Dot.Replica, b.Dot.Replica))
	}) {
		if theirs.Dot.Count > ours.Dot.Count {
			ours = theirs
		}
		all = append(all, ours)
	}
	s.dots = all
}

func (s *unionSet) Merge(other *unionSet) {
	s.unite(other.dots...)
	s.seen.Merge(other.seen)
}

func (s *unionSet) Clone() *unionSet { return &unionSet{slices.Clone(s.dots), s.seen.Clone()} }

func (s *unionSet) Equal(other *unionSet) bool {
	return slices.Equal(s.dots, other.dots) && s.seen.Equal(other.seen)
}
