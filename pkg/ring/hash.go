package ring

import (
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// Hash maps keys and virtual nodes to positions from 0 to 2³²-1.
type Hash int

const (
	// MD5 takes the first four bytes of the MD5 digest, big-endian.
	MD5 Hash = iota
	// XXHash takes the high half of XXH64 with seed 0. It spreads keys as evenly
	// as MD5 and is much faster.
	XXHash
)

// Position returns where key falls.
func (h Hash) Position(key []byte) uint32 {
	if h == XXHash {
		return xxPosition(key)
	}
	digest := md5.Sum(key)
	return binary.BigEndian.Uint32(digest[:])
}

func xxPosition(key []byte) uint32 { return uint32(xxhash.Sum64(key) >> 32) }

// PositionOf is Position for a string, which it does not copy.
func (h Hash) PositionOf(key string) uint32 { return h.Position(bytesOf(key)) }

func (h Hash) validate() error {
	if h != MD5 && h != XXHash {
		return fmt.Errorf("hash %d is neither MD5 nor XXHash", h)
	}
	return nil
}

// bytesOf views s without the copy that []byte(s) allocates for a long key. The
// hashes only read it.
func bytesOf(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s))
}
