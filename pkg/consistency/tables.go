package consistency

import "slices"

// This file holds the tables that stand in for maps and slices of slices, which on
// millions of operations would take most of the time and the memory.

// groups sorts the numbers from 0 into numbered groups, each ascending.
type groups struct{ starts, members []int32 }

// fill puts each number into the one of count groups that groupOf gives, or into none for noNode. It reuses g's memory.
func (g *groups) fill(groupOf []int32, count int32) {
	// A group is counted two places on, and filled from one place on, which leaves its start in its own place.
	starts := zeroed(g.starts, int(count)+2)
	for _, group := range groupOf {
		starts[group+2]++
	}
	starts[1] = 0
	for group := range count {
		starts[group+2] += starts[group+1]
	}
	members := zeroed(g.members, int(starts[count+1]))
	for i, group := range groupOf {
		if group != noNode {
			members[starts[group+1]] = int32(i)
			starts[group+1]++
		}
	}
	g.starts, g.members = starts[:count+1], members
}

// groupBy is fill for the first n numbers.
func groupBy(n int, count int32, groupOf func(int32) int32) (g groups) {
	each := make([]int32, n)
	for i := range each {
		each[i] = groupOf(int32(i))
	}
	g.fill(each, count)
	return g
}

func (g groups) count() int32 { return int32(len(g.starts) - 1) }

func (g groups) of(group int32) []int32 { return g.members[g.starts[group]:g.starts[group+1]] }

type keyedValue struct {
	key   int32
	value Value
}

// valueTable gives a number to some values of some keys. A value seldom belongs to
// two keys in a history that has many values, so its first key needs no hashing.
type valueTable struct {
	size  int // of first, once it is needed
	first []keyedNumber
	rest  map[keyedValue]int32
}

type keyedNumber struct{ keyPlusOne, number int32 }

func newValueTable(h *History) valueTable { return valueTable{size: len(h.Ops) + 1} }

func (t *valueTable) get(key int32, value Value) (number int32, found bool) {
	if int(value) < len(t.first) && t.first[value].keyPlusOne == key+1 {
		return t.first[value].number, true
	}
	number, found = t.rest[keyedValue{key, value}]
	return number, found
}

func (t *valueTable) set(key int32, value Value, number int32) {
	if t.first == nil {
		t.first, t.rest = make([]keyedNumber, t.size), map[keyedValue]int32{}
	}
	if int(value) < len(t.first) && (t.first[value].keyPlusOne == 0 || t.first[value].keyPlusOne == key+1) {
		t.first[value] = keyedNumber{key + 1, number}
	} else {
		t.rest[keyedValue{key, value}] = number
	}
}

// zeroed returns n zero elements, in buffer if they fit.
func zeroed[T any](buffer []T, n int) []T {
	if cap(buffer) < n {
		return make([]T, n)
	}
	clear(buffer[:n])
	return buffer[:n]
}

// withMember adds n to an ascending set.
func withMember(set []int, n int) []int {
	if at, found := slices.BinarySearch(set, n); !found {
		return slices.Insert(set, at, n)
	}
	return set
}
