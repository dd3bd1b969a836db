package ring

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cespare/xxhash/v2"
	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func numbered(prefix string, n int) []Node {
	nodes := make([]Node, n)
	for i := range nodes {
		nodes[i] = Node{Name: fmt.Sprint(prefix, i+1), Weight: 1}
	}
	return nodes
}

func dbRing(n int) *Ring {
	return must(New(Config{Nodes: numbered("db-node-", n), Hash: MD5, VirtualNodes: 150}))
}

func TestChangingARingEqualsBuildingTheChangedOne(t *testing.T) {
	grown, shrunk, five := must(dbRing(4).With(Node{"db-node-5", 1})), must(dbRing(6).Without("db-node-6")), dbRing(5)
	for _, key := range numbered("user:", 300) {
		if want := five.Owner(key.Name); grown.Owner(key.Name) != want || shrunk.Owner(key.Name) != want {
			t.Fatalf("%s is on %s and %s, want %s", key.Name, grown.Owner(key.Name), shrunk.Owner(key.Name), want)
		}
	}
}

func TestXXHashTakesTheHighHalfOfXXH64(t *testing.T) {
	if got := XXHash.Position(nil); got != 0xef46db37 { // XXH64 of nothing is ef46db3751d8e999
		t.Errorf("position of the empty key = %#x", got)
	}
}

func TestReplicasAgreeWithSortingEveryPointByDistance(t *testing.T) {
	position := func(s string) uint32 { return uint32(xxhash.Sum64String(s) >> 32) }
	testkit.Check(t, func(t *rapid.T) {
		nodes := drawNodes(t, "nodes")
		virtualNodes := rapid.IntRange(1, 8).Draw(t, "virtual nodes")
		key, n := rapid.String().Draw(t, "key"), rapid.IntRange(-1, 9).Draw(t, "n")

		var labels []string
		for _, node := range nodes {
			for i := range node.Weight * virtualNodes {
				labels = append(labels, fmt.Sprintf("%s:vnode%d", node.Name, i))
			}
		}
		slices.SortFunc(labels, func(a, b string) int {
			return cmp.Compare(position(a)-position(key), position(b)-position(key))
		})
		var want []string
		for _, label := range labels {
			if name, _, _ := strings.Cut(label, ":"); len(want) < n && !slices.Contains(want, name) {
				want = append(want, name)
			}
		}

		r := must(New(Config{Nodes: nodes, Hash: XXHash, VirtualNodes: virtualNodes}))
		if got := r.Replicas(key, n); !slices.Equal(got, want) {
			t.Fatalf("replicas = %v, want %v", got, want)
		}
		if got := r.Owner(key); n > 0 && got != want[0] {
			t.Fatalf("owner = %s, want %s", got, want[0])
		}
	})
}

func drawNodes(t *rapid.T, label string) []Node {
	names := rapid.SampledFrom(strings.Fields("a b c d e f"))
	nodes := Named(rapid.SliceOfNDistinct(names, 1, 5, rapid.ID).Draw(t, label)...)
	for i := range nodes {
		nodes[i].Weight = rapid.IntRange(1, 4).Draw(t, "weight")
	}
	return nodes
}

func TestTheIndexAgreesWithBinarySearchAmongCrowdedAndExtremePoints(t *testing.T) {
	positions := rapid.OneOf(rapid.Uint32(), rapid.Uint32Range(0, 3), rapid.Uint32Range(math.MaxUint32-3, math.MaxUint32))
	testkit.Check(t, func(t *rapid.T) {
		sorted := slices.Sorted(slices.Values(rapid.SliceOfN(positions, 1, 60).Draw(t, "points")))
		var points []point
		for i, position := range sorted {
			points = append(points, point{position: position, node: int32(i)})
		}
		x := newIndex(points)
		for _, near := range append(rapid.SliceOf(positions).Draw(t, "keys"), sorted...) {
			for _, position := range []uint32{near - 1, near, near + 1} {
				want := max(0, slices.IndexFunc(sorted, func(p uint32) bool { return p >= position }))
				got := []int{int(position), x.owner(position), successor(points, position)}
				if x.replaceByOwners(got[:1]); !slices.Equal(got, []int{want, want, want}) {
					t.Fatalf("successor of %d is point %d (in a batch, by index, by search), want %d", position, got, want)
				}
			}
		}
		for i, share := range shares(points, len(points)) {
			arc := float64(sorted[i] - sorted[(i+len(sorted)-1)%len(sorted)])
			if i == 0 && arc == 0 {
				arc = 1 << 32
			}
			if share != arc/(1<<32) {
				t.Fatalf("point %d holds %v, want %v", i, share, arc/(1<<32))
			}
		}
	})
}

func TestAskingForMoreReplicasThanNodesGivesEveryNodeOnce(t *testing.T) {
	for _, n := range []int{1, 5, 1500} {
		replicas := must(New(Config{Nodes: numbered("n", n), Hash: XXHash, VirtualNodes: 3})).Replicas("key", math.MaxInt)
		if distinct := slices.Compact(slices.Sorted(slices.Values(replicas))); len(replicas) != n || len(distinct) != n {
			t.Errorf("%d nodes gave %d replicas, %d distinct", n, len(replicas), len(distinct))
		}
	}
}

func TestTheSmallerNameHoldsACollisionUntilItLeaves(t *testing.T) {
	for _, label := range []string{"shard-144:vnode101", "shard-715:vnode64"} {
		if got := MD5.Position([]byte(label)); got != 3765916761 {
			t.Fatalf("%s is at %d, not on the collision", label, got)
		}
	}
	for _, names := range [][]string{{"shard-144", "shard-715", "db-node-1"}, {"db-node-1", "shard-715", "shard-144"}} {
		r := must(New(Config{Nodes: Named(names...), Hash: MD5, VirtualNodes: 150}))
		if got := r.Replicas("user:236", 2); !slices.Equal(got, []string{"shard-144", "shard-715"}) {
			t.Errorf("%v: replicas = %v", names, got)
		}
		for leaves, stays := range map[string]string{"shard-144": "shard-715", "shard-715": "shard-144"} {
			if got := must(r.Without(leaves)).Owner("user:236"); got != stays {
				t.Errorf("%v without %s: owner = %s, want %s", names, leaves, got, stays)
			}
		}
	}
}

func TestLookupsAreUndisturbedByOtherGoroutinesAndByTheCallersSlices(t *testing.T) {
	nodes := numbered("db-node-", 5)
	shared, reference := must(New(Config{Nodes: nodes, Hash: MD5, VirtualNodes: 150})), dbRing(5)
	clear(nodes)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			clear(shared.Nodes())
			must(shared.Without("db-node-1"))
			for i := range 500 {
				key := fmt.Sprint("user:", i)
				if got, want := shared.Replicas(key, 3), reference.Replicas(key, 3); !slices.Equal(got, want) {
					t.Errorf("%s: replicas = %v, want %v", key, got, want)
				}
			}
		})
	}
	group.Wait()
}

func TestLookupsDoNotAllocate(t *testing.T) {
	key, names := strings.Repeat("long key ", 20), make([]string, 0, 3)
	for _, hash := range []Hash{MD5, XXHash} {
		r, m := must(New(Config{Nodes: numbered("n", 1000), Hash: hash, VirtualNodes: 10})), must(NewModulo(ModuloConfig{Nodes: numbered("n", 5), Hash: hash}))
		allocations := testing.AllocsPerRun(10, func() {
			names = append(names[:0], r.Owner(key), m.Owner(key))
			names = r.AppendReplicas(names[:0], key, 3)
		})
		if allocations != 0 {
			t.Errorf("hash %d: %v allocations", hash, allocations)
		}
	}
}

func TestImpossiblePlacementsAreRefused(t *testing.T) {
	refusal := func(_ Placement, err error) error { return err }
	for want, err := range map[string]error{
		"at least one node":   refusal(dbRing(1).Without("db-node-1")),
		"not on the ring":     refusal(dbRing(2).Without("db-node-3")),
		"listed twice":        refusal(dbRing(2).With(Node{"db-node-2", 1})),
		"no name":             refusal(NewModulo(ModuloConfig{Nodes: Named(""), Hash: MD5})),
		"has weight 0":        refusal(NewModulo(ModuloConfig{Nodes: []Node{{Name: "a"}}, Hash: MD5})),
		"add up to more":      refusal(NewModulo(ModuloConfig{Nodes: []Node{{"a", 1}, {"b", math.MaxInt}}, Hash: MD5})),
		"at least 1, not -1":  refusal(New(Config{Nodes: Named("a"), Hash: MD5, VirtualNodes: -1})),
		"that a ring holds":   refusal(New(Config{Nodes: Named("a", "b"), Hash: MD5, VirtualNodes: math.MaxInt})),
		"neither MD5 nor XXH": refusal(New(Config{Nodes: Named("a"), Hash: 7, VirtualNodes: 1})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}
