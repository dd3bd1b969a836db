package election

import (
	"context"
	"fmt"

	"example.com/dsx/internal/report"
)

// The cost of a trial varies ten-thousandfold with the nodes, the timeouts and
// the network, so work is counted in simulator steps, estimated by a pilot run.
const (
	maxSteps    = 2_000_000_000
	fittedSteps = 4_000_000 // for all ranges together, under FitTrials
	batchSteps  = 100_000
	pilotSteps  = 30_000
	// batchTrials bounds the outcomes that wait to be combined.
	batchTrials = 2000

	fewestTrials = 5 // that fitting leaves
	// fixedTrials is plenty for a sweep's fixed timeout, where no draw can change the outcome.
	fixedTrials = 100
)

// plan is how many trials of a setup to run.
type plan struct {
	setup         setup
	trials        int
	stepsPerTrial int
	piloted       []Outcome // the first trials, which need not run again
}

// planTrials sizes the run, and refuses one that is too long.
func planTrials(ctx context.Context, cfg Config) ([]plan, error) {
	ranges := cfg.ranges()
	plans := make([]plan, len(ranges))
	var steps int64
	for i, timeout := range ranges {
		p := plan{setup: cfg.setup(timeout), trials: cfg.Trials}
		if err := p.pilot(ctx); err != nil {
			return nil, err
		}
		if timeout != cfg.Timeout && timeout.Min == timeout.Max {
			p.trials = min(p.trials, fixedTrials)
		}
		if cfg.FitTrials {
			fewest := fewestTrials
			if cfg.roundTripOutlasts(timeout) || timeout.Min == timeout.Max {
				fewest = 1 // every trial runs to the cap, and ends alike
			}
			p.trials = min(p.trials, max(fewest, roundDown(fittedSteps/len(ranges)/p.stepsPerTrial)))
		}
		plans[i] = p
		steps += int64(p.trials) * int64(p.stepsPerTrial)
	}
	return plans, affordable(cfg.Trials, steps)
}

func batchSize(stepsPerTrial int) int { return min(max(1, batchSteps/stepsPerTrial), batchTrials) }

// affordable refuses a number of trials that would take too many steps.
func affordable(trials int, steps int64) error {
	if steps > maxSteps {
		return fmt.Errorf("--trials %d is too many for these settings: they allow about %d (the limit is %s simulator steps)",
			trials, roundDown(int(int64(trials)*maxSteps/steps)), report.Count(maxSteps))
	}
	return nil
}

// pilot runs the first few trials, to learn their mean cost.
func (p *plan) pilot(ctx context.Context) error {
	c, err := newRunner(p.setup)
	if err != nil {
		return err
	}
	p.stepsPerTrial, err = meanCost(p.trials, func(trial int) (int, error) {
		outcome, err := c.run(ctx, trial)
		p.piloted = append(p.piloted, outcome)
		return outcome.cost(), err
	})
	return err
}

// meanCost averages the steps of as many trials as a pilot can afford, up to limit.
func meanCost(limit int, cost func(trial int) (int, error)) (int, error) {
	steps, trials := 0, 0
	for ; steps < pilotSteps && trials < limit; trials++ {
		more, err := cost(trials)
		if err != nil {
			return 0, err
		}
		steps += more
	}
	return steps / trials, nil
}

// roundDown keeps the first digit of n: 4,321 gives 4,000.
func roundDown(n int) int {
	unit := 1
	for n/unit >= 10 {
		unit *= 10
	}
	return n / unit * unit
}
