package quorum

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/quorum"
)

func (r Result) addZones(out *report.Report) {
	cfg := r.Config
	out.Summarize("zones", report.ListOf(cfg.Zones, report.Int))
	out.Summarize("zone_unavailability", report.Float(cfg.ZoneAvailability.Down))
	if cfg.onePair() {
		out.Summarize("write_unavailability", report.Float(r.Resilience[0].Availability.Unavailability))
		out.Summarize("read_unavailability", report.Float(r.Resilience[1].Availability.Unavailability))
	}
	r.explainMajority(out)
	r.addResilience(out)
	out.Notef("An availability of 3 nines is 99.9%%. It is exact if each zone is up with chance %v, each node of a zone that is up with chance %v, "+
		"and all fail independently. Clients are taken to reach every zone that is up, but a local level stays in its own, and is shown once for each size of zone.",
		cfg.ZoneAvailability, cfg.Availability)
	r.addOverlaps(out)
}

func (r Result) addResilience(out *report.Report) {
	zones := r.Config.Zones
	shown := slices.DeleteFunc(slices.Clone(r.Resilience), func(s Resilience) bool {
		return s.Zone > 0 && slices.Index(zones, zones[s.Zone-1]) < s.Zone-1 // an earlier zone is just like it
	})
	var columns report.Columns[Resilience]
	columns.Add("level", "level", func(s Resilience) report.Cell {
		if s.Zone > 0 {
			return report.Text(s.Name).ShownAs(fmt.Sprintf("%s, zone %d", s.Name, s.Zone))
		}
		return report.Text(s.Name)
	})
	columns.Add("zone", "", func(s Resilience) report.Cell { return report.Int(s.Zone) }).NullUnless(func(s Resilience) bool { return s.Zone > 0 })
	columns.Add("replicas", "replicas needed", func(s Resilience) report.Cell { return report.Int(s.Need.Size()) })
	columns.Add("node_tolerance", "nodes that may fail", func(s Resilience) report.Cell { return report.Int(s.Tolerance) })
	columns.Add("survives_zone", "survives a zone down", func(s Resilience) report.Cell { return survivalCell(s.Fatal, len(zones)) })
	columns.Add("survives_zone_and_node", "and one more node", func(s Resilience) report.Cell { return survivalCell(s.FatalWithNode, len(zones)) })
	columns.Add("fatal_zones", "", func(s Resilience) report.Cell { return report.ListOf(s.Fatal, report.Int) })
	columns.Add("fatal_zones_with_node", "", func(s Resilience) report.Cell { return report.ListOf(s.FatalWithNode, report.Int) })
	columns.Add("unavailability", "unavailable", func(s Resilience) report.Cell {
		return report.Float(s.Availability.Unavailability)
	}).Format(report.Percent)
	columns.Add("nines", "nines", func(s Resilience) report.Cell { return ninesCell(s.Availability) }).Format(hundredths)
	columns.Add("nodes_only_nines", "nines if no zone fails", func(s Resilience) report.Cell { return ninesCell(s.NodesOnly) }).Format(hundredths)
	title := fmt.Sprintf("What each of Cassandra's consistency levels survives, with %s in %s", sumText(zones), report.Plural(len(zones), "zone"))
	out.Add(&report.Table{Name: "levels", For: report.Programs, Data: columns.Rows(r.Resilience)},
		&report.Table{Name: "levels", Title: title, For: report.People, Data: columns.Rows(shown), Total: int64(len(shown))})
}

// sumText spells the zones as 3 + 3 replicas, or as their total if that would run long.
func sumText(zones quorum.Zones) string {
	if len(zones) == 1 || len(zones) > 8 {
		return report.Plural(zones.N(), "replica")
	}
	return strings.Join(numerals(zones), " + ") + " replicas"
}

func numerals(numbers []int) []string {
	words := make([]string, len(numbers))
	for i, number := range numbers {
		words[i] = strconv.Itoa(number)
	}
	return words
}

// survivalCell is true if no zone is fatal. People also see the case in which only some are.
func survivalCell(fatal []int, zones int) report.Cell {
	cell := report.Bool(len(fatal) == 0)
	switch {
	case len(fatal) == 0, len(fatal) == zones:
		return cell
	case len(fatal) == 1:
		return cell.ShownAs(fmt.Sprint("except zone ", fatal[0]))
	}
	return cell.ShownAs(fmt.Sprintf("for %d of %d zones", zones-len(fatal), zones))
}

func (r Result) explainMajority(out *report.Report) {
	majority := r.Resilience[slices.IndexFunc(r.Resilience, func(s Resilience) bool { return s.Name == string(quorum.Quorum) })]
	var verdict string
	switch {
	case len(majority.FatalWithNode) == 0:
		verdict = "survives the loss of any zone, and of one more node."
	case len(majority.Fatal) == 0:
		verdict = "survives the loss of any zone, but not always of one more node."
	case len(majority.Fatal) == len(r.Config.Zones):
		verdict = "stops when any zone is lost."
	default:
		verdict = fmt.Sprintf("stops when zone %d is lost.", majority.Fatal[0]) // only one can hold half, unless all do
	}
	if len(majority.Fatal) > 0 {
		verdict += " To survive that, every zone must hold fewer than half of the replicas, which takes three zones or more."
	}
	out.Notef("QUORUM waits for %d of %d and %s", majority.Need.Size(), r.Config.zones().N(), verdict)
}

func (r Result) overlapsTable() *report.Table {
	var columns report.Columns[Overlap]
	columns.Add("write", "", func(o Overlap) report.Cell { return report.Text(string(o.Write)) })
	columns.Add("read", "", func(o Overlap) report.Cell { return report.Text(string(o.Read)) })
	columns.Add("always", "", func(o Overlap) report.Cell { return report.Bool(o.Always) })
	columns.Add("same_zone", "", func(o Overlap) report.Cell { return report.Bool(len(o.Within) == len(r.Config.Zones)) })
	columns.Add("within_zones", "", func(o Overlap) report.Cell { return report.ListOf(o.Within, report.Int) })
	return &report.Table{Name: "overlaps", For: report.Programs, Data: columns.Rows(r.Overlaps)}
}

// overlapGrid has a row per write level and a column per read level.
func (r Result) overlapGrid() *report.Table {
	zones := r.Config.zones()
	byWrite := slices.Collect(slices.Chunk(r.Overlaps, len(zones.Levels())))
	var columns report.Columns[[]Overlap]
	columns.Add("", "write level", func(row []Overlap) report.Cell { return report.Text(string(row[0].Write)) })
	for i, overlap := range byWrite[0] {
		columns.Add("", string(overlap.Read), func(row []Overlap) report.Cell { return report.Text(row[i].word(len(zones))) })
	}
	return &report.Table{
		Name: "overlap_grid", Title: "Does a read always see an acknowledged write? Rows are write levels, and columns read levels", For: report.People, Data: columns.Rows(byWrite),
	}
}

func (r Result) addOverlaps(out *report.Report) {
	out.Add(r.overlapsTable(), r.overlapGrid())
	used := map[string]bool{}
	for _, overlap := range r.Overlaps {
		used[overlap.word(len(r.Config.Zones))] = true
	}
	legend := ""
	if used[sameZone] {
		legend += fmt.Sprintf("%q: only if the write and the read are coordinated in one zone. ", sameZone)
	}
	if used[someZones] {
		legend += fmt.Sprintf("%q: only from some zones, which --table overlaps lists in CSV. ", someZones)
	}
	out.Notef("%sA zone stands for a Cassandra data centre. If yours are racks of one data centre, read QUORUM for LOCAL_QUORUM and "+
		"EACH_QUORUM, and ONE for LOCAL_ONE. A write at ANY may be only a hint, so no read is sure to meet it.", legend)
}

// The cells of the grid of levels, besides yes.
const (
	never     = "no"
	sameZone  = "same zone"
	someZones = "depends"
)

func (o Overlap) word(zones int) string {
	switch {
	case o.Always:
		return "yes"
	case len(o.Within) == zones:
		return sameZone
	case len(o.Within) > 0:
		return someZones
	}
	return never
}
