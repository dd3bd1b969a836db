package quorum

import (
	"fmt"
	"math"
	"slices"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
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

	if r.Config.onePair() {
		r.examinePair(out)
	} else {
		r.answerExercise(out)
	}
	r.addChecks(out)
	course.SuggestSolving(out)
	return out
}

func (r Result) answerExercise(out *report.Report) {
	out.Notef("Exercise 5: list and label the pairs of W and R with W + R > N (part 1), " +
		"and discuss the trade-off between durability and read latency (2).")
	r.addPairs(out)
	r.addTradeOff(out)
	r.addGridFigures(out)
	out.InDetails(func() {
		r.addTolerance(out)
		r.addStaleness(out)
		r.addSizes(out)
	})
	r.addAllCosts(out)
	out.Suggest("dsx quorum --n 3 --w 1 --r 1", "see stale reads when W + R > N does not hold")
}

func (r Result) examinePair(out *report.Report) {
	r.explainPair(out)
	out.Add(r.quorumsTable())
	r.explainTolerance(out)
	r.addGridFigures(out)
	r.addStaleness(out)
	r.addCosts(out, r.costs())
	out.InDetails(func() { r.addSizes(out) })
	r.addAllCosts(out)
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

func (r Result) addSizes(out *report.Report) {
	var columns report.Columns[Size]
	columns.Add("n", "N", func(s Size) report.Cell { return report.Int(s.N) })
	columns.Add("crash_tolerance", "crashes tolerated", func(s Size) report.Cell { return report.Int(quorum.CrashTolerance(s.N)) })
	columns.Add("majority", "majority quorum", func(s Size) report.Cell { return report.Int(quorum.Majority(s.N)) })
	columns.Add("byzantine_tolerance", "Byzantine nodes tolerated", func(s Size) report.Cell { return report.Int(quorum.ByzantineTolerance(s.N)) })
	columns.Add("byzantine_quorum", "Byzantine quorum", func(s Size) report.Cell { return report.Int(quorum.ByzantineQuorum(s.N)) })
	columns.Add("", "any replica is up", func(s Size) report.Cell { return report.Text(availabilityText(s.Availability[0])) })
	columns.Add("all_down_probability", "", func(s Size) report.Cell { return report.Float(s.Availability[0].Unavailability) })
	columns.Add("any_up_nines", "", func(s Size) report.Cell { return ninesCell(s.Availability[0]) })
	out.Add(&report.Table{Name: "sizes", Title: "The faults that consensus among N nodes tolerates", Data: columns.Rows(r.Sizes)})
	out.Notef("Tolerating f crashes takes N ≥ 2f+1 nodes, and f Byzantine nodes (which may lie) N ≥ 3f+1. If each replica is down with chance p = %s, "+
		"some replica is up with chance 1 - p^N; 1e-10 means 10^-10.", report.Significant(9)(r.Config.Availability.Down))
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

// maxShownSizes is the most quorum sizes that the answer and a picture show for one N.
const maxShownSizes = 12

// shownSizes returns the quorum sizes from 1 to n that they show: all of them,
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
