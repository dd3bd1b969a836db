package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/flaw"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/output"
	"example.com/dsx/internal/report"
)

// labFlags binds what every protocol's lab takes: --trials, --seed, --scenario,
// --save, --bug and --list-bugs. Call it after setting RunE. searching names
// any of the command's own flags that start a search too.
func labFlags[T any](a *app, cmd *cobra.Command, o *cluster.Options, flaws flaw.Catalogue[T], shipped cluster.Shipped, searching ...string) {
	runLab := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := conflict(cmd, "scenario", "trials"); err != nil {
			return err
		}
		if err := saveNeedsSearch(cmd, searching...); err != nil && !o.Scenario.Given() {
			return err
		}
		o.SeedGiven = cmd.Flags().Changed("seed")
		return runLab(cmd, args)
	}
	searchTrialsFlag(cmd, &o.Trials)
	seedFlag(cmd, &o.Seed)
	bugFlags(a, cmd, &o.Bug, flaws)
	a.saveFlag(cmd, &o.Save, "write the failing run or the replayed scenario to this file")
	a.scenarioFlag(cmd, &o.Scenario, shipped)
}

// exhaustiveFlags binds --exhaustive with its bounds and limits. Call it after labFlags. only names
// any of the command's own flags that have no use without --exhaustive.
func exhaustiveFlags(cmd *cobra.Command, o *cluster.Options, bounds []cluster.Bound, only ...string) {
	cmd.Flags().BoolVar(&o.Exhaustive, "exhaustive", false, "check every run within the bounds that the next flags set")
	values, switches := make([]int, len(bounds)), make([]bool, len(bounds))
	for i, bound := range bounds {
		only = append(only, bound.Name)
		switch {
		case bound.Switch:
			cmd.Flags().BoolVar(&switches[i], bound.Name, false, bound.Usage)
		case bound.Optional:
			parsedFlag(cmd, &values[i], bound.Name, "count", bound.Usage+`, or "any"`, bound.Parse, "any")
		default:
			parsedFlag(cmd, &values[i], bound.Name, "count", bound.Usage, bound.Parse)
		}
	}
	only = append(only, "max-states", "max-memory")
	optionalCountFlag(cmd, &o.MaxStates, "max-states", "give up after this many states")
	parsedFlag(cmd, &o.MaxMemory, "max-memory", "size", fmt.Sprintf("give up before using more memory (default %v)", cluster.DefaultMemory), optional(input.ParseBytes))

	runLab := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !o.Exhaustive {
			if at := slices.IndexFunc(only, cmd.Flags().Changed); at >= 0 {
				return fmt.Errorf("--%s needs --exhaustive", only[at])
			}
		} else if err := unusedWith(cmd, "--exhaustive", "trials", "scenario", "seed"); err != nil {
			return err
		}
		o.Bounds = cluster.Bounds{}
		for i, bound := range bounds {
			if switches[i] {
				values[i] = 1
			}
			if cmd.Flags().Changed(bound.Name) {
				o.Bounds[bound.Name] = values[i]
			}
		}
		return runLab(cmd, args)
	}
}

// searchTrialsFlag binds a --trials that starts a search.
func searchTrialsFlag(cmd *cobra.Command, target **int) {
	optionalCountFlag(cmd, target, "trials", fmt.Sprintf("search this many seeds for a failure (%s with --bug)", report.Count(flaw.DefaultTrials)))
}

// saveNeedsSearch refuses --save without --bug, --trials or another flag that starts a search.
func saveNeedsSearch(cmd *cobra.Command, searching ...string) error {
	searches := "--bug or --trials"
	if slices.Contains(searching, "exhaustive") {
		searches = "--bug, --trials or --exhaustive"
	}
	if given := cmd.Flags().Changed; given("save") && !given("bug") && !given("trials") && !slices.ContainsFunc(searching, given) {
		return errors.New("--save writes the failing run that a search finds, so it needs " + searches)
	}
	return nil
}

// saveFlag binds --save.
func (a *app) saveFlag(cmd *cobra.Command, target *output.Optional, usage string) {
	a.outputFileFlag(cmd, target, "save", usage)
}

// outputFileFlag binds a flag that names a file to write besides the report.
func (a *app) outputFileFlag(cmd *cobra.Command, target *output.Optional, name, usage string) {
	parsedFlag(cmd, target, name, "file", usage, func(path string) (output.Optional, error) {
		if path == "" || path == "-" {
			return output.Optional{}, errors.New("needs a file's name, since the report goes to standard output")
		}
		return output.Optional{Path: path, Create: a.create}, nil
	})
}

// scenarioFlag binds --scenario. A shipped name wins over a file of that name,
// so that it means the same in every folder.
func (a *app) scenarioFlag(cmd *cobra.Command, target *input.Source, shipped cluster.Shipped) {
	names := slices.Sorted(maps.Keys(shipped))
	usage := "replay a scenario file"
	if len(names) > 0 {
		usage += ", or one of:\n" + strings.Join(names, ", ")
	}
	parsedFlag(cmd, target, "scenario", "file", usage, func(path string) (input.Source, error) {
		if text, ok := shipped[strings.ToLower(path)]; ok {
			return input.String(strings.ToLower(path), text), nil
		}
		if path == "" {
			return input.Source{}, errors.New("needs a file's name, or - for standard input")
		}
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && path != "-" && len(names) > 0 {
			return input.Source{}, fmt.Errorf("%q is neither a file nor a scenario that comes with dsx (%s)", path, strings.Join(names, ", "))
		}
		return a.source(path), nil
	})
	// This fails only for a flag that is unknown or has completions already.
	_ = cmd.RegisterFlagCompletionFunc("scenario", cobra.FixedCompletions(names, cobra.ShellCompDirectiveDefault))
}
