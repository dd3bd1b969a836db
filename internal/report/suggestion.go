package report

import (
	"fmt"
	"strings"

	"example.com/dsx/internal/report/text"
)

// Suggestion is something to try next.
type Suggestion struct {
	Command string // as it is typed
	Purpose string // a short phrase in lower case
}

const suggestionsTitle = "Try next"

// Suggest appends a command to those that end the report.
func (r *Report) Suggest(command, purpose string) {
	r.Next = append(r.Next, Suggestion{command, purpose})
}

func (t *terminal) suggestions(next []Suggestion) {
	width := 0
	for _, s := range next {
		width = max(width, text.Columns(text.Printable(s.Command)))
	}
	fmt.Fprintln(t.w, t.ink.Paint(Bold, suggestionsTitle))
	for _, s := range next {
		fmt.Fprintf(t.w, "  %s   %s\n", text.Pad(text.Printable(s.Command), width), t.ink.Paint(Faint, text.Printable(s.Purpose)))
	}
}

func (m *markdown) end(part *Report) {
	if len(part.Next) == 0 {
		return
	}
	var lines strings.Builder
	for _, s := range part.Next {
		fmt.Fprintf(&lines, "%s  # %s\n", text.Printable(s.Command), text.Printable(s.Purpose))
	}
	m.label(suggestionsTitle)
	fmt.Fprintln(m.w, fenced("sh", lines.String()))
}

func (p *htmlPage) end(part *Report) { p.section().Next = part.Next }
