package check

import (
	"context"

	"example.com/dsx/internal/format/history"
	"example.com/dsx/internal/format/jepsen"
	"example.com/dsx/pkg/consistency"
)

// confirmOrder refuses a file if another order that it allows does not give the same verdicts.
func (c Config) confirmOrder(ctx context.Context, file *history.File, results []consistency.Result) error {
	for _, rival := range file.Ordering.Rivals {
		var err error
		if rival.Weaker {
			err = c.confirmFailure(ctx, file, rival, &results[0])
		} else {
			err = c.confirmVerdicts(ctx, file, rival, results)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c Config) confirmVerdicts(ctx context.Context, file *history.File, rival jepsen.Rival, results []consistency.Result) error {
	reordered := file.Reordered(rival)
	for i, result := range results {
		deciding := i == 0
		// Below linearizable, only eventual depends on real time.
		if result.Verdict == consistency.Unknown || !deciding && result.Level != consistency.Eventual {
			continue
		}
		second, err := c.verdictOn(ctx, reordered, result.Level)
		if err != nil {
			return err
		}
		if second != result.Verdict && (deciding || second != consistency.Unknown) {
			return rival.Refusal
		}
	}
	return nil
}

// confirmFailure makes sure that linearizability does not fail only by how ties were broken.
// It replaces the result by one whose explanation rests on no tie.
func (c Config) confirmFailure(ctx context.Context, file *history.File, weaker jepsen.Rival, result *consistency.Result) error {
	if result.Level != consistency.Linearizable || result.Verdict != consistency.Fails {
		return nil
	}
	options := consistency.Options{Budget: consistency.Budget(c.Budget), Explain: true}
	second, err := consistency.Check(ctx, file.Reordered(weaker), consistency.Linearizable, options)
	if err == nil && second.Verdict != consistency.Fails {
		// The weaker order loses some of the processes' own, which is all that sequential uses.
		second, err = consistency.Check(ctx, &file.History, consistency.Sequential, options)
		second.Level = consistency.Linearizable
	}
	if err == nil && second.Verdict != consistency.Fails {
		return weaker.Refusal
	}
	*result = second
	return err
}

func (c Config) verdictOn(ctx context.Context, h *consistency.History, level consistency.Level) (consistency.Verdict, error) {
	result, err := consistency.Check(ctx, h, level, consistency.Options{Budget: consistency.Budget(c.Budget)})
	return result.Verdict, err
}
