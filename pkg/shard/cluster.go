package shard

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// The sizes of a simulated Cluster. Work is counted in requests.
const (
	// Capacity is the work that a healthy node does in a second.
	Capacity = 1000
	// Backlog is the most requests that wait at a node; any more fail.
	Backlog = 1000
	// PartitionsPerNode is what each node starts with. All partitions are equally popular.
	PartitionsPerNode = 16
	// CopyRate is the work per second that a move takes from each of its two nodes, ahead of requests.
	CopyRate = 150
	// CopySeconds is how long a move lasts at that rate.
	CopySeconds = 10

	// overloadedAt is the queue length above which a node counts as overloaded. Random arrivals alone stay far below it.
	overloadedAt = Backlog / 4
	// maxSending is the most partitions that a node sends at once.
	maxSending = 2
)

// Policy says when an overloaded node hands a partition to the least busy one.
// The zero Policy never does.
type Policy struct {
	// DelaySeconds is how long a node must have been overloaded.
	DelaySeconds int
	// MaxMoves is the most moves under way in the whole cluster.
	MaxMoves int
	// CheckCapacity forbids a move unless the receiver has spare capacity for the copy, and then for the partition.
	CheckCapacity bool
}

type nodeState struct {
	capacity, partitions, queue int
	// busy is the demand on the node in the last second, plus the copies begun since.
	busy          int
	overloadedFor int
	sending       int
	// copying is the work that moves take from it in this second.
	copying int
}

type move struct {
	from, to, workLeft int
}

// Cluster simulates, second by second, nodes that serve random requests and
// move partitions on load. A partition is served by its old node until its copy is complete.
type Cluster struct {
	policy Policy
	// partitionRate is the mean requests per second for one partition.
	partitionRate float64
	nodes         []nodeState
	moves         []move
}

// Second is what happened in one second.
type Second struct {
	Arrived, Served, Failed int
	// Waiting and Overloaded count the requests in queues, and the nodes with a long one, at its end.
	Waiting, Overloaded int
	MovesBegun          int
}

// ClusterConfig describes a [Cluster].
type ClusterConfig struct {
	Nodes int
	// Utilization is the fraction of a healthy node's capacity that its requests take: above 0, and up to 1.
	Utilization float64
	Policy      Policy
}

// NewCluster returns a cluster of healthy nodes with empty queues.
func NewCluster(config ClusterConfig) (*Cluster, error) {
	if config.Nodes < 1 || !(config.Utilization > 0 && config.Utilization <= 1) {
		return nil, fmt.Errorf("shard: a cluster needs nodes and a utilization above 0, up to 1; got %d and %v", config.Nodes, config.Utilization)
	}
	return &Cluster{
		policy: config.Policy, partitionRate: config.Utilization * Capacity / PartitionsPerNode,
		nodes: slices.Repeat([]nodeState{{capacity: Capacity, partitions: PartitionsPerNode}}, config.Nodes),
	}, nil
}

// SetCapacity changes the work that a node, counted from 0, can do in a second.
func (c *Cluster) SetCapacity(node, capacity int) { c.nodes[node].capacity = max(capacity, 0) }

// Step simulates one second.
func (c *Cluster) Step(rng *rand.Rand) Second {
	var second Second
	c.copyPartitions()
	for i := range c.nodes {
		n := &c.nodes[i]
		arrived := int(distuv.Poisson{Lambda: c.partitionRate * float64(n.partitions), Src: rng}.Rand())
		n.queue += arrived
		n.busy = n.queue + n.copying
		served := min(n.queue, n.capacity-n.copying)
		failed := max(0, n.queue-served-Backlog)
		n.queue, n.copying = n.queue-served-failed, 0
		if n.queue > overloadedAt {
			n.overloadedFor++
			second.Overloaded++
		} else {
			n.overloadedFor = 0
		}
		second.Arrived += arrived
		second.Served += served
		second.Failed += failed
		second.Waiting += n.queue
	}
	second.MovesBegun = c.rebalance()
	return second
}

// copyPartitions advances the moves, oldest first.
func (c *Cluster) copyPartitions() {
	unfinished := c.moves[:0]
	for _, m := range c.moves {
		from, to := &c.nodes[m.from], &c.nodes[m.to]
		work := min(CopyRate, m.workLeft, from.capacity-from.copying, to.capacity-to.copying)
		from.copying += work
		to.copying += work
		if m.workLeft -= work; m.workLeft > 0 {
			unfinished = append(unfinished, m)
			continue
		}
		from.partitions--
		from.sending--
		to.partitions++
	}
	c.moves = unfinished
}

// rebalance sees only load: it cannot tell a slow node from one that is busy copying.
func (c *Cluster) rebalance() (begun int) {
	for i := range c.nodes {
		from := &c.nodes[i]
		if len(c.moves) >= c.policy.MaxMoves || from.overloadedFor <= c.policy.DelaySeconds || from.sending >= min(maxSending, from.partitions) {
			continue
		}
		target := c.leastBusy()
		to := &c.nodes[target]
		if target == i || c.policy.CheckCapacity && to.busy+max(CopyRate, int(c.partitionRate)) > to.capacity {
			continue
		}
		c.moves = append(c.moves, move{from: i, to: target, workLeft: CopyRate * CopySeconds})
		from.sending++
		to.busy += CopyRate
		begun++
	}
	return begun
}

// leastBusy returns the node with the most capacity to spare.
func (c *Cluster) leastBusy() (best int) {
	most := math.MinInt
	for i := range c.nodes {
		if spare := c.nodes[i].capacity - c.nodes[i].busy; spare > most {
			best, most = i, spare
		}
	}
	return best
}
