package ring

import (
	"cmp"
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// pointsPerServer is fixed in libmemcached, twemproxy and nginx alike.
const pointsPerServer = 160

// continuum is another program's ring: its points, and its hash for keys.
type continuum struct {
	members
	hash   func(key []byte) uint32
	points []point // sorted by position
	index  index
}

// newContinuum gives a shared position to the point that comes first in points.
// Those programs leave that to qsort, which is stable in glibc.
func newContinuum(m members, points []point, hash func([]byte) uint32, tag string) *continuum {
	sortByPosition(points)
	c := &continuum{members: m, hash: hash, points: points, index: newIndex(points)}
	if tag != "" {
		c.hash = func(key []byte) uint32 { return hash(tagged(key, tag)) }
	}
	return c
}

func (c *continuum) Locate(key []byte) int { return c.index.owner(c.hash(key)) }

func (c *continuum) LocateAll(keys [][]byte, owners []int) {
	for i, key := range keys {
		owners[i] = c.Locate(key)
	}
}

func (c *continuum) Shares() []float64 { return shares(c.points, len(c.nodes)) }

func newMD5Ketama(m members, c Cluster) (Placement, error) {
	hash := func(key []byte) uint32 {
		digest := md5.Sum(key)
		return binary.LittleEndian.Uint32(digest[:])
	}
	if c.Twemproxy {
		return newTwemproxy(m, c.HashTag, hash)
	}
	asListed := func(_, _ string) int { return 0 }
	return newKetama(m, libmemcachedLabel, asListed, c.HashTag, hash)
}

func newTwemproxy(m members, tag string, hash func([]byte) uint32) (Placement, error) {
	// What a label that overflows this buffer hashes to depends on the version.
	const buffer = 86
	totalWeight := TotalWeight(m.nodes)
	for _, node := range m.nodes {
		last := ketamaDigests(node.Weight, totalWeight, len(m.nodes)) - 1
		if most := buffer - len(fmt.Sprint("-", last, "\x00")); len(twemproxyLabel(node.Name)) > most {
			return nil, fmt.Errorf("server name %q is too long for twemproxy's ring (at most %d bytes)", node.Name, most)
		}
	}
	// twemproxy sorts its servers as it reads them, shorter labels first.
	return newKetama(m, twemproxyLabel, func(a, b string) int {
		a, b = twemproxyLabel(a), twemproxyLabel(b)
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	}, tag, hash)
}

// twemproxyFNV is what twemproxy calls fnv1a_64. It cuts the constants to 32 bits
// and reads bytes as signed. The empty key is never hashed.
func twemproxyFNV(key []byte) uint32 {
	if len(key) == 0 {
		return 0
	}
	hash := uint32(0x84222325)
	for _, b := range key {
		hash = (hash ^ uint32(int8(b))) * 0x1b3
	}
	return hash
}

// A server's points are the digests of LABEL-0, LABEL-1 and so on. The label is host:port.
// A Unix socket has port 0 in libmemcached, and an empty port in twemproxy.
func libmemcachedLabel(name string) string { return ketamaLabel(name, "0") }
func twemproxyLabel(name string) string    { return ketamaLabel(name, "") }

// ketamaLabel gives a socket its port, and leaves out memcached's default port.
func ketamaLabel(name, socketPort string) string {
	if IsSocket(name) {
		return name + ":" + socketPort
	}
	return strings.TrimSuffix(name, ":11211")
}

// IsSocket reports whether name is the path of a Unix socket, with no port after it.
func IsSocket(name string) bool {
	return strings.HasPrefix(name, "/") && !strings.HasSuffix(strings.TrimRight(name, "0123456789"), ":")
}

func newKetama(m members, labelOf func(name string) string, order func(a, b string) int, tag string, hash func([]byte) uint32) (Placement, error) {
	if len(m.nodes) > MaxPoints/pointsPerServer {
		return nil, fmt.Errorf("%d servers are more than the %d that a ketama ring holds", len(m.nodes), MaxPoints/pointsPerServer)
	}
	points := make([]point, 0, len(m.nodes)*pointsPerServer)
	labelled, totalWeight := make(map[string]string, len(m.nodes)), TotalWeight(m.nodes)
	var text []byte
	for _, i := range m.order(order) {
		node := m.nodes[i]
		label := labelOf(node.Name)
		if other, listed := labelled[label]; listed {
			return nil, fmt.Errorf("%q and %q are the same server, since one only spells out the default port", other, node.Name)
		}
		labelled[label] = node.Name
		text = append(append(text[:0], label...), '-')
		for number := range ketamaDigests(node.Weight, totalWeight, len(m.nodes)) {
			text = strconv.AppendInt(text[:len(label)+1], int64(number), 10)
			digest := md5.Sum(text)
			for at := 0; at < md5.Size; at += 4 {
				points = append(points, point{position: binary.LittleEndian.Uint32(digest[at:]), node: int32(i)})
			}
		}
	}
	return newContinuum(m, points, hash, tag), nil
}

// ketamaDigests is how many digests of four points a server gets, which can be
// none. Rounding to float32 at every step, as the C does, gives each of 25 equal
// servers 39 and not 40.
func ketamaDigests(weight, totalWeight, servers int) int {
	share := float32(float32(weight) / float32(totalWeight))
	return int(float32(float32(share*pointsPerServer) / 4 * float32(servers)))
}
