package ring

import "math"

// The formulas here assume an ideal hash, distinct keys and a valid list of nodes.

// Deviation returns the root mean square, over the nodes, of the difference
// between a node's load and its fair share by weight. With equal weights that is
// the standard deviation of the loads, dividing by N.
func Deviation(nodes []Node, loads []int64) float64 {
	var keys int64
	for _, load := range loads {
		keys += load
	}
	weight := float64(TotalWeight(nodes))
	sum := 0.0
	for i, node := range nodes {
		excess := float64(loads[i]) - float64(keys)*float64(node.Weight)/weight
		sum += float64(excess * excess)
	}
	return math.Sqrt(sum / float64(len(nodes)))
}

// ExpectedModuloDeviation returns the root mean square of [Deviation] over all
// sets of that many keys. Each load is binomial.
func ExpectedModuloDeviation(nodes []Node, keys int64) float64 {
	weight := float64(TotalWeight(nodes))
	sum := 0.0
	for _, node := range nodes {
		share := float64(node.Weight) / weight
		sum += float64(share * (1 - share))
	}
	return math.Sqrt(float64(keys) * sum / float64(len(nodes)))
}

// ExpectedRingDeviation returns the root mean square of [Deviation] over all
// rings and sets of that many keys. A node's share of a ring is beta distributed,
// so its load is beta-binomial. Single rings vary widely around this figure.
func ExpectedRingDeviation(nodes []Node, virtualNodes int, keys int64) float64 {
	points := float64(float64(TotalWeight(nodes)) * float64(virtualNodes))
	return ExpectedModuloDeviation(nodes, keys) * math.Sqrt((points+float64(keys))/(points+1))
}

// ExpectedRingMoves returns the fraction of keys that change owner when one ring
// replaces another: 1/N when one of N equal nodes leaves, 1/(N+1) when one joins.
func ExpectedRingMoves(before, after []Node) float64 {
	// Of all the points on either ring, the first one after a key must be on both
	// for the key to stay, or else each ring's first must have the same node.
	weightAfter := make(map[string]int, len(after))
	for _, node := range after {
		weightAfter[node.Name] = node.Weight
	}
	common := 0
	for _, node := range before {
		common += min(node.Weight, weightAfter[node.Name])
	}
	totalBefore, totalAfter := TotalWeight(before), TotalWeight(after)
	stay := float64(common)
	for _, node := range before {
		shared := min(node.Weight, weightAfter[node.Name])
		lost, gained := node.Weight-shared, weightAfter[node.Name]-shared
		stay += float64(lost) * float64(shared) / float64(totalAfter)
		stay += float64(gained) * float64(shared) / float64(totalBefore)
	}
	return 1 - stay/float64(totalBefore+totalAfter-common)
}

// ExpectedModuloMoves returns the fraction of keys that change owner when
// [Modulo] goes from one list to another: 1 - gcd(N,M)/max(N,M) when N equal
// nodes become M by a change at the end of the list.
func ExpectedModuloMoves(before, after []Node) float64 {
	// By the Chinese remainder theorem, a key's slots in the two lists are any pair
	// that agrees modulo the gcd of their lengths, all lcm pairs being equally likely.
	n, m := TotalWeight(before), TotalWeight(after)
	if n < 1 || m < 1 {
		return math.NaN()
	}
	divisor := gcd(n, m)
	type class struct {
		name      string
		remainder int
	}
	count := func(nodes []Node) map[class]int64 {
		slots, slot := map[class]int64{}, 0
		for _, node := range nodes {
			for range node.Weight {
				slots[class{node.Name, slot % divisor}]++
				slot++
			}
		}
		return slots
	}
	var staying int64
	slotsAfter := count(after)
	for c, slots := range count(before) {
		staying += slots * slotsAfter[c]
	}
	return 1 - float64(staying)/(float64(n/divisor)*float64(m))
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
