package crdt

import (
	"slices"
	"strings"

	"example.com/dsx/pkg/crdt"
)

// replicaList holds the replicas of a run, in the order of a vector's entries.
type replicaList struct {
	names  []string
	byName []int // indices, in name order
}

func newReplicaList(names []string) replicaList {
	byName := make([]int, len(names))
	for place := range byName {
		byName[place] = place
	}
	slices.SortFunc(byName, func(a, b int) int { return strings.Compare(names[a], names[b]) })
	return replicaList{names, byName}
}

// vector lists a count for each replica, reusing counts.
func vector(counts []uint64, replicas replicaList, count func(replica string) uint64) []uint64 {
	counts = counts[:0]
	for _, name := range replicas.names {
		counts = append(counts, count(name))
	}
	return counts
}

// counterVector is vector for c.Count, in one pass and not a search for each replica.
func counterVector(counts []uint64, replicas replicaList, c *crdt.GCounter) []uint64 {
	counts = append(counts[:0], make([]uint64, len(replicas.names))...)
	places := replicas.byName
	for name, count := range c.Counts() {
		for replicas.names[places[0]] != name {
			places = places[1:]
		}
		counts[places[0]], places = count, places[1:]
	}
	return counts
}
