package cmd

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/dsx/exercises/grade"
	"example.com/dsx/exercises/grade/raftgrade"
	"example.com/dsx/exercises/grade/starter"
	"example.com/dsx/exercises/raft"
	"example.com/dsx/internal/report"
)

func newGradeCmd(a *app) *cobra.Command {
	cfg := grade.DefaultConfig()
	cmd := &cobra.Command{
		Use:   "grade EXERCISE [flags] -- COMMAND...",
		Short: "Test your own solution to an exercise, in any language",
		Long: `Test your own solution to an exercise, and show the smallest case that it gets wrong. To begin:

  1. Get a file to fill in:  dsx grade starter python --output solution.py   (or javascript, go)
  2. Fill in one exercise in that file; quorum is the shortest. The rules: dsx help grade-protocol
  3. Grade it:               dsx grade quorum -- python3 solution.py

EXERCISE is lamport, election, ring, crdt, quorum or phi. Join several with commas, or write all for
these six. The exercise raft has its own starter and rules (dsx help grade-raft), and three parts:
raft-elections, raft-replication and raft-persistence. COMMAND starts your program.

An exercise's score is the fraction of its checks that pass, halved if there is a safety failure.
The total score is the weighted mean of the exercises' scores.

Your program runs with your permissions. --each grades a class, with each submission in a sandbox.
--output replaces only an earlier report of dsx grade, or an empty file in another folder.

Exit status: 0 every check passes, 1 a check does not pass, 2 the program cannot be started.`,
		Example: `  dsx grade ring -- python3 solution.py
  dsx grade starter python raft --output raft.py
  dsx grade raft-elections -- python3 raft.py
  dsx grade all --seeds 5 --output junit.xml -- go run solution.go
  dsx grade all --each 'submissions/*' -o grades.csv -o class.html -- python3 solution.py
  dsx grade ring,crdt --weights ring=2 --each 'submissions/*.py' -- python3 {}`,
		Args:              exerciseAndCommand,
		ValidArgsFunction: completeExercise,
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg.Exercises, cfg.Command = args[0], args[1:]
			a.files.Guard = cfg.GuardOutput
			if err := a.fitGradeToOutput(cmd, &cfg); err != nil {
				return err
			}
			if err := checkClassFlags(cmd); err != nil {
				return err
			}
			if cmd.Flags().Changed("each") {
				return run(a, cmd, grade.RunEach, cfg)
			}
			return run(a, cmd, grade.Run, cfg)
		},
	}
	parsedFlag(cmd, &cfg.Check, "check", "name", "run only this check", verbatim)
	parsedFlag(cmd, &cfg.Weights, "weights", "list", "weight of each exercise, such as ring=2,phi=0.5 (default 1 each)", grade.ParseWeights)
	scenarios := maps.Clone(raft.Scenarios)
	delete(scenarios, "partial-partition") // it needs CheckQuorum, which is not in Figure 2
	a.scenarioFlag(cmd, &cfg.Scenario, scenarios)
	seedFlag(cmd, &cfg.Seed)
	countFlag(cmd, &cfg.Seeds, "seeds", "run each check on this many seeds, starting at --seed")
	bindClassFlags(cmd, &cfg.Options, "grade", "graded")
	durationFlag(cmd, &cfg.Timeout, "reply-timeout", "how long one reply may take")
	durationFlag(cmd, &cfg.StartTimeout, "start-timeout", "how long the program may take to build and start")
	durationFlag(cmd, &cfg.TimeLimit, "time-limit", "how long one exercise or part may take per seed")
	a.widenOutputFlags(cmd, report.JUnit, report.Gradescope)
	a.output.points = 100
	numberFlag(cmd, &a.output.points, "points", "points for a full score in --format gradescope")
	cmd.AddCommand(newStarterCmd(a))
	return cmd
}

// fitGradeToOutput tells cfg what the output flags ask of the grading.
func (a *app) fitGradeToOutput(cmd *cobra.Command, cfg *grade.Config) error {
	const mostPoints = 10_000
	targets, err := a.output.targets()
	if err != nil {
		return err
	}
	cfg.Outputs = a.output.files()
	cfg.AlwaysReport = slices.ContainsFunc(targets, func(t target) bool { return t.format.OnlyTests })
	cfg.ForHTML = slices.ContainsFunc(targets, func(t target) bool { return t.format.Name == "html" })
	cfg.ForGradescope = targets[0].format.Name == report.Gradescope.Name // no extension picks it, so it stands alone
	if !cfg.ForGradescope {
		return unusedWith(cmd, "a format other than gradescope", "points")
	}
	if a.output.points <= 0 || a.output.points > mostPoints {
		return fmt.Errorf("--points %v is out of range (above 0, up to %d)", a.output.points, mostPoints)
	}
	return nil
}

// exerciseAndCommand insists on the --, without which dsx would take the program's flags for its own.
func exerciseAndCommand(cmd *cobra.Command, args []string) error {
	before := cmd.ArgsLenAtDash()
	switch {
	case len(args) == 0 || before == 0:
		return fmt.Errorf("name an exercise (%s), as in: dsx grade ring -- python3 solution.py", strings.Join(grade.ExerciseNames(), ", "))
	case before > 1 && cmd.Flags().Changed("each"):
		return fmt.Errorf("unexpected argument %q; put the pattern of --each in quotes, so that the shell leaves it alone", args[1])
	case before > 1:
		return fmt.Errorf("unexpected argument %q; join exercises with commas, and put the program after --", args[1])
	case before < 0 && len(args) > 1:
		return fmt.Errorf("put -- before the program: dsx grade %s -- %s", args[0], strings.Join(args[1:], " "))
	}
	return nil
}

func completeExercise(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return grade.ExerciseNames(), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault
}

func newStarterCmd(a *app) *cobra.Command {
	languages := strings.Join(starter.Languages(), ", ")
	return &cobra.Command{
		Use:   "starter LANGUAGE [raft]",
		Short: "Print a file to fill in: " + languages,
		Long: `Print a source file that already talks to dsx grade, with empty functions for you to fill in.

LANGUAGE is one of: ` + languages + `. One file covers lamport, election, ring, crdt, quorum
and phi. Add the word raft for the Raft exercise. --output never replaces an existing file.`,
		Example: `  dsx grade starter python --output solution.py
  dsx grade starter go raft --output raft.go`,
		ValidArgs: starter.Languages(),
		Args:      atMost(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("name a language (%s), as in: dsx grade starter python --output solution.py", languages)
			}
			if err := unusedWith(cmd, "a starter", "format", "table", "figures"); err != nil {
				return err
			}
			source, err := starterFor(args[0], args[1:])
			if err != nil {
				return err
			}
			return a.writeNew(source)
		},
	}
}

// starterFor takes any exercise's name, though only Raft has a starter of its own.
func starterFor(language string, exercises []string) (string, error) {
	for _, name := range exercises {
		if name = strings.ToLower(name); !slices.Contains(grade.ExerciseNames(), name) {
			return "", fmt.Errorf("%q is not an exercise (%s)", name, strings.Join(grade.ExerciseNames(), ", "))
		} else if strings.HasPrefix(name, raftgrade.Exercise) {
			return starter.Raft(language)
		}
	}
	return starter.File(language)
}

// writeNew writes text to standard output or to --output, which must not exist: it may hold someone's work.
func (a *app) writeNew(text string) error {
	a.files.Guard = func(path string) error {
		if _, err := os.Stat(path); err == nil {
			return errors.New("it exists, and may hold your work; choose another name")
		}
		return nil
	}
	destination, err := a.destination(a.output.destinations()[0])
	if err != nil {
		return err
	}
	if _, err := io.WriteString(destination, text); err != nil {
		return err
	}
	return a.files.Commit()
}
