package shard

import (
	"slices"
	"strings"

	"example.com/dsx/internal/input"
)

// This file sorts keys as integers that pack a few bytes of a key above its id. Comparing whole keys
// misses the cache at every step, and takes three times as long (BenchmarkSortKeys).
const (
	prefixBytes = 5
	idBits      = 64 - 8*prefixBytes
	idMask      = 1<<idBits - 1
	_           = uint(idMask - maxKeys) // does not compile unless every id fits
)

// sortKeys returns distinct keys in byte order, and the index of each in that order.
func sortKeys(keys []string) (sorted []string, rank []int32) {
	order := make([]uint64, len(keys))
	for id := range order {
		order[id] = uint64(id)
	}
	sortFrom(0, order, keys)
	// Copies lie in memory in their order, which speeds up every later pass over them.
	var copies input.Texts
	rank = make([]int32, len(keys))
	for index, packed := range order {
		copies.Add([]byte(keys[packed&idMask]))
		rank[packed&idMask] = int32(index)
	}
	return copies.All(), rank
}

// sortFrom orders keys that agree before offset. None holds a NUL, so padding with zeros keeps their order.
func sortFrom(offset int, order []uint64, keys []string) {
	offset += sharedBytes(offset, order, keys)
	for i, packed := range order {
		key, bytes := keys[packed&idMask], uint64(0)
		for at := offset; at < offset+prefixBytes; at++ {
			if bytes <<= 8; at < len(key) {
				bytes |= uint64(key[at])
			}
		}
		order[i] = bytes<<idBits | packed&idMask
	}
	slices.Sort(order)
	for from, to := 0, 0; from < len(order); from = to {
		for to < len(order) && order[to]>>idBits == order[from]>>idBits {
			to++
		}
		if to-from > 1 {
			sortFrom(offset+prefixBytes, order[from:to], keys)
		}
	}
}

// sharedBytes counts the bytes from offset that all the keys have in common.
func sharedBytes(offset int, order []uint64, keys []string) int {
	shared := keys[order[0]&idMask][offset:]
	for i := 1; i < len(order) && shared != ""; i++ {
		key, same := keys[order[i]&idMask][offset:], 0
		if !strings.HasPrefix(key, shared) {
			for same < len(key) && key[same] == shared[same] {
				same++
			}
			shared = shared[:same]
		}
	}
	return len(shared)
}
