package ring

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
)

// DefaultVirtualNodes gives shares of the ring a standard deviation of up to 8% of their mean.
// The deviation falls with the square root of the number.
const DefaultVirtualNodes = 150

// Config describes a [Ring].
type Config struct {
	Nodes []Node
	Hash  Hash
	// VirtualNodes is the points per unit of weight; 0 means [DefaultVirtualNodes].
	VirtualNodes int
}

// New builds a ring.
func New(config Config) (*Ring, error) {
	r, err := config.build()
	if err != nil {
		return nil, fmt.Errorf("ring: %w", err)
	}
	return r, nil
}

// build is New without the package's name in its errors, for [Scheme.Build].
func (c Config) build() (*Ring, error) {
	m, err := newMembers(c.Nodes)
	if err := cmp.Or(c.Hash.validate(), err); err != nil {
		return nil, err
	}
	virtualNodes := cmp.Or(c.VirtualNodes, DefaultVirtualNodes)
	if virtualNodes < 1 {
		return nil, fmt.Errorf("virtual nodes must be at least 1, not %d", virtualNodes)
	}
	if weight := TotalWeight(c.Nodes); virtualNodes > MaxPoints/weight {
		return nil, fmt.Errorf("%d virtual nodes times a total weight of %d is more than the %d points that a ring holds",
			virtualNodes, weight, MaxPoints)
	}
	return newRing(m, c.Hash, virtualNodes), nil
}

// With builds a ring that also has node, last in its list.
func (r *Ring) With(node Node) (*Ring, error) {
	return New(Config{Nodes: append(r.Nodes(), node), Hash: r.hash, VirtualNodes: r.virtualNodes})
}

// Without builds a ring that lacks the named node, which cannot be the only one.
func (r *Ring) Without(name string) (*Ring, error) {
	rest := slices.DeleteFunc(r.Nodes(), func(node Node) bool { return node.Name == name })
	if len(rest) == len(r.nodes) {
		return nil, fmt.Errorf("ring: node %q is not on the ring", name)
	}
	return New(Config{Nodes: rest, Hash: r.hash, VirtualNodes: r.virtualNodes})
}

// Points yields the position of each virtual node and its node's index in
// Nodes, in order of position. Of several at one position, the first holds it.
func (r *Ring) Points() iter.Seq2[uint32, int] {
	return func(yield func(uint32, int) bool) {
		for _, p := range r.points {
			if !yield(p.position, int(p.node)) {
				return
			}
		}
	}
}
