package quorum_test

import (
	"slices"
	"testing"

	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/quorum"
	"example.com/dsx/pkg/random"
)

var bench = testkit.Sizes{Of: "n", Values: []int{5, 100, 1000}}.Bench

func BenchmarkTrial(b *testing.B) {
	for name, network := range map[string]func() quorum.Network{
		"Exponential": func() quorum.Network { return slowWrites },
		"Yammer":      func() quorum.Network { return quorum.Yammer().Network(100) },
	} {
		bench(b, name, func(n int) func() {
			trial, rng := newTrial(b, n, network()), random.New(1)
			return func() { trial.Run(rng) }
		})
	}
}

func BenchmarkExact(b *testing.B) {
	bench(b, "Availabilities", func(n int) func() { return func() { _, _ = quorum.Availabilities(n, 0.01) } })
	bench(b, "Zones", func(n int) func() {
		zones := quorum.Zones(slices.Repeat([]int{n / 5}, 5))
		return func() { _, _ = zones.Availability(zones.Need(quorum.EachQuorum, 0), 0.01, 0.001) }
	})
	bench(b, "Overlapping", func(n int) func() {
		return func() {
			for c := range quorum.Overlapping(n) {
				c.Labels()
			}
		}
	})
}
