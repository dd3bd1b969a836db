package quorum_test

import (
	"fmt"
	"slices"
	"testing"

	"example.com/dsx/pkg/quorum"
	"example.com/dsx/pkg/random"
)

// bench times what prepare returns, at three sizes.
func bench(b *testing.B, name string, prepare func(n int) func()) {
	b.Helper()
	for _, size := range []int{5, 100, 1000} {
		b.Run(fmt.Sprintf("%s/n=%d", name, size), func(b *testing.B) {
			work := prepare(size)
			b.ReportAllocs()
			for b.Loop() {
				work()
			}
		})
	}
}

func BenchmarkTrial(b *testing.B) {
	for name, network := range map[string]func() quorum.Network{
		"Exponential": func() quorum.Network { return slowWrites },
		"Yammer":      func() quorum.Network { return quorum.Yammer().Network(100) },
	} {
		bench(b, name, func(n int) func() {
			trial, rng := quorum.NewTrial(n, network()), random.New(1)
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
