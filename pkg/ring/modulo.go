package ring

import (
	"cmp"
	"fmt"
)

// Modulo is hash % N: the remainder indexes the list of nodes, in which a node
// of weight w appears w times in a row. It balances as well as the hash allows,
// but a change of N gives most keys a new owner.
type Modulo struct {
	members
	hash  Hash
	slots []int32
}

// ModuloConfig describes a [Modulo].
type ModuloConfig struct {
	Nodes []Node // their order matters
	Hash  Hash
}

// NewModulo builds the placement.
func NewModulo(config ModuloConfig) (*Modulo, error) {
	m, err := config.build()
	if err != nil {
		return nil, fmt.Errorf("ring: %w", err)
	}
	return m, nil
}

// build is NewModulo without the package's name in its errors, for [Scheme.Build].
func (c ModuloConfig) build() (*Modulo, error) {
	m, err := newMembers(c.Nodes)
	if err := cmp.Or(c.Hash.validate(), err); err != nil {
		return nil, err
	}
	if weight := TotalWeight(c.Nodes); weight > MaxPoints {
		return nil, fmt.Errorf("modulo lists a node once per unit of weight, and the weights add up to more than %d", MaxPoints)
	}
	slots := make([]int32, 0, TotalWeight(c.Nodes))
	for i, node := range c.Nodes {
		for range node.Weight {
			slots = append(slots, int32(i))
		}
	}
	return &Modulo{members: m, hash: c.Hash, slots: slots}, nil
}

// Owner returns the name of the node that holds key.
func (m *Modulo) Owner(key string) string { return m.nodes[m.Locate(bytesOf(key))].Name }

// Locate returns the index in Nodes of the key's owner.
func (m *Modulo) Locate(key []byte) int { return m.At(m.hash.Position(key)) }

// LocateAll sets owners[i] to Locate(keys[i]).
func (m *Modulo) LocateAll(keys [][]byte, owners []int) {
	for i, key := range keys {
		owners[i] = m.Locate(key)
	}
}

// At is Locate for a key that is already hashed.
func (m *Modulo) At(position uint32) int { return int(m.slots[position%uint32(len(m.slots))]) }

// Shares returns the fraction of the keys that each node tends to hold, in the order of Nodes.
func (m *Modulo) Shares() []float64 {
	shares := make([]float64, len(m.nodes))
	for i, node := range m.nodes {
		shares[i] = float64(node.Weight) / float64(len(m.slots))
	}
	return shares
}
