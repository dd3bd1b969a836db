package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/dsx/internal/format/scenario"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/sim"
)

// Story is what happened when a scenario was played.
type Story struct {
	Scenario scenario.Scenario
	Setup    Setup
	// Beats has one for each step and note, up to the step that broke a property.
	Beats     []Beat
	Violation *Violation
	Undecided *Violation // the final check, if it gave up
	// ProgressChecked says that the scenario got as far as a "check progress".
	ProgressChecked bool
	// Inexact says that the Violation is that of the trial which the scenario came from.
	Inexact  bool
	Names    []string
	Final    []diagram.State // of each node
	Running  []bool
	Coverage []int
	Diagram  *diagram.SpaceTime
	Abridged bool // the Diagram leaves out routine events
}

// Beat is one line of a scenario and what came of it.
type Beat struct {
	Step   scenario.Step
	Number int // from 1; 0 for a note
	Text   string
	// Skipped says that the step, or a part of it, did not apply. Text says why.
	Skipped bool
}

// Play takes a scenario's steps and no others, until one breaks a property. Of
// the options it uses the seed, and the scenario's name for errors.
func (l Lab[M]) Play(ctx context.Context, s scenario.Scenario, o Options) (*Story, error) {
	h, err := l.readHeader(s, o)
	if err != nil {
		return nil, err
	}
	stage, err := l.newStage(ctx, h)
	if err != nil {
		return nil, o.Scenario.Errorf(cmp.Or(h.nodesLine, s.ProtocolLine), "%w", err)
	}
	for _, step := range s.Steps { // all of them first, so that a mistake is reported with or without a flaw
		if _, err := stage.resolve(step); err != nil {
			return nil, o.Scenario.Errorf(step.Line, "%w", err)
		}
	}
	story := &Story{Scenario: s, Setup: h.Setup, Names: stage.names}
	for i := 0; i < len(s.Steps) && stage.Violation == nil; i++ {
		beat, err := stage.play(s.Steps[i])
		if err != nil {
			return nil, o.Scenario.Errorf(beat.Step.Line, "%w", err)
		}
		story.Beats = append(story.Beats, beat)
		story.ProgressChecked = story.ProgressChecked || beat.Step.Verb == scenario.Check
	}
	stage.Finish()
	for id := range sim.NodeID(len(stage.names)) {
		story.Final = append(story.Final, stage.System.State(id))
		story.Running = append(story.Running, stage.World.Up(id) || stage.World.Paused(id))
	}
	story.Violation, story.Undecided, story.Coverage = stage.Violation, stage.Undecided, stage.System.Coverage()
	story.Diagram, story.Abridged = stage.diagram()
	return story, nil
}

func (s *stage[M]) play(step scenario.Step) (Beat, error) {
	beat := Beat{Step: step, Text: step.Text}
	c, err := s.resolve(step) // again, since one step can be hundreds of moves, which are too many to keep
	if err != nil || c.Verb == scenario.Note {
		return beat, err
	}
	s.step++
	beat.Number, beat.Text = s.step, ""
	switch {
	case c.Verb == scenario.Wait:
		var sum digest
		err = s.flow(s.now()+c.Duration, &sum, func() bool { return false })
		beat.Text = sum.String()
	case c.Verb == scenario.Idle:
		s.clock, beat.Text = s.now()+c.Duration, "The clock moves, and nothing else."
	case c.Verb == scenario.Check:
		beat.Text, err = s.checkProgress()
	case c.Message.All:
		err = s.playAll(c, &beat)
	default:
		err = s.playEach(c, &beat)
	}
	return beat, err
}

func (beat *Beat) say(sentence string) {
	if !strings.HasSuffix(beat.Text, sentence) {
		beat.Text = strings.TrimSpace(beat.Text + " " + sentence)
	}
}

func (beat *Beat) skip(reason string) {
	beat.Skipped = true
	beat.say("Does not apply: " + reason + ".")
}

// playEach takes the order's moves, and one message for each receiver that it names.
func (s *stage[M]) playEach(c order[M], beat *Beat) error {
	moves := slices.Clone(c.moves)
	for i, step := range s.pick(&c.filter, c.Message.Nth, stepKinds[c.Verb]) {
		switch {
		case step.Kind != 0:
			moves = append(moves, sim.Move[M]{Step: step})
		case len(c.Message.To) > 1:
			beat.skip("no such message to " + c.Message.To[i] + " is in flight")
		default:
			beat.skip("no such message is in flight")
		}
	}
	for i := 0; i < len(moves) && s.Violation == nil; i++ {
		if c.Verb == scenario.Timeout && c.Text == "" {
			moves[i].Timer = s.usualTimer(moves[i].Node)
		}
		t, err := s.perform(moves[i], true)
		if reason := reasonOf(err); reason != "" {
			beat.skip(s.reword(reason, moves[i].Node))
		} else if err != nil {
			return err
		}
		beat.say(cmp.Or(t.Text, linkAccounts[c.Verb]))
	}
	return nil
}

var linkAccounts = map[scenario.Verb]string{
	scenario.Partition: "Messages now pass only within each group.",
	scenario.Cut:       "Messages no longer pass there.",
	scenario.Heal:      "Messages pass again.",
}

// reword names the node that the simulator calls "it".
func (s *stage[M]) reword(reason string, node sim.NodeID) string {
	if rest, ok := strings.CutPrefix(reason, "it "); ok {
		return s.names[node] + " " + rest
	}
	return reason
}

// usualTimer is the one that "timeout A" fires: the first of the protocol's that is set.
func (s *stage[M]) usualTimer(node sim.NodeID) sim.Timer {
	for timer := range sim.Timer(len(s.Spec.Timers)) {
		if s.World.TimerSet(node, timer) {
			return timer
		}
	}
	return 0
}

// playAll takes every match. Deliveries go on with the matches that they cause, until there are none.
func (s *stage[M]) playAll(c order[M], beat *Beat) error {
	var sum digest
	for again := true; again; {
		again = false
		for _, step := range s.all(&c.filter, stepKinds[c.Verb]) {
			if err := s.tally(sim.Move[M]{Step: step}, &sum); reasonOf(err) != "" {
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
		beat.skip("no such message can pass")
	} else {
		beat.say(sum.String())
	}
	return nil
}

// checkProgress runs the cluster as it stands, with clients that make requests, until the protocol sees progress.
func (s *stage[M]) checkProgress() (string, error) {
	var sum digest
	start := s.now()
	progressed := func() bool { return s.System.Stalled() == nil }
	s.System.Calm()
	for tick := range time.Duration(2 * Patience) {
		if to, request, ok := s.System.Request(&s.clients.Rand); ok && s.World.Up(to) {
			if err := s.tally(sim.Move[M]{Step: sim.Step{Kind: sim.Submit, Node: to}, Request: request}, &sum); err != nil {
				return "", err
			}
		}
		if err := s.flow(start+(tick+1)*(s.Spec.Timeout/2), &sum, progressed); err != nil || s.Violation != nil {
			return sum.String(), err
		}
		if progressed() {
			return fmt.Sprintf("%s There is progress after %s.", &sum, report.Duration(s.now()-start)), nil
		}
	}
	s.Violation, s.stalled = s.System.Stalled(), true
	return fmt.Sprintf("%s There is no progress in %s.", &sum, report.Duration(s.now()-start)), nil
}

// digest sums up the many events of one step.
type digest struct {
	counts    map[sim.Kind]int
	victories int
	notable   []string // the first victories, and the event that broke a property
}

const toldVictories = 2

func (d *digest) add(kind sim.Kind, t Scene, broke bool) {
	if d.counts == nil {
		d.counts = map[sim.Kind]int{}
	}
	d.counts[kind]++
	won := t.Moment&Won != 0
	if won && !broke {
		d.victories++
	}
	if t.Text != "" && (broke || won && d.victories <= toldVictories) {
		d.notable = append(d.notable, t.Text)
	}
}

func (d *digest) String() string {
	var parts []string
	for _, counted := range []struct {
		kind sim.Kind
		noun string
	}{{sim.Submit, "request"}, {sim.Timeout, "timeout"}, {sim.Deliver, "delivery"}, {sim.Duplicate, "duplicate"}, {sim.Drop, "lost message"}} {
		if n := d.counts[counted.kind]; n > 0 {
			parts = append(parts, report.Plural(n, counted.noun))
		}
	}
	if len(parts) == 0 {
		return "Nothing happens."
	}
	if d.victories > toldVictories {
		parts = append(parts, report.Plural(d.victories, "victory"))
	}
	return strings.Join(append([]string{report.And(parts) + "."}, d.notable...), " ")
}
