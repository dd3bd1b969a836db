// Package all runs every exercise, and the labs if asked, with its defaults, for one report.
package all

import (
	"context"

	"example.com/dsx/exercises/crdt"
	"example.com/dsx/exercises/drift"
	"example.com/dsx/exercises/election"
	"example.com/dsx/exercises/flp"
	"example.com/dsx/exercises/generals"
	"example.com/dsx/exercises/gossip"
	"example.com/dsx/exercises/lamport"
	"example.com/dsx/exercises/paxos"
	"example.com/dsx/exercises/phi"
	"example.com/dsx/exercises/quorum"
	"example.com/dsx/exercises/raft"
	"example.com/dsx/exercises/replication"
	"example.com/dsx/exercises/ring"
	"example.com/dsx/exercises/shard"
	"example.com/dsx/exercises/swim"
	"example.com/dsx/internal/progress"
	"example.com/dsx/internal/report"
)

// Config says what to run.
type Config struct {
	Seed uint64
	Labs bool // run the labs after the exercises
}

// DefaultConfig is the run without flags.
func DefaultConfig() Config { return Config{Seed: 1} }

// Result holds each exercise's result, in the order of the course.
type Result struct {
	Parts []report.Reporter
}

// runner runs one exercise with a seed.
type runner func(ctx context.Context, seed uint64) (report.Reporter, error)

// seeded makes the runner of an exercise, given where its Config keeps the seed.
func seeded[C any, R report.Reporter](run func(context.Context, C) (R, error), cfg C, seedOf func(*C) *uint64) runner {
	return func(ctx context.Context, seed uint64) (report.Reporter, error) {
		*seedOf(&cfg) = seed
		return run(ctx, cfg)
	}
}

func exercises() []runner {
	return []runner{
		seeded(lamport.Run, lamport.DefaultConfig(), func(c *lamport.Config) *uint64 { return &c.Seed }),
		seeded(election.Run, election.DefaultConfig(), func(c *election.Config) *uint64 { return &c.Seed }),
		seeded(ring.Run, ring.DefaultConfig(), func(c *ring.Config) *uint64 { return &c.Seed }),
		seeded(crdt.Run, crdt.DefaultConfig(), func(c *crdt.Config) *uint64 { return &c.Seed }),
		seeded(quorum.Run, quorum.DefaultConfig(), func(c *quorum.Config) *uint64 { return &c.Seed }),
		seeded(phi.Run, phi.DefaultConfig(), func(c *phi.Config) *uint64 { return &c.Seed }),
	}
}

func labs() []runner {
	return []runner{
		seeded(raft.Run, raft.DefaultConfig(), func(c *raft.Config) *uint64 { return &c.Seed }),
		seeded(paxos.Run, paxos.DefaultConfig(), func(c *paxos.Config) *uint64 { return &c.Seed }),
		seeded(flp.Run, flp.DefaultConfig(), func(c *flp.Config) *uint64 { return &c.Seed }),
		seeded(generals.Run, generals.DefaultConfig(), func(c *generals.Config) *uint64 { return &c.Seed }),
		seeded(drift.Run, drift.DefaultConfig(), func(c *drift.Config) *uint64 { return &c.Seed }),
		seeded(replication.Run, replication.DefaultConfig(), func(c *replication.Config) *uint64 { return &c.Seed }),
		seeded(shard.Run, shard.DefaultConfig(), func(c *shard.Config) *uint64 { return &c.Seed }),
		seeded(swim.Run, swim.DefaultConfig(), func(c *swim.Config) *uint64 { return &c.Seed }),
		seeded(gossip.Run, gossip.DefaultConfig(), func(c *gossip.Config) *uint64 { return &c.Seed }),
	}
}

// Run runs the exercises one after another; each uses every core.
func Run(ctx context.Context, cfg Config) (Result, error) {
	runners := exercises()
	if cfg.Labs {
		runners = append(runners, labs()...)
	}
	task := progress.Start(ctx, "running", int64(len(runners)))
	defer task.End()
	var result Result
	for _, run := range runners {
		part, err := run(ctx, cfg.Seed)
		if err != nil {
			return Result{}, err
		}
		result.Parts = append(result.Parts, part)
		task.Add(1)
	}
	return result, nil
}

// Report lists the exercises, then gives each one's own report.
func (r Result) Report() *report.Report {
	out := report.New("all", "Distributed systems: the lab report")
	for _, part := range r.Parts {
		out.Parts = append(out.Parts, part.Report())
	}
	var columns report.Columns[*report.Report]
	columns.Add("command", "command", func(part *report.Report) report.Cell { return report.Text(part.Command) })
	columns.Add("title", "subject", func(part *report.Report) report.Cell { return report.Text(part.Title) })
	columns.Add("checks", "checks", func(part *report.Report) report.Cell { return report.Int(len(part.Checks)) })
	columns.Add("verdict", "verdict", func(part *report.Report) report.Cell { return report.Text(string(part.Verdict())) }).
		NullUnless(func(part *report.Report) bool { return len(part.Checks) > 0 })
	out.Add(&report.Table{Name: "parts", Title: "The parts of this report", Data: columns.Rows(out.Parts)})
	return out
}
