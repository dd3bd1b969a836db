package benor_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"example.com/dsx/pkg/benor"
	"example.com/dsx/pkg/sim"
)

// Two nodes of three decide, although the third never starts.
func Example() {
	nodes, err := benor.NewCluster(3, benor.Config{Inputs: []benor.Value{benor.One, benor.One, benor.Zero}})
	if err != nil {
		log.Fatal(err)
	}
	world, err := sim.New[benor.Message](sim.Config{Network: sim.Network{Delay: sim.Uniform{Max: time.Second}}, Down: []sim.NodeID{2}}, nodes)
	if err != nil {
		log.Fatal(err)
	}
	if err := world.Run(context.Background(), sim.Forever, nil); err != nil {
		log.Fatal(err)
	}
	value, round := nodes[0].Decision()
	fmt.Println("decided", value, "in round", round)
	// Output: decided 1 in round 1
}
