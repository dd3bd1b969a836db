// Package grade tests a learner's own solutions to the exercises: one program, or a class's.
package grade

import (
	"slices"
	"strconv"
	"time"

	"al.essio.dev/pkg/shellescape"

	"example.com/dsx/exercises/grade/rubric"
	"example.com/dsx/internal/class"
	"example.com/dsx/internal/input"
)

const (
	maxWait  = time.Hour
	maxSeeds = 1_000
)

// Config says what to grade, and on what.
type Config struct {
	Exercises string       // names of exercises or parts with commas between them, or "all"
	Check     string       // if set, the name of the only check to run
	Command   []string     // starts the program
	Scenario  input.Source // if given, it is played against a Raft in place of that exercise's checks
	Weights   Weights
	Seed      uint64
	Seeds     int // how many seeds, from Seed on, each check must pass on

	Timeout      time.Duration // for one reply
	StartTimeout time.Duration // for reading the first request
	TimeLimit    time.Duration // for all the checks of one exercise or part, on one seed

	// AlwaysReport gives a program that cannot start a report too, so that CI or Gradescope has the reason to show.
	AlwaysReport bool
	// ForHTML says that a page will show the run of the Scenario, which is slow to keep whole.
	ForHTML bool

	// The rest is for a class.
	class.Options
	ForGradescope bool // the report has room for only one submission
}

// DefaultConfig returns the default seed and limits.
func DefaultConfig() Config {
	return Config{Seed: 1, Seeds: 1, Timeout: 2 * time.Second, StartTimeout: 30 * time.Second, TimeLimit: time.Minute}
}

// A plan is a valid Config, with the checks that it selects and the weight of each rubric.
type plan struct {
	Config
	rubrics []rubric.Rubric
	weights Weights
}

func (c Config) plan(available []rubric.Rubric) (plan, error) {
	rubrics, err := selectRubrics(available, c.Exercises)
	if err != nil {
		return plan{}, err
	}
	if len(c.Command) == 0 || c.Command[0] == "" {
		return plan{}, c.noProgramError()
	}
	for _, wait := range c.waits() {
		if err := input.Within("--"+wait.flag, wait.limit, time.Millisecond, maxWait); err != nil {
			return plan{}, err
		}
	}
	if err := input.Within("--seeds", c.Seeds, 1, maxSeeds); err != nil {
		return plan{}, err
	}
	if rubrics, err = c.selectCheck(rubrics); err != nil {
		return plan{}, err
	}
	weights, err := c.Weights.resolve(rubrics)
	return plan{c, rubrics, weights}, err
}

type wait struct {
	flag  string
	limit time.Duration
}

func (c Config) waits() []wait {
	return []wait{{"reply-timeout", c.Timeout}, {"start-timeout", c.StartTimeout}, {"time-limit", c.TimeLimit}}
}

// replay is the shell command that runs a failed check again, on the submission at path if that is set,
// and confined as before.
func (c Config) replay(path string, failed Mark) string {
	words := []string{"dsx", "grade", failed.Exercise, "--check", failed.Check, "--seed", strconv.FormatUint(failed.Seed, 10)}
	for _, wait := range c.waits() {
		if !slices.Contains(DefaultConfig().waits(), wait) {
			words = append(words, "--"+wait.flag, wait.limit.String())
		}
	}
	if c.Scenario.Given() {
		words = append(words, "--scenario", c.Scenario.Name)
	}
	if path != "" {
		words = append(words, c.ReplayFlags(path)...)
	}
	return shellescape.QuoteCommand(slices.Concat(words, []string{"--"}, c.Command))
}
