package quorum

import (
	"fmt"
	"math"
	"slices"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/quorum"
)

// Report describes the result: what counting says, then what the simulation found.
func (r Result) Report() *report.Report {
	out := report.New("quorum", "Quorums: of N replicas, a write waits for W and a read for R")
	out.MainTable = "quorums"
	out.Summarize("quorums", report.Int(r.pairCount()))
	out.Summarize("node_unavailability", report.Float(r.Config.Availability.Down))
	if r.Config.sizing() {
		r.addSizing(out)
		return out
	}
	out.Summarize("trials", report.Int(r.Config.Trials))

	out.Add(r.sizesTable())
	out.Notef("With each node down with chance p = %s, N replicas have availability 1 - p^N if any one will do.",
		report.Significant(9)(r.Config.Availability.Down))
	r.addQuorums(out)
	r.addGridFigures(out)
	r.addCosts(out)
	r.addStaleness(out)
	r.addChecks(out)
	return out
}

// addSizing reports on the user's own zones and delays, in place of the default tables.
func (r Result) addSizing(out *report.Report) {
	if len(r.Config.Zones) > 0 {
		out.MainTable = "levels"
		r.addZones(out)
	}
	if r.Config.Latency.Given() {
		out.MainTable = "latency"
		r.addTiming(out)
	} else if r.Config.onePair() {
		r.explainPair(out)
	}
	pairs := r.quorumsTable()
	pairs.For = report.Programs
	out.Add(pairs)
}

func checkFresh(out *report.Report, stale, reads int) {
	if reads > 0 {
		out.Check("no read is stale when W + R > N", stale == 0,
			fmt.Sprintf("%s of %s", report.Count(stale), report.Plural(reads, "read")))
	}
}

func (r Result) pairCount() (count int) {
	for range r.Pairs() {
		count++
	}
	return count
}

func (r Result) sizesTable() *report.Table {
	var columns report.Columns[Size]
	columns.Add("n", "N", func(s Size) report.Cell { return report.Int(s.N) })
	columns.Add("crash_tolerance", "crashed (N ≥ 2f+1)", func(s Size) report.Cell { return report.Int(quorum.CrashTolerance(s.N)) })
	columns.Add("majority", "majority quorum", func(s Size) report.Cell { return report.Int(quorum.Majority(s.N)) })
	columns.Add("byzantine_tolerance", "Byzantine (N ≥ 3f+1)", func(s Size) report.Cell { return report.Int(quorum.ByzantineTolerance(s.N)) })
	columns.Add("byzantine_quorum", "Byzantine quorum", func(s Size) report.Cell { return report.Int(quorum.ByzantineQuorum(s.N)) })
	columns.Add("", "1 - p^N", func(s Size) report.Cell { return report.Text(availabilityText(s.Availability[0])) })
	columns.Add("all_down_probability", "", func(s Size) report.Cell { return report.Float(s.Availability[0].Unavailability) })
	columns.Add("any_up_nines", "", func(s Size) report.Cell { return ninesCell(s.Availability[0]) })
	return &report.Table{
		Name: "sizes", Title: "Faulty nodes f that consensus among N tolerates, and the chance that any of N is up",
		Data: columns.Rows(r.Sizes),
	}
}

// availabilityText spells an availability, as its distance from 1 once the nines are too
// many to count. That distance comes from the nines, since it can be too small for a float64.
func availabilityText(a quorum.Availability) string {
	if a.Nines < 6.5 || math.IsInf(a.Nines, 1) {
		return report.Significant(9)(1 - a.Unavailability)
	}
	exponent := math.Ceil(a.Nines)
	digits := report.Significant(3)(math.Pow(10, exponent-a.Nines))
	if digits == "10" {
		digits, exponent = "1", exponent-1
	}
	return fmt.Sprintf("1 - %se-%.0f", digits, exponent)
}

// addChecks compares the simulation with the guarantees of overlapping quorums. A pair that does not overlap
// guarantees nothing, so its stale reads fail no check.
func (r Result) addChecks(out *report.Report) {
	var reads, stale, writes, lost int
	for _, size := range r.Sizes {
		for _, pair := range size.Reads {
			if pair.Overlaps() {
				reads, stale = reads+pair.Stale.Trials, stale+pair.Stale.Hits
			}
		}
		for _, cost := range size.Costs {
			if cost.Destroyed() <= cost.DataTolerance() {
				writes, lost = writes+cost.Lost.Trials, lost+cost.Lost.Hits
			}
		}
	}
	checkFresh(out, stale, reads)
	if writes > 0 {
		out.Check("no write is lost when fewer than W replicas are destroyed", lost == 0,
			fmt.Sprintf("%s of %s", report.Count(lost), report.Plural(writes, "write")))
	}
}

// maxShownSizes is the most quorum sizes that fit across a grid.
const maxShownSizes = 12

// shownSizes returns the quorum sizes from 1 to n that people see: all of them,
// or an even spread with the majority, mirrored so that minimal pairs stay whole.
func shownSizes(n int) []int {
	var sizes []int
	half := maxShownSizes / 2
	if n > maxShownSizes {
		half-- // leaves room for longer numbers
	}
	for i := range half {
		k := 1 + i*((n-1)/2)/(half-1)
		sizes = append(sizes, k, n+1-k)
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

func pairName(c quorum.Config) string { return fmt.Sprintf("W = %d, R = %d", c.W, c.R) }
