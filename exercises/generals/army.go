package generals

import (
	"context"
	"math/rand/v2"

	"example.com/dsx/internal/stats"
	"example.com/dsx/internal/trials"
	"example.com/dsx/pkg/generals"
	"example.com/dsx/pkg/random"
)

// Army is the result of the oral-messages algorithm at one size.
type Army struct {
	Generals, Traitors int
	Messages           int        // in one run
	Broken             stats.Rate // runs in which the loyal generals did not all decide alike
}

func (a Army) oral() generals.Oral { return generals.Oral{Traitors: a.Traitors} }

func (a Army) safe() bool { return a.Generals > 3*a.Traitors }

// exhaustive says whether every behaviour is tried. Two traitors have far too many.
func (a Army) exhaustive() bool { return a.Traitors == 1 }

func (a *Army) measure(ctx context.Context, cfg Config) error {
	a.oral().Decide(a.Generals, generals.Attack, func(_, _ int, order generals.Order) generals.Delivery {
		a.Messages++
		return generals.Delivery{Order: order}
	})
	if a.exhaustive() {
		tally := exhaust(a.oral(), a.Generals, byzantine)
		a.Broken = stats.Rate{Hits: tally.Broken, Trials: tally.Runs}
		return nil
	}
	const messagesPerBatch = 500_000
	a.Broken.Trials = cfg.Trials
	if cfg.FitTrials {
		a.Broken.Trials = min(cfg.Trials, fittedOrders/a.Messages)
	}
	army := *a
	return trials.Run(ctx, army.Broken.Trials, 1+messagesPerBatch/a.Messages, func(batch trials.Batch) (broken int, _ error) {
		var stream random.Stream
		for trial := batch.From; trial < batch.To; trial++ {
			if !army.agrees(stream.Reset(cfg.Seed, uint64(army.Generals), uint64(trial))) {
				broken++
			}
		}
		return broken, nil
	}, func(broken int) error {
		a.Broken.Hits += broken
		return nil
	})
}

// agrees runs the algorithm once with random traitors. They share a bias, since unbiased lies tend to cancel
// out: each message says attack with the same probability, from 0/4 to 4/4.
func (a Army) agrees(r *rand.Rand) bool {
	traitors, leaning := r.Perm(a.Generals)[:a.Traitors], r.IntN(5)
	lies := make([]bool, a.Generals)
	for _, traitor := range traitors {
		lies[traitor] = true
	}
	order := generals.Retreat + generals.Order(r.IntN(2))
	return generals.Agreed(a.oral().Decide(a.Generals, order, func(from, _ int, order generals.Order) generals.Delivery {
		if lies[from] {
			if order = generals.Retreat; r.IntN(4) < leaning {
				order = generals.Attack
			}
		}
		return generals.Delivery{Order: order}
	}), traitors...)
}
