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
	// maxScenarioEvents bounds a scenario's run, in which one step can be many events.
	maxScenarioEvents = 2_000_000
	// maxInFlight bounds the cost of a step, which looks through the messages in flight.
	maxInFlight = 20_000
	// defaultDrawnEvents is how many events are kept for the diagram, unless an HTML page asks for more.
	defaultDrawnEvents = 2000
)

// ErrTooLong is wrapped by the error of a scenario that passes one of those limits.
var ErrTooLong = errors.New("the run is too long")

// interpreter is a Player that takes a scenario's steps. It keeps only the start of a long run.
type interpreter[M any] struct {
	*Player[M]
	Protocol Protocol[M]
	ctx      context.Context
	labels   []Label[M]
	names    []string
	step     int   // the number of the scenario's step that is under way
	stepAt   []int // that number for each event of the Trace
	maxDrawn int   // events that the Trace keeps
	clock    time.Duration

	inspector Inspector[M] // nil unless the System is Inspectable
	facts     []Fact
	// correct takes the same moves without the flaw, until the bug acts.
	correct   *Player[M]
	reference *Reference[M]
	bug       *BugEffect
}

// newInterpreter builds a cluster and starts its nodes.
func (l Lab[M]) newInterpreter(ctx context.Context, h header) (*interpreter[M], error) {
	network := sim.Network{Delay: sim.Uniform{Min: h.delay.Min, Max: h.delay.Max}}
	config := sim.Config{Seed: h.seed, Network: network}
	player, err := PlayOn(l.Protocol, h.Setup, config)
	if err != nil {
		return nil, err
	}
	player.AfterStep = nil // perform describes the steps that need it
	s := &interpreter[M]{
		Player: player, Protocol: l.Protocol, ctx: ctx, labels: l.Labels, names: player.Narration().Names,
		stepAt: make([]int, len(player.Trace)), maxDrawn: defaultDrawnEvents, reference: l.Reference,
	}
	if system, ok := player.System.(Inspectable[M]); ok {
		s.inspector = system.Inspect()
		s.facts = s.inspector.Facts()
	}
	if l.Reference != nil && l.Flaw.On() {
		if s.correct, err = PlayOn(l.Reference.Protocol, h.Setup, config); err != nil {
			return nil, err
		}
		s.correct.AfterStep = nil
	}
	return s, nil
}

// perform takes and checks a move. Past the part of the run that is drawn, it
// describes the move only if asked to, or if it breaks a property.
func (s *interpreter[M]) perform(move sim.Move[M], tell bool) (account Account, _ error) {
	switch {
	case s.Violation != nil:
		return Account{}, nil
	case s.Steps >= maxScenarioEvents:
		return Account{}, fmt.Errorf("%w: it has more than the limit of %s events", ErrTooLong, report.Count(maxScenarioEvents))
	case s.World.Backlog() > maxInFlight:
		return Account{}, fmt.Errorf("%w: more messages are in flight than the limit of %s", ErrTooLong, report.Count(maxInFlight))
	}
	drawn, kept := s.Steps < s.maxDrawn, len(s.stepAt)
	move.At = max(move.At, s.clock)
	if err := cmp.Or(s.ctx.Err(), s.Take(move)); err != nil {
		return Account{}, err
	}
	event := &s.Trace[kept]
	if s.correct != nil {
		if err := s.compareWithReference(move, event); err != nil {
			return Account{}, err
		}
	}
	if account.Hint = s.Hint; tell || drawn || s.Violation != nil {
		s.describe()
		if account = s.Accounts[kept]; account.Text == "" && tell {
			account.Text = s.account(event)
		}
	}
	if s.inspector != nil && event.Kind.RunsNode() && s.Violation == nil {
		account.changes = s.inspector.Changes(event, tell)
	}
	account.sender = event.Packet.From
	if drawn {
		s.stepAt = append(s.stepAt, s.step)
	}
	s.Trace, s.Accounts = s.Trace[:len(s.stepAt)], s.Accounts[:len(s.stepAt)]
	return account, nil
}

// account says what any protocol's event does.
func (s *interpreter[M]) account(e *sim.Event[M]) string {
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
		sim.Timeout: " times out.", sim.Crash: " crashes.", sim.Pause: " pauses.", sim.Resume: " resumes.",
		sim.Start: " starts.", sim.Restart: " restarts, with only what it had on disk.",
	}[e.Kind]
}

// runUntil lets the cluster run on its own until the given time, or until done.
func (s *interpreter[M]) runUntil(until time.Duration, sum *stepSummary, done func() bool) error {
	for s.Violation == nil && !done() {
		step, ok := s.World.Next()
		if !ok || step.At > until {
			s.clock = until
			break
		}
		if err := s.takeOneOf(sim.Move[M]{Step: step}, sum); err != nil {
			return err
		}
	}
	return nil
}

// takeOneOf takes one of the many moves of a step.
func (s *interpreter[M]) takeOneOf(move sim.Move[M], sum *stepSummary) error {
	account, err := s.perform(move, false)
	if err == nil {
		sum.add(move.Step, account, s.Violation != nil)
	}
	return err
}

// now is the time, which the simulator learns only with the next move.
func (s *interpreter[M]) now() time.Duration { return max(s.clock, s.World.Now()) }

// reasonOf returns why a move was impossible, or "" if err says something else.
func reasonOf(err error) string {
	if impossible, ok := errors.AsType[*sim.ImpossibleError](err); ok {
		return impossible.Reason
	}
	return ""
}
