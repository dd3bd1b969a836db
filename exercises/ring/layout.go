package ring

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/format/servers"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/ring"
)

// layout is the placement of keys on servers either before or after the change.
type layout struct {
	ring.Placement
	servers []servers.Server // those that take keys, in the order of Nodes
	ids     []int            // of each server: its index in the transition's names
	hashTag string
	// withoutPoints names the servers that hold no part of the ring, whatever the keys.
	withoutPoints []string
}

// locate returns the keys' holders, in the memory of found. Replicas need a scheme that defines them.
func (s *layout) locate(found []int, keys [][]byte, replicas int) []int {
	if replicator, ok := s.Placement.(ring.Replicator); ok && replicas > 1 {
		found = found[:0]
		for _, key := range keys {
			found = replicator.LocateReplicas(found, key, replicas)
		}
	} else {
		found = slices.Grow(found[:0], len(keys))[:len(keys)]
		s.LocateAll(keys, found)
	}
	for i, index := range found {
		found[i] = s.ids[index]
	}
	return found
}

func (s system) layout(scheme ring.Scheme, lines []servers.Server, poolTag string) (*layout, error) {
	// nginx keeps its backup servers apart, with no points.
	lines = slices.DeleteFunc(slices.Clone(lines), func(server servers.Server) bool { return server.Backup })
	list := mergeLines(lines)
	if err := checkDown(scheme, list); err != nil {
		return nil, err
	}
	list = slices.DeleteFunc(list, func(server servers.Server) bool { return server.Down })
	cluster := ring.Cluster{Nodes: nodesOf(list), HashTag: s.HashTag}
	if scheme.Virtual() {
		cluster.VirtualNodes = s.VirtualNodes
	}
	if scheme == ring.SchemeNginx {
		cluster.Upstream = nodesOf(lines)
	}
	// Only twemproxy's configuration suggests ketama.
	cluster.Twemproxy = scheme == ring.SchemeKetama && cmp.Or(s.from.Scheme, s.to.Scheme) == string(scheme)
	for i, server := range list {
		switch scheme {
		case ring.SchemeKetama, ring.SchemeTwemproxy:
			cluster.HashTag = cmp.Or(s.HashTag, poolTag)
			cluster.Nodes[i].Name = s.ketamaName(server)
		case ring.SchemeRedis:
			for _, slots := range server.Slots {
				cluster.Slots = append(cluster.Slots, ring.SlotRange{First: slots.First, Last: slots.Last, Node: server.Name})
			}
		case ring.SchemeCassandra:
			for _, token := range server.Tokens {
				cluster.Tokens = append(cluster.Tokens, ring.Token{Value: token, Node: server.Name})
			}
		default:
		}
	}
	placement, err := scheme.Build(cluster)
	if err != nil {
		return nil, err
	}
	return &layout{Placement: placement, servers: list, hashTag: cluster.HashTag, withoutPoints: withoutPoints(placement, list)}, nil
}

// mergeLines makes one server of nginx's lines for one address. They make the same chain of points,
// so the largest weight counts and not the sum. The address is up if any of its lines is.
func mergeLines(lines []servers.Server) []servers.Server {
	merged, indexes := make([]servers.Server, 0, len(lines)), make(map[string]int, len(lines))
	for _, line := range lines {
		if at, listed := indexes[line.Name]; listed {
			merged[at].Weight, merged[at].Down = max(merged[at].Weight, line.Weight), merged[at].Down && line.Down
		} else {
			indexes[line.Name], merged = len(merged), append(merged, line)
		}
	}
	return merged
}

// ketamaName spells a server so that package ring derives the label that the user's system hashes.
func (s system) ketamaName(server servers.Server) string {
	const defaultPort = ":11211" // which a label leaves out
	name := server.Name
	if server.Address != "" { // twemproxy hashes a given name whole, even one that looks like an address
		if strings.HasSuffix(name, defaultPort) || ring.IsSocket(name) {
			return name + defaultPort
		}
		return name
	}
	if path, found := strings.CutPrefix(name, "unix:/"); found {
		name = "/" + path
	}
	if ring.IsSocket(name) && cmp.Or(s.from.Scheme, s.to.Scheme) == string(ring.SchemeTwemproxy) {
		return name + ":" // twemproxy's lines keep its label under --scheme ketama too
	}
	return name
}

func withoutPoints(placement ring.Placement, list []servers.Server) (names []string) {
	if divider, ok := placement.(ring.Divider); ok {
		for i, share := range divider.Shares() {
			if share == 0 {
				names = append(names, list[i].Name)
			}
		}
	}
	return names
}

// checkDown refuses an upstream with so much of it down that nginx leaves the ring for some keys.
func checkDown(scheme ring.Scheme, list []servers.Server) error {
	if scheme != ring.SchemeNginx || !slices.ContainsFunc(list, func(server servers.Server) bool { return server.Down }) {
		return nil
	}
	share, err := ring.NginxUnplaced(nodesOf(list), func(index int) bool { return list[index].Down })
	if err != nil || share == 0 {
		return err
	}
	return fmt.Errorf("so many servers are marked down that nginx sends %s of keys round robin, to no fixed owner "+
		"(delete the down servers' lines, in nginx too)", report.Percent(share))
}
