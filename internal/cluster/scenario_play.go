package cluster

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/dsx/internal/format/scenario"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// Story is what happened when a scenario was played.
type Story struct {
	Scenario scenario.Scenario
	Setup    search.Setup
	header   header
	// Results has one for each step, note and expectation, up to the step that broke a property.
	Results []StepResult
	// Expectations has all of the scenario's, reached or not.
	Expectations []Expectation
	Violation    *search.Violation
	FailedStep   int               // the step that caused the Violation; 0 if it was found only at the end
	Bug          *BugEffect        // nil without a flaw, or if it never acts
	Undecided    *search.Violation // the final check, if it gave up
	// Checks has the verdicts. Liveness has one only if the scenario got as far as a "check progress".
	Checks []report.Check
	// Inexact says that the Violation is that of the trial which the scenario came from.
	Inexact  bool
	Names    []string
	Final    []diagram.State // of each node
	Running  []bool
	Coverage []int
	Diagram  *diagram.SpaceTime
	Abridged bool // the Diagram leaves out routine events
}

// StepResult is one line of a scenario and what came of it.
type StepResult struct {
	Step   scenario.Step
	Number int // from 1; 0 for a note or an expectation
	Text   string
	// Skipped says that the step, or a part of it, did not apply. Text says why.
	Skipped bool
}

// Play takes a scenario's steps and no others, until one breaks a property. Of
// the options it uses the seed, and the scenario's name for errors.
func (l Lab[M]) Play(ctx context.Context, s scenario.Scenario, o Options) (*Story, error) {
	player, story, err := l.interpret(ctx, s, o, cmp.Or(l.DrawnEvents, defaultDrawnEvents))
	if err != nil {
		return nil, err
	}
	if player.Violation != nil {
		story.FailedStep = player.step
	}
	story.Bug = player.bug
	player.Finish()
	checksProgress := slices.ContainsFunc(story.Results, func(r StepResult) bool { return r.Step.Verb == scenario.Check })
	story.Checks = player.checks(checksProgress)
	for id := range sim.NodeID(len(player.names)) {
		story.Final = append(story.Final, player.System.State(id, math.MaxInt))
		story.Running = append(story.Running, !player.World.Down(id))
	}
	story.Violation, story.Undecided, story.Coverage = player.Violation, player.Undecided, player.Counts()
	story.Diagram, story.Abridged = player.diagram()
	if l.Repeatable && story.Diagram.MoreEvents > 0 { // describing every event is slow, and only HTML needs it
		story.Diagram.Whole = func() *diagram.SpaceTime {
			again, _, err := l.interpret(ctx, s, o, diagram.MaxEvents)
			if err != nil { // it was interrupted
				return player.drawAll()
			}
			return again.drawAll()
		}
	}
	return story, nil
}

// interpret takes a scenario's steps, and keeps so many events.
func (l Lab[M]) interpret(ctx context.Context, s scenario.Scenario, o Options, maxDrawn int) (*interpreter[M], *Story, error) {
	h, err := l.readHeader(s, o)
	if err != nil {
		return nil, nil, err
	}
	player, err := l.newInterpreter(ctx, h)
	if err != nil {
		return nil, nil, o.Scenario.Errorf(cmp.Or(h.nodesLine, s.ProtocolLine), "%w", err)
	}
	player.maxDrawn = maxDrawn + len(player.names) // the nodes' starts are not drawn
	// Resolve all steps first, so that a mistake is reported with or without a flaw.
	for _, step := range s.Steps {
		if _, err := player.resolve(step); err != nil {
			return nil, nil, o.Scenario.Errorf(step.Line, "%w", err)
		}
	}
	story := &Story{Scenario: s, Setup: h.Setup, header: h, Names: player.names}
	err = player.playSteps(s.Steps, story, o.Scenario)
	if err == nil && l.Recover {
		recovery := player.recoverySteps()
		story.Scenario.Steps = slices.Concat(s.Steps, recovery)
		err = player.playSteps(recovery, story, o.Scenario)
	}
	return player, story, err
}

// playSteps adds the results of some steps to a story, until one breaks a property.
func (s *interpreter[M]) playSteps(steps []scenario.Step, story *Story, source input.Source) error {
	number := s.step // which goes on counting after a failure
	for _, step := range steps {
		c, err := s.resolve(step) // again, since one step can be hundreds of moves, which are too many to keep
		if err != nil {
			return source.Errorf(step.Line, "%w", err)
		}
		if step.Verb.Acts() {
			number++
		}
		result := StepResult{Step: step, Text: step.Text}
		switch {
		case s.Violation != nil:
			if step.Verb == scenario.Expect {
				story.Expectations = append(story.Expectations, c.claim.expectation(step, number, fmt.Sprint("the replay stops at step ", s.step)))
			}
			continue
		case step.Verb == scenario.Expect:
			checked := c.claim.check(step, number)
			story.Expectations, result.Text = append(story.Expectations, checked), checked.Outcome()
		case step.Verb.Acts():
			if result, err = s.play(c); err != nil {
				return source.Errorf(step.Line, "%w", err)
			}
		}
		story.Results = append(story.Results, result)
	}
	return nil
}

func (s *interpreter[M]) play(c resolvedStep[M]) (result StepResult, err error) {
	s.step++
	result = StepResult{Step: c.Step, Number: s.step}
	switch {
	case c.Verb == scenario.Wait:
		var sum stepSummary
		err = s.runUntil(s.now()+c.Duration, &sum, func() bool { return false })
		result.Text = sum.String()
	case c.Verb == scenario.Idle:
		s.clock, result.Text = s.now()+c.Duration, "The clock moves, and nothing else."
	case c.Verb == scenario.Check:
		result.Text, err = s.checkProgress()
	case c.Message.All:
		err = s.playAll(c, &result)
	default:
		err = s.playEach(c, &result)
	}
	if s.bug != nil && s.bug.Step == s.step {
		result.say(s.bug.sentences())
	}
	return result, err
}

func (result *StepResult) say(sentence string) {
	if !strings.HasSuffix(result.Text, sentence) {
		result.Text = strings.TrimSpace(result.Text + " " + sentence)
	}
}

func (result *StepResult) skip(reason string) {
	result.Skipped = true
	result.say("Does not apply: " + reason + ".")
}

// playEach takes the step's moves, and one message for each receiver that it names.
func (s *interpreter[M]) playEach(c resolvedStep[M], result *StepResult) error {
	moves := slices.Clone(c.moves)
	for i, step := range s.pick(&c.filter, c.Message.Nth, stepKinds[c.Verb]) {
		switch {
		case step.Kind != 0:
			moves = append(moves, sim.Move[M]{Step: step})
		case len(c.Message.To) > 1:
			result.skip("no such message to " + c.Message.To[i] + " is in flight")
		default:
			result.skip("no such message is in flight")
		}
	}
	for i := 0; i < len(moves) && s.Violation == nil; i++ {
		if c.Verb == scenario.Timeout && c.Text == "" {
			moves[i].Timer = s.usualTimer(moves[i].Node)
		}
		t, err := s.perform(moves[i], true)
		if reason := reasonOf(err); reason != "" {
			result.skip(s.reword(reason, moves[i].Node))
			if c.Verb == scenario.Submit && s.inspector != nil {
				s.inspector.Skipped(moves[i].Request)
			}
		} else if err != nil {
			return err
		}
		result.say(cmp.Or(t.Text, linkAccounts[c.Verb]))
	}
	return nil
}

var linkAccounts = map[scenario.Verb]string{
	scenario.Partition: "Messages now pass only within each group.",
	scenario.Cut:       "Messages no longer pass there.",
	scenario.Heal:      "Messages pass again.",
}

// reword names the node that the simulator calls "it".
func (s *interpreter[M]) reword(reason string, node sim.NodeID) string {
	if rest, ok := strings.CutPrefix(reason, "it "); ok {
		return s.names[node] + " " + rest
	}
	return reason
}

// usualTimer is the one that "timeout A" fires: the first of the protocol's that is set.
func (s *interpreter[M]) usualTimer(node sim.NodeID) sim.Timer {
	for timer := range sim.Timer(len(s.Spec.Timers)) {
		if s.World.TimerSet(node, timer) {
			return timer
		}
	}
	return 0
}

// playAll takes every match. Deliveries go on with the matches that they cause, until there are none.
func (s *interpreter[M]) playAll(c resolvedStep[M], result *StepResult) error {
	var sum stepSummary
	for again := true; again; {
		again = false
		for _, step := range s.all(&c.filter, stepKinds[c.Verb]) {
			if err := s.takeOneOf(sim.Move[M]{Step: step}, &sum); reasonOf(err) != "" {
				continue // its link is broken or its node is down, so it stays in flight
			} else if err != nil {
				return err
			}
			if again = c.Verb == scenario.Deliver && s.Violation == nil; s.Violation != nil {
				break
			}
		}
	}
	if sum.counts == nil && c.Verb != scenario.Drop {
		result.skip("no such message can pass")
	} else {
		result.say(sum.String())
	}
	return nil
}

// checkProgress runs the cluster as it stands, with clients that make requests, until every liveness property holds.
// It follows search.Execution.AwaitProgress, within the limits of a scenario, and stops at the very step that brings progress.
func (s *interpreter[M]) checkProgress() (string, error) {
	var sum stepSummary
	start := s.now()
	progressed := func() bool { return s.Check(search.InRecovery) == nil }
	s.Cluster.Recovering()
	for tick := range time.Duration(2 * search.RecoveryTimeouts) {
		if request, ok := s.NextRequest(); ok {
			if err := s.takeOneOf(request, &sum); err != nil {
				return "", err
			}
		}
		if err := s.runUntil(start+(tick+1)*(s.Spec.Timeout/2), &sum, progressed); err != nil || s.Violation != nil {
			return sum.String(), err
		}
		if progressed() {
			return fmt.Sprintf("%s There is progress after %s.", &sum, report.Duration(s.now()-start)), nil
		}
	}
	s.Violation = s.Check(search.InRecovery)
	return fmt.Sprintf("%s There is no progress in %s.", &sum, report.Duration(s.now()-start)), nil
}
