package clock

import (
	"context"
	"iter"
	"slices"
)

// Pairs counts the unordered pairs of distinct events, so that
// Ordered + Concurrent = n(n-1)/2.
type Pairs struct {
	Ordered    int64
	Concurrent int64
	// Tied counts the concurrent pairs with equal Lamport times. By Lamport times
	// alone, all the other concurrent pairs look just like ordered ones.
	Tied int64
}

// Pairs counts pairs in one pass over the events: each event is the later of as
// many ordered pairs as it has events in its past.
func (x *Execution) Pairs() Pairs {
	var pairs Pairs
	var now Lamport
	var tied int64
	for e := range x.Events() {
		pairs.Ordered += int64(x.Past(e))
		if time := x.Lamport(e); time != now {
			now, tied = time, 0
		}
		pairs.Tied += tied
		tied++
	}
	n := int64(x.Len())
	pairs.Concurrent = n*(n-1)/2 - pairs.Ordered
	return pairs
}

// ConcurrentWith returns the indexes of the first and last event of a process
// that are concurrent with e; there are none if first > last. Those events are
// always consecutive: earlier ones are in e's past, and later ones in its future.
func (x *Execution) ConcurrentWith(e Event, process int) (first, last int) {
	return x.Entry(e, process) + 1, x.firstSuccessor(process, e) - 1
}

// ConcurrentPairs yields each concurrent pair once, ordered by its first event,
// which is the one on the process with the lower number.
func (x *Execution) ConcurrentPairs() iter.Seq2[Event, Event] {
	return func(yield func(a, b Event) bool) {
		for p, process := range x.processes {
			for a := (Event{p, 1}); a.Index <= process.Events; a.Index++ {
				for q := p + 1; q < len(x.processes); q++ {
					for b := (Event{q, x.Entry(a, q) + 1}); x.Has(b) && !x.hasInPast(b, a); b.Index++ {
						if !yield(a, b) {
							return
						}
					}
				}
			}
		}
	}
}

// Pair is two events.
type Pair struct{ A, B Event }

// Misleading returns the concurrent pair whose Lamport times lie furthest apart,
// the smaller first. It returns nil if no concurrent pair has L(a) < L(b).
func (x *Execution) Misleading(ctx context.Context) (*Pair, error) {
	var best Pair
	var widest int
	for p, process := range x.processes {
		for i := range process.Events {
			if i%checkEvery == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			s := x.first[p] + i
			if i+1 < process.Events && x.row[s+1] == x.row[s] {
				continue // the next event knows no more, and has a larger time
			}
			for q, known := range x.rowAt(s) {
				if q == p || int(known) == x.processes[q].Events {
					continue
				}
				// The first event of q outside b's past has the smallest time of those, and
				// if that is below b's it cannot be in b's future either.
				if gap := int(x.lamport[s]) - int(x.lamport[x.first[q]+int(known)]); gap > widest {
					best, widest = Pair{Event{q, int(known) + 1}, Event{p, i + 1}}, gap
				}
			}
		}
	}
	if widest == 0 {
		return nil, nil
	}
	return &best, nil
}

// Chain returns a causal chain from a to b, or nil unless a happened before b.
// Each step is a message or moves forward within a process. The chain follows
// the messages through which a first influenced b's process, and visits no process twice.
func (x *Execution) Chain(a, b Event) []Event {
	if x.Compare(a, b) != Before {
		return nil
	}
	chain := []Event{b}
	for at := b; at.Process != a.Process; {
		receive := Event{at.Process, x.firstSuccessor(at.Process, a)}
		for send := range x.Senders(receive) {
			if x.hasInPast(send, a) {
				at = send
				break
			}
		}
		chain = append(chain, receive, at)
	}
	chain = slices.Compact(append(chain, a))
	slices.Reverse(chain)
	return chain
}
