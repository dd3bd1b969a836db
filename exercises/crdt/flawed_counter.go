package crdt

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// flawedCounter is a counter with a replaceable layout and merge. Its counts saturate at the limits of int64,
// since an overflow that a flaw causes is not an error in the script.
type flawedCounter struct {
	places []place // by replica, without empty ones; replaced, never changed, so that clones can share it
	signed bool    // a decrement lowers P, and N is unused
	join   func(ours, theirs int64) int64
}

type place struct {
	replica string
	p, n    int64
}

func flawedType(signed bool, join func(ours, theirs int64) int64, legend string) Variant {
	kind := implementation[*flawedCounter]{
		dataType: pnCounterType, legend: legend,
		empty:  func() *flawedCounter { return &flawedCounter{nil, signed, join} },
		update: addAmount[*flawedCounter], value: numberOf[*flawedCounter], inspect: (*flawedCounter).inspect,
	}
	if signed {
		kind.canonical = netCounts
	}
	return kind
}

func (c *flawedCounter) inspect(replicas replicaList, s *State) {
	at := func(replica string) (found place) {
		if i, ok := slices.BinarySearchFunc(c.places, replica, func(a place, name string) int { return strings.Compare(a.replica, name) }); ok {
			found = c.places[i]
		}
		return found
	}
	s.P = vector(s.P, replicas, func(replica string) uint64 { return uint64(max(at(replica).p, 0)) })
	s.N = vector(s.N, replicas, func(replica string) uint64 {
		own := at(replica)
		return uint64(own.n) - uint64(min(own.p, 0))
	})
}

// netCounts keeps only the difference of each replica's two counts.
func netCounts(s State) State {
	net := State{Value: s.Value}
	for i := range s.P {
		both := min(s.P[i], s.N[i])
		net.P, net.N = append(net.P, s.P[i]-both), append(net.N, s.N[i]-both)
	}
	return net
}

func clampedSum(a, b int64) int64 {
	if b > 0 {
		return min(a, math.MaxInt64-b) + b
	}
	return max(a, math.MinInt64-b) + b
}

// combine joins each count with its match in theirs. A count that is missing is 0.
func (c *flawedCounter) combine(theirs []place, join func(ours, theirs int64) int64) {
	all := make([]place, 0, max(len(c.places), len(theirs)))
	for a, b := range pairs(c.places, theirs, func(a, b *place) int { return strings.Compare(a.replica, b.replica) }) {
		if p, n := join(a.p, b.p), join(a.n, b.n); p != 0 || n != 0 {
			all = append(all, place{cmp.Or(a.replica, b.replica), p, n})
		}
	}
	c.places = all
}

func (c *flawedCounter) Add(replica string, delta int64) error {
	change := place{replica: replica, p: delta}
	if delta < 0 && !c.signed {
		change.p, change.n = 0, -max(delta, -math.MaxInt64)
	}
	c.combine([]place{change}, clampedSum)
	return nil
}

func (c *flawedCounter) Merge(other *flawedCounter) { c.combine(other.places, c.join) }

// Value adds in 128 bits.
func (c *flawedCounter) Value() (int64, error) {
	var high int64
	var low, carry uint64
	for _, at := range c.places {
		net := at.p - at.n // which fits: n is 0 unless both are at least 0
		low, carry = bits.Add64(low, uint64(net), 0)
		high += net>>63 + int64(carry)
	}
	if high != int64(low)>>63 {
		return (high>>63 | 1) * math.MaxInt64, nil
	}
	return int64(low), nil
}

func (c *flawedCounter) Clone() *flawedCounter { return new(*c) }

func (c *flawedCounter) Equal(other *flawedCounter) bool { return slices.Equal(c.places, other.places) }
