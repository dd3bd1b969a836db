package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"

	"example.com/dsx/internal/trials"
	"example.com/dsx/pkg/shrink"
	"example.com/dsx/pkg/sim"
)

// The most replays that one failing trial gets. A stall has fewer, since each
// replay that fails waits out the whole calm.
const (
	maxReplays      = 6000
	maxStallReplays = 300
)

// traceBytes is about the size of the longest trial's record.
const traceBytes = 400 * (maxStormSteps + maxCalmSteps)

// shortest shrinks the trials of failing seeds, and returns the best result.
func shortest[M any](ctx context.Context, protocol Protocol[M], seeds []uint64) (*Failure[M], error) {
	spec := protocol.Spec()
	var best *Failure[M]
	shrunk := 0
	err := trials.RunLarge(ctx, len(seeds), 1, traceBytes, func(b trials.Batch) (*Failure[M], error) {
		return shrinkTrial(ctx, protocol, &spec, seeds[b.From])
	}, func(f *Failure[M]) error {
		shrunk += f.Shrunk
		if best == nil || f.beats(best) {
			best = f
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	best.FirstSeed, best.Shrunk = seeds[0], shrunk
	if shrunk == 0 {
		t, err := runTrial(ctx, protocol, &spec, best.Run.Seed, told)
		if err != nil {
			return nil, err
		}
		best.Story = &t.Player
		return best, nil
	}
	if best.Story, err = Replay(ctx, protocol, best.Run); err != nil {
		return nil, err
	}
	best.Violation = *best.Story.Violation
	return best, nil
}

// beats prefers a run that replays, then harm done to a mere stall, then fewer steps and nodes.
func (f *Failure[M]) beats(other *Failure[M]) bool {
	switch a, b := &f.Run, &other.Run; {
	case f.Shrunk == 0 || other.Shrunk == 0:
		return f.Shrunk > 0
	case a.Settle != b.Settle:
		return b.Settle
	case len(a.Moves) != len(b.Moves):
		return len(a.Moves) < len(b.Moves)
	default:
		return a.Setup.Nodes < b.Setup.Nodes
	}
}

// cue is a move, with what is needed to find a stand-in for its message.
type cue[M any] struct {
	sim.Move[M]
	from sim.NodeID
	kind string
}

// shrinker replays parts of one failing trial.
type shrinker[M any] struct {
	protocol Protocol[M]
	spec     *Spec
	run      Run[M] // without its Moves
	property string
	taken    []cue[M] // by the latest replay
}

// shrinkTrial runs a failing seed again to record it, and shrinks the record.
func shrinkTrial[M any](ctx context.Context, protocol Protocol[M], spec *Spec, seed uint64) (*Failure[M], error) {
	t, err := runTrial(ctx, protocol, spec, seed, traced)
	if err != nil {
		return nil, err
	}
	if t.Violation == nil {
		return nil, errors.New("a failing seed passed when run again: the protocol is not deterministic")
	}
	s := shrinker[M]{protocol: protocol, spec: spec, property: t.Violation.Property, run: Run[M]{Setup: t.Setup, Seed: seed, Settle: t.stalled}}
	whole := s.record(&t.Player)
	failure := &Failure[M]{Violation: *t.Violation, Steps: len(whole)}
	cues, err := s.shrink(ctx, whole)
	switch {
	case errors.Is(err, shrink.ErrPasses):
		cues = whole
	case err != nil:
		return nil, err
	default:
		failure.Shrunk = 1
	}
	failure.Run = s.run
	for _, c := range cues {
		failure.Run.Moves = append(failure.Run.Moves, c.Move)
	}
	return failure, nil
}

// record returns a trial's moves. Those of a stalled calm are left to the
// simulator, so that no stall can be made by leaving out deliveries.
func (s *shrinker[M]) record(p *Player[M]) []cue[M] {
	events := p.Trace
	if p.stalled {
		events = events[:p.CalmFrom]
	}
	var cues []cue[M]
	for i := min(p.Setup.Nodes, len(events)); i < len(events); i++ {
		c := cue[M]{Move: events[i].Move(), from: events[i].Packet.From}
		if c.Message.Cause != 0 {
			c.kind = s.protocol.KindOf(events[i].Packet.Body)
		}
		cues = append(cues, c)
	}
	return cues
}

// shrink starts from the simplest form of the record that still fails.
func (s *shrinker[M]) shrink(ctx context.Context, whole []cue[M]) ([]cue[M], error) {
	budget := maxReplays
	if s.run.Settle {
		budget = maxStallReplays
	}
	test := func(candidate []cue[M]) ([]cue[M], bool, error) {
		fails, err := s.fails(ctx, candidate)
		return s.taken, fails, err
	}
	for _, form := range [][]cue[M]{untimed(essential(whole)), essential(whole), untimed(whole), whole} {
		result, err := shrink.List(ctx, form, budget, test)
		if errors.Is(err, shrink.ErrPasses) {
			continue
		} else if err != nil {
			return nil, err
		}
		return result.Items, s.restoreDefaults(ctx, result.Items)
	}
	return nil, shrink.ErrPasses
}

// essential leaves out the steps that only withhold others, which a replay has
// no need of. A node that is down does nothing, so only its restart matters.
func essential[M any](cues []cue[M]) []cue[M] {
	var kept []cue[M]
	for _, c := range cues {
		if c.Kind == sim.Start {
			c.Kind = sim.Restart
		}
		if c.Kind.RunsNode() || c.Kind == sim.Duplicate {
			kept = append(kept, c)
		}
	}
	return kept
}

func untimed[M any](cues []cue[M]) []cue[M] {
	cues = slices.Clone(cues)
	for i := range cues {
		cues[i].At = 0
	}
	return cues
}

// restoreDefaults puts back each setting that plays no part in the failure.
func (s *shrinker[M]) restoreDefaults(ctx context.Context, cues []cue[M]) error {
	for _, setting := range s.spec.Settings {
		drawn := s.run.Setup.Settings
		s.run.Setup.Settings = maps.Clone(drawn)
		s.run.Setup.Settings[setting.Name] = setting.Default
		fails, err := s.fails(ctx, cues)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// Build may refuse the mixture of settings.
		if err != nil || !fails || !slices.EqualFunc(cues, s.taken, func(a, b cue[M]) bool { return a.Step == b.Step }) {
			s.run.Setup.Settings = drawn
		}
	}
	return nil
}

// fails replays cues, and reports whether they break the same property as the trial did.
func (s *shrinker[M]) fails(ctx context.Context, cues []cue[M]) (bool, error) {
	p := &Player[M]{Protocol: s.protocol, Spec: *s.spec, Setup: s.run.Setup}
	if err := p.begin(sim.Config{Network: calmNetwork(s.spec.Timeout)}, s.run.Seed, unrecorded); err != nil {
		return false, err
	}
	s.taken = slices.Grow(s.taken[:0], 1) // nil would mean all of cues
	for i := 0; i < len(cues) && p.Violation == nil; i++ {
		c := cues[i]
		if c.Message.Cause != 0 && !s.bind(p.World, &c) {
			continue
		}
		if err := p.Take(c.Move); err == nil {
			s.taken = append(s.taken, c)
		} else if !errors.Is(err, sim.ErrImpossible) {
			return false, err
		}
	}
	if err := p.end(ctx, s.run.Settle); err != nil {
		return false, err
	}
	return p.Violation != nil && p.Violation.Property == s.property && p.stalled == s.run.Settle, nil
}

// bind reports whether a cue has a message. If its own was never sent, it takes
// the latest of the same kind on the same link, so that cutting one round of a
// protocol does not orphan all that follows.
func (s *shrinker[M]) bind(world *sim.Sim[M], c *cue[M]) bool {
	var latest sim.MessageID
	for packet := range world.Inbound(c.Node) {
		switch id := packet.ID; {
		case packet.From != c.from || s.protocol.KindOf(packet.Body) != c.kind:
		case id == c.Message:
			return true
		case id.Cause > latest.Cause || id.Cause == latest.Cause && id.Nth > latest.Nth:
			latest = id
		}
	}
	c.Message = latest
	return latest.Cause != 0
}
