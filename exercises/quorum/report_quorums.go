package quorum

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/quorum"
)

// maxListedN is the largest N whose pairs, a row each, fit on a screen.
const maxListedN = 9

// addQuorums shows people a row per pair, or a grid per size where that would run long.
func (r Result) addQuorums(out *report.Report) {
	table := r.quorumsTable()
	out.Add(table)
	switch {
	case r.Config.onePair():
		r.explainPair(out)
	case len(r.Sizes) == 1 && r.Sizes[0].N <= maxListedN:
		out.Notef("With W + R > N every read meets every acknowledged write; a minimal pair has no replica to spare. " +
			"Write-heavy means W > N/2, read-heavy R > N/2 and balanced W = R, so a pair can be all three.")
	default:
		table.For = report.Programs
		for _, size := range r.Sizes {
			out.Add(size.grid())
		}
		out.Notef("W write-heavy (W > N/2), R read-heavy (R > N/2), B balanced (W = R), * minimal (W + R = N + 1), " +
			"· no overlap. Reads of R replicas survive as many failures, with as many nines, as writes of that size. " +
			"--format csv lists every pair.")
	}
	out.Notef("Writes survive N-W replicas down, reads N-R, and acknowledged data survives W-1 destroyed. "+
		"Two writes are sure to overlap only if W > N/2. Nines are exact for independent nodes with availability %v: "+
		"3 nines is 99.9%%.", r.Config.Availability)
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
		out.Notef("W + R = %d exceeds N = %s: every read meets every acknowledged write.", sum, report.And(overlapping))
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
	columns.Add("n", "N", func(p pair) report.Cell { return report.Int(p.N) }).ShownIf(r.Config.onePair())
	columns.Add("w", "W", func(p pair) report.Cell { return report.Int(p.W) })
	columns.Add("r", "R", func(p pair) report.Cell { return report.Int(p.R) })
	columns.Add("labels", "labels", func(p pair) report.Cell { return labelsCell(p.Config) })
	columns.Add("overlaps", "", func(p pair) report.Cell { return report.Bool(p.Overlaps()) })
	columns.Add("minimal", "minimal", func(p pair) report.Cell { return report.Bool(p.Minimal()) })
	columns.Add("writes_overlap", "writes overlap", func(p pair) report.Cell { return report.Bool(p.WritesOverlap()) })
	columns.Add("write_tolerance", "writes survive", func(p pair) report.Cell { return report.Int(p.WriteTolerance()) })
	columns.Add("read_tolerance", "reads survive", func(p pair) report.Cell { return report.Int(p.ReadTolerance()) })
	columns.Add("data_tolerance", "data survives", func(p pair) report.Cell { return report.Int(p.DataTolerance()) })
	columns.Add("write_unavailability", "", func(p pair) report.Cell { return report.Float(p.write.Unavailability) })
	columns.Add("read_unavailability", "", func(p pair) report.Cell { return report.Float(p.read.Unavailability) })
	columns.Add("write_nines", "write nines", func(p pair) report.Cell { return ninesCell(p.write) }).Format(hundredths)
	columns.Add("read_nines", "read nines", func(p pair) report.Cell { return ninesCell(p.read) }).Format(hundredths)
	title := "The pair examined"
	if !r.Config.onePair() {
		title = r.Sizes[0].pairsTitle()
	}
	return &report.Table{Name: "quorums", Title: title, Data: columns.Stream(pairs)}
}

func (s Size) pairsTitle() string {
	return fmt.Sprintf("N = %d: %s with W + R > N, %s minimal", s.N, report.Plural(s.N*(s.N+1)/2, "pair"), report.Count(s.N))
}

func labelsCell(c quorum.Config) report.Cell {
	var words []string
	for _, label := range c.Labels() {
		words = append(words, string(label))
	}
	return report.ListOf(words, report.Text).ShownAs(strings.Join(words, " "))
}

func ninesCell(a quorum.Availability) report.Cell {
	if math.IsInf(a.Nines, 1) {
		return report.Null().ShownAs("∞")
	}
	return report.Float(a.Nines)
}

// grid has a row per W and a column per R, then what depends on W alone.
func (s Size) grid() *report.Table {
	sizes := shownSizes(s.N)
	title := s.pairsTitle()
	if len(sizes) < s.N {
		title += fmt.Sprintf(" (%d of the sizes shown)", len(sizes))
	}
	writes := func(w int) quorum.Config { return quorum.Config{N: s.N, W: w} }
	var columns report.Columns[int]
	columns.Add("", `W \ R`, report.Int[int])
	for _, r := range sizes {
		columns.Add("", strconv.Itoa(r), func(w int) report.Cell { return report.Text(gridMark(quorum.Config{N: s.N, W: w, R: r})) })
	}
	columns.Add("", "writes overlap", func(w int) report.Cell { return report.Bool(writes(w).WritesOverlap()) })
	columns.Add("", "writes survive", func(w int) report.Cell { return report.Int(writes(w).WriteTolerance()) })
	columns.Add("", "data survives", func(w int) report.Cell { return report.Int(writes(w).DataTolerance()) })
	columns.Add("", "write nines", func(w int) report.Cell { return ninesCell(s.Availability[w-1]) }).Format(hundredths)
	return &report.Table{Name: fmt.Sprint("grid_", s.N), Title: title, For: report.People, Data: columns.Rows(sizes)}
}

func gridMark(c quorum.Config) string {
	if !c.Overlaps() {
		return "·"
	}
	var mark strings.Builder
	for _, label := range c.Labels() {
		mark.WriteString(strings.ToUpper(string(label[:1])))
	}
	if c.Minimal() {
		mark.WriteByte('*')
	}
	return mark.String()
}
