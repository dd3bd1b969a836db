package report

import (
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"example.com/dsx/internal/report/text"
)

const (
	columnGap = 2
	// minWrapWidth is the narrowest that wrapping makes a text column.
	minWrapWidth = 16
	// maxCellRunes cuts a cell that would otherwise make its table unreadable.
	maxCellRunes = 400
)

// drawGrid lays a table out in columns. It is the only caller of tablewriter.
func drawGrid(view readableTable) (string, error) {
	for _, row := range view.rows {
		for i := range row {
			row[i] = text.Shorten(row[i], maxCellRunes)
		}
	}
	widths := fitWidths(view)
	wrapRow := func(cells []string) []string {
		wrapped := make([]string, len(cells))
		for i, cell := range cells {
			if wrapped[i] = cell; text.Columns(cell) > widths[i] {
				wrapped[i] = wrap(cell, widths[i])
			}
		}
		return wrapped
	}
	alignment := tw.MakeAlign(len(widths), tw.AlignLeft)
	for i, numeric := range view.numeric {
		if numeric {
			alignment[i] = tw.AlignRight
		}
	}

	var drawn strings.Builder
	grid := tablewriter.NewTable(&drawn,
		tablewriter.WithRendition(tw.Rendition{
			Borders: tw.BorderNone,
			Settings: tw.Settings{
				Separators: tw.Separators{BetweenColumns: tw.Off, BetweenRows: tw.Off},
				Lines:      tw.Lines{ShowHeaderLine: tw.On},
			},
		}),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithEastAsian(tw.Off),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithAlignment(alignment),
	)
	grid.Header(wrapRow(view.header))
	for _, row := range view.rows {
		if err := grid.Append(wrapRow(row)); err != nil {
			return "", err
		}
	}
	if err := grid.Render(); err != nil {
		return "", err
	}
	return trimLineEnds(drawn.String()), nil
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
