package crdt_test

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/crdt"
)

var replicas = []string{"C", "A", "E", "B", "D"}

// The model keeps the set of updates that reached each replica, and adds them
// in arbitrary precision.
func TestValueIsTheSumOfTheUpdatesReceived(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		counters := make([]crdt.PNCounter, len(replicas))
		received := make([]map[int]int64, len(replicas))
		for i := range received {
			received[i] = map[int]int64{}
		}
		anyReplica := rapid.IntRange(0, len(replicas)-1)
		anyDelta := rapid.OneOf(rapid.Int64(), rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64}))
		for step := range 60 {
			i := anyReplica.Draw(t, "replica")
			if rapid.Bool().Draw(t, "merge") {
				from := anyReplica.Draw(t, "from")
				counters[i].Merge(&counters[from])
				maps.Copy(received[i], received[from])
			} else if delta := anyDelta.Draw(t, "delta"); counters[i].Add(replicas[i], delta) == nil {
				received[i][step] = delta
			}
			want := new(big.Int)
			for _, delta := range received[i] {
				want.Add(want, big.NewInt(delta))
			}
			got, err := counters[i].Value()
			if errors.Is(err, crdt.ErrOverflow) == want.IsInt64() || err == nil && got != want.Int64() {
				t.Fatalf("Value() = %d, %v; want %v", got, err, want)
			}
		}
	})
}

func TestOverflowIsAnErrorAndChangesNothing(t *testing.T) {
	var c crdt.GCounter
	must(t, c.Increment("A", math.MaxUint64))
	if err := c.Increment("A", 1); !errors.Is(err, crdt.ErrOverflow) {
		t.Errorf("Increment past the largest count: %v", err)
	}
	if got, err := c.Value(); got != math.MaxUint64 || err != nil {
		t.Errorf("Value() = %d, %v after a refused increment", got, err)
	}
	must(t, c.Increment("B", 1))
	if _, err := c.Value(); !errors.Is(err, crdt.ErrOverflow) {
		t.Errorf("Value of counts that overflow together: %v", err)
	}
}

func TestEqualComparesStatesAndNotValues(t *testing.T) {
	if counter(t, "A", 5).Equal(counter(t, "B", 5)) || counter(t, "A", 5, -5).Equal(counter(t, "A")) {
		t.Error("different states with one value are equal")
	}
	if !counter(t, "A", 0).Equal(counter(t, "B")) {
		t.Error("adding zero changed the state")
	}
}

func TestCloneAndMergeShareNoMemory(t *testing.T) {
	source := counter(t, "A", 5, -2)
	clone, merged := source.Clone(), new(crdt.PNCounter)
	merged.Merge(source)
	must(t, source.Add("A", 1))
	must(t, source.Add("A", -1))
	for _, c := range []*crdt.PNCounter{clone, merged} {
		if c.P.Count("A") != 5 || c.N.Count("A") != 2 || c.P.Count("B") != 0 {
			t.Errorf("a copy changed with its source: %v", c)
		}
	}
}

func TestJSONCarriesTheStateExactly(t *testing.T) {
	want := crdt.Join(counter(t, "B", math.MaxInt64, -1), counter(t, `"é"`, math.MinInt64))
	data, err := json.Marshal(want)
	must(t, err)
	got := counter(t, "stale", 1)
	must(t, json.Unmarshal(data, got))
	if !got.Equal(want) {
		t.Errorf("%s decoded as %v", data, got)
	}
	must(t, json.Unmarshal([]byte(`{"p":{"A":0},"n":{}}`), got))
	if !got.Equal(new(crdt.PNCounter)) {
		t.Errorf("a zero count was kept: %v", got)
	}
	if json.Unmarshal([]byte(`{"p":{"A":-1}}`), got) == nil {
		t.Error("a negative count was accepted")
	}
}

func counter(tb testing.TB, replica string, deltas ...int64) *crdt.PNCounter {
	tb.Helper()
	c := new(crdt.PNCounter)
	for _, delta := range deltas {
		must(tb, c.Add(replica, delta))
	}
	return c
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
