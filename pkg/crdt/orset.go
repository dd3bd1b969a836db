package crdt

import (
	"encoding/json"
	"fmt"
	"iter"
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
	tagged tagList
	seen   GCounter // how many adds of each replica have arrived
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
	s.tagged.insert(Tagged{element, change.Add})
	return change, nil
}

// Remove takes element out of the set, if it is there.
func (s *ORSet) Remove(element string) SetChange {
	change := SetChange{Element: element}
	for t, found := s.tagged.first(element); found; t, found = s.tagged.first(element) {
		change.Drop = append(change.Drop, t.Dot)
		s.tagged.delete(t)
	}
	return change
}

// Apply takes in a change made elsewhere. Each must come exactly once, and after
// every change that its replica had seen: an add that comes after its own
// remove puts the element back. Merge has no such needs.
func (s *ORSet) Apply(change SetChange) {
	for _, dot := range change.Drop {
		s.tagged.delete(Tagged{change.Element, dot})
	}
	if dot := change.Add; dot.Count > 0 {
		s.tagged.insert(Tagged{change.Element, dot})
		if seen := s.seen.Count(dot.Replica); dot.Count > seen {
			_ = s.seen.Increment(dot.Replica, dot.Count-seen) // the sum is dot.Count, which fits
		}
	}
}

// Contains reports whether element is in the set.
func (s *ORSet) Contains(element string) bool {
	_, found := s.tagged.first(element)
	return found
}

// Elements returns the members in increasing order.
func (s *ORSet) Elements() []string {
	elements := make([]string, 0, s.tagged.len())
	for t := range s.tagged.all {
		elements = append(elements, t.Element)
	}
	return slices.Compact(elements)
}

// Dots yields each member with each of its dots, in increasing order. The set must not change meanwhile.
func (s *ORSet) Dots() iter.Seq[Tagged] { return s.tagged.all }

// Seen returns how many adds of replica have arrived, removed since or not.
func (s *ORSet) Seen(replica string) uint64 { return s.seen.Count(replica) }

// Merge keeps a dot that both sets hold, or that one holds and the other has not seen.
func (s *ORSet) Merge(other *ORSet) {
	ours, theirs := s.tagged.start(), other.tagged.start()
	kept := make([]Tagged, 0, max(s.tagged.len(), other.tagged.len()))
	for a, b := ours.dot(), theirs.dot(); a != nil || b != nil; a, b = ours.dot(), theirs.dot() {
		switch {
		case a != nil && b != nil && *a == *b:
			kept = append(kept, *a)
			ours.advance()
			theirs.advance()
		case b == nil || a != nil && a.Compare(*b) < 0:
			kept = other.appendUnseen(kept, *a)
			ours.advance()
		default:
			kept = s.appendUnseen(kept, *b)
			theirs.advance()
		}
	}
	s.tagged = listOf(kept)
	s.seen.Merge(&other.seen)
}

// Clone returns an independent copy.
func (s *ORSet) Clone() *ORSet { return &ORSet{listOf(slices.Concat(s.tagged...)), *s.seen.Clone()} }

// Equal reports whether both hold the same dots and have seen the same adds.
func (s *ORSet) Equal(other *ORSet) bool {
	return s.seen.Equal(&other.seen) && s.tagged.equal(other.tagged)
}

type encodedSet struct {
	Dots map[string][]Dot `json:"dots"`
	Seen GCounter         `json:"seen"`
}

// MarshalJSON encodes the state for another replica, as
// {"dots": {"milk": ["B:1"]}, "seen": {"A": 2, "B": 1}}.
func (s ORSet) MarshalJSON() ([]byte, error) {
	dots := map[string][]Dot{}
	for t := range s.Dots() {
		dots[t.Element] = append(dots[t.Element], t.Dot)
	}
	return json.Marshal(encodedSet{dots, s.seen})
}

// UnmarshalJSON replaces the state with the one that MarshalJSON encoded.
func (s *ORSet) UnmarshalJSON(data []byte) error {
	var encoded encodedSet
	if err := json.Unmarshal(data, &encoded); err != nil {
		return fmt.Errorf("decoding a set: %w", err)
	}
	var tagged []Tagged
	for element, dots := range encoded.Dots {
		for _, dot := range dots {
			if dot.Count == 0 || dot.Count > encoded.Seen.Count(dot.Replica) {
				return fmt.Errorf("decoding a set: it holds the dot %q without having seen it", dot)
			}
			tagged = append(tagged, Tagged{element, dot})
		}
	}
	slices.SortFunc(tagged, Tagged.Compare)
	*s = ORSet{listOf(slices.Compact(tagged)), encoded.Seen}
	return nil
}

func (s *ORSet) appendUnseen(kept []Tagged, t Tagged) []Tagged {
	if t.Dot.Count > s.seen.Count(t.Dot.Replica) {
		return append(kept, t)
	}
	return kept
}
