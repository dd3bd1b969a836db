package crdt

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	"example.com/dsx/internal/flaw"
	"example.com/dsx/internal/format/script"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/names"
	"example.com/dsx/internal/trials"
	"example.com/dsx/pkg/parallel"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/shrink"
)

const (
	maxTrials = 1_000_000
	// A random script is short and has few replicas, so that states often meet again.
	searchSteps, searchReplicas = 20, 4
	scriptsPerBatch             = 500
	shrinkBudget                = 10_000
)

// Search is the result of trying random scripts until a replica shows a wrong value.
type Search struct {
	Trials int // that were run; the last one failed if Found
	Found  bool
	Seed   uint64 // of the last
	SaveTo string
}

func search(ctx context.Context, cfg Config, variant Variant) (Result, error) {
	count := given(cfg.Trials, flaw.DefaultTrials)
	if err := input.Within("--trials", count, 1, maxTrials); err != nil {
		return Result{}, err
	}
	file, err := cfg.Save.Open()
	if err != nil {
		return Result{}, err
	}
	replicas := lettered(searchReplicas)
	fails := func(steps []script.Step) bool {
		return variant.showsWrongValue(script.Script{Replicas: replicas, Steps: steps})
	}
	stepsOf := func(trial int) []script.Step {
		return variant.meaning().randomSteps(random.New(cfg.Seed+uint64(trial), amountStream))
	}
	found := &Search{SaveTo: cfg.Save.Path}
	err = trials.Run(ctx, count, scriptsPerBatch, func(batch trials.Batch) (s Search, _ error) {
		for s.Trials = batch.From; s.Trials < batch.To && !s.Found; s.Trials++ {
			s.Found = fails(stepsOf(s.Trials))
		}
		return s, nil
	}, func(s Search) error {
		found.Trials, found.Found, found.Seed = s.Trials, s.Found, cfg.Seed+uint64(s.Trials-1)
		if s.Found {
			return parallel.ErrEnough
		}
		return nil
	})
	if err != nil || !found.Found {
		return Result{Search: found}, err
	}
	steps, err := shrinkSteps(ctx, stepsOf(found.Trials-1), fails)
	if err != nil {
		return Result{}, err
	}
	// A two-way sync fails whenever a one-way sync does, whichever replica's name wins a tie. It also shows
	// whether the two replicas then agree.
	steps[len(steps)-1] = bothWays(steps[len(steps)-1])
	s := normalize(steps)
	result, err := variant.run(ctx, cfg, s)
	if result.Search = found; err == nil {
		_, err = io.WriteString(file, "# A script for dsx crdt. With --bug "+cfg.Bug+", "+result.WrongValue+".\n"+spell(s))
	}
	return result, err
}

// shrinkSteps deletes steps. It also substitutes one replica for another, which can make more steps unnecessary.
func shrinkSteps(ctx context.Context, steps []script.Step, fails func([]script.Step) bool) ([]script.Step, error) {
	best, err := shrink.List(ctx, steps, shrinkBudget, shrink.While(fails))
	for pair := 0; pair < searchReplicas*searchReplicas && err == nil; pair++ {
		if fewer := substitute(best.Items, pair/searchReplicas, pair%searchReplicas); fails(fewer) {
			best, err = shrink.List(ctx, fewer, shrinkBudget, shrink.While(fails))
		}
	}
	return best.Items, err
}

func substitute(steps []script.Step, from, to int) []script.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if step.Replica == from {
			steps[i].Replica = to
		}
		if step.Peer == from && !step.IsUpdate() {
			steps[i].Peer = to
		}
	}
	// Drop any step in which a replica would sync with itself.
	return slices.DeleteFunc(steps, func(step script.Step) bool { return !step.IsUpdate() && step.Replica == step.Peer })
}

func bothWays(step script.Step) script.Step {
	if step.Kind == script.Receive {
		step.Kind = script.Exchange
	}
	return step
}

func (t *dataType) randomSteps(rng *rand.Rand) []script.Step {
	replicas := 2 + rng.IntN(searchReplicas-1)
	steps := make([]script.Step, searchSteps)
	for i := range steps {
		kind, replica := []script.Kind{script.Count, script.Receive, script.Exchange}[rng.IntN(3)], rng.IntN(replicas)
		if steps[i].Kind = kind; steps[i].IsUpdate() {
			steps[i] = t.random(rng)
		} else {
			steps[i].Peer = (replica + 1 + rng.IntN(replicas-1)) % replicas
		}
		steps[i].Replica = replica
	}
	return steps
}

// normalize makes a script of steps, and renames its replicas A, B, C... in order of appearance.
func normalize(steps []script.Step) script.Script {
	var s script.Script
	renamed := map[int]int{}
	rename := func(replica int) int {
		if _, seen := renamed[replica]; !seen {
			renamed[replica] = len(s.Replicas)
			s.Replicas = append(s.Replicas, names.Letters(len(s.Replicas)))
		}
		return renamed[replica]
	}
	for _, step := range steps {
		if step.Replica = rename(step.Replica); !step.IsUpdate() {
			step.Peer = rename(step.Peer)
		}
		if step.Kind == script.Exchange && step.Peer < step.Replica {
			step.Replica, step.Peer = step.Peer, step.Replica
		}
		s.Steps = append(s.Steps, step)
	}
	return s
}

func spell(s script.Script) string {
	var text strings.Builder
	for _, step := range s.Steps {
		fmt.Fprintln(&text, s.Format(step))
	}
	return text.String()
}
