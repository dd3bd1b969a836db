package shard

import (
	"hash/maphash"
	"runtime"
	"slices"

	"example.com/dsx/internal/format/keylist"
)

// keySet numbers distinct keys in order of first appearance. Unlike a map of strings it allocates nothing for
// each key, reads none of them again as it grows, and fetches what a whole batch needs at once.
type keySet struct {
	keys   []string // by id
	bytes  int
	keeper keylist.Keeper
	seed   maphash.Seed
	// slots is a hash table, at most three quarters full, whose length is a power of two.
	slots []slot
}

// slot holds a key's hash, which is never 0, and its id.
type slot struct {
	hash uint32
	id   int32
}

func newKeySet() *keySet { return &keySet{seed: maphash.MakeSeed(), slots: make([]slot, 1024)} }

// hash may run on several batches at once, and beside appendIDs.
func (s *keySet) hash(batch *keylist.Batch[[]uint32]) {
	batch.Result = batch.Result[:0]
	for _, key := range batch.Keys {
		batch.Result = append(batch.Result, max(uint32(maphash.Bytes(s.seed, key)), 1))
	}
}

// appendIDs appends the id of each key, and adds to the set those that are new.
func (s *keySet) appendIDs(ids []int32, keys [][]byte, hashes []uint32) []int32 {
	s.keys = withRoom(s.keys, len(keys))
	for i, key := range keys {
		if i%keysPerBlock == 0 {
			s.warm(hashes[i:min(i+keysPerBlock, len(keys))])
		}
		found := s.find(hashes[i], func(id int32) bool { return s.keys[id] == string(key) })
		if found.hash == 0 {
			*found = slot{hashes[i], int32(len(s.keys))}
			s.keys, s.bytes = append(s.keys, s.keeper.Keep(key)), s.bytes+len(key)
		}
		if ids = append(ids, found.id); 4*len(s.keys) > 3*len(s.slots) {
			s.grow()
		}
	}
	return ids
}

// find returns the slot that has the hash and a matching id, or else the free one where they belong.
func (s *keySet) find(hash uint32, matches func(id int32) bool) *slot {
	for at := hash; ; at++ {
		if found := s.slot(at); found.hash == 0 || found.hash == hash && matches(found.id) {
			return found
		}
	}
}

func (s *keySet) slot(at uint32) *slot { return &s.slots[at&uint32(len(s.slots)-1)] }

func (s *keySet) grow() {
	old := s.slots
	s.slots = make([]slot, 2*len(old))
	for _, taken := range old {
		if taken.hash != 0 {
			*s.find(taken.hash, func(int32) bool { return false }) = taken
		}
	}
}

// warm brings into the cache the slots of some hashes, and the keys that those name.
func (s *keySet) warm(hashes []uint32) {
	var seen uint32
	for _, hash := range hashes {
		seen |= s.slot(hash).hash
	}
	runtime.KeepAlive(seen)
	ids := make([]int32, 0, keysPerBlock)
	for _, hash := range hashes {
		if found := s.find(hash, func(int32) bool { return true }); found.hash != 0 {
			ids = append(ids, found.id)
		}
	}
	keys := make([]string, len(ids), keysPerBlock)
	for i, id := range ids {
		keys[i] = s.keys[id]
	}
	warm(keys)
}

// warm brings keys, none of them empty, into the cache. A loop that does nothing else waits for many of
// them at once, where the work that follows would wait for each in turn and take several times as long.
func warm(keys []string) {
	var ends byte
	for _, key := range keys {
		ends |= key[0] | key[len(key)-1]
	}
	runtime.KeepAlive(ends)
}

// withRoom makes room for more elements by doubling. On long slices append takes smaller steps, and so copies four times as much.
func withRoom[T any](s []T, more int) []T {
	if len(s)+more <= cap(s) {
		return s
	}
	return slices.Grow(s, max(len(s), more))
}
