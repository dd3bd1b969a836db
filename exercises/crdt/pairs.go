package crdt

import "iter"

// pairs walks two sorted lists together. An item that the other list lacks is paired with the zero value.
func pairs[T any](ours, theirs []T, compare func(a, b *T) int) iter.Seq2[T, T] {
	return func(yield func(T, T) bool) {
		for len(ours)+len(theirs) > 0 {
			order := len(theirs) - len(ours) // which is right if one is empty
			if len(ours) > 0 && len(theirs) > 0 {
				order = compare(&ours[0], &theirs[0])
			}
			var a, b T
			if order <= 0 {
				a, ours = ours[0], ours[1:]
			}
			if order >= 0 {
				b, theirs = theirs[0], theirs[1:]
			}
			if !yield(a, b) {
				return
			}
		}
	}
}
