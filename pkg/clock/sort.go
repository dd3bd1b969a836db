package clock

import "slices"

// sortByLamport orders the events by Lamport time, then by process. It is a counting sort, because
// with slices.SortFunc a large trace takes a fifth longer to analyse (BenchmarkSortByLamport).
func (x *Execution) sortByLamport() {
	if x.Len() == 0 {
		return
	}
	next := make([]int32, slices.Max(x.lamport)+2)
	for _, time := range x.lamport {
		next[time+1]++
	}
	for time := 1; time < len(next); time++ {
		next[time] += next[time-1]
	}
	x.order = make([]point, x.Len())
	for p := range x.processes {
		for i, time := range x.lamport[x.first[p]:x.first[p+1]] {
			x.order[next[time]] = Event{p, i + 1}.point()
			next[time]++
		}
	}
}
