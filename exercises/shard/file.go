package shard

import (
	"context"
	"slices"
	"strings"

	"example.com/dsx/internal/format/keylist"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
)

// read makes the workload a file of requests, one key to a line or row.
func (w *workload) read(ctx context.Context, source input.Source, column keylist.Column) (counts keylist.Counts, err error) {
	set := newKeySet()
	var requests []int32
	for batch, err := range keylist.InBatches(keylist.Keys(ctx, source, column, &counts), set.hash) {
		if err != nil {
			return counts, err
		}
		requests = set.appendIDs(withRoom(requests, len(batch.Keys)), batch.Keys, batch.Result)
		if len(requests) > maxRequests || len(set.keys) > maxKeys || set.bytes > maxKeyBytes {
			return counts, source.Errorf(0, "is over the limit of %s keys, of which %s distinct ones in %d MiB",
				report.Count(maxRequests), report.Count(maxKeys), maxKeyBytes>>20)
		}
	}
	if len(requests) < 2 {
		return counts, source.Errorf(0, "has %s; at least 2 are needed, one to a line", report.Plural(len(requests), "key"))
	}
	sorted, rank := sortKeys(set.keys)
	w.reset("file", sorted)
	w.play(len(requests), func(request int) int { return int(rank[requests[request]]) })
	return counts, nil
}

// Keys are sorted as numbers that hold a few of a key's bytes above its id, since comparing whole keys would
// wait for memory at every step.
const (
	partBytes = 5
	idBits    = 64 - 8*partBytes
	idMask    = 1<<idBits - 1
	_         = uint(idMask - maxKeys) // does not compile unless every id fits
)

// sortKeys returns distinct keys in byte order, and the place of each in that order.
func sortKeys(keys []string) (sorted []string, rank []int32) {
	order := make([]uint64, len(keys))
	for id := range order {
		order[id] = uint64(id)
	}
	sortFrom(0, order, keys)
	sorted, rank = make([]string, len(keys)), make([]int32, len(keys))
	for place, part := range order {
		sorted[place], rank[part&idMask] = keys[part&idMask], int32(place)
	}
	return sorted, rank
}

// sortFrom orders keys that agree before offset. None holds a NUL, so padding with zeros keeps their order.
func sortFrom(offset int, order []uint64, keys []string) {
	offset += sharedBytes(offset, order, keys)
	for i, part := range order {
		key, bytes := keys[part&idMask], uint64(0)
		for at := offset; at < offset+partBytes; at++ {
			if bytes <<= 8; at < len(key) {
				bytes |= uint64(key[at])
			}
		}
		order[i] = bytes<<idBits | part&idMask
	}
	slices.Sort(order)
	for from, to, warmTo := 0, 0, 0; from < len(order); from = to {
		for to < len(order) && order[to]>>idBits == order[from]>>idBits {
			to++
		}
		if to-from == 1 {
			continue
		}
		if len(order) > keysPerBlock && from >= warmTo {
			warmTo = min(from+keysPerBlock, len(order))
			warmParts(order[from:warmTo], keys)
		}
		sortFrom(offset+partBytes, order[from:to], keys)
	}
}

func warmParts(order []uint64, keys []string) {
	block := make([]string, len(order), keysPerBlock)
	for i, part := range order {
		block[i] = keys[part&idMask]
	}
	warm(block)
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
