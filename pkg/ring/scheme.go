package ring

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Scheme names a way to place keys.
type Scheme string

// The schemes that follow another program do so bit for bit.
const (
	// SchemeMD5 is a [Ring] on [MD5].
	SchemeMD5 Scheme = "md5"
	// SchemeXXHash is a [Ring] on [XXHash].
	SchemeXXHash Scheme = "xxhash"
	// SchemeModulo is [Modulo] on [MD5].
	SchemeModulo Scheme = "modulo"
	// SchemeJump is jump consistent hashing of the key's XXH64.
	SchemeJump Scheme = "jump"
	// SchemeRendezvous is highest random weight, as dgryski/go-rendezvous with XXH64.
	SchemeRendezvous Scheme = "rendezvous"
	// SchemeKetama is libmemcached's weighted ketama, and with [Cluster.Twemproxy] twemproxy's with hash: md5.
	// A node's name is host:port, a socket's path, or the name that twemproxy's server line gives it.
	SchemeKetama Scheme = "ketama"
	// SchemeTwemproxy is twemproxy's ketama with its default hash, fnv1a_64, on x86.
	SchemeTwemproxy Scheme = "twemproxy"
	// SchemeNginx is nginx's "hash KEY consistent". A node's name is its address
	// exactly as the server line has it.
	SchemeNginx Scheme = "nginx"
	// SchemeRedis is Redis Cluster.
	SchemeRedis Scheme = "redis"
	// SchemeCassandra is Cassandra's Murmur3Partitioner on text keys, with SimpleStrategy.
	SchemeCassandra Scheme = "cassandra"
	// SchemeKafka is the partitioner of Kafka's Java client.
	SchemeKafka Scheme = "kafka"
	// SchemeKafkaCRC32 is librdkafka's "consistent" partitioner. Its default,
	// "consistent_random", differs only in sending the empty key anywhere.
	SchemeKafkaCRC32 Scheme = "kafka-crc32"
	// SchemeKafkaFNV is sarama's hash partitioner.
	SchemeKafkaFNV Scheme = "kafka-fnv"
)

// Cluster is what a scheme places keys on. Only Nodes is required, and for
// Cassandra, Tokens. A scheme refuses a field that it has no use for.
type Cluster struct {
	Nodes []Node
	// VirtualNodes is the points per unit of weight; 0 means [DefaultVirtualNodes].
	VirtualNodes int
	// HashTag is two bytes, such as "{}". If a key has something between the first
	// opening byte and the next closing one, only that is hashed. Redis always uses "{}".
	HashTag string
	// Slots gives each of Redis's slots to one node; nil means [EvenSlots].
	Slots []SlotRange
	// Tokens gives each Cassandra node at least one token.
	Tokens []Token
	// Upstream is nginx's server lines in order, where they differ from Nodes: an address
	// may be on several, and one that is not among Nodes is down. nil means Nodes.
	Upstream []Node
	// Twemproxy makes [SchemeKetama] follow twemproxy with hash: md5 where that differs from libmemcached:
	// a position that two servers share goes to the shorter name, not to the one listed first,
	// and a socket's points differ.
	Twemproxy bool
}

type features uint16

const (
	hasWeights features = 1 << iota
	hasVirtualNodes
	hasReplicas
	hasHashTag
	hasNumbers
	hasSlots
	hasTokens
	hasUpstream
	hasTwemproxy
)

type definition struct {
	scheme   Scheme
	features features
	build    func(members, Cluster) (Placement, error)
}

var definitions = []definition{
	{SchemeMD5, hasWeights | hasVirtualNodes | hasReplicas, ringOn(MD5)},
	{SchemeXXHash, hasWeights | hasVirtualNodes | hasReplicas, ringOn(XXHash)},
	{SchemeModulo, hasWeights, func(m members, _ Cluster) (Placement, error) { return ModuloConfig{Nodes: m.nodes, Hash: MD5}.build() }},
	{SchemeJump, hasNumbers, partitioned(jumpPartition)},
	{SchemeRendezvous, 0, newRendezvous},
	{SchemeKetama, hasWeights | hasHashTag | hasTwemproxy, newMD5Ketama},
	{SchemeTwemproxy, hasWeights | hasHashTag, func(m members, c Cluster) (Placement, error) { return newTwemproxy(m, c.HashTag, twemproxyFNV) }},
	{SchemeNginx, hasWeights | hasUpstream, newNginx},
	{SchemeRedis, hasSlots | hasHashTag, newRedis},
	{SchemeCassandra, hasTokens | hasReplicas, newCassandra},
	{SchemeKafka, hasNumbers, partitioned(javaPartition)},
	{SchemeKafkaCRC32, hasNumbers, partitioned(librdkafkaPartition)},
	{SchemeKafkaFNV, hasNumbers, partitioned(saramaPartition)},
}

func ringOn(hash Hash) func(members, Cluster) (Placement, error) {
	return func(m members, c Cluster) (Placement, error) {
		return Config{Nodes: m.nodes, Hash: hash, VirtualNodes: c.VirtualNodes}.build()
	}
}

// Schemes lists every scheme.
func Schemes() []Scheme {
	schemes := make([]Scheme, len(definitions))
	for i, d := range definitions {
		schemes[i] = d.scheme
	}
	return schemes
}

// ParseScheme returns the scheme of that name, in any letter case.
func ParseScheme(name string) (Scheme, error) {
	scheme := Scheme(strings.ToLower(name))
	if scheme.definition().build == nil {
		return "", unknownScheme(name)
	}
	return scheme, nil
}

func unknownScheme(name string) error {
	return fmt.Errorf("%q is not a scheme (%s)", name, schemesWith(0))
}

func schemesWith(wanted features) string {
	var names []string
	for _, d := range definitions {
		if d.features&wanted == wanted {
			names = append(names, string(d.scheme))
		}
	}
	return strings.Join(names, ", ")
}

func (s Scheme) definition() definition {
	if i := slices.IndexFunc(definitions, func(d definition) bool { return d.scheme == s }); i >= 0 {
		return definitions[i]
	}
	return definition{}
}

func (s Scheme) has(f features) bool { return s.definition().features&f != 0 }

// Weighted reports whether the scheme takes weights other than 1.
func (s Scheme) Weighted() bool { return s.has(hasWeights) }

// Virtual reports whether the scheme takes [Cluster.VirtualNodes].
func (s Scheme) Virtual() bool { return s.has(hasVirtualNodes) }

// Tagged reports whether the scheme takes [Cluster.HashTag].
func (s Scheme) Tagged() bool { return s.has(hasHashTag) }

// Replicated reports whether the scheme defines replicas, and so builds a [Replicator].
func (s Scheme) Replicated() bool { return s.has(hasReplicas) }

// Numbered reports whether the scheme knows nodes only as partitions 0 to N-1,
// by their place in the list. Such a list can change only at its end.
func (s Scheme) Numbered() bool { return s.has(hasNumbers) }

// Build places keys on the cluster, or says what the scheme cannot do.
func (s Scheme) Build(c Cluster) (Placement, error) {
	build := s.definition().build
	if build == nil {
		return nil, unknownScheme(string(s))
	}
	m, err := newMembers(c.Nodes)
	if err != nil {
		return nil, err
	}
	if err := s.check(c); err != nil {
		return nil, err
	}
	placement, err := build(m, c)
	if err != nil {
		return nil, err // not a nil pointer inside an interface
	}
	return placement, nil
}

func (s Scheme) check(c Cluster) error {
	for _, use := range []struct {
		given   bool
		feature features
		name    string
	}{
		{TotalWeight(c.Nodes) != len(c.Nodes), hasWeights, "weights"},
		{c.VirtualNodes != 0, hasVirtualNodes, "number of virtual nodes"},
		{c.HashTag != "", hasHashTag, "hash tag"},
		{c.Slots != nil, hasSlots, "slots"},
		{c.Tokens != nil, hasTokens, "tokens"},
		{c.Upstream != nil, hasUpstream, "server lines"},
		{c.Twemproxy, hasTwemproxy, "choice of twemproxy's rules"},
	} {
		if use.given && !s.has(use.feature) {
			return fmt.Errorf("%s takes no %s (only %s)", s, use.name, schemesWith(use.feature))
		}
	}
	if c.HashTag != "" && (len(c.HashTag) != 2 || max(c.HashTag[0], c.HashTag[1]) > unicode.MaxASCII) {
		return fmt.Errorf("hash tag %q is not two ASCII characters, such as {}", c.HashTag)
	}
	return nil
}

// tagged returns the part of key that is hashed under a two-byte tag.
func tagged(key []byte, tag string) []byte {
	if start := bytes.IndexByte(key, tag[0]) + 1; start > 0 {
		if length := bytes.IndexByte(key[start:], tag[1]); length > 0 {
			return key[start : start+length]
		}
	}
	return key
}
