package ring

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

const (
	// MaxPoints bounds the points of a [Ring], and the total weight of a [Modulo].
	MaxPoints = 4_000_000
	// MaxWeight bounds the total weight of any placement.
	MaxWeight = math.MaxInt32
)

// Placement assigns every key to one of a fixed list of nodes.
type Placement interface {
	// Nodes returns the nodes in the order in which they were given.
	Nodes() []Node
	// Locate returns the index in Nodes of the key's owner.
	Locate(key []byte) int
	// LocateAll sets owners[i] to Locate(keys[i]), and can be the faster way to look up
	// many keys. There must be room in owners for every key.
	LocateAll(keys [][]byte, owners []int)
}

// Replicator is a placement that also says where a key's copies go. It is what
// a [Scheme.Replicated] scheme builds.
type Replicator interface {
	Placement
	// LocateReplicas appends to indices the index in Nodes of the key's first n
	// distinct nodes, the owner first. If there are fewer, it appends them all.
	LocateReplicas(indices []int, key []byte, n int) []int
}

// Divider is a placement that knows its nodes' shares without being given any keys.
type Divider interface {
	Placement
	// Shares returns the fraction of all hash values that each node holds, in the order of Nodes.
	// Under ketama that is 0 for a node whose weight is too small to earn a point.
	Shares() []float64
}

// Node is a server that holds keys.
type Node struct {
	// Name is hashed exactly as given.
	Name string
	// Weight, at least 1, sets the node's part of the keys relative to the others.
	Weight int
}

// Named returns nodes of weight 1.
func Named(names ...string) []Node {
	nodes := make([]Node, len(names))
	for i, name := range names {
		nodes[i] = Node{Name: name, Weight: 1}
	}
	return nodes
}

// Numbered returns nodes of weight 1 named 0 to n-1, as partitions are.
func Numbered(n int) []Node {
	nodes := make([]Node, max(n, 0))
	for i := range nodes {
		nodes[i] = Node{Name: strconv.Itoa(i), Weight: 1}
	}
	return nodes
}

// TotalWeight returns the sum of the nodes' weights.
func TotalWeight(nodes []Node) int {
	total := 0
	for _, node := range nodes {
		total += node.Weight
	}
	return total
}

// members is a valid list of nodes, which every placement embeds.
type members struct {
	nodes []Node
}

// Nodes returns the nodes in the order in which they were given.
func (m members) Nodes() []Node { return slices.Clone(m.nodes) }

func newMembers(nodes []Node) (members, error) {
	if len(nodes) == 0 {
		return members{}, errors.New("there must be at least one node")
	}
	seen := make(map[string]bool, len(nodes))
	total := 0
	for _, node := range nodes {
		switch {
		case node.Name == "":
			return members{}, errors.New("a node has no name")
		case seen[node.Name]:
			return members{}, fmt.Errorf("node %q is listed twice", node.Name)
		case node.Weight < 1:
			return members{}, fmt.Errorf("node %q has weight %d, which must be at least 1", node.Name, node.Weight)
		case node.Weight > MaxWeight-total:
			return members{}, fmt.Errorf("the weights add up to more than %d", MaxWeight)
		}
		seen[node.Name] = true
		total += node.Weight
	}
	return members{slices.Clone(nodes)}, nil
}

// indices maps each node's name to its place in the list.
func (m members) indices() map[string]int {
	indices := make(map[string]int, len(m.nodes))
	for i, node := range m.nodes {
		indices[node.Name] = i
	}
	return indices
}

// order returns the nodes' indices, sorted by comparing their names.
func (m members) order(compare func(a, b string) int) []int {
	order := make([]int, len(m.nodes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return compare(m.nodes[a].Name, m.nodes[b].Name) })
	return order
}

// computed is a placement that is a function of the key, and looks up many keys one by one.
type computed struct {
	members
	locate func(key []byte) int
}

func (c *computed) Locate(key []byte) int { return c.locate(key) }

func (c *computed) LocateAll(keys [][]byte, owners []int) {
	for i, key := range keys {
		owners[i] = c.locate(key)
	}
}
