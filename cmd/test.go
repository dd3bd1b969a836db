package cmd

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/dsx/exercises/test"
	"example.com/dsx/internal/class"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/maelstrom"
	"example.com/dsx/internal/maelstrom/workload"
)

// testFlags are those of dsx test that are no field of its Config.
type testFlags struct {
	counted                         []string // the names that --node-count gives
	bin, save                       string
	logStderr, logSent, logReceived bool
	class                           class.Options
}

func newTestCmd(a *app) *cobra.Command {
	cfg, flags := test.DefaultConfig(), testFlags{}
	cmd := &cobra.Command{
		Use:   "test [flags] -- COMMAND...",
		Short: "Run your Maelstrom or Gossip Glomers node as a cluster",
		Long: `Run several copies of your program as a cluster. dsx simulates the network and the clients, injects
faults, and checks the replies that the clients receive. The program must use Maelstrom's protocol.
To write your first one, see "dsx help test-tutorial"; "dsx help workloads" lists every message.

The flags of "maelstrom test" have the same units and defaults here. --challenge sets them for one
of the Gossip Glomers challenges, and checks that challenge's targets.

Python, Node and "go run" programs run unchanged in virtual time: waiting takes no real time, a seed
repeats a run exactly, and dsx shrinks a failure to a few steps. Other programs run in real time.

Exit status: 0 it passes, 1 it fails, 2 bad usage or the program cannot be started, 3 undecided.`,
		Example: `  dsx test --challenge 1 -- python3 echo.py
  dsx test --challenge 3c --trials 20 -- go run .
  dsx test --challenge 3d --output report.html --save run -- node broadcast.js
  dsx test --challenge 3c --each 'submissions/*' --output class.html -- python3 broadcast.py
  dsx test -w lin-kv --bin ./raft --node-count 3 --concurrency 2n --time-limit 20 --rate 100 \
    --nemesis partition`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.applyChallenge(cmd, &cfg); err != nil {
				return err
			}
			if err := a.completeTest(cmd, &cfg, flags, args); err != nil {
				return err
			}
			if cmd.Flags().Changed("each") {
				return a.testClass(cmd, cfg, flags.class)
			}
			return run(a, cmd, test.Run, cfg)
		},
	}
	parsedFlag(cmd, &cfg.Challenge, "challenge", "name", "use the flags and targets of a challenge, 1 to 6c", test.ParseChallenge, test.ChallengeNames()...)
	bindMaelstromFlags(cmd, &cfg, &flags)
	probabilityFlag(cmd, &cfg.Loss, "loss", "chance that a message between nodes is lost")
	probabilityFlag(cmd, &cfg.Duplication, "duplication", "chance that a message between nodes arrives twice")
	wordFlag(cmd, &cfg.Clock, "clock", "virtual, real, or auto: virtual if possible", test.Auto, test.Virtual, test.Real)
	seedFlag(cmd, &cfg.Seed)
	countFlag(cmd, &cfg.Trials, "trials", "number of runs, with consecutive seeds")
	countFlag(cmd, &cfg.Trials, "test-count", "the same as --trials")
	durationFlag(cmd, &cfg.ShrinkTime, "shrink-time", "real-time limit for shrinking a failure")
	cmd.Flags().StringVar(&flags.save, "save", "", "write the history and each node's log to this `folder`")
	bindClassFlags(cmd, &flags.class, "test", "tested")
	return cmd
}

func bindMaelstromFlags(cmd *cobra.Command, cfg *test.Config, flags *testFlags) {
	timeFlag := func(target *time.Duration, name, unit, usage string) {
		parsedFlag(cmd, target, name, unit, usage, test.DurationIn(unit))
	}
	cmd.Flags().StringVarP(&cfg.Workload, "workload", "w", cfg.Workload, "`name` of the workload; see dsx help workloads")
	completeWith(cmd, "workload", workload.Names()...)
	cmd.Flags().StringVar(&flags.bin, "bin", "", "the `program` to run, instead of a command after --")
	parsedFlag(cmd, &flags.counted, "node-count", "count", "nodes, named from n0 (default 5, named from n1)", test.ParseNodeCount)
	parsedFlag(cmd, &cfg.Nodes, "nodes", "list", "the names of the nodes", test.ParseNodes)
	cmd.Flags().Lookup("nodes").DefValue = ""
	timeFlag(&cfg.TimeLimit, "time-limit", "s", "how long clients make requests")
	numberFlag(cmd, &cfg.Rate, "rate", "requests per second, in total")
	parsedFlag(cmd, &cfg.Concurrency, "concurrency", "count", "number of clients; 2n means two per node", test.ParseConcurrency)
	timeFlag(&cfg.Latency, "latency", "ms", "mean one-way delay between nodes")
	wordFlag(cmd, &cfg.Distribution, "latency-dist", "constant, uniform or exponential", maelstrom.Distributions...)
	parsedFlag(cmd, &cfg.Nemeses, "nemesis", "list", "faults: partition, kill, pause", test.ParseList, maelstrom.Nemeses...)
	timeFlag(&cfg.Interval, "nemesis-interval", "s", "mean time until a fault starts or ends")
	wordFlag(cmd, &cfg.Topology, "topology", "neighbours suggested for broadcast:\n"+strings.Join(workload.Topologies(), ", "), workload.Topologies()...)
	parsedFlag(cmd, &cfg.Availability, "availability", "share", "fraction of operations that must succeed, or total", test.ParseAvailability, "total")
	parsedFlag(cmd, &cfg.ConsistencyModels, "consistency-models", "list", "isolation levels to check (default strict-serializable)", test.ParseList)
	countFlag(cmd, &cfg.KeyCount, "key-count", "keys in use at once, for transactions and logs")
	countFlag(cmd, &cfg.MaxTxnLength, "max-txn-length", "maximum reads and writes in a transaction")
	countFlag(cmd, &cfg.MaxWritesPerKey, "max-writes-per-key", "writes after which a key is replaced")
	cmd.Flags().BoolVar(&flags.logStderr, "log-stderr", false, "show the nodes' standard error")
	cmd.Flags().BoolVar(&flags.logSent, "log-net-send", false, "show each message as it is sent")
	cmd.Flags().BoolVar(&flags.logReceived, "log-net-recv", false, "show each message as it arrives")
}

func wordFlag(cmd *cobra.Command, target *string, name, usage string, choices ...string) {
	parsedFlag(cmd, target, name, "name", usage, func(text string) (string, error) { return strings.ToLower(text), nil }, choices...)
}

// applyChallenge puts a challenge's flags under those that were typed.
func (a *app) applyChallenge(cmd *cobra.Command, cfg *test.Config) error {
	if cfg.Challenge == nil {
		return nil
	}
	*cfg = cfg.Challenge.Config()
	for flag, value := range a.typedFlags(cmd) {
		if cmd.LocalFlags().Lookup(flag.Name) != nil && flag.Annotations[addsUpNote] == nil {
			if err := flag.Value.Set(value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *app) completeTest(cmd *cobra.Command, cfg *test.Config, flags testFlags, args []string) error {
	if err := cmp.Or(conflict(cmd, "trials", "test-count"), conflict(cmd, "each", "save"), checkClassFlags(cmd)); err != nil {
		return err
	}
	if flags.counted != nil { // as in Maelstrom, this wins over --nodes
		cfg.Nodes = flags.counted
	}
	switch cfg.Command = args; {
	case len(args) > 0 && cmd.ArgsLenAtDash() != 0 && cmd.Flags().Changed("each"):
		return fmt.Errorf("unexpected argument %s; put the pattern of --each in quotes, and -- before the program", input.Quote(args[0]))
	case flags.bin != "" && filepath.Base(flags.bin) == flags.bin: // Maelstrom does not search PATH
		cfg.Command = append([]string{"." + string(filepath.Separator) + flags.bin}, args...)
	case flags.bin != "":
		cfg.Command = append([]string{flags.bin}, args...)
	case len(args) > 0 && cmd.ArgsLenAtDash() != 0:
		return fmt.Errorf("unexpected argument %s; put -- before the program, as in: dsx test --challenge 1 -- python3 echo.py", input.Quote(args[0]))
	}
	for target, wanted := range map[*io.Writer]bool{&cfg.Log: flags.logStderr, &cfg.Sent: flags.logSent, &cfg.Received: flags.logReceived} {
		if wanted {
			*target = a.Err
		}
	}
	if flags.save != "" {
		cfg.Save = func(name string) (io.Writer, error) { return a.create(filepath.Join(flags.save, name)) }
		return cmp.Or(test.CheckSaveFolder(flags.save), a.files.MakeFolder(flags.save))
	}
	return nil
}
