package ring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"unicode/utf8"

	"example.com/dsx/internal/format/keylist"
	"example.com/dsx/internal/format/servers"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/ring"
)

const (
	shownOwners = 50
	maxReplicas = 100
)

// Query asks for the owners of some keys.
type Query struct {
	Setup
	// Listed are the keys, unless KeysFile is given.
	Listed []string
	// Replicas is the number of copies of each key, the owner's included.
	Replicas int
	// OnlyMoved leaves out the keys that the change leaves where they are.
	OnlyMoved bool
}

// Owners is the answer to a Query. It reads the keys while its report is written.
type Owners struct {
	transition
	system system
	query  Query
	keys   iter.Seq2[[]byte, error]

	counts         keylist.Counts
	moved, notUTF8 int64
}

// Locate builds the placements, and leaves the keys to stream through the report.
func Locate(ctx context.Context, query Query) (*Owners, error) {
	if err := query.check(); err != nil {
		return nil, err
	}
	sys, err := query.load(ctx, ring.SchemeMD5)
	if err != nil {
		return nil, err
	}
	o := &Owners{system: sys, query: query}
	if o.transition, err = sys.transition(sys.Schemes[0]); err != nil {
		return nil, err
	}
	if slices.Contains(query.Listed, "") && (o.scheme == ring.SchemeNginx || o.scheme == ring.SchemeKafkaCRC32) {
		return nil, fmt.Errorf("the empty key has no fixed owner under %s, which by default sends it anywhere", o.scheme)
	}
	for _, s := range []*layout{o.before, o.after} {
		if s != nil && query.Replicas > 1 {
			if err := o.canReplicate(s.servers); err != nil {
				return nil, err
			}
		}
	}
	if o.keys = o.listedKeys; query.KeysFile.Given() {
		o.keys = keylist.Keys(ctx, query.KeysFile, query.KeysColumn, &o.counts)
	}
	return o, nil
}

func (q Query) check() error {
	switch {
	case len(q.Schemes) > 1:
		return errors.New("locate takes one --scheme; dsx ring compares several")
	case len(q.Listed) == 0 && !q.KeysFile.Given():
		return errors.New("locate needs keys: give them as arguments, or as --keys-file FILE (- is standard input)")
	case len(q.Listed) > 0 && q.KeysFile.Given():
		return errors.New("give the keys as arguments or as --keys-file, not both")
	case q.OnlyMoved && !q.changes():
		return errors.New("--moved needs a change: --add, --remove, --to-nodes or --to-file")
	}
	return input.Within("--replicas", q.Replicas, 1, maxReplicas)
}

func (o *Owners) canReplicate(list []servers.Server) error {
	other := slices.IndexFunc(list, func(server servers.Server) bool { return server.Rack != list[0].Rack })
	switch {
	case !o.scheme.Replicated():
		return fmt.Errorf("--replicas: %s defines only a key's owner (md5, xxhash and cassandra define replicas)", o.scheme)
	case o.query.Replicas > len(list):
		return fmt.Errorf("--replicas %d is more than the %s that would hold them", o.query.Replicas, report.Plural(len(list), "server"))
	case o.scheme == ring.SchemeCassandra && other >= 0:
		return fmt.Errorf("--replicas: the nodes are in several racks (%s, %s), over which NetworkTopologyStrategy spreads replicas; dsx knows only SimpleStrategy",
			input.Quote(list[0].Rack), input.Quote(list[other].Rack))
	}
	return nil
}

func (o *Owners) listedKeys(yield func([]byte, error) bool) {
	for _, key := range o.query.Listed {
		if o.counts.Keys++; !yield([]byte(key), nil) {
			return
		}
	}
}

// Report describes the owners. Its table can be read once.
func (o *Owners) Report() *report.Report {
	out := report.New("ring locate", "Who owns each key")
	out.Summarize("scheme", report.Text(string(o.scheme)))
	out.Summarize("nodes", report.Int(len(o.before.ids)))
	out.Summarize("pool", report.TextOrNull(cmp.Or(o.system.from.Pool, o.system.to.Pool)))
	out.Summarize("column", report.TextOrNull(o.query.KeysColumn.Name))
	out.Summarize("replicas", report.Int(o.query.Replicas))
	out.Notef("Keys placed by %s on %s.%s", o.scheme, o.system.describeServers(o.transition), o.describeChange())
	o.system.warnOfFiles(out, o.transition)
	o.warnOfNoPoints(out)

	table := &report.Table{Name: "owners", Title: "Owners", Data: o.columns().Stream(o.locatedKeys), Shown: shownOwners, Closing: o.closing}
	if o.query.OnlyMoved {
		table.Title = "Owners of the keys that move"
	}
	out.Add(table)
	o.system.stateAssumptions(out, o.transition)
	return out
}

// locatedKey is a key with the ids of its holders, the owner first, before and after the change.
type locatedKey struct {
	key           string
	before, after []int
	moved         bool
}

func (o *Owners) columns() *report.Columns[*locatedKey] {
	replicated := o.query.Replicas > 1
	before, after := o.nameLister(o.names), o.nameLister(o.newNames)
	var columns report.Columns[*locatedKey]
	columns.Add("key", "key", func(k *locatedKey) report.Cell { return report.Text(k.key) })
	columns.Add("owner", "owner", func(k *locatedKey) report.Cell { return report.Text(o.names[k.before[0]]) })
	columns.Add("replicas", "replicas", func(k *locatedKey) report.Cell { return before(k.before) }).ShownIf(replicated)
	if o.after != nil {
		columns.Add("new_owner", "new owner", func(k *locatedKey) report.Cell { return report.Text(o.newNames[k.after[0]]) })
		columns.Add("new_replicas", "new replicas", func(k *locatedKey) report.Cell { return after(k.after) }).ShownIf(replicated)
		columns.Add("moved", "moves", func(k *locatedKey) report.Cell { return report.Bool(k.moved) }).ShownIf(!o.query.OnlyMoved)
	}
	return &columns
}

// nameLister returns a function that lists the names of a key's holders.
// The function refills one list, since the table can have millions of rows.
func (o *Owners) nameLister(names []string) func(ids []int) report.Cell {
	items := make([]report.Cell, o.query.Replicas)
	list := report.List(items...)
	return func(ids []int) report.Cell {
		for i, id := range ids {
			items[i] = report.Text(names[id])
		}
		return list
	}
}

// locatedKeys reads and locates the keys, and counts them for closing.
func (o *Owners) locatedKeys(yield func(*locatedKey, error) bool) {
	replicas := o.query.Replicas
	var row locatedKey
	for batch, err := range keylist.InBatches(o.keys, func(b *keylist.Batch[holders]) { b.Result.find(o.transition, b.Keys, replicas) }) {
		if err != nil {
			yield(nil, err)
			return
		}
		for i, key := range batch.Keys {
			row.before = batch.Result.before[i*replicas:][:replicas]
			if o.after != nil {
				row.after = batch.Result.after[i*replicas:][:replicas]
				row.moved = !sameHolders(row.before, row.after)
				if row.moved {
					o.moved++
				} else if o.query.OnlyMoved {
					continue
				}
			}
			if !utf8.Valid(key) {
				o.notUTF8++
			}
			row.key = string(key)
			if !yield(&row, nil) {
				return
			}
		}
	}
}

// sameHolders reports whether the owner is the same, and the replicas too in any order.
func sameHolders(a, b []int) bool {
	return slices.Equal(a, b) || a[0] == b[0] && !slices.ContainsFunc(b, func(id int) bool { return !slices.Contains(a, id) })
}

func (o *Owners) closing() []report.Block {
	var out report.Report
	switch share := report.Percent(float64(o.moved) / float64(o.counts.Keys)); {
	case o.after != nil && o.query.Replicas > 1:
		out.Notef("The change gives %s of %s (%s) another owner or another replica.", report.Count(o.moved), report.Plural(o.counts.Keys, "key"), share)
	case o.after != nil:
		out.Notef("The change moves %s of %s (%s).", report.Count(o.moved), report.Plural(o.counts.Keys, "key"), share)
	case o.query.KeysFile.Given():
		out.Notef("Read %s.", describeKeys(o.counts.Keys, o.query.KeysFile.Name))
	}
	if o.notUTF8 > 0 {
		out.Warnf("Found bytes that are not UTF-8 in %s. They are hashed as they are; CSV keeps them, and JSON cannot.", report.Plural(o.notUTF8, "key"))
	}
	return append(out.Blocks, keyWarnings(o.counts, o.query.KeysFile.Name)...)
}
