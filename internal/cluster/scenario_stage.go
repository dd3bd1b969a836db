package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/sim"
)

const (
	// maxStageEvents bounds a scenario's run, in which one step can be many events.
	maxStageEvents = 2_000_000
	// maxInFlight bounds the cost of a step, which looks through the messages in flight.
	maxInFlight = 20_000
	// maxDrawnEvents is how many events are kept for the diagram.
	maxDrawnEvents = 2000
)

// stage is a Player that takes a scenario's steps. It keeps only the start of a long run.
type stage[M any] struct {
	*Player[M]
	ctx    context.Context
	labels []Label[M]
	names  []string
	step   int   // the number of the scenario's step that is under way
	stepAt []int // that number for each event of the Trace
	moment Moment
	clock  time.Duration
}

// newStage builds a cluster and starts its nodes.
func (l Lab[M]) newStage(ctx context.Context, h header) (*stage[M], error) {
	s := &stage[M]{Player: &Player[M]{Protocol: l.Protocol, Spec: l.Protocol.Spec(), Setup: h.Setup}, ctx: ctx, labels: l.Labels}
	network := sim.Network{Delay: sim.Uniform{Min: h.delay.Min, Max: h.delay.Max}}
	if err := s.begin(sim.Config{Network: network}, h.seed, told); err != nil {
		return nil, err
	}
	s.names, s.stepAt = s.Narration().Names, make([]int, len(s.Trace))
	s.react = func(_ sim.NodeID, moment Moment) { s.moment = moment }
	return s, nil
}

// perform takes and checks a move. Past the part of the run that is drawn, it
// tells of the move only if asked to, or if it is a victory or breaks a property.
func (s *stage[M]) perform(move sim.Move[M], tell bool) (scene Scene, _ error) {
	if s.Steps >= maxStageEvents {
		return Scene{}, fmt.Errorf("the run is longer than the limit of %s events", report.Count(maxStageEvents))
	}
	if s.World.Backlog() > maxInFlight {
		return Scene{}, fmt.Errorf("more messages are in flight than the limit of %s", report.Count(maxInFlight))
	}
	drawn := s.Steps < maxDrawnEvents
	move.At = max(move.At, s.clock)
	s.recording, s.moment = tell || drawn, 0
	if err := cmp.Or(s.ctx.Err(), s.Take(move)); err != nil {
		return Scene{}, err
	}
	if !s.recording && (s.Violation != nil || s.moment&Won != 0) {
		s.describe(true, s.moment)
	}
	if kept := len(s.stepAt); len(s.Scenes) > kept {
		if scene = s.Scenes[kept]; scene.Text == "" && tell {
			scene.Text = s.account(&s.Trace[kept])
		}
	}
	if drawn {
		s.stepAt = append(s.stepAt, s.step)
	}
	s.Trace, s.Scenes = s.Trace[:len(s.stepAt)], s.Scenes[:len(s.stepAt)]
	return scene, nil
}

// account says what any protocol's event does.
func (s *stage[M]) account(e *sim.Event[M]) string {
	if e.Kind.ChangesLinks() {
		return ""
	}
	node := s.names[e.Node]
	switch e.Kind {
	case sim.Deliver:
		return fmt.Sprintf("%s receives it.", node)
	case sim.Drop:
		return "The network loses it."
	case sim.Duplicate:
		return "The network makes a second copy of it."
	case sim.Submit:
		return node + " receives the request."
	}
	return node + map[sim.Kind]string{
		sim.Timeout: " times out.", sim.Crash: " crashes.", sim.Pause: " freezes.", sim.Resume: " goes on.",
		sim.Start: " starts.", sim.Restart: " restarts, with only what it had on disk.",
	}[e.Kind]
}

// flow lets the cluster run on its own until the given time, or until done.
func (s *stage[M]) flow(until time.Duration, sum *digest, done func() bool) error {
	for s.Violation == nil && !done() {
		step, ok := s.World.Next()
		if !ok || step.At > until {
			s.clock = until
			break
		}
		if err := s.tally(sim.Move[M]{Step: step}, sum); err != nil {
			return err
		}
	}
	return nil
}

// tally takes one of the many moves of a step.
func (s *stage[M]) tally(move sim.Move[M], sum *digest) error {
	scene, err := s.perform(move, false)
	if err == nil {
		sum.add(move.Kind, scene, s.Violation != nil)
	}
	return err
}

// now is the time, which the simulator learns only with the next move.
func (s *stage[M]) now() time.Duration { return max(s.clock, s.World.Now()) }

// reasonOf returns why a move was impossible, or "" if err says something else.
func reasonOf(err error) string {
	if impossible, ok := errors.AsType[*sim.ImpossibleError](err); ok {
		return impossible.Reason
	}
	return ""
}
