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

func dbRing(n int) *Ring { return must(New(MD5, 150, numbered("db-node-", n))) }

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

		r := must(New(XXHash, virtualNodes, nodes))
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

func TestCircleFindsTheSuccessorAmongCrowdedAndExtremePoints(t *testing.T) {
	positions := rapid.OneOf(rapid.Uint32(), rapid.Uint32Range(0, 3), rapid.Uint32Range(math.MaxUint32-3, math.MaxUint32))
	testkit.Check(t, func(t *rapid.T) {
		sorted := slices.Sorted(slices.Values(rapid.SliceOfN(positions, 1, 60).Draw(t, "points")))
		var points []point
		for i, position := range sorted {
			points = append(points, newPoint(position, i))
		}
		c := newCircle(points)
		for _, near := range append(rapid.SliceOf(positions).Draw(t, "keys"), sorted...) {
			for _, position := range []uint32{near - 1, near, near + 1} {
				want, _ := slices.BinarySearch(sorted, position)
				got := []int{int(position), c.at(position), c.slots[c.successor(position)].node()}
				if c.resolve(got[:1]); !slices.Equal(got, slices.Repeat([]int{want % len(sorted)}, 3)) {
					t.Fatalf("successor of %d is point %d, want %d", position, got, want%len(sorted))
				}
			}
		}
		for i, share := range c.shares(len(points)) {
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
		replicas := must(New(XXHash, 3, numbered("n", n))).Replicas("key", math.MaxInt)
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
		r := must(New(MD5, 150, Named(names...)))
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
	shared, reference := must(New(MD5, 150, nodes)), dbRing(5)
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
		r, m := must(New(hash, 10, numbered("n", 1000))), must(NewModulo(hash, numbered("n", 5)))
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
		"no name":             refusal(NewModulo(MD5, Named(""))),
		"has weight 0":        refusal(NewModulo(MD5, []Node{{Name: "a"}})),
		"add up to more":      refusal(NewModulo(MD5, []Node{{"a", 1}, {"b", math.MaxInt}})),
		"at least 1, not -1":  refusal(New(MD5, -1, Named("a"))),
		"that a ring holds":   refusal(New(MD5, math.MaxInt, Named("a", "b"))),
		"neither MD5 nor XXH": refusal(New(7, 1, Named("a"))),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}
