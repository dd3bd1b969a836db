package ring

import (
	"fmt"
	"strings"
	"testing"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/ring"
)

// clusterNodes spells out nodes that are given as "ID FLAGS MASTER EPOCH SLOTS", each id being one letter.
func clusterNodes(nodes string) input.Source {
	var text strings.Builder
	for node := range strings.SplitSeq(nodes, "; ") {
		f := strings.Fields(node)
		master := strings.Repeat(strings.Trim(f[2], "-"), 39) + f[2]
		fmt.Fprintf(&text, "%s %s:1@2 %s %s 0 0 %s connected %s\n", strings.Repeat(f[0], 40), f[0], f[1], master, f[3], strings.Join(f[4:], " "))
	}
	return input.String("nodes", text.String())
}

func TestOnlyTheSlotsThatChangeShardMove(t *testing.T) {
	const start = "a master - 1 0-7999; b master - 2 8000-16383; c slave a 1; d slave a 1; e slave b 2"
	for _, c := range []struct {
		name, after string
		// The slots below moved move, and below back when the files change places.
		moved, back int
	}{
		{"planned failover", "c master - 3 0-7999; a slave c 3; b master - 2 8000-16383", 0, 0},
		{"the master is dead", "c master - 3 0-7999; a master,fail - 1; b master - 2 8000-16383", 0, 0},
		{"the master is forgotten", "c master - 3 0-7999; b master - 2 8000-16383", 0, 0},
		{"both fail over", "d master - 3 0-7999; e master - 4 8000-16383", 0, 0},
		{"failover and resharding", "c master - 3 1000-7999; a slave c 3; b master - 4 0-999 8000-16383", 1000, 1000},
		{"failover and a new shard", "c master - 3 1000-7999; f master - 4 0-999; b master - 2 8000-16383", 1000, 1000},
		{"another replica becomes a shard", "c master - 3 1000-7999; d master - 4 0-999; b master - 2 8000-16383", 1000, 1000},
		{"a replica becomes a shard", "a master - 1 1000-7999; c master - 3 0-999; b master - 2 8000-16383", 1000, 1000},
		{"the other shard's replica", "e master - 3 0-7999; b master - 2 8000-16383", 8000, 8000},
		{"drained into an old master", "b master - 3 0-16383; a master - 1", 8000, 8000},
		{"drained into a new node, whose replica it becomes", "f master - 3 0-7999; a slave f 3; b master - 2 8000-16383", 8000, 0},
	} {
		for i, files := range [][2]string{{start, c.after}, {c.after, start}} {
			setup := Setup{Config: DefaultConfig(), ServersFile: clusterNodes(files[0]), ToFile: clusterNodes(files[1])}
			result, err := Compare(t.Context(), setup)
			if err != nil {
				t.Fatalf("%s: %v", c.name, err)
			}
			var want int64
			for key, err := range setup.keys(t.Context(), &result.Counts) {
				if err != nil {
					t.Fatal(err)
				}
				if ring.RedisSlot(key) < []int{c.moved, c.back}[i] {
					want++
				}
			}
			if got := result.Outcomes[0].Moved; got != want {
				t.Errorf("%s, from %s: %d keys move, want %d", c.name, files[0], got, want)
			}
		}
	}
}
