package swim_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"example.com/dsx/pkg/sim"
	"example.com/dsx/pkg/swim"
)

// Node 0 is down for a minute, and node 1 reports each change of its state.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	config := swim.LAN()
	config.Observer = func(node, about sim.NodeID, _, is swim.State) {
		if node == 1 {
			fmt.Println("node", about, "is", is)
		}
	}
	nodes, err := swim.NewCluster(5, config)
	check(err)
	world, err := sim.New[swim.Message](sim.Config{Network: sim.Network{Delay: sim.Fixed(time.Millisecond)}}, nodes)
	check(err)
	ctx := context.Background()
	check(world.Run(ctx, time.Second, nil))
	check(world.Apply(sim.Step{Kind: sim.Crash, Node: 0}))
	check(world.Run(ctx, time.Minute, nil))
	check(world.Apply(sim.Step{Kind: sim.Start, Node: 0}))
	check(world.Run(ctx, 2*time.Minute, nil))
	fmt.Println("incarnation", nodes[1].Status(0).Incarnation)
	// Output:
	// node 0 is suspect
	// node 0 is dead
	// node 0 is alive
	// incarnation 1
}
