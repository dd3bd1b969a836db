package cmd

import (
	"github.com/spf13/cobra"

	"example.com/dsx/exercises/phi"
	"example.com/dsx/internal/format/heartbeat"
)

func newPhiCmd(a *app) *cobra.Command {
	cfg := phi.DefaultConfig()
	cmd := &cobra.Command{
		Use:   "phi [FILE]",
		Short: "Detect a stopped node from its heartbeats, with the phi accrual detector",
		Long: `Exercise 6. Run the phi accrual failure detector on a node's heartbeats. The node then stops, and
phi grows until the node is suspected. --details compares phi with fixed timeouts.

FILE (- for standard input) holds real arrival times in place of simulated ones: one a line or
a column of a table, as numbers or dates (RFC 3339, or a spreadsheet's), or the output of ping.

With FILE, --detector or --max-false-per-hour asks which threshold to use: dsx replays the file
over a sweep of thresholds and of fixed timeouts, and recommends the quickest within the limit.
akka, pekko and cassandra follow those systems' own rules, and their defaults for every
flag that is not given.`,
		Example: `  dsx phi
  dsx phi --jitter 200ms --loss 1% --threshold 12
  dsx phi testdata/ping-loopback.txt
  dsx phi testdata/heartbeats.csv --column received_ms
  dsx phi --detector cassandra
  dsx phi testdata/heartbeats-2h.txt --detector akka --max-false-per-hour 5`,
		Args: atMost(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg.File = a.optionalSource(args)
			reason, unused := "simulated heartbeats; give a FILE", append([]string{"max-false-per-hour", "dates", "time-zone"}, columnFlagNames...)
			if cfg.File.Given() {
				reason, unused = "a FILE", []string{"jitter", "loss", "trials"}
			}
			if err := unusedWith(cmd, reason, unused...); err != nil {
				return err
			}
			if err := cfg.ApplyDefaults(cmd.Flags().Changed); err != nil {
				return err
			}
			return run(a, cmd, phi.Run, cfg)
		},
	}
	parsedFlag(cmd, &cfg.Detector, "detector", "name", "the rules: normal, akka, pekko or cassandra (default normal)", phi.ParseDetector, phi.DetectorNames()...)
	numberFlag(cmd, &cfg.MaxFalsePerHour, "max-false-per-hour", "false suspicions an hour that you accept")
	durationFlag(cmd, &cfg.Interval, "interval", "time between heartbeats, or unstamped pings")
	durationFlag(cmd, &cfg.Jitter, "jitter", "standard deviation of that time")
	probabilityFlag(cmd, &cfg.Loss, "loss", "chance that a heartbeat is lost, such as 0.01 or 1%")
	countFlag(cmd, &cfg.Window, "window", "intervals that the detector remembers")
	numberFlag(cmd, &cfg.Threshold, "threshold", "suspect the node when phi is above this")
	durationFlag(cmd, &cfg.MinStdDev, "min-stddev", "floor on the detector's standard deviation")
	durationFlag(cmd, &cfg.Pause, "acceptable-pause", "silence that akka tolerates (default 3s)")
	countFlag(cmd, &cfg.Trials, "trials", "simulated intervals in which to count false suspicions,\non each network")
	seedFlag(cmd, &cfg.Seed)
	columnFlags(cmd, &cfg.Reading.ColumnOptions, "times", "s")
	parsedFlag(cmd, &cfg.Reading.Dates, "dates", "order", "the file's order of day and month, if ambiguous: dmy or mdy", heartbeat.ParseDateOrder, "dmy", "mdy")
	parsedFlag(cmd, &cfg.Reading.Zone, "time-zone", "name", "the zone of dates that have none, such as Europe/Berlin", heartbeat.ParseZone, "UTC")
	return cmd
}
