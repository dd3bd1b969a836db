package crdt_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"

	"example.com/dsx/pkg/crdt"
	"example.com/dsx/pkg/random"
)

// atSizes times each piece of work that prepare names, at each size.
func atSizes(b *testing.B, sizes []int, prepare func(size int) map[string]func()) {
	b.Helper()
	for _, size := range sizes {
		works := prepare(size)
		for _, name := range slices.Sorted(maps.Keys(works)) {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					works[name]()
				}
			})
		}
	}
}

func shuffledNames(count int) (names []string) {
	for _, i := range random.New(1).Perm(count) {
		names = append(names, "n-"+strconv.Itoa(i))
	}
	return names
}

// wholeState is the work that passes over all of a state.
func wholeState[S crdt.State[S]](b *testing.B, state S) map[string]func() {
	b.Helper()
	twin := state.Clone()
	return map[string]func(){
		"Merge": func() { twin.Merge(state) },
		"Clone": func() { state.Clone() },
		"Equal": func() { state.Equal(twin) },
		"JSON": func() {
			data, _ := json.Marshal(state)
			must(b, json.Unmarshal(data, twin))
		},
	}
}

// BenchmarkPNCounter goes by replicas. A PNCounter is two GCounters.
func BenchmarkPNCounter(b *testing.B) {
	atSizes(b, []int{3, 1000, 10_000}, func(size int) map[string]func() {
		c, names := new(crdt.PNCounter), shuffledNames(size)
		for _, name := range names {
			_, _ = c.Add(name, 5), c.Add(name, -2)
		}
		works := wholeState(b, c)
		works["Add"] = func() { _ = c.Add(names[0], 1) }
		works["Value"] = func() { _, _ = c.Value() }
		return works
	})
}

// BenchmarkORSet goes by elements. Fill adds them all to one set, and applies the changes to another.
func BenchmarkORSet(b *testing.B) {
	atSizes(b, []int{10, 10_000, 100_000}, func(size int) map[string]func() {
		var set, follower crdt.ORSet
		names := shuffledNames(size)
		fill := func() {
			set, follower = crdt.ORSet{}, crdt.ORSet{}
			for _, name := range names {
				change, _ := set.Add("A", name)
				follower.Apply(change)
			}
		}
		fill()
		works := wholeState(b, &set)
		works["Fill"] = fill
		works["RemoveAndAdd"] = func() { _, _ = set.Add("A", set.Remove(names[0]).Element) }
		works["Contains"] = func() { set.Contains(names[0]) }
		works["Elements"] = func() { set.Elements() }
		return works
	})
}

func BenchmarkLWWRegister(b *testing.B) {
	var ours, theirs crdt.LWWRegister
	for b.Loop() {
		_, _ = theirs.Set("A", 0, "red")
		ours.Merge(&theirs)
	}
}

// BenchmarkCheck goes by states: Laws tries their cube of cases, and Orders 1,000 orders of them all.
func BenchmarkCheck(b *testing.B) {
	atSizes(b, []int{3, 10, 100}, func(size int) map[string]func() {
		states := make([]*crdt.LWWRegister, size)
		for i := range states {
			states[i] = &crdt.LWWRegister{Write: crdt.Write{Time: uint64(i + 1)}}
		}
		return map[string]func(){
			"Laws": func() { _, _ = crdt.CheckLaws(b.Context(), states) },
			"Orders": func() {
				_, _ = crdt.CheckOrders(b.Context(), states, crdt.RandomOrders(random.New(1), size, 1, 1000), states[size-1])
			},
		}
	})
}
