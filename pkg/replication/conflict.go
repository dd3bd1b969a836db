package replication

import (
	"cmp"
	"slices"
	"time"

	"example.com/dsx/pkg/sim"
)

// Resolution says what becomes of concurrent writes to a key.
type Resolution uint8

// The resolutions.
const (
	// LastWriteWins keeps the write with the latest time by its node's clock.
	LastWriteWins Resolution = iota
	// Siblings keeps them all. A read returns them for the application to merge,
	// and a write that carries that read's Context replaces them.
	Siblings
	// GrowingSet makes each key a grow-only set, a CRDT: a write adds its value, and a read returns them all.
	// Nodes send whole sets, so a write costs more as its key grows.
	GrowingSet
)

// keyCopy is one node's copy of one key. It is never changed, so messages can share it.
type keyCopy interface {
	write(env *Env, request Request) keyCopy
	// merge takes a copy of the same type, and is commutative, associative and idempotent.
	merge(other keyCopy) keyCopy
	read() ([]Value, Context)
}

type keyedCopy struct {
	key  Key
	copy keyCopy
}

// version is a value under last-write-wins. The zero version is older than any write.
type version struct {
	at    time.Duration
	node  sim.NodeID
	count uint32 // orders one node's writes to a key at one instant
	value Value
}

func (v version) after(w version) bool {
	return cmp.Or(cmp.Compare(v.at, w.at), cmp.Compare(v.count, w.count), cmp.Compare(v.node, w.node)) > 0
}

func (v version) newest(w version) version {
	if w.after(v) {
		return w
	}
	return v
}

func (v version) write(env *Env, request Request) keyCopy {
	return v.newest(version{at: env.Now, node: env.Self, count: v.count + 1, value: request.Value})
}

func (v version) merge(other keyCopy) keyCopy { return v.newest(other.(version)) }

func (v version) read() ([]Value, Context) { return valuesOf(v.value), nil }

// Context is a version vector: how many of each node's writes to a key a read has seen.
type Context []uint32

func (c Context) covers(s sibling) bool { return int(s.node) < len(c) && s.count <= c[s.node] }

// sibling is a value, named by the node that took its write and that node's count of them.
type sibling struct {
	node  sim.NodeID
	count uint32
	value Value
}

// siblings is a dotted version vector set: a write that is seen but not live has been replaced.
type siblings struct {
	live []sibling
	seen Context
}

func (s siblings) write(env *Env, request Request) keyCopy {
	next := s.merge(siblings{seen: request.Context}).(siblings)
	next.seen[env.Self]++
	next.live = append(next.live, sibling{env.Self, next.seen[env.Self], request.Value})
	return next
}

func (s siblings) merge(other keyCopy) keyCopy {
	t, merged := other.(siblings), siblings{seen: slices.Clone(s.seen)}
	for _, ours := range s.live {
		if !t.seen.covers(ours) || slices.Contains(t.live, ours) {
			merged.live = append(merged.live, ours)
		}
	}
	for _, theirs := range t.live {
		if !s.seen.covers(theirs) {
			merged.live = append(merged.live, theirs)
		}
	}
	for node := range min(len(s.seen), len(t.seen)) {
		merged.seen[node] = max(s.seen[node], t.seen[node])
	}
	return merged
}

func (s siblings) read() ([]Value, Context) {
	var values []Value
	for _, live := range s.live {
		values = append(values, live.value)
	}
	slices.Sort(values)
	return values, s.seen
}

// growingSet is in rising order.
type growingSet []Value

func (g growingSet) write(_ *Env, request Request) keyCopy { return g.merge(growingSet{request.Value}) }

func (g growingSet) merge(other keyCopy) keyCopy {
	h := other.(growingSet)
	union := make(growingSet, 0, max(len(g), len(h))+1)
	for len(g) > 0 && len(h) > 0 {
		least := min(g[0], h[0])
		if union = append(union, least); g[0] == least {
			g = g[1:]
		}
		if h[0] == least {
			h = h[1:]
		}
	}
	return append(append(union, g...), h...)
}

func (g growingSet) read() ([]Value, Context) { return g, nil }
