package crdt

import (
	"slices"
	"strconv"
	"testing"

	"example.com/dsx/pkg/random"
)

func TestBlocksAgreeWithOneSortedList(t *testing.T) {
	var list tagList
	var plain []Tagged
	rng, most := random.New(1), 0
	for step := range 12_000 {
		tagged := Tagged{strconv.Itoa(rng.IntN(400)), Dot{"A", 1 + rng.Uint64N(5)}}
		if step >= 4000 && len(plain) > 0 && rng.IntN(4) > 0 { // from here on it empties
			tagged = plain[rng.IntN(len(plain))]
		}
		if at, found := slices.BinarySearchFunc(plain, tagged, Tagged.Compare); found {
			list.insert(tagged) // which does nothing
			list.delete(tagged)
			plain = slices.Delete(plain, at, at+1)
		} else {
			list.delete(tagged) // likewise
			list.insert(tagged)
			plain = slices.Insert(plain, at, tagged)
		}
		at, _ := slices.BinarySearchFunc(plain, Tagged{Element: tagged.Element}, Tagged.Compare)
		if got, found := list.first(tagged.Element); found != (at < len(plain) && plain[at].Element == tagged.Element) || found && got != plain[at] {
			t.Fatalf("step %d: the first dot of %s is %v, %v", step, tagged.Element, got, found)
		}
		if most = max(most, len(list)); step%50 == 0 && (!slices.Equal(slices.Collect(list.all), plain) || !list.equal(listOf(plain))) {
			t.Fatalf("step %d: %v, want %v", step, list, plain)
		}
	}
	if longer := listOf(append(plain, Tagged{Element: "z"})); list.equal(longer) || longer.equal(list) {
		t.Error("a list equals a longer one")
	}
	if most < 4 || len(list) > 2 {
		t.Errorf("there were at most %d blocks, and %d in the end", most, len(list))
	}
}
