package quorum_test

import (
	"slices"
	"testing"
	"time"

	"example.com/dsx/pkg/quorum"
	"example.com/dsx/pkg/random"
)

func TestOneReplicaRepeatsTheMeasuredRoundTripsInEveryBlock(t *testing.T) {
	trips := []time.Duration{2 * ms, 4 * ms, 6 * ms, 8 * ms, 500 * ms}
	trial, rng := newTrial(t, 1, quorum.Measured(trips).Network(len(trips))), random.New(1)
	for range 20 {
		var writes, reads []time.Duration
		for range trips {
			trial.Run(rng)
			writes, reads = append(writes, trial.WriteLatency(1)), append(reads, trial.ReadLatency(1))
		}
		slices.Sort(writes)
		slices.Sort(reads)
		if !slices.Equal(writes, trips) || !slices.Equal(reads, trips) {
			t.Fatalf("writes took %v and reads %v", writes, reads)
		}
	}
}
