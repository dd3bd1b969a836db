package cmd

import (
	"github.com/spf13/cobra"

	"example.com/dsx/exercises/paxos"
)

func newPaxosCmd(a *app) *cobra.Command {
	cfg := paxos.DefaultConfig()
	var multi bool
	cmd := &cobra.Command{
		Use:   "paxos",
		Short: "Watch competing Paxos proposers agree, and break Paxos with a bug or bad quorums",
		Long: `Tells the story of two proposers, of which the later must adopt the earlier one's value. With
--multi it tells of a Multi-Paxos leader and its successor, and measures the cost of a decision
beside single-decree Paxos and Raft.

--trials searches many runs under faults for a breach of agreement, validity or progress. So do
--bug, and quorum sizes that need not intersect. A failure is shrunk and told step by step.

--exhaustive checks agreement and validity in every state that three nodes (five with --q1 or --q2)
can reach within some bounds, which it prints. A failure is then a shortest run.`,
		Example: `  dsx paxos
  dsx paxos --multi --q1 4 --q2 2
  dsx paxos --q1 2 --q2 3
  dsx paxos --multi --trials 1e4
  dsx paxos --bug largest-value --save run.txt
  dsx paxos --exhaustive --ballots 2
  dsx paxos --scenario run.txt`,
		Args: atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("multi") {
				cfg.Multi = &multi
			}
			return run(a, cmd, paxos.Run, cfg)
		},
	}
	optionalCountFlag(cmd, &cfg.Nodes, "nodes", "nodes in the cluster (default 5; a search draws 3 or 5)")
	cmd.Flags().BoolVar(&multi, "multi", false, "run Multi-Paxos, which fills a log under a stable leader;\nwithout it, a search runs both kinds of Paxos")
	optionalCountFlag(cmd, &cfg.Q1, "q1", "promises that phase 1 needs (default a majority)")
	optionalCountFlag(cmd, &cfg.Q2, "q2", "acceptances that phase 2 needs (default a majority)")
	labFlags(a, cmd, &cfg.Options, paxos.Flaws, nil, "q1", "q2", "exhaustive")
	exhaustiveFlags(cmd, &cfg.Options, paxos.Bounds)
	return cmd
}
