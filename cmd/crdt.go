package cmd

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"example.com/dsx/exercises/crdt"
)

func newCRDTCmd(a *app) *cobra.Command {
	cfg := crdt.DefaultConfig()
	cmd := &cobra.Command{
		Use:   "crdt [FILE]",
		Short: "Show that replicated counters, registers and sets converge in every merge order",
		Long: `Exercise 4. Replicas of a counter, a register or a set update concurrently, then sync in pairs.
Show their states after each step, check that they converge, and merge them in every order and
grouping, with and without duplicates. Past 5 replicas the orders are sampled.

FILE is a script of your own (- for standard input), with one step on each line:
  A +10, B -4                  A adds 10 to a counter, B subtracts 4
  A set red, A set red at 5    A writes a register, with the time on its clock if you like
  A add milk, A remove milk    A changes a set
  A <-> B                      A and B merge each other's state
  A <- B                       A merges the state of B (also written B -> A)

--network sends states or operations over a network that loses, duplicates and reorders, to
show what delivery each needs and how many bytes it sends.

--bug uses a type with a classic mistake, and searches for a short script that makes it
show a wrong value. With a FILE, it runs that script on the flawed type.`,
		Example: `  dsx crdt
  dsx crdt --type or-set --replicas 5 --ops 3
  dsx crdt testdata/stock.txt --format csv
  dsx crdt --network --type lww-register --loss 30%
  dsx crdt --bug or-set-union --save back.txt`,
		Args: atMost(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg.Script = a.optionalSource(args)
			if err := crdtFlagsAgree(cmd, cfg); err != nil {
				return err
			}
			return run(a, cmd, crdt.Run, cfg)
		},
	}
	types := crdt.TypeNames()
	parsedFlag(cmd, &cfg.Type, "type", "name", "the data type, if FILE or --bug does not imply it:\n"+strings.Join(types, ", ")+" (default "+types[0]+")",
		func(name string) (string, error) {
			if name == "" {
				return "", errors.New("needs a name (" + strings.Join(types, ", ") + ")")
			}
			return name, nil
		}, types...)
	countFlag(cmd, &cfg.Replicas, "replicas", "replicas of the type")
	optionalCountFlag(cmd, &cfg.Ops, "ops", "updates that each replica makes (default 2, or 10 with --network)")
	cmd.Flags().BoolVar(&cfg.Network, "network", false, "compare states with operations over a faulty network")
	probabilityFlag(cmd, &cfg.Loss, "loss", "with --network: chance that a message is lost")
	probabilityFlag(cmd, &cfg.Duplication, "duplication", "with --network: chance that a message arrives twice")
	probabilityFlag(cmd, &cfg.Reordering, "reordering", "with --network: chance that a message is overtaken")
	seedFlag(cmd, &cfg.Seed)
	bugFlags(a, cmd, &cfg.Bug, crdt.Flaws)
	optionalCountFlag(cmd, &cfg.Trials, "trials", "scripts to search (10,000 with --bug) or --network runs (100)")
	a.saveFlag(cmd, &cfg.Save, "write the failing script that a search finds to this file")
	return cmd
}

// crdtFlagsAgree refuses a flag that the others leave without effect.
func crdtFlagsAgree(cmd *cobra.Command, cfg crdt.Config) error {
	if cfg.Script.Given() {
		return unusedWith(cmd, "a FILE", "replicas", "ops", "trials", "save", "network", "loss", "duplication", "reordering")
	}
	if cfg.Network {
		return conflict(cmd, "network", "save")
	}
	return cmp.Or(
		unusedWith(cmd, "a run that lacks --network", "loss", "duplication", "reordering"),
		conflict(cmd, "bug", "replicas", "ops"), conflict(cmd, "trials", "replicas", "ops"), saveNeedsSearch(cmd),
	)
}
