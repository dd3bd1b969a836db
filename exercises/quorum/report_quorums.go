package quorum

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/quorum"
)

// maxListedPairs is how many pairs with the same labels the answer lists. It is enough for N = 9.
const maxListedPairs = 20

// labelGroup is the overlapping pairs of one size that have the same labels.
type labelGroup struct {
	n      int
	labels []quorum.Label
	count  int
	listed []string
	// opens is set in the first group of its size.
	opens bool
}

func labelGroups(n int) (groups []*labelGroup) {
	for pair := range quorum.Overlapping(n) {
		labels := pair.Labels()
		i := slices.IndexFunc(groups, func(g *labelGroup) bool { return slices.Equal(g.labels, labels) })
		if i < 0 {
			i, groups = len(groups), append(groups, &labelGroup{n: n, labels: labels})
		}
		if groups[i].count++; groups[i].count <= maxListedPairs {
			groups[i].listed = append(groups[i].listed, fmt.Sprintf("(%d,%d)", pair.W, pair.R))
		}
	}
	slices.SortStableFunc(groups, func(a, b *labelGroup) int { return cmp.Compare(len(a.labels), len(b.labels)) })
	groups[0].opens = true
	return groups
}

// addPairs shows people the pairs grouped by their labels, and programs a row for each.
func (r Result) addPairs(out *report.Report) {
	var groups []*labelGroup
	for _, size := range r.Sizes {
		groups = append(groups, labelGroups(size.N)...)
	}
	var columns report.Columns[*labelGroup]
	columns.Add("", "N", func(g *labelGroup) report.Cell {
		if !g.opens {
			return report.Int(g.n).ShownAs(" ")
		}
		return report.Int(g.n)
	})
	columns.Add("", "labels", func(g *labelGroup) report.Cell { return labelsCell(g.labels) })
	columns.Add("", "pairs (W,R)", func(g *labelGroup) report.Cell {
		text := strings.Join(g.listed, " ")
		if rest := g.count - len(g.listed); rest > 0 {
			text += " and " + report.Count(rest) + " more"
		}
		return report.Text(text)
	})
	title := "The " + report.Plural(r.pairCount(), "pair") + " with W + R > N"
	out.Notef("Part 1: With W + R > N, every read reaches a replica that has the last acknowledged write. " +
		"A pair is write-heavy if W > N/2, read-heavy if R > N/2 and balanced if W = R.")
	out.Add(&report.Table{Name: "pairs", Title: title, For: report.People, Data: columns.Rows(groups), Total: int64(len(groups))})
	pairs := r.quorumsTable()
	if slices.ContainsFunc(groups, func(g *labelGroup) bool { return g.count > len(g.listed) }) {
		pairs.Title, pairs.Total = "Every pair: how many replicas may fail under it, and its availability", int64(r.pairCount())
		out.AddDetails(pairs)
	} else {
		pairs.For = report.Programs // the groups list every pair, and addTolerance has the other columns
		out.Add(pairs)
	}
}

// addTolerance has a row per quorum size, since what an operation tolerates does not depend on the other quorum.
func (r Result) addTolerance(out *report.Report) {
	type row struct {
		quorum.Config
		availability quorum.Availability
	}
	var rows []row
	for _, size := range r.Sizes {
		for i, availability := range size.Availability {
			rows = append(rows, row{quorum.Config{N: size.N, W: i + 1}, availability})
		}
	}
	var columns report.Columns[row]
	columns.Add("", "N", func(c row) report.Cell { return report.Int(c.N) })
	columns.Add("", "W", func(c row) report.Cell { return report.Int(c.W) })
	columns.Add("", "writes overlap", func(c row) report.Cell { return report.Bool(c.WritesOverlap()) })
	columns.Add("", "may be down", func(c row) report.Cell { return report.Int(c.WriteTolerance()) })
	columns.Add("", "may be destroyed", func(c row) report.Cell { return report.Int(c.DataTolerance()) })
	columns.Add("", "availability (nines)", func(c row) report.Cell { return ninesCell(c.availability) }).Format(hundredths)
	out.Add(&report.Table{
		Name: "tolerance", Title: "The failed replicas that writes tolerate; reads of as many replicas are as available",
		For: report.People, Data: columns.Rows(rows), Total: int64(len(rows)),
	})
	r.explainTolerance(out)
}

func (r Result) explainTolerance(out *report.Report) {
	out.Notef("Two writes are sure to overlap, or share a replica, only if W > N/2. N-W replicas may be down for a write and N-R for a read, "+
		"and W-1 may be destroyed without losing an acknowledged write. An availability of 3 nines is 99.9%%; "+
		"each replica is up with chance %v, independently of the others.", r.Config.Availability)
}

func (r Result) explainPair(out *report.Report) {
	var overlapping, apart []string
	for size, pair := range r.Pairs() {
		if pair.Overlaps() {
			overlapping = append(overlapping, strconv.Itoa(size.N))
		} else {
			apart = append(apart, strconv.Itoa(size.N))
		}
	}
	sum := *r.Config.W + *r.Config.R
	if len(overlapping) > 0 {
		out.Notef("W + R = %d exceeds N = %s: every read sees every acknowledged write.", sum, report.And(overlapping))
	}
	if len(apart) > 0 {
		out.Notef("W + R = %d does not exceed N = %s: the quorums need not overlap, so a read can miss an acknowledged write.",
			sum, report.And(apart))
	}
}

func (r Result) quorumsTable() *report.Table {
	type pair struct {
		quorum.Config
		write, read quorum.Availability
	}
	pairs := func(yield func(pair, error) bool) {
		for size, c := range r.Pairs() {
			if !yield(pair{c, size.Availability[c.W-1], size.Availability[c.R-1]}, nil) {
				return
			}
		}
	}
	var columns report.Columns[pair]
	columns.Add("n", "N", func(p pair) report.Cell { return report.Int(p.N) })
	columns.Add("w", "W", func(p pair) report.Cell { return report.Int(p.W) })
	columns.Add("r", "R", func(p pair) report.Cell { return report.Int(p.R) })
	columns.Add("labels", "labels", func(p pair) report.Cell { return labelsCell(p.Labels()) })
	columns.Add("overlaps", "", func(p pair) report.Cell { return report.Bool(p.Overlaps()) })
	columns.Add("minimal", "", func(p pair) report.Cell { return report.Bool(p.Minimal()) })
	columns.Add("writes_overlap", "writes overlap", func(p pair) report.Cell { return report.Bool(p.WritesOverlap()) })
	columns.Add("write_tolerance", "may be down for a write", func(p pair) report.Cell { return report.Int(p.WriteTolerance()) })
	columns.Add("read_tolerance", "may be down for a read", func(p pair) report.Cell { return report.Int(p.ReadTolerance()) })
	columns.Add("data_tolerance", "may be destroyed", func(p pair) report.Cell { return report.Int(p.DataTolerance()) })
	columns.Add("write_unavailability", "", func(p pair) report.Cell { return report.Float(p.write.Unavailability) })
	columns.Add("read_unavailability", "", func(p pair) report.Cell { return report.Float(p.read.Unavailability) })
	columns.Add("write_nines", "write nines", func(p pair) report.Cell { return ninesCell(p.write) }).Format(hundredths)
	columns.Add("read_nines", "read nines", func(p pair) report.Cell { return ninesCell(p.read) }).Format(hundredths)
	return &report.Table{Name: "quorums", Title: "How many replicas may fail under this pair, and its availability", Data: columns.Stream(pairs)}
}

func labelsCell(labels []quorum.Label) report.Cell {
	var words []string
	for _, label := range labels {
		words = append(words, string(label))
	}
	return report.ListOf(words, report.Text)
}

func ninesCell(a quorum.Availability) report.Cell {
	if math.IsInf(a.Nines, 1) {
		return report.Null().ShownAs("∞")
	}
	return report.Float(a.Nines)
}
