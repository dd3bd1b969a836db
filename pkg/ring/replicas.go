package ring

import (
	"slices"
	"sync"
)

// Replicas returns the first n distinct nodes at or after key, the owner first.
// If the ring has fewer, it returns them all.
func (r *Ring) Replicas(key string, n int) []string {
	n = max(0, min(n, len(r.nodes)))
	return r.AppendReplicas(make([]string, 0, n), key, n)
}

// AppendReplicas appends to names what Replicas returns. For up to 16 replicas
// among up to 1,024 nodes it allocates only to grow names, and once for the whole ring.
func (r *Ring) AppendReplicas(names []string, key string, n int) []string {
	var onStack [16]int
	for _, node := range r.LocateReplicas(onStack[:0], bytesOf(key), n) {
		names = append(names, r.nodes[node].Name)
	}
	return names
}

// blockSize is how many points a walk can skip at once.
const blockSize = 128

// walker goes round a ring for a key's replicas. The points of a light node among heavy ones are far
// apart, so the walk skips each block of points that holds only nodes that it has already seen.
type walker struct {
	points []point
	nodes  int // each has a point, so one lap at most finds them
	// skipFrom has, for each block, the latest start from which a walk sees all its nodes before reaching it.
	// A negative one lies in the lap before. Only replicas need it, so it is worked out on first use.
	skipFrom func() []int32
}

func newWalker(points []point, nodes int) walker {
	return walker{points: points, nodes: nodes, skipFrom: sync.OnceValue(func() []int32 {
		latest := make([]int32, nodes)
		for at, p := range points {
			latest[p.node] = int32(at - len(points))
		}
		skipFrom, at := make([]int32, 0, len(points)/blockSize+1), int32(0)
		for block := range slices.Chunk(points, blockSize) {
			from := at
			for _, p := range block {
				from, latest[p.node] = min(from, latest[p.node]), at
				at++
			}
			skipFrom = append(skipFrom, from)
		}
		return skipFrom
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
		if at%blockSize == 0 && at != start {
			for skipFrom := w.skipFrom(); at < len(w.points) && int(skipFrom[at/blockSize]) >= start; {
				at += blockSize
			}
		}
		if at >= len(w.points) {
			at, start = 0, start-len(w.points)
		}
		node := int(w.points[at].node)
		if bit := uint64(1) << (node % 64); taken[node/64]&bit == 0 {
			taken[node/64] |= bit
			indices = append(indices, node)
			missing--
		}
	}
	return indices
}
