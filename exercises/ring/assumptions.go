package ring

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/ring"
)

// assumptions say when a scheme's answer is also the real system's.
var assumptions = map[ring.Scheme]string{
	ring.SchemeModulo:     "is the key's MD5 % N, with the servers in the order given and each listed once per unit of weight.",
	ring.SchemeJump:       "is jump consistent hashing of the key's XXH64. Jump defines no hash for text, so yours may differ.",
	ring.SchemeRendezvous: "is highest random weight as in go-rendezvous, with the XXH64 of the key and of each name.",
	ring.SchemeKetama: "is libmemcached's weighted ketama, or twemproxy's with hash: md5. " +
		"It assumes that servers are spelled as in your configuration, and that none is ejected.",
	ring.SchemeTwemproxy: "assumes distribution: ketama and the default hash, fnv1a_64, on x86; " +
		"that servers are spelled as in your configuration; and that none is ejected.",
	ring.SchemeNginx: "assumes \"hash KEY consistent\", that each key is the whole value of KEY, " +
		"that servers are spelled as in their server lines (port included), and that none has failed.",
	ring.SchemeRedis: "gives a key to the master that holds its slot: the CRC-16 of the key, or of its {tag}.",
	ring.SchemeCassandra: "assumes Murmur3Partitioner, SimpleStrategy, and a partition key of one text column. " +
		"Keys of type int, bigint or uuid, and composite keys, land elsewhere.",
	ring.SchemeKafka:      "assumes the Java client's default partitioner (murmur2), and keys sent as these bytes.",
	ring.SchemeKafkaCRC32: "assumes librdkafka's consistent or consistent_random partitioner, and keys sent as these bytes.",
	ring.SchemeKafkaFNV:   "assumes sarama's NewHashPartitioner, and keys sent as these bytes.",
}

// stateAssumptions states the scheme's assumptions. One that is often false and that the input cannot confirm
// becomes a warning, which every output format carries.
func (s system) stateAssumptions(out *report.Report, t transition) {
	text := assumptions[t.scheme]
	if t.scheme.Virtual() {
		text = fmt.Sprintf("is dsx's own ring on that hash, with %s per unit of weight.", report.Plural(s.VirtualNodes, "virtual node"))
	}
	text = fmt.Sprint(t.scheme, " ", text)
	if t.before.hashTag != "" && t.scheme != ring.SchemeRedis {
		text += fmt.Sprintf(" The hash tag is %s.", t.before.hashTag)
	}
	if key := cmp.Or(s.from.HashKey, s.to.HashKey); key != "" && t.scheme == ring.SchemeNginx {
		text += fmt.Sprintf(" Here KEY is %s.", key)
	}
	switch {
	case t.scheme == ring.SchemeCassandra:
		out.Add(report.Warning(text))
	case t.scheme == ring.SchemeRedis && s.from.Scheme != string(ring.SchemeRedis):
		out.Warnf("%s It assumes slots dealt out in order, as by redis-cli --cluster create; "+
			"for your cluster's own, give its CLUSTER NODES as --servers-file.", text)
	default:
		out.Add(report.Note(text))
	}
	if t.after == nil {
		return
	}
	if t.after.hashTag != t.before.hashTag {
		out.Warnf("The change also turns the hash tag of %s from %q into %q.", t.scheme, t.before.hashTag, t.after.hashTag)
	}
	if isKafka(t.scheme) && len(t.after.ids) < len(t.before.ids) {
		out.Notef("Kafka cannot take partitions from a topic, so for %s this change means a new topic.", t.scheme)
	}
}

func (s system) warnOfFiles(out *report.Report, t transition) {
	for _, remark := range slices.Concat(s.from.Remarks, s.to.Remarks) {
		out.Add(report.Warning(remark))
	}
	warnOfSlotless(out, s.from, s.ServersFile.Name)
	warnOfSlotless(out, s.to, s.ToFile.Name)
	s.warnOfRedisChange(out, t)
	s.warnOfNewAddresses(out)
	if s.ToFile.Given() && len(t.names) == len(t.before.ids)+len(t.after.ids) {
		out.Warnf("%s has none of the servers from before the change, so every key moves. Names are compared exactly.", s.ToFile.Name)
	}
}

// warnOfNewAddresses warns of twemproxy servers that keep their name, and so their keys, but move to a machine
// that lacks the data.
func (s system) warnOfNewAddresses(out *report.Report) {
	addresses := map[string]string{}
	for _, server := range s.from.Servers {
		addresses[server.Name] = server.Address
	}
	var readdressed []string
	for _, server := range s.to.Servers {
		if old := addresses[server.Name]; old != "" && server.Address != "" && server.Address != old {
			readdressed = append(readdressed, server.Name)
		}
	}
	if len(readdressed) > 0 {
		out.Warnf("The change gives %s a new address. A server goes by its name, so its keys do not count as moved, "+
			"but twemproxy does not copy their values.", mentionSome(readdressed))
	}
}

func (t transition) unit() string {
	if isKafka(t.scheme) {
		return "partition"
	}
	return "server"
}

func (s system) describeServers(t transition) string {
	text := report.Plural(len(t.before.ids), t.unit())
	if s.from.Pool != "" {
		text += " of " + s.from.Pool
	}
	if s.ServersFile.Given() {
		text += " from " + s.ServersFile.Name
	}
	return text
}

// describeChange returns a sentence with a space before it, or nothing without a change.
func (t transition) describeChange() string {
	if t.after == nil {
		return ""
	}
	var leave, join, reweighted []string
	before, after := t.weights(t.before), t.weights(t.after)
	for id, name := range t.names {
		switch {
		case after[id] == 0:
			leave = append(leave, name)
		case before[id] == 0:
			join = append(join, name)
		case before[id] != after[id]:
			reweighted = append(reweighted, name)
		}
	}
	parts := slices.Concat(t.clause(leave, "leaves", "leave"), t.clause(join, "joins", "join"),
		t.clause(reweighted, "changes weight", "change weight"))
	if count := len(t.failovers); count > 0 {
		parts = append(parts, report.Plural(count, "master")+" "+agree(count, "fails", "fail")+" over")
	}
	if len(parts) == 0 {
		return " The change keeps the same " + t.unit() + "s."
	}
	return " In one change, " + report.And(parts) + "."
}

func (t transition) clause(names []string, singular, plural string) []string {
	switch {
	case len(names) == 0:
		return nil
	case len(names) > 1:
		return []string{report.Plural(len(names), t.unit()) + " " + plural}
	}
	return []string{t.mention(names[0]) + " " + singular}
}

// mention spells a name for a sentence, where a bare number would read as a count.
func (t transition) mention(name string) string {
	if strings.Trim(name, "0123456789") == "" {
		return t.unit() + " " + name
	}
	return name
}
