package replication_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"example.com/dsx/pkg/replication"
	"example.com/dsx/pkg/sim"
)

// Two leaders write one key at the same moment.
func Example() {
	for _, resolution := range []replication.Resolution{replication.LastWriteWins, replication.Siblings} {
		config := replication.Config{Design: replication.MultiLeader{Resolution: resolution}, Keys: 1, MaxDelay: 10 * time.Millisecond}
		replicas, err := replication.NewCluster(2, config)
		if err != nil {
			log.Fatal(err)
		}
		s, err := sim.New(sim.Config{Network: sim.Network{Delay: sim.Fixed(config.MaxDelay)}}, replicas)
		if err != nil {
			log.Fatal(err)
		}
		must := func(err error) {
			if err != nil {
				log.Fatal(err)
			}
		}
		must(s.Run(context.Background(), 0, nil))
		must(s.Submit(0, 0, replication.ClientRequest(replication.Request{Client: 0, ID: 1, Value: 7})))
		must(s.Submit(0, 1, replication.ClientRequest(replication.Request{Client: 1, ID: 1, Value: 8})))
		must(s.Run(context.Background(), time.Second, nil))
		must(s.Submit(time.Second, 0, replication.ClientRequest(replication.Request{Client: 0, ID: 2})))
		fmt.Println(s.Replies()[0].Reply().Values)
	}
	// Output:
	// [8]
	// [7 8]
}
