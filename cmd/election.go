package cmd

import (
	"time"

	"github.com/spf13/cobra"

	"example.com/dsx/exercises/election"
	"example.com/dsx/internal/input"
)

func newElectionCmd(a *app) *cobra.Command {
	cfg, tune := election.DefaultConfig(), election.DefaultTuneConfig()
	var heartbeat, pauseEvery, interval time.Duration
	var pause input.Range
	cmd := &cobra.Command{
		Use:   "election",
		Short: "Simulate Raft's leader election: a split vote, and how random timeouts resolve it",
		Long: `Exercise 2. Simulate Raft's leader election and show one split vote. Then measure many elections,
with a fixed timeout and with wider and wider random ones: how often the first term elects nobody,
and how long it takes to elect a leader.

With --latency, choose etcd's election timeout for your network instead. For each timeout, dsx
measures the time to replace a crashed leader and how often a running one is replaced needlessly.
Round trips do not show disk stalls, so without --pause it advises nothing below etcd's default, 1s.

Without --trials, settings whose elections are long get fewer trials, to keep the run quick.`,
		Example: `  dsx election
  dsx election --timeout 150-175ms --trials 1e5
  dsx election --timeout 300-600ms --delay 30-40ms --down 2
  dsx election --nodes 7 --loss 10%
  dsx election --latency ping.txt --nodes 3 --pause 100ms-2s --pause-every 6h`,
		Args: atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			given := cmd.Flags().Changed
			cfg.Sweep, cfg.FitTrials = !given("timeout"), !given("trials")
			if !tune.Latency.Given() {
				if err := unusedWith(cmd, "simulated delays; give --latency FILE", "pause", "pause-every", "interval", "heartbeat", "max-elections-per-day"); err != nil {
					return err
				}
				return run(a, cmd, election.Run, cfg)
			}
			if err := conflict(cmd, "latency", "delay", "down"); err != nil {
				return err
			}
			tune.Nodes, tune.Seed, tune.FitTrials = cfg.Nodes, cfg.Seed, cfg.FitTrials
			tune.Loss, tune.Timeout, tune.Heartbeat = ifGiven(cmd, "loss", &cfg.Loss), ifGiven(cmd, "timeout", &cfg.Timeout), ifGiven(cmd, "heartbeat", &heartbeat)
			tune.Pause, tune.PauseEvery = ifGiven(cmd, "pause", &pause), ifGiven(cmd, "pause-every", &pauseEvery)
			tune.Interval = ifGiven(cmd, "interval", &interval)
			if given("trials") {
				tune.Trials = cfg.Trials
			}
			return run(a, cmd, election.Tune, tune)
		},
	}
	countFlag(cmd, &cfg.Nodes, "nodes", "nodes in the cluster")
	countFlag(cmd, &cfg.Down, "down", "how many of them never start")
	rangeFlag(cmd, &cfg.Timeout, "timeout", "election timeout;\nif given, no other is measured")
	rangeFlag(cmd, &cfg.Delay, "delay", "one-way delay, fixed or a uniform range")
	probabilityFlag(cmd, &cfg.Loss, "loss", "chance that a message is lost, as 0.01 or 1%")
	countFlag(cmd, &cfg.Trials, "trials", "elections per range of timeouts;\nwith --latency, 2000 unless given")
	seedFlag(cmd, &cfg.Seed)
	a.latencyFlags(cmd, &tune.Latency, "choose etcd's timeout from these round trips:\nnumbers, or ping's output")
	rangeFlag(cmd, &pause, "pause", "with --latency: how long a node stops, as you measured;\n0ms for never")
	durationFlag(cmd, &pauseEvery, "pause-every", "with --latency: mean time between pauses\n(default the worst case)")
	durationFlag(cmd, &interval, "interval", "with --latency: time between pings, if the file lacks it")
	durationFlag(cmd, &heartbeat, "heartbeat", "with --latency: etcd's heartbeat\n(default chosen for each timeout)")
	numberFlag(cmd, &tune.MaxPerDay, "max-elections-per-day", "with --latency: needless elections to accept")
	return cmd
}
