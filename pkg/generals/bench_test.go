package generals_test

import (
	"fmt"
	"testing"

	"example.com/dsx/pkg/generals"
	"example.com/dsx/pkg/sim"
)

func BenchmarkDecide(b *testing.B) {
	for _, c := range []struct {
		protocol generals.Protocol
		generals int
	}{
		{generals.Oral{Traitors: 1}, 4}, {generals.Oral{Traitors: 4}, 13}, {generals.Oral{Traitors: 5}, 16},
		{generals.Relay{Relayers: 3}, 4}, {generals.Relay{Relayers: 299}, 300}, {generals.Relay{Relayers: 999}, 1000},
	} {
		b.Run(fmt.Sprintf("%T/%d", c.protocol, c.generals), func(b *testing.B) {
			messages := 0
			for b.Loop() {
				generals.Agreed(c.protocol.Decide(c.generals, generals.Attack, func(_, _ int, order generals.Order) generals.Delivery {
					messages++
					return generals.Delivery{Order: order}
				}))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(messages), "ns/message")
		})
	}
}

func BenchmarkTwoGenerals(b *testing.B) {
	for _, messages := range []int{5, 10_000, 100_000} {
		b.Run(fmt.Sprint(messages), func(b *testing.B) {
			plan := generals.Plan{Messages: messages, Acknowledge: true}
			pair, err := generals.NewCluster(2, plan)
			if err != nil {
				b.Fatal(err)
			}
			simulator, err := sim.New(sim.Config{}, pair)
			for err == nil && b.Loop() {
				simulator.Reset(1)
				err = simulator.Run(b.Context(), sim.Forever, nil)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*messages), "ns/message")
		})
	}
}
