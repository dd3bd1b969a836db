package ring

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"
	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
)

// clusterFor returns n nodes, with tokens if the scheme needs them.
func clusterFor(s Scheme, n int) Cluster {
	c := Cluster{Nodes: numbered("node-", n)}
	for i := 0; s == SchemeCassandra && i < 16*n; i++ {
		name := c.Nodes[i/16].Name
		c.Tokens = append(c.Tokens, Token{int64(xxhash.Sum64String(fmt.Sprint(name, "/", i%16))), name})
	}
	return c
}

func userKeys(n int) [][]byte {
	keys := make([][]byte, n)
	for i := range keys {
		keys[i] = fmt.Append(nil, "user:", uint64(i)*2654435761%1_000_000_007)
	}
	return keys
}

func TestEverySchemeAnswersABatchAsItDoesOneKeyAndWithoutAllocating(t *testing.T) {
	keys := append(userKeys(4*batchSize), nil, bytes.Repeat([]byte("é{"), 100))
	for _, s := range Schemes() {
		for _, n := range []int{1, 7} {
			p, owners := must(s.Build(clusterFor(s, n))), slices.Repeat([]int{-1}, len(keys)+1)
			p.LocateAll(nil, nil)
			if allocations := testing.AllocsPerRun(1, func() { p.LocateAll(keys, owners) }); allocations != 0 {
				t.Errorf("%s: %v allocations", s, allocations)
			}
			for i, key := range keys {
				if want := p.Locate(key); owners[i] != want {
					t.Fatalf("%s: %q is on node %d in a batch, and on %d alone", s, key, owners[i], want)
				}
			}
			if owners[len(keys)] != -1 {
				t.Errorf("%s wrote past the last key", s)
			}
		}
	}
}

func TestASchemeAcceptsExactlyWhatItSaysItDoes(t *testing.T) {
	if len(Schemes()) != 13 {
		t.Errorf("schemes = %v", Schemes())
	}
	for _, s := range Schemes() {
		accepts := func(change func(*Cluster)) bool {
			c := clusterFor(s, 3)
			change(&c)
			_, err := s.Build(c)
			return err == nil
		}
		_, replicates := must(s.Build(clusterFor(s, 3))).(Replicator)
		for what, agrees := range map[string]bool{
			"its name":      must(ParseScheme(strings.ToUpper(string(s)))) == s,
			"replicas":      replicates == s.Replicated(),
			"weights":       accepts(func(c *Cluster) { c.Nodes[1].Weight = 2 }) == s.Weighted(),
			"virtual nodes": accepts(func(c *Cluster) { c.VirtualNodes = 9 }) == s.Virtual(),
			"hash tags":     accepts(func(c *Cluster) { c.HashTag = "{}" }) == s.Tagged(),
			"slots":         accepts(func(c *Cluster) { c.Slots = EvenSlots(c.Nodes) }) == (s == SchemeRedis),
		} {
			if !agrees {
				t.Errorf("%s is wrong about %s", s, what)
			}
		}
	}
}

func TestOnlyConsistentSchemesKeepKeysOffTheNodesThatStay(t *testing.T) {
	reshuffling := []Scheme{SchemeModulo, SchemeRedis, SchemeKafka, SchemeKafkaCRC32, SchemeKafkaFNV}
	for _, s := range Schemes() {
		before, after := must(s.Build(clusterFor(s, 5))), must(s.Build(clusterFor(s, 6)))
		between := slices.ContainsFunc(userKeys(500), func(key []byte) bool {
			return after.Locate(key) != before.Locate(key) && after.Locate(key) != 5
		})
		if between != slices.Contains(reshuffling, s) {
			t.Errorf("%s: keys move between old nodes: %v", s, between)
		}
	}
}

func TestWhatASchemeCannotDoIsRefusedWithTheCause(t *testing.T) {
	ab := Named("a", "b")
	slots := func(ranges ...SlotRange) Cluster { return Cluster{Nodes: ab, Slots: ranges} }
	tokens := func(tokens ...Token) Cluster { return Cluster{Nodes: ab, Tokens: tokens} }
	for _, c := range []struct {
		scheme  Scheme
		cluster Cluster
		want    string
	}{
		{"maglev", Cluster{Nodes: ab}, `"maglev" is not a scheme (md5, xxhash,`},
		{SchemeKafka, Cluster{}, "at least one node"},
		{SchemeJump, Cluster{Nodes: []Node{{"a", 2}}}, "jump takes no weights (only md5,"},
		{SchemeMD5, tokens(Token{1, "a"}), "md5 takes no tokens (only cassandra)"},
		{SchemeMD5, Cluster{Nodes: ab, VirtualNodes: -1}, "at least 1, not -1"},
		{SchemeTwemproxy, Cluster{Nodes: ab, HashTag: "{"}, "not two ASCII characters"},
		{SchemeTwemproxy, Cluster{Nodes: ab, HashTag: "«"}, "not two ASCII characters"},
		{SchemeTwemproxy, Cluster{Nodes: Named(strings.Repeat("a", 83))}, "too long for twemproxy"},
		{SchemeKetama, Cluster{Nodes: Named("a:11211", "a")}, "the same server"},
		{SchemeKetama, Cluster{Nodes: Numbered(25_001)}, "that a ketama ring holds"},
		{SchemeNginx, Cluster{Nodes: []Node{{"a", MaxNginxWeight + 1}}}, "add up to at most"},
		{SchemeRedis, Cluster{Nodes: ab, HashTag: "[]"}, "always {}"},
		{SchemeRedis, Cluster{Nodes: Numbered(RedisSlots + 1)}, "more than Redis Cluster's"},
		{SchemeRedis, slots(SlotRange{0, 9, "a"}, SlotRange{9, 16383, "b"}), `9 belongs to both "a" and "b"`},
		{SchemeRedis, slots(SlotRange{0, 16382, "a"}), "slot 16383 belongs to no node"},
		{SchemeRedis, slots(SlotRange{0, 16384, "a"}), "not a range"},
		{SchemeRedis, slots(SlotRange{0, 16383, "c"}), "not among the nodes"},
		{SchemeCassandra, tokens(Token{1, "a"}), `"b" has no tokens`},
		{SchemeCassandra, tokens(Token{1, "a"}, Token{1, "b"}), "listed twice"},
		{SchemeCassandra, tokens(Token{1, "c"}), "not among the nodes"},
	} {
		if p, err := c.scheme.Build(c.cluster); p != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: error = %v, want %q", c.scheme, err, c.want)
		}
	}
}

func TestKetamaLosesADigestWhereFloat32RoundsDown(t *testing.T) {
	var short []int
	for n := 1; n <= 100; n++ {
		if ketamaDigests(1, n, n) == 39 {
			short = append(short, n)
		}
	}
	if want := []int{25, 47, 50, 55, 61, 71, 94, 100}; !slices.Equal(short, want) {
		t.Errorf("39 digests at %v servers, want %v", short, want)
	}
}

func TestAKetamaServerTooLightForADigestGetsNoKeys(t *testing.T) {
	keys, owners := userKeys(2000), make([]int, 2000)
	must(SchemeKetama.Build(Cluster{Nodes: []Node{{"light", 1}, {"heavy", 80}}})).LocateAll(keys, owners)
	if slices.Contains(owners, 0) {
		t.Error("the light server has a key")
	}
}

func TestTwemproxyGivesASharedPointToTheShorterLabelInEitherOrder(t *testing.T) {
	const shared = 1556359475
	for _, nodes := range [][]Node{Named("cache25", "cache501"), Named("cache501", "cache25")} {
		c := must(SchemeTwemproxy.Build(Cluster{Nodes: nodes})).(*continuum)
		if got := nodes[c.index.owner(shared)].Name; got != "cache25" {
			t.Errorf("%v: %s holds the point", nodes, got)
		}
	}
}

func TestAHashTagMayOpenAndCloseWithOneCharacter(t *testing.T) {
	for key, want := range map[string]string{"a$b$c$": "b", "a$$b$": "a$$b$", "a$b": "a$b", "": ""} {
		if got := tagged([]byte(key), "$$"); string(got) != want {
			t.Errorf("%q hashes %q, want %q", key, got, want)
		}
	}
}

func TestNginxSplitsOffOnlyAPortOfDigits(t *testing.T) {
	for server, want := range map[string][2]string{
		"10.0.0.1:80": {"10.0.0.1", "80"}, "10.0.0.1": {"10.0.0.1", ""}, "web1": {"web1", ""},
		"[::1]:80": {"[::1]", "80"}, "[::1]": {"[::1]", ""}, "UNIX:/run/a:1": {"/run/a:1", ""},
	} {
		if host, port := nginxAddress(server); [2]string{host, port} != want {
			t.Errorf("%s is %q and %q, want %q", server, host, port, want)
		}
	}
}

func TestEvenSlotsAreThoseOfANewRedisCluster(t *testing.T) {
	created := redisCluster("redis-cluster-3.nodes")
	slices.Reverse(created.Nodes)
	slices.Reverse(created.Slots)
	if got := EvenSlots(created.Nodes); !slices.Equal(got, created.Slots) {
		t.Errorf("slots = %v, want %v", got, created.Slots)
	}
	for _, n := range []int{1, 2, 7, 100, 999, 7542, 10_000, 16_383, RedisSlots} {
		if _, err := SchemeRedis.Build(Cluster{Nodes: Numbered(n)}); err != nil {
			t.Errorf("%d nodes: %v", n, err)
		}
	}
}

func TestCassandraPutsTheEmptyKeyOnTheLowestToken(t *testing.T) {
	p := must(SchemeCassandra.Build(Cluster{Nodes: Named("a", "b"), Tokens: []Token{{0, "a"}, {-5, "b"}}})).(Replicator)
	if got := p.LocateReplicas(nil, nil, 9); CassandraToken(nil) != math.MinInt64 || !slices.Equal(got, []int{1, 0}) {
		t.Errorf("token %d, replicas %v", CassandraToken(nil), got)
	}
}

func byPosition(a, b point) int { return cmp.Compare(a.position, b.position) }

func TestRadixSortKeepsTheOrderOfEqualPositions(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		var points []point
		for i, position := range rapid.SliceOf(rapid.OneOf(rapid.Uint32(), rapid.Uint32Max(3))).Draw(t, "positions") {
			points = append(points, point{position: position, node: int32(i)})
		}
		want := slices.SortedStableFunc(slices.Values(points), byPosition)
		if sortByPosition(points); !slices.Equal(points, want) {
			t.Fatalf("points = %x, want %x", points, want)
		}
	})
}
