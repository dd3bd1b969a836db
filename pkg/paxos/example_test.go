package paxos_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"example.com/dsx/pkg/paxos"
	"example.com/dsx/pkg/sim"
)

// Two nodes propose at once, and all three learn the same value.
func Example() {
	config := paxos.Config{Retry: sim.Uniform{Min: 150 * time.Millisecond, Max: 300 * time.Millisecond}}
	nodes, err := paxos.NewCluster(3, config)
	must(err)
	world, err := sim.New(sim.Config{Network: sim.Network{Delay: sim.Fixed(10 * time.Millisecond)}}, nodes)
	must(err)
	must(world.Submit(0, 0, paxos.Request{Value: "tea"}))
	must(world.Submit(0, 2, paxos.Request{Value: "coffee"}))
	must(world.Run(context.Background(), time.Second, nil))
	for _, node := range nodes {
		fmt.Println(node.Learned(0))
	}
	// Output:
	// coffee true
	// coffee true
	// coffee true
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
