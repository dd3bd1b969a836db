package lamport

import (
	"context"
	"fmt"

	"example.com/dsx/internal/format/trace"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/names"
	"example.com/dsx/pkg/clock"
	"example.com/dsx/pkg/random"
)

// A process with pending messages usually receives one, so that inboxes stay short. Otherwise a send is more
// likely than a local event.
const (
	receiveChance = 0.75
	sendChance    = 0.6
)

// simulate lets the processes take equal numbers of steps in a random order.
// Messages may overtake each other, and some are still in flight at the end.
func simulate(ctx context.Context, cfg Config) (*trace.Trace, error) {
	if err := checkSize(cfg); err != nil {
		return nil, err
	}
	rng := random.New(cfg.Seed)
	b := trace.NewBuilder(input.Source{Name: "the simulated run"})
	for p := range cfg.Processes {
		b.Process([]byte(names.Letters(p)))
	}
	turns := make([]uint16, cfg.Events) // wide enough for clock.MaxProcesses
	for i := range turns {
		turns[i] = uint16(i % cfg.Processes)
	}
	rng.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })

	inboxes := make([][]int32, cfg.Processes)
	var sent int32
	for i, turn := range turns {
		if i%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		p, kind, message := int(turn), trace.Local, int32(trace.NoLabel)
		switch inbox := inboxes[p]; {
		case len(inbox) > 0 && rng.Float64() < receiveChance:
			pick, last := rng.IntN(len(inbox)), len(inbox)-1
			kind, message = trace.Receive, inbox[pick]
			inbox[pick], inboxes[p] = inbox[last], inbox[:last]
		case cfg.Processes > 1 && rng.Float64() < sendChance:
			kind, message = trace.Send, sent
			sent++
			to := (p + 1 + rng.IntN(cfg.Processes-1)) % cfg.Processes
			inboxes[to] = append(inboxes[to], message)
		}
		if err := b.Add(p, kind, message, 0); err != nil {
			return nil, err
		}
	}
	return b.Build(ctx)
}

func checkSize(cfg Config) error {
	if err := input.Within("--processes", cfg.Processes, 1, clock.MaxProcesses); err != nil {
		return err
	}
	if err := input.Within("--events", cfg.Events, 1, clock.MaxEvents); err != nil {
		return err
	}
	// Each receive has a send of its own, so at most half the events receive.
	if clock.CheckSize(cfg.Processes, cfg.Events, (cfg.Events+1)/2) != nil {
		return fmt.Errorf("--events %d × --processes %d is more than the limit of %d", cfg.Events, cfg.Processes, 2*clock.MaxMerged)
	}
	return nil
}
