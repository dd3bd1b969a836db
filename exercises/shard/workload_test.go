package shard

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/dsx/internal/format/keylist"
	"example.com/dsx/internal/testkit"
)

func TestDealtRequestsHaveTheMeanAndSpreadOfIndependentOnes(t *testing.T) {
	const requests, runs = 5, 20_000
	chances := []float64{0.5, 0, 0.2, 0.3}
	sums, squares := make([]float64, len(chances)), make([]float64, len(chances))
	for seed := range uint64(runs) {
		counts := make([]int, len(chances))
		deal(counts, requests, chances, seed)
		for key, count := range counts {
			sums[key] += float64(count)
			squares[key] += float64(count * count)
		}
	}
	for key, p := range chances {
		mean := sums[key] / runs
		near(t, "mean", mean, requests*p, 0.03)
		near(t, "variance", squares[key]/runs-mean*mean, requests*p*(1-p), 0.05)
	}
}

func TestAKeyKeepsItsNumberAsTheSetGrows(t *testing.T) {
	set := newKeySet()
	for range 2 {
		for i := range 10_000 {
			key := fmt.Sprintf("%050d", i)
			batch := keylist.Batch[[]uint32]{Keys: [][]byte{[]byte(key)}}
			set.hash(&batch)
			if id := set.appendIDs(nil, batch.Keys, batch.Result)[0]; int(id) != i || set.keys[id] != key {
				t.Fatalf("key %d has the number %d", i, id)
			}
		}
	}
}

func TestKeysAreSortedInByteOrder(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfNDistinct(rapid.StringMatching(`(user:)?0{0,12}[01é]{1,3}`), 1, 30, rapid.ID).Draw(t, "keys")
		sorted, rank := sortKeys(keys)
		if want := slices.Sorted(slices.Values(keys)); !slices.Equal(sorted, want) {
			t.Fatalf("got %q, want %q", sorted, want)
		}
		for id, key := range keys {
			if sorted[rank[id]] != key {
				t.Fatalf("%q is not at %d", key, rank[id])
			}
		}
	})
}
