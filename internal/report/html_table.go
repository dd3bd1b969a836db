package report

import (
	"html/template"
	"slices"
	"strings"
)

const (
	// rowsPerPart splits the folded rows into tables, of which a browser lays out only those in view.
	rowsPerPart = 500
	// longCellBytes is the size above which a cell may wrap.
	longCellBytes = 24
)

// htmlTable has in view the rows that a terminal shows, and the others folded. A short one has all in view.
type htmlTable struct {
	Title, Cut    string
	InView        template.HTML
	Before, After foldedRows
}

type foldedRows struct {
	Title string
	Parts []template.HTML
}

func (p *htmlPage) table(view readableTable) {
	from, to := 0, len(view.rows)
	if to > max(view.shown, defaultShownRows) {
		from = min(view.firstShown, to-view.shown)
		to = from + view.shown
	}
	p.add(htmlBlock{Table: &htmlTable{
		Title: view.title, Cut: view.cut, InView: view.asHTML(view.rows[from:to]),
		Before: view.fold(view.rows[:from], "earlier row"), After: view.fold(view.rows[to:], "more row"),
	}})
}

func (view readableTable) fold(rows [][]string, noun string) foldedRows {
	folded := foldedRows{Title: Plural(len(rows), noun)}
	for part := range slices.Chunk(rows, rowsPerPart) {
		folded.Parts = append(folded.Parts, view.asHTML(part))
	}
	return folded
}

// asHTML writes some of the rows as a table. The page's template would take seconds over a long one.
func (view readableTable) asHTML(rows [][]string) template.HTML {
	var out strings.Builder
	out.WriteString("<table>\n<thead><tr>")
	for i, title := range view.header {
		class := ""
		if view.numeric[i] {
			class = ` class="number"`
		}
		out.WriteString(`<th scope="col"` + class + ">" + template.HTMLEscapeString(title) + "</th>")
	}
	out.WriteString("</tr></thead>\n<tbody>\n")
	for _, row := range rows {
		out.WriteString("<tr>")
		for i, cell := range row {
			class := ""
			if view.numeric[i] {
				class = ` class="number"`
			} else if len(cell) > longCellBytes {
				class = ` class="long"`
			}
			out.WriteString("<td" + class + ">" + template.HTMLEscapeString(cell) + "</td>")
		}
		out.WriteString("</tr>\n")
	}
	out.WriteString("</tbody>\n</table>")
	return template.HTML(out.String())
}
