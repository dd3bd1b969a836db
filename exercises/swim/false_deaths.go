package swim

import (
	"context"

	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

// FalseDeaths is what the trials of one detector showed under loss or a pause. Nobody crashes in them.
type FalseDeaths struct {
	Setup
	// Declared is the nodes that somebody declared dead, out of all under loss, or out of those that paused.
	Declared stats.Rate
	// FailedProbes is counted only under loss.
	FailedProbes stats.Rate
}

type falseDeaths struct{ declared, failedProbes stats.Rate }

func measureFalseDeaths(ctx context.Context, s Setup) (FalseDeaths, error) {
	run := (*cluster).lose
	if s.paused() {
		run = (*cluster).pause
	}
	total := FalseDeaths{Setup: s}
	err := eachTrial(ctx, s, run, func(trial falseDeaths) {
		total.Declared.Merge(trial.declared)
		total.FailedProbes.Merge(trial.failedProbes)
	})
	return total, err
}

func (c *cluster) lose(ctx context.Context) (trial falseDeaths, err error) {
	err = c.Run(ctx, c.period(c.periods), nil)
	for _, dead := range c.declared {
		trial.declared.Add(dead)
	}
	for _, member := range c.members {
		trial.failedProbes.Merge(stats.Rate{Hits: member.Probes().Failed, Trials: member.Probes().Finished})
	}
	return trial, err
}

// pause freezes the victim, and watches on after it wakes, while suspicions may still run out.
func (c *cluster) pause(ctx context.Context) (trial falseDeaths, err error) {
	from := c.period(warmPeriods)
	length := sim.Uniform(c.Pause).Draw(random.New(c.seed))
	declared := func() bool { return c.declared[victim] }
	for _, step := range []sim.Step{{Kind: sim.Pause, Node: victim, At: from}, {Kind: sim.Resume, Node: victim, At: from + length}} {
		if _, err := c.await(ctx, step.At, declared); err != nil {
			return trial, err
		}
		if err := c.Apply(step); err != nil {
			return trial, err
		}
	}
	_, err = c.await(ctx, c.period(c.periods), declared)
	trial.declared.Add(declared())
	return trial, err
}
