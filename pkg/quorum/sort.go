package quorum

import (
	"cmp"
	"math"
	"slices"
)

// maxInsertion is the most answers for which insertion sort is the fastest.
const maxInsertion = 16

// sorter is a stable bucket sort of answers by arrival time. Comparing random times mispredicts every
// other branch, so with slices.SortFunc a simulation of 1,000 replicas takes twice as long (BenchmarkSort).
type sorter struct {
	scratch []answer
	ends    []int // of each bucket
}

func newSorter(n int) sorter { return sorter{scratch: make([]answer, n), ends: make([]int, 2*n)} }

func (s sorter) sort(answers []answer) {
	if len(answers) <= maxInsertion {
		insertionSort(answers)
		return
	}
	low, high := uint64(math.MaxUint32), uint64(0)
	for _, a := range answers {
		low, high = min(low, a.scale()), max(high, a.scale())
	}
	slope := uint64(len(s.ends)) << 32 / (high - low + 1)
	bucket := func(a answer) uint64 { return (a.scale() - low) * slope >> 32 }

	clear(s.ends)
	for _, a := range answers {
		s.ends[bucket(a)]++
	}
	start, fullest := 0, 0
	for i, count := range s.ends {
		s.ends[i], start, fullest = start, start+count, max(fullest, count)
	}
	copy(s.scratch, answers)
	for _, a := range s.scratch {
		end := &s.ends[bucket(a)]
		answers[*end] = a
		*end++
	}
	if fullest <= 4*maxInsertion {
		insertionSort(answers)
	} else {
		slices.SortFunc(answers, byArrival)
	}
}

func byArrival(a, b answer) int { return cmp.Or(cmp.Compare(a.at, b.at), a.replica-b.replica) }

// scale grows about as the logarithm of the time, so that a long tail does not crowd the rest into one bucket.
func (a answer) scale() uint64 { return uint64(math.Float32bits(float32(max(a.at, 1)))) }

func insertionSort(answers []answer) {
	for i, a := range answers {
		for ; i > 0 && answers[i-1].at > a.at; i-- {
			answers[i] = answers[i-1]
		}
		answers[i] = a
	}
}
