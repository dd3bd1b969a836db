package grade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/exercises/grade/raftgrade"
	"example.com/dsx/exercises/grade/rubric"
	"example.com/dsx/internal/input"
)

// everyExercise names the exercises of rubric.All.
const everyExercise = "all"

// available lists every rubric that can be graded, with the parts of an exercise side by side.
func available() []rubric.Rubric { return append(rubric.All(), raftgrade.Rubrics()...) }

// load returns the plan for c. A scenario takes the place of Raft's parts.
func (c Config) load(ctx context.Context) (plan, error) {
	if !c.Scenario.Given() {
		return c.plan(available())
	}
	played, err := raftgrade.ScenarioRubric(ctx, c.Scenario, c.ForHTML && c.Each == "")
	if err != nil {
		return plan{}, err
	}
	rubrics := append(rubric.All(), played)
	if chosen, err := selectRubrics(rubrics, c.Exercises); err != nil || chosen[len(chosen)-1].Exercise != played.Exercise {
		return plan{}, errors.New("--scenario needs the exercise raft, and takes the place of its parts: dsx grade raft --scenario FILE -- COMMAND")
	}
	return c.plan(rubrics)
}

// ExerciseNames lists what Config.Exercises may name.
func ExerciseNames() []string { return append(namesOf(available()), everyExercise) }

// namesOf lists each exercise, followed by its parts.
func namesOf(rubrics []rubric.Rubric) (names []string) {
	for _, r := range rubrics {
		for _, name := range []string{r.Exercise, r.Name()} {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// selectRubrics returns those of the rubrics that exercises names, with commas between the names.
func selectRubrics(available []rubric.Rubric, exercises string) ([]rubric.Rubric, error) {
	known := append(namesOf(available), everyExercise)
	names := strings.Split(strings.ToLower(strings.ReplaceAll(exercises, " ", "")), ",")
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s is not an exercise (%s)", input.Quote(name), strings.Join(known, ", "))
		}
	}
	if slices.Contains(names, everyExercise) {
		names = append(names, namesOf(rubric.All())...)
	}
	return slices.DeleteFunc(slices.Clone(available), func(r rubric.Rubric) bool {
		return !slices.Contains(names, r.Exercise) && !slices.Contains(names, r.Name())
	}), nil
}

// selectCheck cuts the rubrics down to the check that c names, if it names one.
func (c Config) selectCheck(rubrics []rubric.Rubric) (chosen []rubric.Rubric, err error) {
	if c.Check == "" {
		return rubrics, nil
	}
	var others []string
	for _, r := range rubrics {
		r.Checks = slices.DeleteFunc(slices.Clone(r.Checks), func(check rubric.Check) bool {
			others = append(others, strconv.Quote(check.Name))
			return !strings.EqualFold(check.Name, c.Check)
		})
		if len(r.Checks) > 0 {
			chosen = append(chosen, r)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("--check %s is not a check of %s (%s)", input.Quote(c.Check), c.Exercises, strings.Join(others, ", "))
	}
	return chosen, nil
}
