package ring

// Everything in this file is for speed, and changes no result. The figures are speed-ups
// over other libraries, as "go -C bench run . ring" measures them.

import (
	"math"
	"slices"
)

// index finds the successor of a position in about one memory access. With a binary search
// ring-lookup is 1.6 to 2.7 times as fast as groupcache, and its target is 4.
//
// It holds the points in order in an array twice their number, each at or just after the
// home slot that its position scales to. A gap repeats the next point. The successor of a
// position is therefore never before the position's home, and seldom far after it. The array
// ends with the first point's node at the highest position, which does the wrapping around.
type index struct {
	slots []packedPoint
	homes uint64 // how many slots can be a home
}

// packedPoint is a point in one word, which compares by position.
type packedPoint uint64

func pack(position uint32, node int32) packedPoint {
	return packedPoint(position)<<32 | packedPoint(node)
}

func (p packedPoint) node() int { return int(uint32(p)) }

// window is how many slots from the home on nearly always include the successor.
const window = 4

// newIndex takes at least one point, in order of position.
func newIndex(points []point) index {
	x := index{homes: 2 * uint64(len(points))}
	slots := make([]packedPoint, 0, x.homes+2*window)
	for _, p := range points {
		for last := max(len(slots), x.home(p.position)); len(slots) <= last; {
			slots = append(slots, pack(p.position, p.node))
		}
	}
	for end := max(len(slots), int(x.homes)) + window; len(slots) < end; {
		slots = append(slots, pack(math.MaxUint32, points[0].node))
	}
	x.slots = slots
	return x
}

func (x *index) home(position uint32) int { return int(uint64(position) * x.homes >> 32) }

// owner returns the node of the first point at or after position.
func (x *index) owner(position uint32) int {
	home, least := x.home(position), pack(position, 0)
	if p := firstInWindow((*[window]packedPoint)(x.slots[home:]), least); p >= least {
		return p.node()
	}
	slot := home + window
	for x.slots[slot] < least {
		slot++
	}
	return x.slots[slot].node()
}

// firstInWindow returns the first point that is not below least, or else the last.
// Unlike a loop, it compiles to no branch that the processor could mispredict.
func firstInWindow(points *[window]packedPoint, least packedPoint) packedPoint {
	a, b, c, first := points[0], points[1], points[2], points[3]
	if c >= least {
		first = c
	}
	if b >= least {
		first = b
	}
	if a >= least {
		first = a
	}
	return first
}

// batchSize is how many keys LocateAll hashes before it looks any up. Lookups with no hash or
// call between them wait for memory together. Without batches, ring-batch at 1,000 nodes
// took 2.5 times as long on a busy machine.
const batchSize = 256

// LocateAll sets owners[i] to Locate(keys[i]).
func (r *Ring) LocateAll(keys [][]byte, owners []int) {
	for batch := range slices.Chunk(keys, batchSize) {
		for i, key := range batch {
			if r.hash == XXHash { // so quick that the call to Position would show
				owners[i] = int(xxPosition(key))
			} else {
				owners[i] = int(r.hash.Position(key))
			}
		}
		r.index.replaceByOwners(owners[:len(batch)])
		owners = owners[len(batch):]
	}
}

// replaceByOwners replaces each position by its owner.
func (x *index) replaceByOwners(positions []int) {
	for i := range positions {
		position := uint32(positions[i])
		home, least := x.home(position), pack(position, 0)
		if p := firstInWindow((*[window]packedPoint)(x.slots[home:]), least); p >= least {
			positions[i] = p.node()
		} else {
			positions[i] = x.owner(position)
		}
	}
}

// sortByPosition is a stable sort: a radix sort on the four bytes of the position, lowest first.
// Even with the unstable slices.SortFunc, ring-build at 5 nodes falls just short of its target of 3.
func sortByPosition(points []point) {
	from, to := points, make([]point, len(points))
	for shift := 0; shift < 32; shift += 8 { // an even number of passes ends in points
		var next [256]int // by byte value: first a count, then where the next such point goes
		for _, p := range from {
			next[byte(p.position>>shift)]++
		}
		before := 0
		for value, count := range next {
			next[value], before = before, before+count
		}
		for _, p := range from {
			value := byte(p.position >> shift)
			to[next[value]] = p
			next[value]++
		}
		from, to = to, from
	}
}
