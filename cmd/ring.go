package cmd

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"example.com/dsx/exercises/ring"
	"example.com/dsx/internal/format/keylist"
	"example.com/dsx/internal/format/servers"
	placement "example.com/dsx/pkg/ring"
)

const schemesHelp = `Schemes:
  md5, xxhash   a ring with --vnodes virtual nodes    ketama        libmemcached; twemproxy with md5
  modulo        hash % N                              twemproxy     twemproxy with its default hash
  jump          jump consistent hashing               nginx         hash KEY consistent
  rendezvous    highest random weight                 kafka         Kafka's Java client
  redis         Redis Cluster                         kafka-crc32   librdkafka
  cassandra     Murmur3Partitioner, SimpleStrategy    kafka-fnv     sarama

--servers-file and --to-file take a list with weights, nutcracker.yml, nginx.conf, the output of
CLUSTER NODES or of nodetool ring, or token and node columns. A system's own file determines the
scheme, and --pool picks one of its pools or upstreams.`

func newRingCmd(a *app) *cobra.Command {
	setup := ring.Setup{Config: ring.DefaultConfig()}
	cmd := &cobra.Command{
		Use:   "ring",
		Short: "Compare consistent hashing with hash % N: balance, and keys moved",
		Long: `Exercise 3. Place keys on an MD5 ring with virtual nodes, and by hash % N. Measure how evenly
each spreads them, and how many each moves when a node leaves and when one joins.

By default the last node leaves and a new one joins. With --remove or --add, only what is
given is measured. Each change starts from the original nodes.

With --scheme, --servers-file, --to-nodes or --to-file, measure one change to your own system:
the load before and after, and the keys moved from whom to whom. --remove and --add together
are then a replacement.

` + schemesHelp,
		Example: `  dsx ring
  dsx ring --vnodes 10 --keys 1e6
  dsx ring --servers a,b,c=2 --add d
  dsx ring --keys-file testdata/keys.txt --remove db-node-2 --format json
  dsx ring --servers-file testdata/servers/nutcracker.yml --add cache-5=2
  dsx ring --scheme kafka,jump --nodes 12 --to-nodes 16`,
		Args: atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmp.Or(a.checkSetupFlags(cmd, &setup), conflict(cmd, "keys-file", "keys")); err != nil {
				return err
			}
			if setup.Extended() {
				return run(a, cmd, ring.Compare, setup)
			}
			return run(a, cmd, ring.Run, setup.Config)
		},
	}
	a.setupFlags(cmd, &setup, "list", "how keys are placed; a list compares several (default md5,modulo)")
	countFlag(cmd, &setup.Keys, "keys", "number of random keys")
	seedFlag(cmd, &setup.Seed)
	cmd.AddCommand(newLocateCmd(a))
	return cmd
}

func newLocateCmd(a *app) *cobra.Command {
	query := ring.Query{Setup: ring.Setup{Config: ring.DefaultConfig()}, Replicas: 1}
	cmd := &cobra.Command{
		Use:   "locate [KEY...]",
		Short: "Print each key's owner, and its new owner after a change",
		Long: `Print the server that owns each key and, given a change, the one that owns it afterwards.
CSV, JSON and JSON Lines stream any number of keys in constant memory.

` + schemesHelp,
		Example: `  dsx ring locate user:42 --servers a,b,c --replicas 2
  dsx ring locate order-17 --scheme kafka --nodes 12 --to-nodes 16
  dsx ring locate --servers-file testdata/servers/nutcracker.yml --add cache-5=2 \
    --keys-file testdata/keys.txt --moved --format csv`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, keys []string) error {
			if err := a.checkSetupFlags(cmd, &query.Setup); err != nil {
				return err
			}
			query.Listed = keys
			return run(a, cmd, ring.Locate, query)
		},
	}
	a.setupFlags(cmd, &query.Setup, "name", "how keys are placed (default md5)")
	countFlag(cmd, &query.Replicas, "replicas", "copies of each key, the owner's included;\nfor md5, xxhash and cassandra")
	cmd.Flags().BoolVar(&query.OnlyMoved, "moved", false, "keep only the keys that the change moves")
	return cmd
}

// setupFlags binds the flags that describe the servers, the change and the keys' file.
func (a *app) setupFlags(cmd *cobra.Command, setup *ring.Setup, schemeKind, schemeUsage string) {
	var schemes []string
	for _, scheme := range placement.Schemes() {
		schemes = append(schemes, string(scheme))
	}
	parsedFlag(cmd, &setup.Schemes, "scheme", schemeKind, schemeUsage, ring.ParseSchemes, schemes...)
	countFlag(cmd, &setup.Nodes, "nodes", "number of nodes, named db-node-1 onwards;\nfor Kafka and jump, 0 onwards")
	parsedFlag(cmd, &setup.Servers, "servers", "list", "your own nodes, with optional weights: a,b,c=2", servers.ParseList)
	a.fileFlag(cmd, &setup.ServersFile, "servers-file", "your own nodes, as a list or as your system prints them")
	cmd.Flags().StringVar(&setup.Pool, "pool", "", "the `name` of the upstream or pool to read, if a file has several")
	countFlag(cmd, &setup.VirtualNodes, "vnodes", "virtual nodes per node, or per unit of weight")
	parsedFlag(cmd, &setup.HashTag, "hash-tag", "pair", "hash only the text between these two characters, such as {}", ring.ParseHashTag)
	parsedFlag(cmd, &setup.Remove, "remove", "name", "measure this node leaving", servers.ParseName)
	parsedFlag(cmd, &setup.Add, "add", "name", "measure this node joining: NAME or NAME=WEIGHT", servers.Parse)
	optionalCountFlag(cmd, &setup.ToNodes, "to-nodes", "measure going from --nodes to this many")
	a.fileFlag(cmd, &setup.ToFile, "to-file", "measure going to the nodes of this file")
	a.fileFlag(cmd, &setup.KeysFile, "keys-file", "your own keys, one per line; - is standard input")
	keysColumnFlags(cmd, &setup.KeysColumn)
}

// keysColumnFlags binds the flags that say where --keys-file has its keys, if it is a table.
func keysColumnFlags(cmd *cobra.Command, column *keylist.Column) {
	parsedFlag(cmd, &column.Name, "column", "name", "column of keys: a heading, a number from 1, or "+keylist.WholeLine,
		func(name string) (string, error) { return name, nil })
	separatorFlag(cmd, &column.Separator)
}

func checkKeysColumn(cmd *cobra.Command, column keylist.Column) error {
	switch {
	case !cmd.Flags().Changed("keys-file") && (column.Name != "" || column.Separator != 0):
		return errors.New("--column and --separator say how to read --keys-file, which is not given")
	case column.Separator != 0 && (column.Name == "" || column.Name == keylist.WholeLine):
		return errors.New("--separator needs --column with a heading or a number")
	}
	return nil
}

func (a *app) checkSetupFlags(cmd *cobra.Command, setup *ring.Setup) error {
	setup.VirtualNodesGiven = cmd.Flags().Changed("vnodes")
	return cmp.Or(
		conflict(cmd, "servers", "nodes"), conflict(cmd, "servers-file", "nodes", "servers"),
		conflict(cmd, "to-nodes", "add", "remove"), conflict(cmd, "to-file", "add", "remove", "to-nodes"),
		checkKeysColumn(cmd, setup.KeysColumn), stdinOnce(a.inputs),
	)
}
