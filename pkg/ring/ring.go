// Package ring places keys on nodes: by consistent hashing (Karger et al.,
// 1997) with virtual nodes and weights, by hash % N for comparison, or exactly
// as a real system does. [New] builds a ring, and [Scheme.Build] any of them.
//
// The algorithm is in ring.go: sorted points and a binary search. index.go only makes it faster.
//
// A placement never changes once built, so any number of goroutines may look
// keys up without locks. To change membership, build another one and publish it
// through a [sync/atomic.Pointer].
package ring

import (
	"sort"
	"strconv"
	"strings"
)

// Ring is a consistent-hashing ring. A node of weight w has w × virtual nodes
// points, the hashes of "NAME:vnode0", "NAME:vnode1" and so on. A key belongs
// to the first point at or after its own hash, wrapping around.
//
// When points collide, the smaller name holds the position and the other takes
// over if it leaves. Owners thus depend on the set of nodes alone, never on the
// order in which they were listed, added or removed.
type Ring struct {
	members
	hash         Hash
	virtualNodes int
	points       []point // sorted by position
	index        index
	walker       walker
}

// point is a virtual node.
type point struct {
	position uint32
	node     int32 // an index in the list of nodes
}

func newRing(m members, hash Hash, virtualNodes int) *Ring {
	points := make([]point, 0, TotalWeight(m.nodes)*virtualNodes)
	for _, i := range m.order(strings.Compare) {
		label := []byte(m.nodes[i].Name + ":vnode")
		prefix := len(label)
		for number := range m.nodes[i].Weight * virtualNodes {
			label = strconv.AppendInt(label[:prefix], int64(number), 10)
			points = append(points, point{position: hash.Position(label), node: int32(i)})
		}
	}
	sortByPosition(points) // stable, so points that collide stay in order of name
	return &Ring{
		members: m, hash: hash, virtualNodes: virtualNodes, points: points,
		index: newIndex(points), walker: newWalker(points, len(m.nodes)),
	}
}

// successor finds the first point at or after a position, by binary search.
func successor(points []point, position uint32) int {
	i := sort.Search(len(points), func(i int) bool { return points[i].position >= position })
	if i == len(points) {
		return 0 // past the last point, the ring wraps around
	}
	return i
}

// Owner returns the name of the node that holds key.
func (r *Ring) Owner(key string) string { return r.nodes[r.Locate(bytesOf(key))].Name }

// Locate returns the index in Nodes of the key's owner.
func (r *Ring) Locate(key []byte) int { return r.At(r.hash.Position(key)) }

// At is Locate for a key that is already hashed, so that several placements can
// share the cost of one [Hash.Position].
func (r *Ring) At(position uint32) int {
	// The index gives r.points[successor(r.points, position)].node in constant expected time.
	return r.index.owner(position)
}

// LocateReplicas appends to indices the index in Nodes of the first n distinct nodes at or after key.
func (r *Ring) LocateReplicas(indices []int, key []byte, n int) []int {
	return r.walker.appendDistinct(indices, successor(r.points, r.hash.Position(key)), n)
}

// Shares returns the exact fraction of the ring that each node holds, in the
// order of Nodes. Loads tend to these shares as keys are added.
func (r *Ring) Shares() []float64 { return shares(r.points, len(r.nodes)) }

// shares gives each point the arc between its predecessor and itself.
func shares(points []point, nodes int) []float64 {
	const positions = 1 << 32
	fractions := make([]float64, nodes)
	previous := int64(points[len(points)-1].position) - positions
	for _, p := range points {
		fractions[p.node] += float64(int64(p.position)-previous) / positions
		previous = int64(p.position)
	}
	return fractions
}
