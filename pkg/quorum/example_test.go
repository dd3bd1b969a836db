package quorum_test

import (
	"fmt"
	"time"

	"example.com/dsx/pkg/quorum"
	"example.com/dsx/pkg/random"
)

func Example() {
	for c := range quorum.Overlapping(3) {
		if c.Minimal() {
			fmt.Printf("W=%d R=%d %v\n", c.W, c.R, c.Labels())
		}
	}
	// Output:
	// W=1 R=3 [read-heavy]
	// W=2 R=2 [write-heavy read-heavy balanced]
	// W=3 R=1 [write-heavy]
}

func ExampleAvailabilityOf() {
	majority, err := quorum.AvailabilityOf(2, 3, 0.01)
	if err != nil {
		panic(err)
	}
	fmt.Printf("down %.6f of the time: %.1f nines\n", majority.Unavailability, majority.Nines)
	// Output: down 0.000298 of the time: 3.5 nines
}

func ExampleTrial() {
	const ms = time.Millisecond
	network := quorum.Exponential(quorum.Delays{Write: 10 * ms, Ack: ms, Read: ms, Response: ms})
	trial, err := quorum.NewTrial(quorum.TrialConfig{N: 3, Network: network})
	if err != nil {
		panic(err)
	}
	rng := random.New(1)
	var staleWithOne, staleWithTwo bool
	for range 1000 {
		trial.Run(rng)
		staleWithOne = staleWithOne || trial.StaleFor(2, 1) > 0
		staleWithTwo = staleWithTwo || trial.StaleFor(2, 2) > 0
	}
	fmt.Println("stale at W=2, R=1:", staleWithOne)
	fmt.Println("stale at W=2, R=2:", staleWithTwo)
	// Output:
	// stale at W=2, R=1: true
	// stale at W=2, R=2: false
}

func ExampleZones() {
	for _, zones := range []quorum.Zones{{3, 3}, {3, 3, 3}} {
		need := zones.Need(quorum.Quorum, 0)
		availability, err := zones.Availability(need, 0.01, 0.001)
		if err != nil {
			panic(err)
		}
		fmt.Printf("%v: survives a zone: %v; %.1f nines\n", zones, zones.ToleranceWithout(0, need) >= 0, availability.Nines)
	}
	// Output:
	// [3 3]: survives a zone: false; 2.7 nines
	// [3 3 3]: survives a zone: true; 5.1 nines
}
