// Package shard partitions keys among numbered nodes in the usual ways: by
// ranges of keys, by hash % N, by fixed partitions and by a ring. It also
// simulates a cluster that rebalances itself on load.
//
// A Layout never changes once built: growing or splitting returns another.
package shard

import (
	"fmt"
	"slices"

	"example.com/dsx/pkg/ring"
)

const hash = ring.XXHash

// Layout assigns every key to a node, numbered from 0.
type Layout interface {
	// Locate returns the node that holds key.
	Locate(key string) int
	// LocateSorted sets nodes[i] to Locate(keys[i]) for keys in order, and is the faster way to look up many.
	LocateSorted(keys []string, nodes []int)
	// Grow returns the layout with one more node, given the stored keys in order.
	Grow(stored []string) (Layout, error)
}

// Hashed is a Layout that ignores the order of keys.
type Hashed interface {
	Layout
	// Shares returns the fraction of all hashes that each node holds.
	Shares() []float64
}

// hashed is a placement of package ring, which grows by being built again.
type hashed struct {
	placement placement
	build     func([]ring.Node) (placement, error)
}

type placement interface {
	Nodes() []ring.Node
	Shares() []float64
	At(position uint32) int
}

// NewModulo places keys by hash % nodes.
func NewModulo(nodes int) (Hashed, error) {
	return newHashed(nodes, func(members []ring.Node) (placement, error) {
		return ring.NewModulo(ring.ModuloConfig{Nodes: members, Hash: hash})
	})
}

// NewRing places keys on a consistent-hashing ring; 0 virtual nodes means [ring.DefaultVirtualNodes].
func NewRing(nodes, virtualNodes int) (Hashed, error) {
	return newHashed(nodes, func(members []ring.Node) (placement, error) {
		return ring.New(ring.Config{Nodes: members, Hash: hash, VirtualNodes: virtualNodes})
	})
}

func newHashed(nodes int, build func([]ring.Node) (placement, error)) (Hashed, error) {
	if nodes < 1 {
		return nil, fmt.Errorf("shard: a layout needs at least 1 node, not %d", nodes)
	}
	var names []string
	for node := range nodes {
		names = append(names, fmt.Sprint("node-", node+1))
	}
	built, err := build(ring.Named(names...))
	if err != nil {
		return nil, fmt.Errorf("shard: %w", err)
	}
	return hashed{placement: built, build: build}, nil
}

func (h hashed) Locate(key string) int { return h.placement.At(hash.PositionOf(key)) }

func (h hashed) LocateSorted(keys []string, nodes []int) {
	for i, key := range keys {
		nodes[i] = h.Locate(key)
	}
}

func (h hashed) Shares() []float64 { return h.placement.Shares() }

func (h hashed) Grow([]string) (Layout, error) {
	return newHashed(len(h.placement.Nodes())+1, h.build)
}

// fixed hashes a key to a partition, which never changes, and looks up that partition's node.
type fixed struct {
	nodes  int
	owners []int
}

// NewFixed assigns a fixed number of hash partitions to the nodes. A node that
// joins takes whole partitions from those that have most.
func NewFixed(nodes, partitions int) (Hashed, error) {
	if nodes < 1 || partitions < nodes {
		return nil, fmt.Errorf("shard: cannot assign %d partitions to %d nodes", partitions, nodes)
	}
	owners := make([]int, partitions)
	for partition := range owners {
		owners[partition] = partition % nodes
	}
	return fixed{nodes: nodes, owners: owners}, nil
}

func (f fixed) Locate(key string) int { return f.owners[hash.PositionOf(key)%uint32(len(f.owners))] }

func (f fixed) LocateSorted(keys []string, nodes []int) {
	for i, key := range keys {
		nodes[i] = f.Locate(key)
	}
}

func (f fixed) Shares() []float64 {
	shares := make([]float64, f.nodes)
	for _, node := range f.owners {
		shares[node] += 1 / float64(len(f.owners))
	}
	return shares
}

func (f fixed) Grow([]string) (Layout, error) {
	if len(f.owners) == f.nodes {
		return nil, fmt.Errorf("shard: %d partitions leave none for another node", len(f.owners))
	}
	held := make([][]int, f.nodes)
	for partition, node := range f.owners {
		held[node] = append(held[node], partition)
	}
	grown := fixed{nodes: f.nodes + 1, owners: slices.Clone(f.owners)}
	for range len(f.owners) / grown.nodes {
		fullest := 0
		for node := range held {
			if len(held[node]) > len(held[fullest]) {
				fullest = node
			}
		}
		grown.owners[held[fullest][0]] = f.nodes
		held[fullest] = held[fullest][1:]
	}
	return grown, nil
}
