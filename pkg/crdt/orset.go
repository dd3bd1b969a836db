package crdt

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
)

// ORSet is an observed-remove set: a remove undoes only the adds that its
// replica has seen, so a concurrent add wins. It keeps no tombstones, since a
// dot that a replica has seen and no longer holds must have been removed
// (Bieniusa et al., "An optimized conflict-free replicated set", 2012).
//
// The rule of [GCounter] on replica names applies here too. The zero value is an
// empty set. Copy it with Clone.
type ORSet struct {
	// dots holds the sorted dots of each member. A slice is replaced, never changed, so that sets can share it.
	dots map[string][]Dot
	seen GCounter // how many adds of each replica have arrived
}

// SetChange is an add or a remove, as operation-based replication sends it.
type SetChange struct {
	Element string `json:"element"`
	Drop    []Dot  `json:"drop,omitempty"` // the element's dots at the replica that made the change
	Add     Dot    `json:"add,omitzero"`   // zero for a remove
}

// Add puts element in the set under a fresh dot of replica, which must be the
// caller's own name. If its count would overflow, Add returns an error and
// changes nothing.
func (s *ORSet) Add(replica, element string) (SetChange, error) {
	if err := s.seen.Increment(replica, 1); err != nil {
		return SetChange{}, err
	}
	change := s.Remove(element)
	change.Add = Dot{replica, s.seen.Count(replica)}
	s.setDots(element, []Dot{change.Add})
	return change, nil
}

// Remove takes element out of the set, if it is there.
func (s *ORSet) Remove(element string) SetChange {
	change := SetChange{Element: element, Drop: slices.Clone(s.dots[element])}
	delete(s.dots, element)
	return change
}

// Apply applies a change made elsewhere. Each must come exactly once, and after
// every change that its replica had seen: an add that comes after its own
// remove puts the element back. Merge requires neither.
func (s *ORSet) Apply(change SetChange) {
	dots := slices.DeleteFunc(slices.Clone(s.dots[change.Element]), func(dot Dot) bool { return slices.Contains(change.Drop, dot) })
	if dot := change.Add; dot.Count > 0 {
		dots = append(dots, dot)
		if seen := s.seen.Count(dot.Replica); dot.Count > seen {
			_ = s.seen.Increment(dot.Replica, dot.Count-seen) // the sum is dot.Count, which fits
		}
	}
	s.setDots(change.Element, dots)
}

// Contains reports whether element is in the set.
func (s *ORSet) Contains(element string) bool { return len(s.dots[element]) > 0 }

// Elements returns the members in increasing order.
func (s *ORSet) Elements() []string {
	elements := slices.AppendSeq(make([]string, 0, len(s.dots)), maps.Keys(s.dots))
	slices.Sort(elements)
	return elements
}

// Dots yields each member with each of its dots, in increasing order. The set must not change meanwhile.
func (s *ORSet) Dots() iter.Seq[Tagged] {
	return func(yield func(Tagged) bool) {
		for _, element := range s.Elements() {
			for _, dot := range s.dots[element] {
				if !yield(Tagged{element, dot}) {
					return
				}
			}
		}
	}
}

// Seen returns how many adds of replica have arrived, removed since or not.
func (s *ORSet) Seen(replica string) uint64 { return s.seen.Count(replica) }

// Merge keeps a dot that both sets hold, or that one holds and the other has not seen.
func (s *ORSet) Merge(other *ORSet) {
	for element, ours := range s.dots {
		if !other.Contains(element) {
			s.setDots(element, s.mergeDots(other, ours, nil))
		}
	}
	for element, theirs := range other.dots {
		if ours := s.dots[element]; !slices.Equal(ours, theirs) {
			s.setDots(element, s.mergeDots(other, ours, theirs))
		}
	}
	s.seen.Merge(&other.seen)
}

// mergeDots applies Merge's rule to the dots that s and other hold for one element.
func (s *ORSet) mergeDots(other *ORSet, ours, theirs []Dot) []Dot {
	kept := make([]Dot, 0, max(len(ours), len(theirs)))
	for _, dot := range ours {
		if _, inBoth := slices.BinarySearchFunc(theirs, dot, Dot.compare); inBoth || !other.hasSeen(dot) {
			kept = append(kept, dot)
		}
	}
	for _, dot := range theirs {
		if !s.hasSeen(dot) {
			kept = append(kept, dot)
		}
	}
	return kept
}

func (s *ORSet) hasSeen(dot Dot) bool { return dot.Count <= s.Seen(dot.Replica) }

// setDots replaces the dots of an element, and takes ownership of the slice.
func (s *ORSet) setDots(element string, dots []Dot) {
	if len(dots) == 0 {
		delete(s.dots, element)
		return
	}
	if s.dots == nil {
		s.dots = map[string][]Dot{}
	}
	slices.SortFunc(dots, Dot.compare)
	s.dots[element] = slices.Compact(dots)
}

// Clone returns an independent copy.
func (s *ORSet) Clone() *ORSet { return &ORSet{maps.Clone(s.dots), *s.seen.Clone()} }

// Equal reports whether both hold the same dots and have seen the same adds.
func (s *ORSet) Equal(other *ORSet) bool {
	return s.seen.Equal(&other.seen) && maps.EqualFunc(s.dots, other.dots, slices.Equal)
}

type encodedSet struct {
	Dots map[string][]Dot `json:"dots"`
	Seen GCounter         `json:"seen"`
}

// MarshalJSON encodes the state for another replica, as
// {"dots": {"milk": ["B:1"]}, "seen": {"A": 2, "B": 1}}.
func (s ORSet) MarshalJSON() ([]byte, error) {
	dots := map[string][]Dot{} // not nil, which would be encoded as null
	maps.Copy(dots, s.dots)
	return json.Marshal(encodedSet{dots, s.seen})
}

// UnmarshalJSON replaces the state with the one that MarshalJSON encoded.
func (s *ORSet) UnmarshalJSON(data []byte) error {
	var encoded encodedSet
	if err := json.Unmarshal(data, &encoded); err != nil {
		return fmt.Errorf("decoding a set: %w", err)
	}
	decoded := ORSet{seen: encoded.Seen}
	for element, dots := range encoded.Dots {
		for _, dot := range dots {
			if dot.Count == 0 || !decoded.hasSeen(dot) {
				return fmt.Errorf("decoding a set: it holds the dot %q without having seen it", dot)
			}
		}
		decoded.setDots(element, dots)
	}
	*s = decoded
	return nil
}
