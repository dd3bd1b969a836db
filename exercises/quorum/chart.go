package quorum

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/pkg/quorum"
)

// maxGridFigures keeps a long list of sizes from filling the page with pictures.
const maxGridFigures = 6

// The kinds of cell in the picture of a grid.
const (
	apartCell = iota
	minimalCell
	spareCell
	examinedCell
)

func (r Result) addGridFigures(out *report.Report) {
	for _, size := range r.Sizes[:min(len(r.Sizes), maxGridFigures)] {
		out.Add(r.gridFigure(size.N))
	}
}

func (r Result) gridFigure(n int) *report.Figure {
	sizes := shownSizes(n)
	grid := chart.Grid{
		ColumnLabel: "R: replicas a read waits for", RowLabel: "W: replicas a write waits for",
		Kinds: []string{apartCell: "a read can miss a write", minimalCell: "minimal: W + R = N + 1", spareCell: "W + R > N + 1"},
	}
	var examined quorum.Config
	if r.Config.onePair() {
		examined = quorum.Config{N: n, W: *r.Config.W, R: *r.Config.R}
		grid.Kinds = append(grid.Kinds, "the pair examined")
		sizes = slices.Compact(slices.Sorted(slices.Values(append(sizes, examined.W, examined.R))))
	}
	for _, w := range sizes {
		var row []chart.Cell
		for _, read := range sizes {
			pair := quorum.Config{N: n, W: w, R: read}
			cell := chart.Cell{Text: strconv.Itoa(max(0, w+read-n))}
			switch {
			case pair == examined:
				cell.Kind = examinedCell
			case pair.Minimal():
				cell.Kind = minimalCell
			case pair.Overlaps():
				cell.Kind = spareCell
			}
			row = append(row, cell)
		}
		grid.Rows, grid.Cells = append(grid.Rows, strconv.Itoa(w)), append(grid.Cells, row)
	}
	grid.Columns = grid.Rows
	caption := "Each cell counts the replicas that a read and a write are sure to share: W + R - N, or none."
	if len(sizes) < n {
		caption += fmt.Sprintf(" %d of the %s sizes are shown.", len(sizes), report.Count(n))
	}
	return &report.Figure{
		Name: fmt.Sprint("grid_", n), Title: "Which quorums overlap among " + report.Plural(n, "replica"), Caption: caption, Picture: grid,
	}
}
