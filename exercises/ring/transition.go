package ring

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/format/servers"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/ring"
)

// transition is one scheme's placement before the change and after it.
type transition struct {
	scheme ring.Scheme
	// names has the servers before the change, then those that join.
	names []string
	// after is nil without a change.
	before, after *stage
}

// stage is a placement at one time.
type stage struct {
	ring.Placement
	servers []servers.Server // those that take keys, in the order of Nodes
	ids     []int            // of each server: its index in the transition's names
	hashTag string
}

// holders has the ids of the servers of a batch of keys: so many for each key, the owner first.
type holders struct {
	before, after []int // after is empty without a change
}

func (h *holders) find(t transition, keys [][]byte, replicas int) {
	if h.before = t.before.locate(h.before, keys, replicas); t.after != nil {
		h.after = t.after.locate(h.after, keys, replicas)
	}
}

// locate returns the keys' holders, in the memory of found. Replicas need a scheme that defines them.
func (s *stage) locate(found []int, keys [][]byte, replicas int) []int {
	if replicator, ok := s.Placement.(ring.Replicator); ok && replicas > 1 {
		found = found[:0]
		for _, key := range keys {
			found = replicator.LocateReplicas(found, key, replicas)
		}
	} else {
		found = resized(found, len(keys))
		s.LocateAll(keys, found)
	}
	for i, index := range found {
		found[i] = s.ids[index]
	}
	return found
}

func (s system) transition(scheme ring.Scheme) (transition, error) {
	if err := s.suits(scheme); err != nil {
		return transition{}, err
	}
	t := transition{scheme: scheme}
	before := s.before(scheme)
	var err error
	if t.before, err = s.stage(scheme, before, s.from.HashTag); err != nil {
		return transition{}, err
	}
	t.enrol(t.before)
	if !s.changes() {
		return t, nil
	}
	after, err := s.after(scheme, before)
	if err != nil {
		return transition{}, err
	}
	tag := s.to.HashTag
	if !s.to.Certain { // bare server lines keep the pool's settings
		tag = cmp.Or(tag, s.from.HashTag)
	}
	if t.after, err = s.stage(scheme, after, tag); err != nil {
		return transition{}, err
	}
	t.enrol(t.after)
	return t, t.keepsNumbers()
}

// suits refuses servers or a change that do not tell what the scheme would do.
func (s system) suits(scheme ring.Scheme) error {
	describes := func(file servers.File) bool { return file.Scheme == string(scheme) }
	switch {
	case isKafka(scheme) && (!s.counted() || s.changes() && s.ToNodes == nil):
		return fmt.Errorf("%s places keys on numbered partitions, not on servers: give --nodes N, and --to-nodes M for a change", scheme)
	case scheme == ring.SchemeRedis && s.changes() && (!describes(s.from) || !describes(s.to)):
		return errors.New("redis moves the slots that its operator picks: give the output of CLUSTER NODES before the change as --servers-file, and after it as --to-file")
	case scheme != ring.SchemeCassandra:
		return nil
	case !describes(s.from):
		return errors.New("cassandra needs the nodes' tokens: give --servers-file with the output of nodetool ring, or with token and node columns")
	case s.Add.Name != "", s.ToFile.Given() && !describes(s.to):
		return errors.New("cassandra cannot place a new node without its tokens: give --to-file with the tokens of every node after the change")
	}
	return nil
}

func isKafka(scheme ring.Scheme) bool { return scheme.Numbered() && scheme != ring.SchemeJump }

// memcachedPort is left out of an address before it is hashed.
const memcachedPort = ":11211"

func (s system) stage(scheme ring.Scheme, list []servers.Server, poolTag string) (*stage, error) {
	if err := checkDown(scheme, list); err != nil {
		return nil, err
	}
	// An nginx server's points do not depend on the others, so to walk past them is to leave it out.
	list = slices.DeleteFunc(slices.Clone(list), func(server servers.Server) bool { return server.Down })
	cluster := ring.Cluster{Nodes: nodesOf(list), HashTag: s.HashTag}
	if scheme.Virtual() {
		cluster.VirtualNodes = s.VirtualNodes
	}
	// Only twemproxy's configuration suggests ketama.
	cluster.Twemproxy = scheme == ring.SchemeKetama && cmp.Or(s.from.Scheme, s.to.Scheme) == string(scheme)
	for i, server := range list {
		switch scheme {
		case ring.SchemeKetama, ring.SchemeTwemproxy:
			cluster.HashTag = cmp.Or(s.HashTag, poolTag)
			if server.Address != "" && strings.HasSuffix(server.Name, memcachedPort) {
				cluster.Nodes[i].Name += memcachedPort // a name, unlike an address, is hashed whole
			}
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
	return &stage{Placement: placement, servers: list, hashTag: cluster.HashTag}, err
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

// enrol gives each of the stage's servers its index in t.names.
func (t *transition) enrol(s *stage) {
	ids := make(map[string]int, len(t.names))
	for id, name := range t.names {
		ids[name] = id
	}
	for _, server := range s.servers {
		id, known := ids[server.Name]
		if !known {
			id, t.names = len(t.names), append(t.names, server.Name)
		}
		s.ids = append(s.ids, id)
	}
}

// keepsNumbers refuses a change that would give a numbered scheme's server another number.
func (t transition) keepsNumbers() error {
	for at, id := range t.after.ids {
		if t.scheme.Numbered() && id < len(t.before.ids) && id != at {
			return fmt.Errorf("%s numbers its servers, so only the last can leave and a new one goes last; this change would renumber %s",
				t.scheme, input.Quote(t.names[id]))
		}
	}
	return nil
}

// weights returns each named server's weight at a stage, or 0 if it is absent then.
func (t transition) weights(s *stage) []int {
	weights := make([]int, len(t.names))
	for i, server := range s.servers {
		weights[s.ids[i]] = server.Weight
	}
	return weights
}
