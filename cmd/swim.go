package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"example.com/dsx/exercises/swim"
	"example.com/dsx/internal/input"
)

func newSwimCmd(a *app) *cobra.Command {
	cfg := swim.DefaultConfig()
	cmd := &cobra.Command{
		Use:   "swim",
		Short: "Detect crashes with SWIM, beside all-to-all heartbeats",
		Long: `Simulates SWIM with the settings of hashicorp/memberlist, and all-to-all heartbeats beside it.
It measures how soon a crash is suspected and known to all, how soon the node rejoins, how often
loss and pauses get a live node declared dead, and the messages per node as the cluster grows.

Without --trials, costly rows get fewer trials, to keep the run quick.`,
		Example: `  dsx swim
  dsx swim --nodes 1000
  dsx swim --no-gossip
  dsx swim --loss 20% --indirect 0
  dsx swim --preset wan --delay 40-120ms --pause 20-60s`,
		Args: atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg.FitTrials = !cmd.Flags().Changed("trials")
			return run(a, cmd, swim.Run, cfg)
		},
	}
	countFlag(cmd, &cfg.Nodes, "nodes", "nodes in the cluster")
	parsedFlag(cmd, &cfg.Preset, "preset", "name", "memberlist's settings: "+strings.Join(swim.Presets(), ", "),
		func(text string) (string, error) { return strings.ToLower(text), nil }, swim.Presets()...)
	optionalCountFlag(cmd, &cfg.Indirect, "indirect", "helpers asked when a ping fails, in place of the preset's")
	optionalCountFlag(cmd, &cfg.Suspicion, "suspicion", "suspicion multiplier, in place of the preset's; 0 for none")
	cmd.Flags().BoolVar(&cfg.NoGossip, "no-gossip", false, "no gossip timer: news travels only on probes")
	rangeFlag(cmd, &cfg.Delay, "delay", "one-way delay, fixed or a uniform range")
	probabilityFlag(cmd, &cfg.Loss, "loss", "chance that a message is lost, as 0.01 or 1%")
	parsedFlag(cmd, &cfg.Pause, "pause", "range", "how long a node stops; 0ms for never (default a short and a long one)",
		optional(input.ParseRange))
	countFlag(cmd, &cfg.Trials, "trials", "crashes, and runs under loss or a pause, per detector")
	seedFlag(cmd, &cfg.Seed)
	return cmd
}
