package ring

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func lines(file string) []string {
	return strings.Split(strings.TrimSuffix(string(must(os.ReadFile("testdata/"+file))), "\n"), "\n")
}

// loopback returns n servers of weight 1 on one port.
func loopback(n, port int) Cluster {
	nodes := numbered("127.77.0.", n)
	for i := range nodes {
		nodes[i].Name += fmt.Sprint(":", port)
	}
	return Cluster{Nodes: nodes}
}

func mixed(n int) Cluster {
	return Cluster{Nodes: []Node{
		{"127.77.0.1:11212", 1}, {"127.77.0.2:11211", 2}, {"127.77.0.3:11212", 3},
		{"127.77.0.4:11211", 1}, {"127.77.0.5:11212", 7}, {"127.77.0.6:11212", 2},
	}[:n]}
}

func redisCluster(file string) (c Cluster) {
	for _, line := range lines(file) {
		fields := strings.Fields(line)
		name, _, _ := strings.Cut(fields[1], "@")
		c.Nodes = append(c.Nodes, Node{name, 1})
		for _, slots := range fields[8:] {
			first, last, _ := strings.Cut(slots, "-")
			c.Slots = append(c.Slots, SlotRange{must(strconv.Atoi(first)), must(strconv.Atoi(last)), name})
		}
	}
	return c
}

func cassandraCluster() (c Cluster) {
	seen := map[string]bool{}
	for _, line := range lines("cassandra-ring.tokens")[1:] {
		token, name, _ := strings.Cut(line, "\t")
		c.Tokens = append(c.Tokens, Token{must(strconv.ParseInt(token, 10, 64)), name})
		if !seen[name] {
			c.Nodes, seen[name] = append(c.Nodes, Node{name, 1}), true
		}
	}
	return c
}

type answer func(key []byte) string

func owner(s Scheme, c Cluster) answer {
	p := must(s.Build(c))
	return func(key []byte) string { return c.Nodes[p.Locate(key)].Name }
}

func replicas(s Scheme, c Cluster, n int) answer {
	p := must(s.Build(c)).(Replicator)
	return func(key []byte) string {
		var names []string
		for _, node := range p.LocateReplicas(nil, key, n) {
			names = append(names, c.Nodes[node].Name)
		}
		return strings.Join(names, ",")
	}
}

func vectors() map[string]answer {
	db := func(n int) Cluster { return Cluster{Nodes: numbered("db-node-", n)} }
	named := func(names ...string) Cluster { return Cluster{Nodes: Named(names...)} }
	partitions := func(n int) Cluster { return Cluster{Nodes: Numbered(n)} }
	withTags := owner(SchemeTwemproxy, Cluster{
		Nodes: []Node{{"server1", 1}, {"server2", 2}, {"server3", 3}, {"server4", 1}, {"server5", 7}}, HashTag: "{}",
	})
	all := map[string]answer{
		"md5-3":           owner(SchemeMD5, db(3)),
		"md5-5":           owner(SchemeMD5, db(5)),
		"md5-6":           owner(SchemeMD5, db(6)),
		"md5-5-remove":    owner(SchemeMD5, named("db-node-1", "db-node-2", "db-node-4", "db-node-5")),
		"md5-5-replicas3": replicas(SchemeMD5, db(5), 3),

		"libmemcached-collide-ab":      owner(SchemeKetama, named("cache25:11211", "cache501:11211")),
		"libmemcached-collide-ba":      owner(SchemeKetama, named("cache501:11211", "cache25:11211")),
		"nginx-collide-ab":             owner(SchemeNginx, named("127.77.0.45:21811", "127.77.3.242:21811")),
		"nginx-collide-ba":             owner(SchemeNginx, named("127.77.3.242:21811", "127.77.0.45:21811")),
		"twemproxy-fnv-collide-bytes":  owner(SchemeTwemproxy, named("cache558", "cache296")),
		"twemproxy-fnv-collide-length": owner(SchemeTwemproxy, named("cache1221", "cache371")),
		"twemproxy-md5-collide-length": owner(SchemeKetama, Cluster{Nodes: Named("cache1221", "cache371"), Twemproxy: true}),

		"libmemcached-float32":    owner(SchemeKetama, loopback(25, 11212)),
		"twemproxy-md5-float32":   owner(SchemeKetama, loopback(25, 11212)),
		"twemproxy-fnv-equal":     owner(SchemeTwemproxy, loopback(5, 11211)),
		"twemproxy-fnv-equal-add": owner(SchemeTwemproxy, loopback(6, 11211)),
		"twemproxy-fnv-named-tags": func(key []byte) string {
			return mixed(5).Nodes[must(strconv.Atoi(strings.TrimPrefix(withTags(key), "server")))-1].Name
		},

		"redis-keyslot":              func(key []byte) string { return fmt.Sprint(RedisSlot(key)) },
		"redis-cluster-3":            owner(SchemeRedis, redisCluster("redis-cluster-3.nodes")),
		"redis-cluster-4-rebalanced": owner(SchemeRedis, redisCluster("redis-cluster-4-rebalanced.nodes")),
		"cassandra-token":            func(key []byte) string { return fmt.Sprint(CassandraToken(key)) },
		"cassandra-ring-rf2":         replicas(SchemeCassandra, cassandraCluster(), 2),

		"kafka-murmur2-12":          owner(SchemeKafka, partitions(12)),
		"kafka-murmur2-13":          owner(SchemeKafka, partitions(13)),
		"kafka-librdkafka-crc32-12": owner(SchemeKafkaCRC32, partitions(12)),
		"kafka-sarama-fnv-12":       owner(SchemeKafkaFNV, partitions(12)),
		"jump-xxhash-5":             owner(SchemeJump, partitions(5)),
		"jump-xxhash-6":             owner(SchemeJump, partitions(6)),
		"jump-u64-1000": func(key []byte) string {
			return fmt.Sprint(jump(must(strconv.ParseUint(string(key), 10, 64)), 1000))
		},
		"rendezvous-5": owner(SchemeRendezvous, db(5)),
	}
	for program, s := range map[string]Scheme{"libmemcached": SchemeKetama, "twemproxy-md5": SchemeKetama, "nginx": SchemeNginx} {
		all[program+"-equal"] = owner(s, loopback(5, 11211))
		all[program+"-equal-add"] = owner(s, loopback(6, 11211))
		all[program+"-weighted"] = owner(s, mixed(5))
		all[program+"-weighted-add"] = owner(s, mixed(6))
	}
	return all
}

func TestEveryRowOfEveryVectorMatchesTheRealProgram(t *testing.T) {
	answers := vectors()
	if files := must(filepath.Glob("testdata/*.tsv")); len(files) != len(answers) {
		t.Errorf("%d files, but %d are checked", len(files), len(answers))
	}
	for name, answer := range answers {
		rows := lines(name + ".tsv")[1:]
		if len(rows) < 300 {
			t.Errorf("%s has only %d rows", name, len(rows))
		}
		for _, row := range rows {
			key, want, _ := strings.Cut(row, "\t")
			if got := answer([]byte(key)); got != want {
				t.Errorf("%s: key %q gives %s, want %s", name, key, got, want)
				break
			}
		}
	}
}
