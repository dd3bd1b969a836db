package report

import (
	"slices"
	"strings"

	"example.com/dsx/internal/report/text"
)

const (
	columnGap = 2
	// minWrapWidth is the narrowest that wrapping makes a text column.
	minWrapWidth = 16
	// maxPadding keeps one long cell from lengthening every row.
	maxPadding = PageWidth
)

// drawGrid lays a table out in columns, with a rule under the header.
func drawGrid(view readableTable) string {
	rows := append([][]string{slices.Clone(view.header)}, view.rows...)
	rooms, widths := fitWidths(view), make([]int, len(view.header))
	for _, row := range rows {
		for i := range row {
			if text.Columns(row[i]) > rooms[i] {
				row[i] = wrap(row[i], rooms[i])
			}
			widths[i] = max(widths[i], min(text.Columns(row[i]), maxPadding))
		}
	}
	var drawn strings.Builder
	drawRow(&drawn, rows[0], widths, view.numeric)
	for _, width := range widths {
		drawn.WriteString(strings.Repeat("─", width+columnGap))
	}
	drawn.WriteByte('\n')
	for _, row := range rows[1:] {
		drawRow(&drawn, row, widths, view.numeric)
	}
	return trimLineEnds(drawn.String())
}

// drawRow takes one line from each cell, until all are empty.
func drawRow(drawn *strings.Builder, cells []string, widths []int, alignRight []bool) {
	for more := true; more; {
		more = false
		for i := range cells {
			line, rest, found := strings.Cut(cells[i], "\n")
			if padding := strings.Repeat(" ", max(0, widths[i]-text.Columns(line))); alignRight[i] {
				drawn.WriteString(" " + padding + line + " ")
			} else {
				drawn.WriteString(" " + line + padding + " ")
			}
			cells[i], more = rest, more || found
		}
		drawn.WriteByte('\n')
	}
}

// fitWidths chooses the width of each column so that the table fits the page if
// it can: headers wrap first, then the widest columns of text.
func fitWidths(view readableTable) []int {
	count := len(view.header)
	widths, body, longestWord := make([]int, count), make([]int, count), make([]int, count)
	excess := count*columnGap - PageWidth
	for i, title := range view.header {
		longestWord[i] = text.Columns(wrap(title, 1))
		body[i] = longestWord[i]
		for _, row := range view.rows {
			body[i] = max(body[i], text.Columns(row[i]))
		}
		widths[i] = max(body[i], text.Columns(title))
		excess += widths[i]
	}
	narrow := func(slack func(column int) int) {
		for ; excess > 0; excess-- {
			loosest := 0
			for i := range widths {
				if slack(i) > slack(loosest) {
					loosest = i
				}
			}
			if slack(loosest) <= 0 {
				return
			}
			widths[loosest]--
		}
	}
	narrow(func(i int) int { return widths[i] - body[i] })
	narrow(func(i int) int {
		if view.numeric[i] {
			return 0
		}
		return widths[i] - max(minWrapWidth, longestWord[i])
	})
	return widths
}

func trimLineEnds(lines string) string {
	var trimmed strings.Builder
	for line := range strings.Lines(lines) {
		trimmed.WriteString(strings.TrimRight(line, " \n"))
		trimmed.WriteByte('\n')
	}
	return trimmed.String()
}
