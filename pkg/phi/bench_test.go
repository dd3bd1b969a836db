package phi_test

import (
	"testing"
	"time"

	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/phi"
	"example.com/dsx/pkg/random"
)

var bench = testkit.Sizes{Of: "window", Values: []int{100, 10_000, 100_000}}.Bench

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
