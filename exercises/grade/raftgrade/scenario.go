package raftgrade

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/exercises/grade/rubric"
	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/format/scenario"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/learner"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
)

// maxCopies bounds a scenario's commands times its nodes. A leader's step may return its log for
// every node, which must fit in one reply; and the time grows as the square of the log's length.
const maxCopies = 2500

// ScenarioRubric reads a scenario, and returns a rubric whose one check plays it against a submission.
// Its diagram has the whole run if drawAll is set, and otherwise the start.
func ScenarioRubric(ctx context.Context, source input.Source, drawAll bool) (rubric.Rubric, error) {
	s, err := scenario.Read(ctx, source)
	if err != nil {
		return rubric.Rubric{}, err
	}
	options, part := cluster.Options{Scenario: source}, persistence
	part.name = "scenario"
	// A mistake in the file is the instructor's, and must not count against a submission.
	empty, err := (&protocol{part: part, machine: newMachine(ctx, noProgram{})}).lab().Play(ctx, s, options)
	if err != nil {
		return rubric.Rubric{}, err
	}
	submits := slices.DeleteFunc(slices.Clone(s.Steps), func(step scenario.Step) bool {
		return step.Verb != scenario.Submit && step.Verb != scenario.Check // a check of progress submits one too
	})
	if most := maxCopies / len(empty.Names); len(submits) > most {
		return rubric.Rubric{}, source.Errorf(submits[most].Line, "a submission on %d nodes gets at most %s, since each of its steps returns the whole log",
			len(empty.Names), report.Plural(most, "command"))
	}
	check := part.check("the scenario", func(ctx context.Context, p *protocol, _ uint64) (rubric.Result, error) {
		lab := p.lab()
		lab.Recover = true // doing nothing breaks no safety property
		if drawAll {
			lab.DrawnEvents = diagram.MaxEvents
		}
		return p.judge(lab.Play(ctx, s, options))
	})
	return rubric.Rubric{Exercise: Exercise, Part: part.name, Checks: []rubric.Check{check}}, nil
}

// noProgram ends a run at its first step.
type noProgram struct{}

func (noProgram) Exchange(context.Context, ...learner.Request) ([]json.RawMessage, error) {
	return nil, &learner.Error{Kind: learner.NotAttempted}
}

// unmetExpectation is the first expectation that a story does not meet.
func unmetExpectation(story *cluster.Story) *mistake {
	unmet := story.Unmet()
	first := unmet[0]
	return &mistake{
		expected: fmt.Sprintf("%s: %s (%s)", first.Subject, first.Expected, first.Place()), received: first.Actual,
		hint: fmt.Sprintf("The scenario states what it expects. Expectations not met: %s of %s.", report.Count(len(unmet)), report.Count(len(story.Expectations))),
	}
}

func scenarioNote(story *cluster.Story) string {
	var notes, ignored []string
	if met, all := story.Met(), len(story.Expectations); all > 0 {
		notes = append(notes, fmt.Sprintf("Expectations met: %s of %s.", report.Count(met), report.Count(all)))
		if met < all {
			notes = append(notes, "The others are about replies, which a submission does not send.")
		}
	}
	if skipped := len(story.Skipped()); skipped > 0 {
		notes = append(notes, fmt.Sprintf("%s of %s did not apply to this Raft.", report.Count(skipped), report.Plural(story.Steps(), "step")))
	}
	for _, setting := range story.Scenario.Settings {
		if !slices.Contains([]string{"nodes", "seed", "delay"}, setting.Name) {
			ignored = append(ignored, setting.Name)
		}
	}
	if len(ignored) > 0 {
		notes = append(notes, "Settings of dsx's own Raft have no effect on a submission: "+report.And(ignored)+".")
	}
	return strings.Join(notes, " ")
}
