package ring

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// Token is a place on Cassandra's ring. The named node holds the keys whose
// tokens are above the previous one and at most Value.
type Token struct {
	Value int64
	Node  string
}

type cassandra struct {
	members
	tokens []int64
	owners []point // the node of each token; positions are unused
	walker walker
}

func newCassandra(m members, c Cluster) (Placement, error) {
	if len(c.Tokens) > MaxPoints {
		return nil, fmt.Errorf("%d tokens are more than the %d that a ring holds", len(c.Tokens), MaxPoints)
	}
	sorted := slices.Clone(c.Tokens)
	slices.SortFunc(sorted, func(a, b Token) int { return cmp.Compare(a.Value, b.Value) })
	r := &cassandra{members: m, tokens: make([]int64, len(sorted)), owners: make([]point, len(sorted))}
	indices, hasToken := m.indices(), make([]bool, len(m.nodes))
	for i, token := range sorted {
		node, listed := indices[token.Node]
		if !listed {
			return nil, fmt.Errorf("token %d belongs to %q, which is not among the nodes", token.Value, token.Node)
		}
		if i > 0 && token.Value == sorted[i-1].Value {
			return nil, fmt.Errorf("token %d is listed twice, for %q and %q", token.Value, sorted[i-1].Node, token.Node)
		}
		r.tokens[i], r.owners[i], hasToken[node] = token.Value, point{node: int32(node)}, true
	}
	if node := slices.Index(hasToken, false); node >= 0 {
		return nil, fmt.Errorf("node %q has no tokens, and Cassandra's cannot be derived from a name", m.nodes[node].Name)
	}
	r.walker = newWalker(r.owners, len(m.nodes))
	return r, nil
}

func (r *cassandra) successor(key []byte) int {
	at, _ := slices.BinarySearch(r.tokens, CassandraToken(key))
	if at == len(r.tokens) {
		return 0
	}
	return at
}

func (r *cassandra) Locate(key []byte) int { return int(r.owners[r.successor(key)].node) }

func (r *cassandra) LocateAll(keys [][]byte, owners []int) {
	for i, key := range keys {
		owners[i] = r.Locate(key)
	}
}

func (r *cassandra) LocateReplicas(indices []int, key []byte, n int) []int {
	return r.walker.appendDistinct(indices, r.successor(key), n)
}

// CassandraToken returns the token that Murmur3Partitioner gives a partition key
// of these bytes. The lowest token is kept for the empty key.
func CassandraToken(key []byte) int64 {
	if len(key) == 0 {
		return math.MinInt64
	}
	if token := int64(signedMurmur3(key)); token != math.MinInt64 {
		return token
	}
	return math.MaxInt64
}

// signedMurmur3 is the first half of MurmurHash3 x64-128 with seed 0, except that
// the bytes after the last whole block are sign-extended, as Java's are.
func signedMurmur3(key []byte) uint64 {
	const c1, c2 = 0x87c37b91114253d5, 0x4cf5ad432745937f
	mix1 := func(word uint64) uint64 { return bits.RotateLeft64(word*c1, 31) * c2 }
	mix2 := func(word uint64) uint64 { return bits.RotateLeft64(word*c2, 33) * c1 }
	length := uint64(len(key))
	var h1, h2 uint64
	for ; len(key) >= 16; key = key[16:] {
		h1 = (bits.RotateLeft64(h1^mix1(binary.LittleEndian.Uint64(key)), 27)+h2)*5 + 0x52dce729
		h2 = (bits.RotateLeft64(h2^mix2(binary.LittleEndian.Uint64(key[8:])), 31)+h1)*5 + 0x38495ab5
	}
	var tail [2]uint64
	for i, b := range key {
		tail[i/8] ^= uint64(int8(b)) << (i % 8 * 8)
	}
	h1 ^= mix1(tail[0]) ^ length
	h2 ^= mix2(tail[1]) ^ length
	h1 += h2
	return avalanche(h1) + avalanche(h1+h2)
}

func avalanche(h uint64) uint64 {
	h = (h ^ h>>33) * 0xff51afd7ed558ccd
	h = (h ^ h>>33) * 0xc4ceb9fe1a85ec53
	return h ^ h>>33
}
