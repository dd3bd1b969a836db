package consistency_test

import (
	"fmt"
	"testing"

	"example.com/dsx/internal/testkit/histories"
	c "example.com/dsx/pkg/consistency"
	"example.com/dsx/pkg/random"
)

// atThreeSizes gives the time per operation of the history, and the verdict that work returns.
func atThreeSizes(b *testing.B, name string, generate func(ops int) *c.History, work func(*c.History) (c.Result, error)) {
	b.Helper()
	for _, ops := range []int{1000, 100_000, 1_000_000} {
		b.Run(fmt.Sprintf("%s/%d", name, ops), func(b *testing.B) {
			h := generate(ops)
			b.ReportAllocs()
			var result c.Result
			for b.Loop() {
				var err error
				if result, err = work(h); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*ops), "ns/operation")
			b.ReportMetric(float64(result.Steps)/float64(ops), "steps/operation-"+result.Verdict.String())
		})
	}
}

func BenchmarkLinearizable(b *testing.B) {
	check := func(h *c.History) (c.Result, error) {
		return c.Check(b.Context(), h, c.Linearizable, c.Options{Explain: true})
	}
	for _, bench := range []struct {
		name string
		histories.Workload
	}{
		{"unique", histories.Workload{Clients: 50, Kinds: readWrite, Crashes: 0.01}},
		{"unique-cas", histories.Workload{Clients: 50, Kinds: readWriteCAS, Crashes: 0.01}},
		{"append", histories.Workload{Clients: 50, Kinds: getPutAppend, Crashes: 0.01}},
		{"five-values", histories.Workload{Clients: 10, Kinds: readWriteCAS, Values: 5, Crashes: 0.01}},
		{"five-values-crowd", histories.Workload{Clients: 50, Kinds: readWriteCAS, Values: 5}},
	} {
		intact := func(ops int) *c.History {
			bench.Ops, bench.Keys, bench.Span = ops, 1, 100
			return bench.Generate(random.New(6))
		}
		atThreeSizes(b, bench.name, intact, check)
		if bench.Values == 0 {
			atThreeSizes(b, bench.name+"-stale", func(ops int) *c.History { h := intact(ops); makeStale(h); return h }, check)
		}
	}
}

func BenchmarkLevels(b *testing.B) {
	options := c.Options{Explain: true, Order: true}
	for _, sticky := range []bool{true, false} {
		name, generate := map[bool]string{true: "sticky/", false: "roaming/"}[sticky], func(ops int) *c.History {
			return c.LaggingStore{Ops: ops, Clients: 50, Keys: 100, Lag: 100, Sticky: sticky, Crashes: 0.01, Renumber: true}.Generate(random.New(6))
		}
		for _, level := range c.Levels() {
			atThreeSizes(b, name+level.String(), generate, func(h *c.History) (c.Result, error) { return c.Check(b.Context(), h, level, options) })
		}
		atThreeSizes(b, name+"Validate", generate, func(h *c.History) (c.Result, error) { return c.Result{}, h.Validate() })
		atThreeSizes(b, name+"CheckAll", generate, func(h *c.History) (c.Result, error) {
			results, err := c.CheckAll(b.Context(), h, options)
			if err != nil {
				return c.Result{}, err
			}
			return results[c.Sequential], nil
		})
	}
}
