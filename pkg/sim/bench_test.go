package sim_test

import (
	"fmt"
	"testing"

	"example.com/dsx/pkg/sim"
)

// atSizes times one piece of work on chattering nodes, each with a timer set and about eight messages in flight.
func atSizes(b *testing.B, prepare func(s *sim.Sim[int]) (work func() error)) {
	b.Helper()
	for _, nodes := range []int{5, 1000, 10_000} {
		b.Run(fmt.Sprint("nodes=", nodes), func(b *testing.B) {
			s := chat(b, rough, nodes, chatter{})
			must(b, s.Run(b.Context(), 40*ms, nil))
			work := prepare(s)
			b.ReportAllocs()
			for b.Loop() {
				if err := work(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkStep(b *testing.B) {
	atSizes(b, func(s *sim.Sim[int]) func() error {
		return func() error {
			step, _ := s.Next()
			return s.Apply(step)
		}
	})
}

func BenchmarkTracedStep(b *testing.B) {
	atSizes(b, func(s *sim.Sim[int]) func() error {
		var trace sim.Trace[int]
		s.Record(&trace)
		return func() error {
			trace = trace[:0]
			return s.Run(b.Context(), sim.Forever, func(sim.Step) bool { return false })
		}
	})
}

func BenchmarkInFlight(b *testing.B) {
	atSizes(b, func(s *sim.Sim[int]) func() error {
		return func() error {
			s.InFlight()
			return nil
		}
	})
}

func BenchmarkResetAndStart(b *testing.B) {
	atSizes(b, func(s *sim.Sim[int]) func() error {
		return func() error {
			s.Reset(1)
			return s.Run(b.Context(), 0, nil)
		}
	})
}
