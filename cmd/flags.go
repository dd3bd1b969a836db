package cmd

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/dsx/internal/input"
)

// Each function here binds a flag to a field of a Config. The field's present
// value is the default; a zero one is left out of the help. Flags check only
// the spelling: an exercise's Run checks ranges, so that every caller gets that.

// parsed is a flag whose value comes from a parser of package input.
type parsed[T any] struct {
	target *T
	kind   string
	parse  func(string) (T, error)
}

func (p parsed[T]) Type() string { return p.kind }

func (p parsed[T]) String() string {
	var zero T
	if text := fmt.Sprint(*p.target); text != fmt.Sprint(zero) {
		return text
	}
	return ""
}

func (p parsed[T]) Set(text string) error {
	value, err := p.parse(text)
	if err == nil {
		*p.target = value
	}
	return err
}

// parsedFlag binds a flag that parse reads; kind names its value in the
// help, and the shell completes it from choices.
func parsedFlag[T any](cmd *cobra.Command, target *T, name, kind, usage string, parse func(string) (T, error), choices ...string) {
	cmd.Flags().SortFlags = false
	cmd.Flags().Var(parsed[T]{target: target, kind: kind, parse: parse}, name, usage)
	if kind != "file" {
		completeWith(cmd, name, choices...)
	}
}

func countFlag(cmd *cobra.Command, target *int, name, usage string) {
	parsedFlag(cmd, target, name, "count", usage, input.ParseCount)
}

// countsFlag binds a list of whole numbers, 3,5,7, to which repeating the flag adds.
func countsFlag(cmd *cobra.Command, target *[]int, name, usage string) {
	parsedFlag(cmd, target, name, "list", usage, func(text string) (counts []int, err error) {
		if cmd.Flags().Changed(name) {
			counts = *target
		}
		for item := range strings.SplitSeq(text, ",") {
			count, err := input.ParseCount(item)
			if err != nil {
				return nil, err
			}
			counts = append(counts, count)
		}
		return counts, nil
	})
	allowRepeats(cmd, name)
	flag := cmd.Flags().Lookup(name)
	flag.DefValue = strings.ReplaceAll(strings.Trim(flag.DefValue, "[]"), " ", ",")
}

// optionalCountFlag binds a whole number that stays nil unless given, so that 0 can be refused.
func optionalCountFlag(cmd *cobra.Command, target **int, name, usage string) {
	parsedFlag(cmd, target, name, "count", usage, optional(input.ParseCount))
}

// optional makes parse fill a field that stays nil unless its flag is given.
func optional[T any](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
}

func numberFlag(cmd *cobra.Command, target *float64, name, usage string) {
	parsedFlag(cmd, target, name, "number", usage, input.ParseNumber)
}

func probabilityFlag(cmd *cobra.Command, target *float64, name, usage string) {
	parsedFlag(cmd, target, name, "probability", usage, input.ParseProbability)
}

func durationFlag(cmd *cobra.Command, target *time.Duration, name, usage string) {
	parsedFlag(cmd, target, name, "duration", usage, input.ParseDuration)
}

func rangeFlag(cmd *cobra.Command, target *input.Range, name, usage string) {
	parsedFlag(cmd, target, name, "range", usage, input.ParseRange)
}

func seedFlag(cmd *cobra.Command, target *uint64) {
	parsedFlag(cmd, target, "seed", "number", "fixes the run: same seed, same output", func(text string) (uint64, error) {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return 0, fmt.Errorf("%s is not a seed (a whole number from 0 to 2^64-1)", input.Quote(text))
		}
		return seed, nil
	})
}

// fileFlag binds a flag that names an input file.
func (a *app) fileFlag(cmd *cobra.Command, target *input.Source, name, usage string) {
	parsedFlag(cmd, target, name, "file", usage, func(path string) (input.Source, error) {
		if path == "" {
			return input.Source{}, errors.New("needs a file's name, or - for standard input")
		}
		return a.source(path), nil
	})
}

// completeWith makes the shell offer these values for a flag, and no file names.
func completeWith(cmd *cobra.Command, name string, values ...string) {
	// This fails only for a flag that is unknown or has completions already.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// conflict returns an error if the flag called name was given along with any of
// others, which it would leave without effect.
func conflict(cmd *cobra.Command, name string, others ...string) error {
	if !cmd.Flags().Changed(name) {
		return nil
	}
	return unusedWith(cmd, "--"+name, others...)
}

// unusedWith returns an error if any of the flags was given, since reason, such
// as "a FILE", leaves it without effect.
func unusedWith(cmd *cobra.Command, reason string, flags ...string) error {
	for _, flag := range flags {
		if cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s cannot be used with %s", flag, reason)
		}
	}
	return nil
}

// flagError words pflag's errors like the rest: the flag, the value, what is allowed.
func flagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	return fmt.Errorf("%s (see %s --help)", strings.TrimSpace(err.Error()), cmd.CommandPath())
}
