package raft_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

func Example() {
	nodes, err := raft.NewCluster(3, raft.Config{
		ElectionTimeout: sim.Uniform{Min: 150 * time.Millisecond, Max: 300 * time.Millisecond},
		Heartbeat:       50 * time.Millisecond,
	})
	if err != nil {
		log.Fatal(err)
	}
	s, err := sim.New(sim.Config{Seed: 1, Network: sim.Network{Delay: sim.Fixed(5 * time.Millisecond)}}, nodes)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	if err := s.Run(ctx, time.Second, nil); err != nil {
		log.Fatal(err)
	}
	leader, term := nodes[0].Leader()
	fmt.Println("there is a leader in term", term)

	for _, command := range []raft.Command{{Op: raft.Put, Key: 1, Value: 42, Seq: 1}, {Op: raft.Get, Key: 1, Seq: 2}} {
		start := s.Now()
		err := errors.Join(
			s.Submit(start, leader, raft.ClientRequest{Command: command}),
			s.Run(ctx, sim.Forever, func(sim.Step) bool { return len(s.Replies()) == 0 }),
		)
		if err != nil {
			log.Fatal(err)
		}
		if reply, ok := s.Replies()[0].(raft.ClientReply); ok {
			fmt.Println(reply.Command.Value, "after", s.Now()-start)
		}
	}
	// Output:
	// there is a leader in term 1
	// 42 after 10ms
	// 42 after 10ms
}
