package ring

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/dsx/internal/format/keylist"
	"example.com/dsx/internal/format/servers"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/ring"
)

const (
	maxNodes = servers.MaxServers
	maxKeys  = 1_000_000_000
)

// Config describes the servers, the keys and the changes to measure.
type Config struct {
	// Nodes is the number of servers, named db-node-1 onwards, unless Servers lists them.
	Nodes   int
	Servers []ring.Node
	// VirtualNodes is the number of points per unit of weight.
	VirtualNodes int
	// Keys is the number of random keys, unless KeysFile is given.
	Keys       int
	KeysFile   input.Source
	KeysColumn keylist.Column
	// Remove and Add are each measured against the original servers. With
	// neither, the last server leaves and a new one joins.
	Remove string
	Add    ring.Node
	Seed   uint64
}

// DefaultConfig is the classic exercise: 5 nodes and 10,000 keys.
func DefaultConfig() Config {
	return Config{Nodes: 5, VirtualNodes: ring.DefaultVirtualNodes, Keys: 10_000, Seed: 1}
}

// Change is a server that leaves or joins.
type Change struct {
	Node ring.Node
	// After is the list of servers once it has. A server joins at the end.
	After []ring.Node
}

// Plan is the servers and their changes. A change that is not measured is nil.
type Plan struct {
	Servers           []ring.Node
	Removal, Addition *Change
}

// everyNode is the servers, and then any that joins.
func (p Plan) everyNode() []ring.Node {
	if p.Addition != nil {
		return p.Addition.After
	}
	return p.Servers
}

func (c Config) checkSizes() error {
	if len(c.Servers) > maxNodes {
		return fmt.Errorf("--servers lists %s; the limit is %s", report.Count(len(c.Servers)), report.Count(maxNodes))
	}
	return cmp.Or(
		input.Within("--nodes", c.Nodes, 1, maxNodes),
		input.Within("--vnodes", c.VirtualNodes, 1, ring.MaxPoints),
		input.Within("--keys", c.Keys, 1, maxKeys),
	)
}

// plan validates the configuration and fills in what it leaves to defaults.
func (c Config) plan() (Plan, error) {
	err := c.checkSizes()
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Servers: c.Servers}
	if len(c.Servers) == 0 {
		plan.Servers = numberedNodes(c.Nodes)
	}

	remove, add := c.Remove, c.Add
	if remove == "" && add.Name == "" {
		remove, add = defaultChanges(plan.Servers)
	}
	if remove != "" {
		if plan.Removal, err = removal(plan.Servers, remove); err != nil {
			return Plan{}, err
		}
	}
	largest := plan.Servers
	if add.Name != "" {
		if indexOf(plan.Servers, add.Name) >= 0 {
			return Plan{}, fmt.Errorf("--add %s is already one of the servers", input.Quote(add.Name))
		}
		largest = append(slices.Clip(plan.Servers), add)
		plan.Addition = &Change{Node: add, After: largest}
	}
	if weight := ring.TotalWeight(largest); weight > ring.MaxPoints/c.VirtualNodes {
		return Plan{}, fmt.Errorf("--vnodes %d times a total weight of %s (with any node that joins) is over the limit of %s points",
			c.VirtualNodes, report.Count(weight), report.Count(ring.MaxPoints))
	}
	return plan, nil
}

// defaultChanges picks the last server to leave, unless it is the only one, and a new server of the same weight to join.
func defaultChanges(servers []ring.Node) (remove string, add ring.Node) {
	last := servers[len(servers)-1]
	if len(servers) > 1 {
		remove = last.Name
	}
	number := len(servers) + 1
	for indexOf(servers, numberedNode(number).Name) >= 0 {
		number++
	}
	return remove, ring.Node{Name: numberedNode(number).Name, Weight: last.Weight}
}

func removal(servers []ring.Node, name string) (*Change, error) {
	at := indexOf(servers, name)
	switch {
	case at < 0:
		return nil, fmt.Errorf("--remove %s is not one of the servers (%s)", input.Quote(name), someNames(servers))
	case len(servers) == 1:
		return nil, fmt.Errorf("--remove %s would leave no server for the keys", input.Quote(name))
	}
	return &Change{Node: servers[at], After: slices.Concat(servers[:at], servers[at+1:])}, nil
}

func someNames(servers []ring.Node) string {
	names := make([]string, len(servers))
	for i, server := range servers {
		names[i] = server.Name
	}
	return input.QuoteSome(names)
}

func numberedNode(number int) ring.Node {
	return ring.Node{Name: fmt.Sprint("db-node-", number), Weight: 1}
}

func numberedNodes(count int) []ring.Node {
	nodes := make([]ring.Node, count)
	for i := range nodes {
		nodes[i] = numberedNode(i + 1)
	}
	return nodes
}

func indexOf(nodes []ring.Node, name string) int {
	return slices.IndexFunc(nodes, func(node ring.Node) bool { return node.Name == name })
}
