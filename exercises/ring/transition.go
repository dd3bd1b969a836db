package ring

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/dsx/internal/format/servers"
	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/ring"
)

// transition is one scheme's placement before the change and after it.
type transition struct {
	scheme ring.Scheme
	// names has the servers before the change, then those that join.
	names []string
	// newNames is what the same servers are called after the change. That differs
	// where a Redis node has a new address, or a replica has taken over from it.
	newNames []string
	// failovers are the ids of the masters from which a replica has taken over.
	failovers []int
	// after is nil without a change.
	before, after *layout
}

// holders has the server ids for a batch of keys: one id per replica of each key, the owner first.
type holders struct {
	before, after []int // after is empty without a change
}

func (h *holders) find(t transition, keys [][]byte, replicas int) {
	if h.before = t.before.locate(h.before, keys, replicas); t.after != nil {
		h.after = t.after.locate(h.after, keys, replicas)
	}
}

func (s system) transition(scheme ring.Scheme) (transition, error) {
	if err := s.checkSupports(scheme); err != nil {
		return transition{}, err
	}
	t := transition{scheme: scheme}
	before := s.before(scheme)
	var err error
	if t.before, err = s.layout(scheme, before, s.from.HashTag); err != nil {
		return transition{}, err
	}
	t.assignIDs(t.before)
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
	if t.after, err = s.layout(scheme, after, tag); err != nil {
		return transition{}, err
	}
	if s.from.Standbys != nil && s.to.Standbys != nil {
		t.assignRedisIDs(s.from, s.to)
	} else {
		t.assignIDs(t.after)
	}
	return t, t.keepsNumbers()
}

// checkSupports returns an error if the servers or the change lack information that the scheme needs.
func (s system) checkSupports(scheme ring.Scheme) error {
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

// assignIDs gives each of the layout's servers its index in t.names.
func (t *transition) assignIDs(s *layout) {
	ids := make(map[string]int, len(t.names))
	for id, name := range t.names {
		ids[name] = id
	}
	for _, server := range s.servers {
		id, known := ids[server.Name]
		if !known {
			id = t.join(server.Name)
		}
		s.ids = append(s.ids, id)
	}
}

// join returns the id of a new server.
func (t *transition) join(name string) int {
	t.names, t.newNames = append(t.names, name), append(t.newNames, name)
	return len(t.names) - 1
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

// weights returns each named server's weight in a layout, or 0 if the server is absent from it.
func (t transition) weights(s *layout) []int {
	weights := make([]int, len(t.names))
	for i, server := range s.servers {
		weights[s.ids[i]] = server.Weight
	}
	return weights
}
