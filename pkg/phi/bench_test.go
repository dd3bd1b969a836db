package phi_test

import (
	"fmt"
	"testing"
	"time"

	"example.com/dsx/pkg/phi"
	"example.com/dsx/pkg/random"
)

// bench times what prepare returns, at three sizes.
func bench(b *testing.B, name string, prepare func(window int) func()) {
	b.Helper()
	for _, size := range []int{100, 10_000, 100_000} {
		b.Run(fmt.Sprintf("%s/window=%d", name, size), func(b *testing.B) {
			work := prepare(size)
			b.ReportAllocs()
			for b.Loop() {
				work()
			}
		})
	}
}

var modelNames = []string{phi.Normal: "normal", phi.Akka: "akka", phi.Cassandra: "cassandra"}

func mustNew(model, window int) *phi.Detector {
	detector, err := phi.New(phi.Config{Model: phi.Model(model), Window: window})
	if err != nil {
		panic(err)
	}
	return detector
}

func BenchmarkNew(b *testing.B) {
	for model, name := range modelNames {
		bench(b, name, func(window int) func() { return func() { mustNew(model, window) } })
	}
}

func BenchmarkHeartbeatAndPhi(b *testing.B) {
	for model, name := range modelNames {
		bench(b, name, func(window int) func() {
			detector, rng, now := mustNew(model, window), random.New(1), time.Duration(0)
			return func() {
				now += 900*ms + time.Duration(rng.Int64N(int64(200*ms)))
				detector.Heartbeat(now)
				detector.Phi(now + 1100*ms)
			}
		})
	}
}
