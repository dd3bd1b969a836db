package crdt

import (
	"maps"
	"slices"
	"testing"

	"example.com/dsx/internal/format/script"
)

// oneVector is a counter with one signed count per replica. No way to merge two counts makes it right.
type oneVector struct {
	counts map[string]int64
	join   func(ours, theirs int64) int64
}

func (c *oneVector) Add(replica string, delta int64) error {
	c.counts[replica] += delta
	return nil
}

func (c *oneVector) Value() (total int64, _ error) {
	for _, count := range c.counts {
		total += count
	}
	return total, nil
}

func (c *oneVector) Merge(other *oneVector) {
	for replica, count := range other.counts {
		if ours, known := c.counts[replica]; known {
			count = c.join(ours, count)
		}
		c.counts[replica] = count
	}
}

func (c *oneVector) Clone() *oneVector           { return &oneVector{maps.Clone(c.counts), c.join} }
func (c *oneVector) Equal(other *oneVector) bool { return maps.Equal(c.counts, other.counts) }

func TestTheChecksCatchBrokenCounters(t *testing.T) {
	const (
		converge  = "states converge to the true total"
		values    = valuesCheck
		grows     = "an update only adds to the state"
		total     = "merging all replicas gives the true total"
		order     = "order and grouping do not matter"
		duplicate = "a duplicate does not matter"
		// B holds an old count of A when it updates, so the contributions overlap.
		stale = "A +5\nB <- A\nB +1\nA +64\nA <-> B"
	)
	larger := func(a, b int64) int64 { return max(a, b) }
	for _, test := range []struct {
		name, script string
		join         func(a, b int64) int64
		want         []string
	}{
		{"larger, with no decrement", stale, larger, nil},
		// This merge keeps all three laws, so they alone would pass it.
		{"larger", "A +5\nB <- A\nA -2\nA <-> B", larger, []string{converge, values, grows, total}},
		{"sum", stale, func(a, b int64) int64 { return a + b }, []string{converge, values, grows, total, duplicate, "idempotence"}},
		{"overwrite", stale, func(_, b int64) int64 { return b }, []string{converge, values, total, order, duplicate, "commutativity"}},
		{"mean", stale, func(a, b int64) int64 { return (a + b) / 2 }, []string{converge, values, grows, total, duplicate, "associativity"}},
	} {
		cfg := scripted(test.script)
		s, err := script.Read(t.Context(), cfg.Script)
		if err != nil {
			t.Fatal(err)
		}
		r, err := implementation[*oneVector]{
			dataType: pnCounterType, update: addAmount[*oneVector], value: numberOf[*oneVector],
			empty: func() *oneVector { return &oneVector{map[string]int64{}, test.join} },
			inspect: func(c *oneVector, replicas replicaList, s *State) {
				s.P = vector(s.P, replicas, func(replica string) uint64 { return uint64(max(c.counts[replica], 0)) })
				s.N = vector(s.N, replicas, func(replica string) uint64 { return uint64(max(-c.counts[replica], 0)) })
			},
		}.run(t.Context(), cfg, s)
		r.kind = pnCounterType
		if err != nil {
			t.Fatal(err)
		}
		if got := failedChecks(r); !slices.Equal(got, test.want) {
			t.Errorf("%s: failed checks = %q, want %q", test.name, got, test.want)
		}
	}
}
