package clock

import "maps"

// Relation is how one event is related to another in the happened-before order.
type Relation int

// Any two events are in exactly one of these relations.
const (
	Same       Relation = iota // one and the same event, which is not concurrent with itself
	Before                     // the first happened before the second
	After                      // the second happened before the first
	Concurrent                 // neither could have influenced the other
)

// String returns "same", "before", "after" or "concurrent".
func (r Relation) String() string {
	return [...]string{"same", "before", "after", "concurrent"}[r]
}

// Vector is a vector clock (Fidge, 1988; Mattern, 1989): for each process, how
// many of its events are known. A missing process counts as 0, so processes need
// not be known in advance. Start from Vector{}; a nil Vector can only be read.
type Vector map[string]uint64

// Tick counts a local event or a send of process self. It returns the event's
// timestamp, a copy that later events do not change.
func (v Vector) Tick(self string) Vector {
	v[self]++
	return maps.Clone(v)
}

// Receive counts the receipt by process self of a message stamped sent, and
// returns the event's timestamp as Tick does.
func (v Vector) Receive(self string, sent Vector) Vector {
	for process, count := range sent {
		v[process] = max(v[process], count)
	}
	return v.Tick(self)
}

// Compare returns how the event stamped v is related to the event stamped w.
func (v Vector) Compare(w Vector) Relation {
	ahead, behind := v.exceeds(w), w.exceeds(v)
	switch {
	case ahead && behind:
		return Concurrent
	case ahead:
		return After
	case behind:
		return Before
	}
	return Same
}

// exceeds reports whether v knows of an event that w does not.
func (v Vector) exceeds(w Vector) bool {
	for process, count := range v {
		if count > w[process] {
			return true
		}
	}
	return false
}
