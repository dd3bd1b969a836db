package raft

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/cluster/raftcheck"
	"example.com/dsx/internal/cluster/rafttext"
	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/search"
)

const (
	exhaustiveNodes = 3
	// maxReads keeps a history short enough that its check never gives up.
	maxReads = 4
)

// The lab's bounds besides those of package raftcheck, as their flags name them.
const (
	logBound   = "log"
	readsBound = "reads"
)

// Bounds are the flags that limit an exhaustive search.
var Bounds = slices.Concat([]cluster.Bound{
	{Name: raftcheck.Terms, Usage: "highest term", Min: 1, Max: raftcheck.MaxBound},
	{Name: logBound, Usage: "most entries in a log", Max: raftcheck.MaxBound},
}, cluster.FaultBounds, []cluster.Bound{
	{Name: raftcheck.Writes, Usage: "most writes in a run, retries included", Max: raftcheck.MaxBound, Optional: true},
	{Name: readsBound, Usage: "most reads in a run; if above 0,\nwrites are retried and linearizability is checked", Max: maxReads},
	{Name: raftcheck.Heartbeats, Usage: "most rounds of heartbeats in a run", Max: raftcheck.MaxBound, Optional: true},
	{Name: raftcheck.Candidates, Usage: "how many of the nodes may start an election", Min: 1, Max: raftcheck.MaxNodes, Optional: true},
	{Name: raftcheck.FailedElections, Usage: "most terms in a row without a leader", Max: raftcheck.MaxBound, Optional: true},
})

// baseBounds are what the flags change. Figure 8 of the paper needs the four terms.
var baseBounds = cluster.Bounds{
	raftcheck.Terms: 4, logBound: 1, cluster.Restarts: 1, cluster.InFlight: 1, cluster.Duplicates: 1,
	raftcheck.Writes: cluster.Any, readsBound: 0, raftcheck.Heartbeats: cluster.Any, raftcheck.Candidates: cluster.Any, raftcheck.FailedElections: cluster.Any,
}

// leastBounds are the smallest in which two nodes can compete for a third.
// A candidate needs room for its requests to a majority.
func leastBounds(nodes int) cluster.Bounds {
	return cluster.Bounds{cluster.Nodes: 3, raftcheck.Terms: 1, cluster.InFlight: max(1, raft.Majority(nodes)-1), raftcheck.Candidates: 2}
}

// defaultScopes are searched if no flag sets a bound. Each raises some bounds and lowers others,
// since the states multiply with each bound, and one search with all of the highest would never end.
var defaultScopes = []cluster.Scope{
	{Name: "elections"},
	{Name: "reordering", Bounds: cluster.Bounds{raftcheck.Terms: 2, logBound: 2, cluster.Restarts: 0, cluster.InFlight: 2}},
	{Name: "restarts", Bounds: cluster.Bounds{raftcheck.Terms: 2, logBound: 2}},
	{Name: "retries", Bounds: cluster.Bounds{
		raftcheck.Terms: 2, logBound: 3, cluster.Restarts: 0, cluster.Duplicates: 0, raftcheck.Writes: 3, readsBound: 1, raftcheck.Heartbeats: 0,
	}},
	{Name: "reads", Bounds: cluster.Bounds{
		cluster.Restarts: 0, cluster.InFlight: 2, cluster.Duplicates: 0, raftcheck.Writes: 1, readsBound: 2,
		raftcheck.Heartbeats: 0, raftcheck.Candidates: 2, raftcheck.FailedElections: 0,
	}},
	{Name: "re-elections", Bounds: cluster.Bounds{
		raftcheck.Terms: 6, logBound: 2, cluster.Restarts: 0, cluster.Duplicates: 0, raftcheck.Writes: 4, raftcheck.Candidates: 2, raftcheck.FailedElections: 0,
	}},
}

// scopes are the default ones, or just one if the flags change the cluster or a bound.
func (c Config) scopes(spec cluster.Spec) []cluster.Scope {
	setup := spec.Defaults(exhaustiveNodes)
	// This is Raft as Figure 2 has it. A new leader's no-op would hide Figure 8.
	setup.Settings[rafttext.NoOp], setup.Settings[rafttext.EmptyHeartbeats] = 0, 1
	usual := maps.Clone(setup.Settings)
	maps.Copy(setup.Settings, c.fixed().Settings)
	if c.Nodes != nil {
		setup.Nodes = *c.Nodes
	}
	if len(c.Bounds) == 0 && setup.Nodes == exhaustiveNodes && maps.Equal(setup.Settings, usual) {
		scopes := slices.Clone(defaultScopes)
		for i := range scopes {
			scopes[i].Setup, scopes[i].Bounds = setup, baseBounds.With(scopes[i].Bounds)
		}
		return scopes
	}
	// Few terms leave room for whatever the user raises.
	bounds := baseBounds.With(cluster.Bounds{raftcheck.Terms: 2, logBound: 1 + setup.Settings[rafttext.NoOp], cluster.InFlight: leastBounds(setup.Nodes)[cluster.InFlight]})
	if setup.Nodes > exhaustiveNodes {
		bounds[raftcheck.Terms], bounds[cluster.Restarts] = raftcheck.MaxNodes+1-setup.Nodes, 0
	}
	return []cluster.Scope{{Name: "as given", Setup: setup, Bounds: bounds.With(c.Bounds)}}
}

func exhaust(ctx context.Context, cfg Config, lab cluster.Lab[raft.Message], p protocol) (*cluster.Outcome, error) {
	plan := cluster.Plan[raft.Message]{Bounds: Bounds, Scopes: cfg.scopes(p.Spec())}
	plan.Needs = leastBounds(plan.Scopes[0].Setup.Nodes).With(p.patch.Needs)
	if err := input.Within("--nodes", plan.Scopes[0].Setup.Nodes, 1, raftcheck.MaxNodes); err != nil {
		return nil, fmt.Errorf("%w for --exhaustive", err)
	}
	plan.Explore = func(ctx context.Context, scope cluster.Scope, limits search.Limits) (*search.Exploration[raft.Message], error) {
		result, err := search.Exhaustive(ctx, p.model(scope), limits)
		if err == nil && result.Counterexample != nil {
			asLabRequests(result.Counterexample.Run.Moves)
		}
		return result, err
	}
	return lab.Exhaust(ctx, cfg.Options, plan)
}
