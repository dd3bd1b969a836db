package ring

import (
	"slices"
	"sync"
)

// stretch is how many points a walk can pass over at once.
const stretch = 128

// walker goes round a ring for a key's replicas. A light node among heavy ones has its points far apart,
// so the walk passes over each stretch that holds only nodes that it has met.
type walker struct {
	points []point
	nodes  int // each has a point, so one lap at most finds them
	// metFrom has, for each stretch, the latest start from which a walk meets all its nodes before reaching it.
	// A negative one lies in the lap before. Only replicas need it, so it is worked out on first use.
	metFrom func() []int32
}

func newWalker(points []point, nodes int) walker {
	return walker{points: points, nodes: nodes, metFrom: sync.OnceValue(func() []int32 {
		latest := make([]int32, nodes)
		for at, p := range points {
			latest[p.node()] = int32(at - len(points))
		}
		metFrom, at := make([]int32, 0, len(points)/stretch+1), int32(0)
		for some := range slices.Chunk(points, stretch) {
			from := at
			for _, p := range some {
				from, latest[p.node()] = min(from, latest[p.node()]), at
				at++
			}
			metFrom = append(metFrom, from)
		}
		return metFrom
	})}
}

// appendDistinct appends the first n distinct nodes from the point at start.
func (w *walker) appendDistinct(indices []int, start, n int) []int {
	var onStack [1024 / 64]uint64
	taken := onStack[:]
	if words := (w.nodes + 63) / 64; words > len(taken) {
		taken = make([]uint64, words)
	}
	for at, missing := start, min(n, w.nodes); missing > 0; at++ {
		if at%stretch == 0 && at != start {
			for metFrom := w.metFrom(); at < len(w.points) && int(metFrom[at/stretch]) >= start; {
				at += stretch
			}
		}
		if at >= len(w.points) {
			at, start = 0, start-len(w.points)
		}
		node := w.points[at].node()
		if bit := uint64(1) << (node % 64); taken[node/64]&bit == 0 {
			taken[node/64] |= bit
			indices = append(indices, node)
			missing--
		}
	}
	return indices
}
