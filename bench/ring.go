package main

import (
	"context"
	"fmt"
	"slices"

	buraksezer "github.com/buraksezer/consistent"
	"github.com/cespare/xxhash/v2"
	"github.com/golang/groupcache/consistenthash"
	"github.com/serialx/hashring"
	stathat "github.com/stathat/consistent"

	"example.com/dsx/pkg/ring"
)

// Every ring has the same number of points and hashes with XXH64, except that
// stathat's hash is fixed as CRC-32. Each library labels its points in its own
// way, so owners differ, and the answers compared are only that every key has one.
const (
	ringPoints = ring.DefaultVirtualNodes
	ringKeys   = 1 << 17
)

// ringBuilder builds one library's ring and returns its lookup.
type ringBuilder func(ctx context.Context, names []string) (owner func(key string) string, err error)

// ringComparisons has a row for every peer, so the fastest one is among them.
func ringComparisons() []comparison {
	peers := []struct {
		name  string
		build ringBuilder
	}{{"groupcache", groupcacheRing}, {"stathat", stathatRing}, {"serialx", serialxRing}}
	var lookups, builds, batches []comparison
	for _, nodes := range []int{5, 100, 1000} {
		names := make([]string, nodes)
		for i := range names {
			names[i] = fmt.Sprintf("10.0.%d.%d:11211", i/250, i%250+1)
		}
		for _, peer := range peers {
			lookups = append(lookups, comparison{fmt.Sprint("ring-lookup-", nodes), peer.name, 4, ringLookups(names, peer.build)})
			builds = append(builds, comparison{fmt.Sprint("ring-build-", nodes), peer.name, 3, ringBuilds(names, peer.build)})
		}
		batches = append(batches, comparison{fmt.Sprint("ring-batch-", nodes), "buraksezer", 1.5, ringBatches(names)})
	}
	return slices.Concat(lookups, builds, batches)
}

func dsxRing(_ context.Context, names []string) (func(string) string, error) {
	r, err := ring.New(ring.Config{Nodes: ring.Named(names...), Hash: ring.XXHash, VirtualNodes: ringPoints})
	return r.Owner, err
}

func groupcacheRing(_ context.Context, names []string) (func(string) string, error) {
	r := consistenthash.New(ringPoints, func(key []byte) uint32 { return uint32(xxhash.Sum64(key) >> 32) })
	r.Add(names...)
	return r.Get, nil
}

// stathatRing sorts again for each node, whichever of its methods adds them.
func stathatRing(ctx context.Context, names []string) (func(string) string, error) {
	r := stathat.New()
	r.NumberOfReplicas = ringPoints
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.Add(name)
	}
	return func(key string) string {
		owner, _ := r.Get(key) // a failure gives no owner, which the answer shows
		return owner
	}, nil
}

func serialxRing(_ context.Context, names []string) (func(string) string, error) {
	weights := make(map[string]int, len(names))
	for _, name := range names {
		weights[name] = ringPoints
	}
	r := hashring.NewWithHashAndWeights(weights, func(key []byte) hashring.HashKey {
		return hashring.Uint32HashKey(xxhash.Sum64(key) >> 32)
	})
	return func(key string) string {
		owner, _ := r.GetNode(key)
		return owner
	}, nil
}

// userKeys returns keys of 6 to 14 bytes, in no order of length.
func userKeys[Key string | []byte]() []Key {
	keys := make([]Key, ringKeys)
	for i := range keys {
		keys[i] = Key(fmt.Sprint("user:", uint64(i)*2654435761%1_000_000_007))
	}
	return keys
}

// inTurns repeats a short job, so that a busy moment does not fall on one side alone.
func inTurns(j job) []job { return slices.Repeat([]job{j}, 8) }

func placed(keys int) string { return fmt.Sprint(keys, " keys with an owner") }

// ringLookups asks for the name of each key's owner, one key at a time.
func ringLookups(names []string, peer ringBuilder) func() ([]job, error) {
	return func() ([]job, error) {
		keys := userKeys[string]()
		var sides [2]contender
		for side, build := range []ringBuilder{dsxRing, peer} {
			owner, err := build(context.Background(), names)
			if err != nil {
				return nil, err
			}
			sides[side] = func(context.Context) (string, error) {
				found := 0
				for _, key := range keys {
					if owner(key) != "" {
						found++
					}
				}
				return placed(found), nil
			}
		}
		return inTurns(job{input: "lookups", dsx: sides[0], peer: sides[1], oneThread: true}), nil
	}
}

// ringBuilds builds rings of 1,000 nodes in all, so that small ones can be timed.
func ringBuilds(names []string, peer ringBuilder) func() ([]job, error) {
	work := func(build ringBuilder) contender {
		return func(ctx context.Context) (string, error) {
			found := 0
			for range 1000 / len(names) {
				owner, err := build(ctx, names)
				if err != nil {
					return "", err
				}
				if slices.Contains(names, owner("user:1")) {
					found++
				}
			}
			return placed(found), nil
		}
	}
	return func() ([]job, error) {
		return []job{{input: "builds", dsx: work(dsxRing), peer: work(peer), oneThread: true}}, nil
	}
}

type member string

func (m member) String() string { return string(m) }

type xxHasher struct{}

func (xxHasher) Sum64(key []byte) uint64 { return xxhash.Sum64(key) }

// ringBatches fills a slice with every key's owner. The peer gets the table that
// is quickest for it: its default size, or one partition a node if that is more.
func ringBatches(names []string) func() ([]job, error) {
	return func() ([]job, error) {
		ours, err := ring.SchemeXXHash.Build(ring.Cluster{Nodes: ring.Named(names...)})
		if err != nil {
			return nil, err
		}
		members := make([]buraksezer.Member, len(names))
		for i, name := range names {
			members[i] = member(name)
		}
		theirs := buraksezer.New(members, buraksezer.Config{
			Hasher: xxHasher{}, PartitionCount: max(buraksezer.DefaultPartitionCount, len(names)),
		})
		keys := userKeys[[]byte]()
		indices, owners := slices.Repeat([]int{-1}, len(keys)), make([]buraksezer.Member, len(keys))
		dsx := func(context.Context) (string, error) {
			ours.LocateAll(keys, indices)
			return placed(countOtherThan(-1, indices)), nil
		}
		peer := func(context.Context) (string, error) {
			for i, key := range keys {
				owners[i] = theirs.LocateKey(key)
			}
			return placed(countOtherThan(nil, owners)), nil
		}
		return inTurns(job{input: "batches", dsx: dsx, peer: peer, oneThread: true}), nil
	}
}

func countOtherThan[T comparable](none T, values []T) int {
	count := 0
	for _, value := range values {
		if value != none {
			count++
		}
	}
	return count
}
