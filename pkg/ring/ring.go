package ring

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// DefaultVirtualNodes gives shares of the ring a standard deviation of up to 8% of their mean.
// The deviation falls with the square root of the number.
const DefaultVirtualNodes = 150

// Ring is a consistent-hashing ring. A node of weight w stands at w × virtual
// nodes points, the hashes of "NAME:vnode0", "NAME:vnode1" and so on. A key
// belongs to the first point at or after its own hash, wrapping around.
//
// When points collide, the smaller name holds the position and the other takes
// over if it leaves. Owners thus depend on the set of nodes alone, never on the
// order in which they were listed, added or removed.
type Ring struct {
	members
	hash         Hash
	virtualNodes int
	circle       circle
	walker       walker
}

// New builds a ring with virtualNodes points per unit of weight; 0 means [DefaultVirtualNodes].
func New(hash Hash, virtualNodes int, nodes []Node) (*Ring, error) {
	r, err := withoutPoints(hash, cmp.Or(virtualNodes, DefaultVirtualNodes), nodes)
	if err != nil {
		return nil, err
	}
	r.setPoints(r.sortedPoints())
	return r, nil
}

func withoutPoints(hash Hash, virtualNodes int, nodes []Node) (*Ring, error) {
	if err := hash.validate(); err != nil {
		return nil, err
	}
	m, err := newMembers(nodes)
	if err != nil {
		return nil, err
	}
	if err := checkPoints(virtualNodes, nodes); err != nil {
		return nil, err
	}
	return &Ring{members: m, hash: hash, virtualNodes: virtualNodes}, nil
}

func (r *Ring) setPoints(sorted []point) {
	r.circle = newCircle(sorted)
	r.walker = newWalker(r.circle.slots, len(r.nodes))
}

func checkPoints(virtualNodes int, nodes []Node) error {
	if virtualNodes < 1 {
		return fmt.Errorf("virtual nodes must be at least 1, not %d", virtualNodes)
	}
	if weight := TotalWeight(nodes); virtualNodes > MaxPoints/weight {
		return fmt.Errorf("%d virtual nodes times a total weight of %d is more than the %d points that a ring holds",
			virtualNodes, weight, MaxPoints)
	}
	return nil
}

// sortedPoints orders the points by position and then by name.
func (r *Ring) sortedPoints() []point {
	points := make([]point, 0, TotalWeight(r.nodes)*r.virtualNodes)
	for _, index := range r.order(strings.Compare) {
		points = r.appendPoints(points, index)
	}
	sortByPosition(points)
	return points
}

func (r *Ring) appendPoints(points []point, index int) []point {
	node := r.nodes[index]
	label := append(append(make([]byte, 0, 64), node.Name...), ":vnode0"...)
	prefix := len(label) - 1
	for range node.Weight * r.virtualNodes {
		points = append(points, newPoint(r.hash.Position(label), index))
		label = countUp(label, prefix)
	}
	return points
}

// countUp adds 1 to the decimal number that follows a prefix, which is quicker than spelling it anew.
func countUp(label []byte, prefix int) []byte {
	for at := len(label) - 1; at >= prefix; at-- {
		if label[at]++; label[at] <= '9' {
			return label
		}
		label[at] = '0'
	}
	label[prefix] = '1'
	return append(label, '0')
}

// With returns a ring that also has node, last in its list. It hashes only the new points.
func (r *Ring) With(node Node) (*Ring, error) {
	grown, err := withoutPoints(r.hash, r.virtualNodes, append(r.Nodes(), node))
	if err != nil {
		return nil, err
	}
	added := grown.appendPoints(nil, len(r.nodes))
	sortByPosition(added)
	points := make([]point, 0, TotalWeight(grown.nodes)*r.virtualNodes)
	for p := range r.circle.points {
		for len(added) > 0 && (added[0].position() < p.position() ||
			added[0].position() == p.position() && node.Name < r.nodes[p.node()].Name) {
			points, added = append(points, added[0]), added[1:]
		}
		points = append(points, p)
	}
	grown.setPoints(append(points, added...))
	return grown, nil
}

// Without returns a ring that lacks the named node, which cannot be the only one. It hashes nothing.
func (r *Ring) Without(name string) (*Ring, error) {
	gone := slices.IndexFunc(r.nodes, func(node Node) bool { return node.Name == name })
	if gone < 0 {
		return nil, fmt.Errorf("node %q is not on the ring", name)
	}
	rest, err := withoutPoints(r.hash, r.virtualNodes, slices.Delete(r.Nodes(), gone, gone+1))
	if err != nil {
		return nil, err
	}
	points := make([]point, 0, TotalWeight(rest.nodes)*r.virtualNodes)
	for p := range r.circle.points {
		if node := p.node(); node < gone {
			points = append(points, p)
		} else if node > gone {
			points = append(points, newPoint(p.position(), node-1))
		}
	}
	rest.setPoints(points)
	return rest, nil
}

// Owner returns the name of the node that holds key.
func (r *Ring) Owner(key string) string { return r.nodes[r.Locate(bytesOf(key))].Name }

// Locate returns the index in Nodes of the key's owner.
func (r *Ring) Locate(key []byte) int {
	if r.hash == XXHash { // so quick that the call to Position would show
		return r.At(xxPosition(key))
	}
	return r.At(md5Position(key))
}

// At is Locate for a key that is already hashed, so that several placements can
// share the cost of one [Hash.Position].
func (r *Ring) At(position uint32) int { return r.circle.at(position) }

// LocateAll sets owners[i] to Locate(keys[i]).
func (r *Ring) LocateAll(keys [][]byte, owners []int) {
	for some := range slices.Chunk(keys, block) {
		r.hash.positions(some, owners)
		r.circle.resolve(owners[:len(some)])
		owners = owners[len(some):]
	}
}

// LocateReplicas appends to indices the index in Nodes of each of the key's Replicas.
func (r *Ring) LocateReplicas(indices []int, key []byte, n int) []int {
	return r.walker.appendDistinct(indices, r.circle.successor(r.hash.Position(key)), n)
}

// Replicas returns the first n distinct nodes at or after key, the owner first.
// If the ring has fewer, it returns them all.
func (r *Ring) Replicas(key string, n int) []string {
	n = max(0, min(n, len(r.nodes)))
	return r.AppendReplicas(make([]string, 0, n), key, n)
}

// AppendReplicas appends to names what Replicas returns. For up to 16 replicas
// among up to 1,024 nodes it allocates only to grow names, and once for the whole ring.
func (r *Ring) AppendReplicas(names []string, key string, n int) []string {
	var onStack [16]int
	for _, node := range r.LocateReplicas(onStack[:0], bytesOf(key), n) {
		names = append(names, r.nodes[node].Name)
	}
	return names
}

// Shares returns the exact fraction of the ring that each node holds, in the
// order of Nodes. Loads tend to these shares as keys are added.
func (r *Ring) Shares() []float64 { return r.circle.shares(len(r.nodes)) }

// Points yields the position of each virtual node and its node's index in
// Nodes, in order of position. Of several at one position, the first holds it.
func (r *Ring) Points() iter.Seq2[uint32, int] {
	return func(yield func(uint32, int) bool) {
		for p := range r.circle.points {
			if !yield(p.position(), p.node()) {
				return
			}
		}
	}
}
