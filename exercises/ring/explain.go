package ring

import (
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/format/keylist"
	"example.com/dsx/internal/report"
)

func (r Result) describeSetup(out *report.Report) {
	per := "node"
	if r.weighted() {
		per = "unit of weight"
	}
	var changes []string
	if r.Removal != nil {
		changes = append(changes, r.Removal.Node.Name+" leaves")
	}
	if r.Addition != nil {
		changes = append(changes, r.Addition.Node.Name+" joins")
	}
	out.Notef("%s on %s, placed on an MD5 ring with %s per %s, and by modulo (the same hash %% N). Then %s.",
		describeKeys(r.Keys, r.KeysFile), report.Plural(len(r.Servers), "node"), report.Plural(r.VirtualNodes, "virtual node"), per,
		strings.Join(changes, " or, instead, "))
	if r.bothNamed {
		out.Warnf("--remove and --add are measured as two alternatives. To measure one replacement, add --scheme md5,modulo.")
	}
	if r.weighted() {
		out.Notef("A node's fair share follows its weight, and the standard deviation is taken from those shares. " +
			"Modulo lists a node once per unit of weight.")
	}
	if r.KeysFile != "" {
		out.Notef("A key counts each time that it appears; the formulas assume that none repeats.")
	}
	out.Add(keyWarnings(r.Counts, r.KeysFile)...)
}

func describeKeys(count int64, file string) string {
	if file == "" {
		return report.Plural(count, "random key")
	}
	return report.Plural(count, "key") + " from " + file
}

func keyWarnings(counts keylist.Counts, file string) []report.Block {
	var out report.Report
	if counts.Reading != "" {
		out.Add(report.Warning(counts.Reading))
	}
	if counts.EmptyLines > 0 {
		out.Warnf("Skipped %s in %s.", report.Plural(counts.EmptyLines, "empty line"), file)
	}
	if counts.EmptyCells > 0 {
		out.Warnf("Skipped %s with no key in %s.", report.Plural(counts.EmptyCells, "row"), file)
	}
	if counts.Padded > 0 {
		out.Warnf("%s has %s with a space or tab at one end, which is hashed as part of the key.",
			file, report.Plural(counts.Padded, "key"))
	}
	return out.Blocks
}

func (r Result) explainBalance(out *report.Report) {
	if len(r.Servers) == 1 {
		out.Notef("A single node holds every key, so there is nothing to balance, and it cannot leave.")
		return
	}
	keys := report.Fixed(1)
	onRing, byModulo := keys(r.Ring.Deviation), keys(r.Modulo.Deviation)
	if r.Modulo.Deviation < r.Ring.Deviation && onRing != byModulo {
		out.Notef("Modulo balances better: its standard deviation is %s keys, against the ring's %s. "+
			"Modulo has only the keys' sampling noise; the ring adds the uneven lengths of its arcs (the part of the circle "+
			"that each node holds), which more keys do not even out.",
			byModulo, onRing)
		return
	}
	out.Notef("In this run modulo does not balance better: its standard deviation is %s keys, against the ring's %s. "+
		"That is chance: on average the ring never beats modulo, since it adds uneven arcs to the keys' sampling noise.",
		byModulo, onRing)
}

func (r Result) explainMoves(out *report.Report) {
	var sentences []string
	ringMovesLess := true
	compare := func(change *Change, verb string, onRing, byModulo *Move) {
		if change == nil {
			return
		}
		ringMovesLess = ringMovesLess && onRing.Keys < byModulo.Keys
		sentence := fmt.Sprintf("When %s %s, the ring moves %s and modulo %s",
			change.Node.Name, verb, report.Plural(onRing.Keys, "key"), report.Count(byModulo.Keys))
		if byModulo.Needless > 0 {
			sentence += fmt.Sprintf(" (%s between nodes that stay)", report.Count(byModulo.Needless))
		}
		sentences = append(sentences, sentence+".")
	}
	compare(r.Removal, "leaves", r.Ring.Removal, r.Modulo.Removal)
	compare(r.Addition, "joins", r.Ring.Addition, r.Modulo.Addition)
	lead := "The ring moves less, which is its purpose."
	if !ringMovesLess {
		lead = "The ring moves only the keys of the node that changes, yet here that is not always fewer than modulo moves."
	}
	out.Notef("%s %s", lead, strings.Join(sentences, " "))
}

func (r Result) explainVirtualNodes(out *report.Report) {
	if len(r.Servers) > 1 {
		out.Notef("Four times the virtual nodes about halve the unevenness of the arcs, so the ring approaches modulo's %s from above. "+
			"A ring's balance varies with its nodes' names: the formula predicts the typical figure, "+
			"a root mean square over other rings with random names.", report.Fixed(1)(r.Modulo.ExpectedDeviation))
	}
	if slices.ContainsFunc(sweptVirtualNodes, r.leavesOut) {
		out.Notef("Apart from the ring asked for, the table leaves out those of more than %s points.", report.Count(maxSweptPoints))
	}
}

func (r Result) leavesOut(virtualNodes int) bool {
	return !slices.ContainsFunc(r.Balance, func(b Balance) bool { return b.VirtualNodes == virtualNodes })
}
