package shard_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/shard"
)

func Example() {
	keys := []string{"ant", "bee", "cat", "dog"}
	ranges, err := shard.NewRanges(2, keys)
	if err != nil {
		panic(err)
	}
	split := ranges.SplitHot(keys, []int{50, 50, 0, 0})
	fmt.Println("before:", ranges.Locate("ant"), ranges.Locate("bee"))
	fmt.Println("after:", split.Locate("ant"), split.Locate("bee"))
	// Output:
	// before: 0 0
	// after: 1 0
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func numbered(count int) (keys []string) {
	for i := range count {
		keys = append(keys, fmt.Sprintf("%06d", i))
	}
	return keys
}

func loads(layout shard.Layout, nodes int, keys []string, requests []int) []int {
	sums := make([]int, nodes)
	for i, key := range keys {
		sums[layout.Locate(key)] += requests[i]
	}
	return sums
}

func TestRangesAreOrderedAndEqual(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		nodes, keys := rapid.IntRange(1, 9).Draw(t, "nodes"), numbered(rapid.IntRange(1, 60).Draw(t, "keys"))
		ranges := must(shard.NewRanges(nodes, keys))
		if !slices.IsSortedFunc(keys, func(a, b string) int { return ranges.Locate(a) - ranges.Locate(b) }) {
			t.Fatal("a later key is on an earlier node")
		}
		sizes := loads(ranges, nodes, keys, slices.Repeat([]int{1}, len(keys)))
		if slices.Max(sizes)-slices.Min(sizes) > 1 || ranges.Borders() != min(nodes, len(keys))-1 {
			t.Fatalf("sizes %v with %d borders", sizes, ranges.Borders())
		}
	})
}

func TestSplittingNearsTheBestBalanceAndGrowthTakesAnExactShare(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		nodes := rapid.IntRange(1, 6).Draw(t, "nodes")
		requests := rapid.SliceOfN(rapid.IntRange(0, 1000), 1, 200).Draw(t, "requests")
		keys := numbered(len(requests))
		ranges := must(shard.NewRanges(nodes, keys))
		split := ranges.SplitHot(keys, requests)
		fair := loads(must(shard.NewRanges(1, keys)), 1, keys, requests)[0] / nodes
		before, after := slices.Max(loads(ranges, nodes, keys, requests)), slices.Max(loads(split, nodes, keys, requests))
		// No move helps only if the gap is at most one range, which is cool or is one key.
		if after > before || after > fair+1+max(fair/8, slices.Max(requests)) {
			t.Fatalf("the hottest node went from %d to %d; fair is %d", before, after, fair)
		}
		grown, moved := must(split.Grow(keys)), 0
		for _, key := range keys {
			if node := grown.Locate(key); node == nodes {
				moved++
			} else if node != split.Locate(key) {
				t.Fatalf("%s moved between old nodes", key)
			}
		}
		if want := len(keys) / (nodes + 1); moved != want {
			t.Fatalf("growth moved %d keys, want %d", moved, want)
		}
	})
}

func TestLocatingKeysInOrderAgreesWithLocatingEach(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		requests := rapid.SliceOfN(rapid.IntRange(0, 1000), 1, 100).Draw(t, "requests")
		keys := numbered(len(requests))
		split := must(shard.NewRanges(3, keys)).SplitHot(keys, requests)
		some := keys[rapid.IntRange(0, len(keys)).Draw(t, "from"):]
		for _, layout := range []shard.Layout{split, must(split.Grow(keys)), must(shard.NewFixed(3, 7)), must(shard.NewRing(3, 2))} {
			nodes := make([]int, len(some))
			layout.LocateSorted(some, nodes)
			if !slices.EqualFunc(some, nodes, func(key string, node int) bool { return layout.Locate(key) == node }) {
				t.Fatalf("%T gave %v", layout, nodes)
			}
		}
	})
}

func TestHashedKeysFollowTheShares(t *testing.T) {
	keys := numbered(20_000)
	for i, layout := range []shard.Hashed{must(shard.NewModulo(5)), must(shard.NewFixed(5, 7)), must(shard.NewRing(5, 3))} {
		for node, count := range loads(layout, 5, keys, slices.Repeat([]int{1}, len(keys))) {
			if got, want := float64(count)/float64(len(keys)), layout.Shares()[node]; math.Abs(got-want) > 0.015 {
				t.Errorf("layout %d: node %d has %.3f of the keys, want %.3f", i, node, got, want)
			}
		}
	}
}

func TestFixedPartitionsStayEvenUntilTheyRunOut(t *testing.T) {
	const partitions = 12
	layout := must(shard.NewFixed(1, partitions))
	for range partitions - 1 {
		layout = must(layout.Grow(nil)).(shard.Hashed)
		if shares := layout.Shares(); slices.Max(shares)-slices.Min(shares) > 1.001/partitions {
			t.Fatalf("uneven shares %v", shares)
		}
	}
	if _, err := layout.Grow(nil); err == nil {
		t.Error("grew past one partition per node")
	}
}

func TestACopyCostsTheSenderWhatItWouldHaveServed(t *testing.T) {
	// Node 0 is saturated, so each unit of copying is a request fewer. Node 1 has room for its part.
	served := func(policy shard.Policy) (total int) {
		cluster := must(shard.NewCluster(shard.ClusterConfig{Nodes: 2, Utilization: 0.7, Policy: policy}))
		cluster.SetCapacity(0, 200)
		rng := rand.New(rand.NewPCG(1, 2))
		for range shard.CopySeconds { // the move begins after the first second, and does not end
			total += cluster.Step(rng).Served
		}
		return total
	}
	if lost, want := served(shard.Policy{})-served(shard.Policy{MaxMoves: 1}), shard.CopyRate*(shard.CopySeconds-1); lost != want {
		t.Errorf("copying cost %d requests, want %d", lost, want)
	}
}

func TestImpossibleSizesAreRefused(t *testing.T) {
	_, unsorted := shard.NewRanges(2, []string{"b", "a"})
	_, empty := shard.NewModulo(0)
	_, few := shard.NewFixed(3, 2)
	_, idle := shard.NewCluster(shard.ClusterConfig{Nodes: 3, Utilization: math.NaN(), Policy: shard.Policy{}})
	if i := slices.Index([]error{unsorted, empty, few, idle}, nil); i >= 0 {
		t.Errorf("case %d was accepted", i)
	}
}
