package quorum

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
)

// Zones is the number of replicas in each zone: a group that can fail as one.
// Its methods assume that each zone has a replica.
type Zones []int

// Need is what an operation waits for: at least Total replicas, and at least
// InZone[z] of zone z. InZone may be shorter than the zones, or nil.
type Need struct {
	Total  int
	InZone []int
}

func (n Need) in(zone int) int {
	if zone < len(n.InZone) {
		return n.InZone[zone]
	}
	return 0
}

// Size is the fewest replicas that meet the need.
func (n Need) Size() int { return max(n.Total, Zones(n.InZone).N()) }

// N is the number of replicas in all.
func (z Zones) N() (n int) {
	for _, replicas := range z {
		n += replicas
	}
	return n
}

// Tolerance is how many replicas may be down, whichever they are, with the need
// still met. It is negative if even all of them do not meet it.
func (z Zones) Tolerance(need Need) int {
	spare := z.N() - need.Total
	for zone, replicas := range z {
		if need.in(zone) > 0 {
			spare = min(spare, replicas-need.in(zone))
		}
	}
	return spare
}

// ToleranceWithout is the Tolerance that is left once a zone, counted from 0, is lost:
// 0 if the need survives that zone, and 1 if it survives any other replica as well.
func (z Zones) ToleranceWithout(zone int, need Need) int {
	left := slices.Clone(z)
	left[zone] = 0
	return left.Tolerance(need)
}

// Overlap reports whether any replicas that meet one need share one with any that meet the other.
func (z Zones) Overlap(a, b Need) bool {
	for zone, replicas := range z {
		if a.in(zone)+b.in(zone) > replicas {
			return true
		}
	}
	// No zone forces an overlap, so the quorums can be disjoint unless their sizes add up to more than N.
	return a.Size()+b.Size() > z.N()
}

// Availability returns the exact chance that the need is met, if each zone is down with probability
// zoneDown, and each replica of a zone that is up is down with probability nodeDown, all independently.
func (z Zones) Availability(need Need, nodeDown, zoneDown float64) (Availability, error) {
	if err := cmp.Or(checkChance(nodeDown), checkChance(zoneDown)); err != nil {
		return Availability{}, err
	}
	if len(z) == 0 || slices.Min(z) < 1 {
		return Availability{}, fmt.Errorf("quorum: the zones are %v; there must be at least one, and a replica in each", []int(z))
	}
	// enough[k] is the chance that the zones so far meet their own needs with k replicas up.
	// Only positive terms are added, so nothing cancels.
	enough, failed := []*big.Float{bigFloat(1)}, bigFloat(0)
	for zone, replicas := range z {
		up := upInZone(replicas, nodeDown, zoneDown)
		short := up[:min(need.in(zone), len(up))]
		failed.Add(failed, new(big.Float).Mul(sumOf(enough), sumOf(short)))
		for _, chance := range short {
			chance.SetInt64(0)
		}
		enough = convolve(enough, up)
	}
	failed.Add(failed, sumOf(enough[:min(max(need.Total, 0), len(enough))]))
	return fromUnavailability(failed), nil
}

// upInZone returns the chance of each number of a zone's replicas being up.
func upInZone(replicas int, nodeDown, zoneDown float64) []*big.Float {
	rest := func(p float64) *big.Float { return new(big.Float).Sub(bigFloat(1), bigFloat(p)) }
	up, node := []*big.Float{rest(zoneDown)}, []*big.Float{bigFloat(nodeDown), rest(nodeDown)}
	for range replicas {
		up = convolve(up, node)
	}
	up[0].Add(up[0], bigFloat(zoneDown))
	return up
}

// convolve returns the distribution of the sum of two independent counts.
func convolve(a, b []*big.Float) []*big.Float {
	sums := make([]*big.Float, len(a)+len(b)-1)
	for k := range sums {
		sums[k] = bigFloat(0)
	}
	var term big.Float
	for i, p := range a {
		for j, q := range b {
			sums[i+j].Add(sums[i+j], term.Mul(p, q))
		}
	}
	return sums
}

func sumOf(chances []*big.Float) *big.Float {
	sum := bigFloat(0)
	for _, chance := range chances {
		sum.Add(sum, chance)
	}
	return sum
}
