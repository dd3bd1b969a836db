package ring_test

import (
	"fmt"
	"log"

	"example.com/dsx/pkg/ring"
)

func Example() {
	three, err := ring.New(ring.Config{Nodes: ring.Named("db-node-1", "db-node-2", "db-node-3"), Hash: ring.MD5, VirtualNodes: ring.DefaultVirtualNodes})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(three.Owner("user:12345"), three.Replicas("user:12345", 2))

	// When the owner leaves, the next replica takes over.
	two, err := three.Without("db-node-1")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(two.Owner("user:12345"))
	// Output:
	// db-node-1 [db-node-1 db-node-2]
	// db-node-2
}

func ExampleScheme_Build() {
	partitions, err := ring.SchemeKafka.Build(ring.Cluster{Nodes: ring.Numbered(12)})
	if err != nil {
		log.Fatal(err)
	}
	owners := make([]int, 2)
	partitions.LocateAll([][]byte{[]byte("session:3580828"), []byte("user:958860223")}, owners)
	fmt.Println(owners)

	_, err = ring.SchemeJump.Build(ring.Cluster{Nodes: []ring.Node{{Name: "big", Weight: 2}}})
	fmt.Println(err)
	// Output:
	// [9 10]
	// jump takes no weights (only md5, xxhash, modulo, ketama, twemproxy, nginx)
}
