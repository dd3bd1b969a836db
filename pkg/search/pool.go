package search

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// pool builds clusters, keeps a few of those that can be reset, and closes the others.
type pool[M any] struct {
	build func(Setup) (Cluster[M], error)
	limit int // of idle clusters

	mutex sync.Mutex
	idle  []pooled[M] // the longest unused first
}

type pooled[M any] struct {
	Cluster[M]
	setup Setup
}

func (p *pool[M]) get(setup Setup) (Cluster[M], error) {
	if cluster, found := p.takeIdle(setup); found {
		cluster.Reset()
		return cluster, nil
	}
	cluster, err := p.build(setup)
	if err == nil && len(cluster.Nodes) != setup.Nodes {
		err = errors.Join(fmt.Errorf("search: Build made %d nodes, not %d", len(cluster.Nodes), setup.Nodes), cluster.close())
	}
	return cluster, err
}

func (p *pool[M]) takeIdle(setup Setup) (Cluster[M], bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for i, idle := range p.idle {
		if idle.setup.Nodes == setup.Nodes && maps.Equal(idle.setup.Settings, setup.Settings) {
			p.idle = slices.Delete(p.idle, i, i+1)
			return idle.Cluster, true
		}
	}
	return Cluster[M]{}, false
}

// put takes a cluster back after a run.
func (p *pool[M]) put(cluster Cluster[M], setup Setup, reusable bool) error {
	if cluster.Reset == nil || !reusable {
		return cluster.close()
	}
	var surplus Cluster[M]
	p.mutex.Lock()
	if p.idle = append(p.idle, pooled[M]{cluster, setup}); len(p.idle) > p.limit {
		surplus, p.idle = p.idle[0].Cluster, slices.Delete(p.idle, 0, 1)
	}
	p.mutex.Unlock()
	return surplus.close()
}

// close closes the idle clusters. No run may be under way.
func (p *pool[M]) close() (err error) {
	for _, idle := range p.idle {
		err = errors.Join(err, idle.close())
	}
	p.idle = nil
	return err
}
