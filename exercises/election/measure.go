package election

import (
	"cmp"
	"context"
	"fmt"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/stats"
	"example.com/dsx/internal/trials"
)

// Measurement is the trials of one range of timeouts.
type Measurement struct {
	Timeout input.Range
	// Split is the share of all trials whose first term elected nobody.
	Split stats.Rate
	// Predicted is that share by the formula, or NaN where it does not apply.
	Predicted float64
	// Terms and TimeMs are of the trials that elected a leader.
	Terms, TimeMs stats.Mean
	// TimesMs is when the leader won in each trial. It counts those without one as
	// endless: leaving them out would make a bad setting look quick.
	TimesMs stats.Histogram
	// Violation is the first violation of Election Safety, if any.
	Violation error
}

// Trials is how many trials ran.
func (m Measurement) Trials() int { return m.Split.Trials }

// NoLeader is how many trials elected nobody within the time cap.
func (m Measurement) NoLeader() int { return m.TimesMs.Infinite() }

func measure(ctx context.Context, p plan) (Measurement, error) {
	m := Measurement{Timeout: p.setup.timeout, Predicted: p.setup.predictedSplits()}
	collect := func(outcomes []Outcome) error {
		for i := range outcomes {
			m.add(&outcomes[i])
		}
		return nil
	}
	done := min(len(p.piloted), p.trials)
	rest := func(batch trials.Batch) ([]Outcome, error) {
		return runTrials(ctx, p.setup, done+batch.From, batch.To-batch.From)
	}
	err := cmp.Or(collect(p.piloted[:done]), trials.RunLarge(ctx, p.trials-done, batchSize(p.stepsPerTrial), p.setup.bytes(), rest, collect))
	return m, err
}

func runTrials(ctx context.Context, s setup, first, count int) ([]Outcome, error) {
	c, err := newRunner(s)
	if err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, count)
	for i := range outcomes {
		if outcomes[i], err = c.run(ctx, first+i); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

func (m *Measurement) add(outcome *Outcome) {
	m.Split.Add(outcome.Split)
	if outcome.Elected {
		m.Terms.Add(float64(outcome.Victory.Term))
		m.TimeMs.Add(stats.Millis(outcome.Victory.At))
		m.TimesMs.Add(outcome.Victory.At)
	} else {
		m.TimesMs.AddInfinite()
	}
	if outcome.Violation != nil {
		m.Violation = cmp.Or(m.Violation, fmt.Errorf("trial %d at %v: %w", m.Trials(), m.Timeout, outcome.Violation))
	}
}
