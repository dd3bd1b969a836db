// Package cmd is the command line of dsx: flags, help and exit statuses. Each
// command has a file that binds flags to an exercise's Config, and no logic.
package cmd

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// group is one heading of the help, with its commands in teaching order.
type group struct {
	title    string
	commands []*cobra.Command
}

func (a *app) groups() []group {
	return []group{
		{title: "Exercises", commands: []*cobra.Command{
			newLamportCmd(a),
			newElectionCmd(a),
			newRingCmd(a),
			newCRDTCmd(a),
			newQuorumCmd(a),
			newPhiCmd(a),
			newAllCmd(a),
			newPracticeCmd(a),
		}},
		{title: "Labs", commands: []*cobra.Command{
			newRaftCmd(a),
			newPaxosCmd(a),
			newFLPCmd(a),
			newGeneralsCmd(a),
			newDriftCmd(a),
			newReplicationCmd(a),
			newShardCmd(a),
			newSwimCmd(a),
			newGossipCmd(a),
		}},
		{title: "Your own work", commands: []*cobra.Command{
			newCheckCmd(a),
			newGradeCmd(a),
			newTestCmd(a),
		}},
	}
}

func init() {
	cobra.EnableCommandSorting = false
}

func newRootCmd(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "dsx",
		Short: "A workbench for distributed-systems exercises",
		Long: `dsx turns each claim of a distributed-systems course into something that you can
run, break and try on your own data. The same seed always gives the same run.

` + firstSteps,
		Example: `  dsx ring --nodes 5 --details
  dsx all --output lab.html
  dsx election --timeout 150-175ms --format json`,
		Version:                    version(),
		Args:                       knownCommand,
		Run:                        func(cmd *cobra.Command, _ []string) { printWelcome(cmd) },
		PersistentPreRunE:          a.checkTyped,
		SuggestionsMinimumDistance: 2,
		SilenceErrors:              true,
		SilenceUsage:               true,
	}
	root.SetFlagErrorFunc(flagError)
	root.SetHelpCommand(newHelpCmd())
	root.SetUsageTemplate(root.UsageTemplate() + usageEnding)
	a.bindOutputFlags(root)
	for _, group := range a.groups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(newSamplesCmd())
	return root
}

// knownCommand rejects whatever stands where a command's name should, in one line.
func knownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q (see %s --help)", args[0], cmd.CommandPath())
}

// atMost accepts up to limit arguments.
func atMost(limit int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > limit {
			return fmt.Errorf("unexpected argument %q (usage: %s)", args[limit], cmd.UseLine())
		}
		return nil
	}
}

// version is the module's version, which the Go toolchain derives from the checkout.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
