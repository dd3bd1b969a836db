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

// htmlTable has a table's first rows in view and, if it is long, the rest folded.
type htmlTable struct {
	Title, Cut string
	First      template.HTML
	RestTitle  string
	Rest       []template.HTML
}

func (p *htmlPage) table(view readableTable) {
	inView := len(view.rows)
	if inView > max(view.shown, defaultShownRows) {
		inView = view.shown
	}
	table := &htmlTable{
		Title: view.title, Cut: view.cut, First: view.asHTML(view.rows[:inView]),
		RestTitle: Plural(len(view.rows)-inView, "more row"),
	}
	for rows := range slices.Chunk(view.rows[inView:], rowsPerPart) {
		table.Rest = append(table.Rest, view.asHTML(rows))
	}
	p.add(htmlBlock{Table: table})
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
