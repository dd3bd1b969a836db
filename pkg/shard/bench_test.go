package shard_test

import (
	"math"
	"testing"

	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/shard"
)

// Each node has 500 keys.
var bench = testkit.Sizes{Of: "nodes", Values: []int{10, 100, 1000}}.Bench

var layouts = map[string]func(nodes int, keys []string) shard.Layout{
	"Ranges": func(nodes int, keys []string) shard.Layout { return must(shard.NewRanges(nodes, keys)) },
	"Modulo": func(nodes int, _ []string) shard.Layout { return must(shard.NewModulo(nodes)) },
	"Fixed":  func(nodes int, _ []string) shard.Layout { return must(shard.NewFixed(nodes, 16*nodes)) },
	"Ring":   func(nodes int, _ []string) shard.Layout { return must(shard.NewRing(nodes, 0)) },
}

func BenchmarkLayout(b *testing.B) {
	for name, build := range layouts {
		bench(b, name+"/NewAndGrow", func(nodes int) func() {
			keys := numbered(500 * nodes)
			return func() { must(build(nodes, keys).Grow(keys)) }
		})
		bench(b, name+"/LocateSorted", func(nodes int) func() {
			keys := numbered(500 * nodes)
			layout, owners := build(nodes, keys), make([]int, len(keys))
			return func() { layout.LocateSorted(keys, owners) }
		})
	}
	bench(b, "Ranges/SplitHot", func(nodes int) func() {
		keys, requests := numbered(500*nodes), make([]int, 500*nodes)
		for i := range requests {
			requests[i] = 2 * len(keys) / (i + len(keys)/100)
		}
		ranges := must(shard.NewRanges(nodes, keys))
		return func() { ranges.SplitHot(keys, requests) }
	})
}

func BenchmarkCluster(b *testing.B) {
	bench(b, "Step", func(nodes int) func() {
		cluster, rng := must(shard.NewCluster(shard.ClusterConfig{Nodes: nodes, Utilization: 0.95, Policy: shard.Policy{MaxMoves: math.MaxInt}})), random.New(1)
		cluster.SetCapacity(0, shard.Capacity/2)
		return func() { cluster.Step(rng) }
	})
}
