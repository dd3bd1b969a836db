package ring

import (
	"testing"

	"example.com/dsx/internal/testkit"
)

var bench = testkit.Sizes{Of: "nodes", Values: []int{5, 100, 1000}}.Bench

func BenchmarkOwner(b *testing.B) {
	keys := numbered("user:", 1<<16)
	for hash, name := range []string{MD5: "md5", XXHash: "xxhash"} {
		bench(b, name, func(nodes int) func() {
			r, i := must(New(Config{Nodes: numbered("db-node-", nodes), Hash: Hash(hash), VirtualNodes: 0})), uint16(0)
			return func() { r.Owner(keys[i].Name); i++ }
		})
	}
}

func BenchmarkRing(b *testing.B) {
	var names []string
	for name, use := range map[string]func(r *Ring){
		"With":     func(r *Ring) { must(r.With(Node{"another", 1})) },
		"Without":  func(r *Ring) { must(r.Without("1")) },
		"Shares":   func(r *Ring) { r.Shares() },
		"Replicas": func(r *Ring) { names = r.AppendReplicas(names[:0], "user:1", 3) },
		"Points":   func(r *Ring) { r.Points()(func(uint32, int) bool { return true }) },
	} {
		bench(b, name, func(nodes int) func() {
			r := must(New(Config{Nodes: Numbered(nodes), Hash: XXHash, VirtualNodes: 0}))
			return func() { use(r) }
		})
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, s := range Schemes() {
		bench(b, string(s), func(nodes int) func() {
			cluster := clusterFor(s, nodes)
			return func() { must(s.Build(cluster)) }
		})
	}
}

// Each operation is 10,000 keys.
func BenchmarkLocateAll(b *testing.B) {
	keys, owners := userKeys(10_000), make([]int, 10_000)
	for _, s := range Schemes() {
		bench(b, string(s), func(nodes int) func() {
			p := must(s.Build(clusterFor(s, nodes)))
			return func() { p.LocateAll(keys, owners) }
		})
	}
}

func BenchmarkFormulas(b *testing.B) {
	for name, use := range map[string]func(nodes []Node){
		"ExpectedRingDeviation": func(nodes []Node) { ExpectedRingDeviation(nodes, 150, 1e6) },
		"ExpectedRingMoves":     func(nodes []Node) { ExpectedRingMoves(nodes, nodes[1:]) },
		"ExpectedModuloMoves":   func(nodes []Node) { ExpectedModuloMoves(nodes, nodes[1:]) },
		"NginxUnplaced":         func(nodes []Node) { must(NginxUnplaced(nodes, func(i int) bool { return i == 0 })) },
	} {
		bench(b, name, func(count int) func() {
			nodes := Numbered(count)
			return func() { use(nodes) }
		})
	}
}
