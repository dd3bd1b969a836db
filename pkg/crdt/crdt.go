// Package crdt provides state-based conflict-free replicated data types, and
// checkers that test any such type, these or your own.
//
// A replica updates its own copy of the state without asking the others, and
// merges their copies whenever they arrive. Replicas that have received the same
// updates then hold the same state, in whatever order and however often the
// copies came. That takes a merge that is commutative, associative and
// idempotent ([CheckLaws]), and updates that only add to the state ([Includes]).
//
// A replica may instead send each update as an operation, which can be smaller but
// asks more of its delivery: exactly once for a counter, at least once for
// [LWWRegister.Apply], and exactly once in causal order for [ORSet.Apply].
//
// No type here is safe for concurrent use.
package crdt

// State is what the checkers need of a replicated type. S is the implementing
// type itself, usually a pointer.
type State[S any] interface {
	// Merge adds what other knows to the receiver. It leaves other unchanged,
	// and later changes to either do not affect the other.
	Merge(other S)
	// Clone returns a copy that changes independently of the receiver.
	Clone() S
	// Equal compares whole states: different states can have the same value.
	Equal(other S) bool
}

// Join returns the merge of a and b, and changes neither.
func Join[S State[S]](a, b S) S {
	joined := a.Clone()
	joined.Merge(b)
	return joined
}

// Includes reports whether later holds all that earlier does. It must be true
// across every update, or merging an old copy undoes the update. The merge laws
// alone do not catch that.
func Includes[S State[S]](later, earlier S) bool {
	return Join(earlier, later).Equal(later)
}
