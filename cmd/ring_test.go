package cmd_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/dsx/cmd"
)

const vectors = "../pkg/ring/testdata/"

// readVector returns the keys of a real system's placement, and the owner that it gave each.
func readVector(t *testing.T, name string) (keys, owners []string) {
	t.Helper()
	text, err := os.ReadFile(vectors + name + ".tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")[1:] {
		if key, owner, _ := strings.Cut(row, "\t"); key != "" { // a file of keys cannot hold the empty one
			keys, owners = append(keys, key), append(owners, owner)
		}
	}
	return keys, owners
}

// ringRows runs dsx ring on keys, and decodes its JSON Lines.
func ringRows[Row any](t *testing.T, keys []string, args ...string) (rows []Row) {
	t.Helper()
	var out, problems bytes.Buffer
	args = append(append([]string{"ring"}, args...), "--keys-file", "-", "--format", "jsonl")
	if status := cmd.Execute(t.Context(), args, cmd.Streams{In: strings.NewReader(strings.Join(keys, "\n")), Out: &out, Err: &problems}); status != 0 {
		t.Fatalf("%v: status %d: %s", args, status, &problems)
	}
	for decoder := json.NewDecoder(&out); decoder.More(); {
		var row Row
		if err := decoder.Decode(&row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

// weightedFile saves the five servers of the weighted vectors. format takes a number, a port and a weight.
func weightedFile(t *testing.T, top, format string) string {
	t.Helper()
	for i, weight := range []int{1, 2, 3, 1, 7} {
		top += fmt.Sprintf(format+"\n", i+1, 11212-i%2, weight)
	}
	path := filepath.Join(t.TempDir(), "servers")
	if err := os.WriteFile(path, []byte(top), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLocateAndTheComparisonAgreeWithRealSystems(t *testing.T) {
	const sixth = "127.77.0.6:11212=2"
	for _, c := range []struct {
		before, after string
		args          []string
	}{
		{"md5-5", "md5-6", []string{"--scheme", "md5", "--to-nodes", "6"}},
		{"md5-5", "md5-5-remove", []string{"--scheme", "md5", "--remove", "db-node-3"}},
		{"md5-5-replicas3", "", []string{"--replicas", "3"}},
		{"rendezvous-5", "", []string{"--scheme", "rendezvous"}},
		{"jump-xxhash-5", "jump-xxhash-6", []string{"--scheme", "jump", "--to-nodes", "6"}},
		{"kafka-murmur2-12", "kafka-murmur2-13", []string{"--scheme", "kafka", "--nodes", "12", "--to-nodes", "13"}},
		{"kafka-librdkafka-crc32-12", "", []string{"--scheme", "kafka-crc32", "--nodes", "12"}},
		{"kafka-sarama-fnv-12", "", []string{"--scheme", "kafka-fnv", "--nodes", "12"}},
		{"libmemcached-collide-ba", "", []string{"--scheme", "ketama", "--servers", "cache501:11211,cache25:11211"}},
		{"libmemcached-weighted", "libmemcached-weighted-add", []string{"--scheme", "ketama", "--add", sixth, "--servers-file", weightedFile(t, "", "127.77.0.%d:%d %d")}},
		{"twemproxy-md5-weighted", "twemproxy-md5-weighted-add", []string{"--add", sixth, "--servers-file", weightedFile(t, "hash: md5\nservers:\n", " - 127.77.0.%d:%d:%d")}},
		{"twemproxy-fnv-named-tags", "", []string{"--hash-tag", "{}", "--servers-file", weightedFile(t, "", "127.77.0.%d:%d:%d server%[1]d")}},
		{"nginx-weighted", "nginx-weighted-add", []string{"--add", sixth, "--servers-file", weightedFile(t, "server x down;\n", "server 127.77.0.%d:%d weight=%d;")}},
		{"redis-cluster-3", "redis-cluster-4-rebalanced", []string{"--servers-file", vectors + "redis-cluster-3.nodes", "--to-file", vectors + "redis-cluster-4-rebalanced.nodes"}},
		{"cassandra-ring-rf2", "", []string{"--servers-file", vectors + "cassandra-ring.tokens", "--replicas", "2"}},
	} {
		t.Run(c.before+" "+c.after, func(t *testing.T) {
			keys, owners := readVector(t, c.before)
			rows := ringRows[ownerRow](t, keys, append([]string{"locate"}, c.args...)...)
			if len(rows) != len(keys) {
				t.Fatalf("%d rows for %d keys", len(rows), len(keys))
			}
			for i, row := range rows {
				want := owners[i]
				if strings.Contains(c.before, "named") { // the vector has addresses
					want = "server" + want[len("127.77.0."):][:1]
				}
				if row.Key != keys[i] || strings.Join(row.Replicas, ",") != want || row.Owner != row.Replicas[0] {
					t.Fatalf("got %+v, want %q on %s", row, keys[i], want)
				}
			}
			if c.after != "" {
				checkMoves(t, keys, owners, c.after, c.args)
			}
		})
	}
}

type ownerRow struct {
	Key, Owner string
	Replicas   []string
	NewOwner   string `json:"new_owner"`
}

func checkMoves(t *testing.T, keys, owners []string, after string, args []string) {
	t.Helper()
	_, newOwners := readVector(t, after)
	want, located, compared := map[[2]string]int{}, map[[2]string]int{}, map[[2]string]int{}
	for i, owner := range owners {
		if owner != newOwners[i] {
			want[[2]string{owner, newOwners[i]}]++
		}
	}
	for _, row := range ringRows[ownerRow](t, keys, append([]string{"locate", "--moved"}, args...)...) {
		located[[2]string{row.Owner, row.NewOwner}]++
	}
	for _, row := range ringRows[struct {
		From, To string
		Keys     int
	}](t, keys, append([]string{"--table", "moves"}, args...)...) {
		compared[[2]string{row.From, row.To}] = row.Keys
	}
	if len(want) == 0 || !maps.Equal(located, want) || !maps.Equal(compared, want) {
		t.Errorf("locate moves %v and the comparison %v, want %v", located, compared, want)
	}
}

func TestATwemproxyPoolBreaksTiesAsTwemproxyDoes(t *testing.T) {
	// The two servers share the point that holds this key.
	const pool = "hash: md5\nservers:\n - 10.0.0.1:11211:1 cache1221\n - 10.0.0.2:11211:1 cache371\n"
	for servers, want := range map[string]string{"--servers-file=-": ",cache371,", "--servers=cache1221,cache371": ",cache1221,"} {
		var out strings.Builder
		cmd.Execute(t.Context(), []string{"ring", "locate", "user:156066228", "--scheme=ketama", "--format=csv", servers},
			cmd.Streams{In: strings.NewReader(pool), Out: &out, Err: &out})
		if !strings.Contains(out.String(), want) {
			t.Errorf("%s: got %s", servers, &out)
		}
	}
}

func TestRingSaysWhenAnAnswerWouldMislead(t *testing.T) {
	// upstream adds to the five servers one more, which is down.
	upstream := func(weight int) string {
		return weightedFile(t, fmt.Sprintf("server x weight=%d down;\n", weight), "server 127.77.0.%d:%d weight=%d;")
	}
	pool := func(hash string) string { return weightedFile(t, "hash: "+hash+"\nservers:\n", " - 127.77.0.%d:%d:%d") }
	for _, c := range []struct {
		status int
		want   string
		args   []string
	}{
		{2, "round robin", []string{"locate", "k", "--servers-file", upstream(100)}},
		{2, "round robin", []string{"--servers-file", upstream(1), "--to-file", upstream(100)}},
		{2, "not of scheme", []string{"--scheme", "ketama,twemproxy", "--servers-file", pool("md5"), "--to-file", pool("fnv1a_64")}},
		{0, "empty weights, taken as 1", []string{"--servers-file", weightedFile(t, "host,port,weight\nx,80,\n", "127.77.0.%d,%d,%d")}},
		{0, "two alternatives", []string{"--remove", "db-node-1", "--add", "x", "--format", "csv"}},
		{0, "In one change, db-node-1 leaves and x joins", []string{"--remove", "db-node-1", "--add", "x", "--scheme", "md5,modulo"}},
	} {
		var out bytes.Buffer
		status := cmd.Execute(t.Context(), append([]string{"ring"}, c.args...), cmd.Streams{In: strings.NewReader(""), Out: &out, Err: &out})
		if status != c.status || !strings.Contains(strings.Join(strings.Fields(out.String()), " "), c.want) {
			t.Errorf("%v: status %d, want %d and %q in:\n%s", c.args, status, c.status, c.want, &out)
		}
	}
}
