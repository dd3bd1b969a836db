package ring

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"example.com/dsx/internal/stats"
	"example.com/dsx/internal/trials"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/ring"
)

var sweptVirtualNodes = []int{1, 10, 50, 150, 500, 1000}

const (
	// maxSweptPoints is the most points that a ring of the sweep may have, unless the user asked for that ring.
	maxSweptPoints = 500_000
	// Each row samples as many other rings as fit in pointsPerRow points, within bounds.
	pointsPerRow       = 100_000
	minRings, maxRings = 5, 200
)

// Balance is how evenly rings with one number of virtual nodes spread the keys.
type Balance struct {
	VirtualNodes int
	// Deviation and Busiest are measured on the run's own servers and keys.
	Deviation, Busiest float64
	// Rings vary by chance, so Typical is the root mean square deviation over
	// that many Rings with other servers' names. Margin is its 95% margin.
	Typical, Margin float64
	Rings           int
	// Expected is the formula's value for Typical.
	Expected float64
}

// sweep counts the run's keys on rings with other numbers of virtual nodes.
type sweep struct {
	servers []ring.Node
	tallies map[int]*tally // by virtual nodes
	own     *tally         // counted elsewhere
}

func newSweep(servers []ring.Node, ownVirtualNodes int, own *tally) (*sweep, error) {
	s := &sweep{servers: servers, tallies: map[int]*tally{ownVirtualNodes: own}, own: own}
	for _, virtualNodes := range sweptVirtualNodes {
		if virtualNodes == ownVirtualNodes || ring.TotalWeight(servers) > maxSweptPoints/virtualNodes {
			continue
		}
		placement, err := ring.New(ring.Config{Nodes: servers, Hash: ring.MD5, VirtualNodes: virtualNodes})
		if err != nil {
			return nil, err
		}
		s.tallies[virtualNodes] = newTally(placement)
	}
	return s, nil
}

func (s *sweep) count(positions []uint32) {
	for _, t := range s.tallies {
		if t != s.own {
			t.count(positions)
		}
	}
}

func (s *sweep) balance(ctx context.Context, keys int64, seed uint64) ([]Balance, error) {
	var rows []Balance
	for _, virtualNodes := range slices.Sorted(maps.Keys(s.tallies)) {
		squares, err := sampleRings(ctx, s.servers, virtualNodes, keys, seed)
		if err != nil {
			return nil, err
		}
		loads := s.tallies[virtualNodes].loads
		row := Balance{
			VirtualNodes: virtualNodes,
			Deviation:    ring.Deviation(s.servers, loads),
			Busiest:      busiest(s.servers, loads, keys),
			Typical:      math.Sqrt(squares.Value()),
			Rings:        squares.Count(),
			Expected:     ring.ExpectedRingDeviation(s.servers, virtualNodes, keys),
		}
		if row.Typical > 0 {
			row.Margin = squares.Margin() / (2 * row.Typical) // the slope of the square root
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// sampleRings averages the squared deviation over rings whose servers have the
// same weights and random names.
func sampleRings(ctx context.Context, servers []ring.Node, virtualNodes int, keys int64, seed uint64) (stats.Mean, error) {
	rings := min(max(pointsPerRow/(ring.TotalWeight(servers)*virtualNodes), minRings), maxRings)
	hash := ring.MD5
	if ring.TotalWeight(servers)*virtualNodes > maxSweptPoints {
		hash = ring.XXHash // spreads random names just as evenly, and hashing is most of the work
	}
	var squares stats.Mean
	err := trials.Run(ctx, rings, 1, func(trial trials.Batch) (float64, error) {
		renamed := slices.Clone(servers)
		for i := range renamed {
			renamed[i].Name = fmt.Sprintf("%x", random.Derive(seed, nameStream, uint64(virtualNodes), uint64(trial.From), uint64(i)))
		}
		placement, err := ring.New(ring.Config{Nodes: renamed, Hash: hash, VirtualNodes: virtualNodes})
		if err != nil {
			return 0, err
		}
		return meanSquaredDeviation(renamed, placement.Shares(), float64(keys)), nil
	}, func(square float64) error {
		squares.Add(square)
		return nil
	})
	return squares, err
}

// meanSquaredDeviation averages over all sets of keys without placing any: given
// its share of the ring, a server's load is binomial.
func meanSquaredDeviation(servers []ring.Node, shares []float64, keys float64) float64 {
	weight := float64(ring.TotalWeight(servers))
	sum := 0.0
	for i, share := range shares {
		bias := keys * (share - float64(servers[i].Weight)/weight)
		sum += float64(bias*bias) + float64(keys*share*(1-share))
	}
	return sum / float64(len(servers))
}

// busiest returns the highest ratio of a server's load to its fair share.
func busiest(servers []ring.Node, loads []int64, keys int64) float64 {
	perWeight := 0.0
	for i, server := range servers {
		perWeight = max(perWeight, float64(loads[i])/float64(server.Weight))
	}
	return perWeight * float64(ring.TotalWeight(servers)) / float64(keys)
}
