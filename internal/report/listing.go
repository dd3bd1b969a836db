package report

import (
	"fmt"
	"strings"

	"example.com/dsx/internal/report/text"
)

// Listing is lines that people see as they are, never wrapped: a log, or a command to copy.
// The formats for programs leave it out.
type Listing struct {
	Title string
	Lines []string
	// Brief, if not nil, is what a terminal shows without --details.
	Brief []string
}

func (*Listing) block() {}

// printableLines returns the lines, each indented and ended.
func printableLines(lines []string, indent string) string {
	var joined strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&joined, "%s%s\n", indent, text.Printable(strings.ReplaceAll(line, "\t", "    ")))
	}
	return trimLineEnds(joined.String())
}

func (t *terminal) listing(l *Listing) {
	lines := l.Lines
	if t.isBrief() && l.Brief != nil {
		lines, t.leavesOut = l.Brief, true
	}
	t.titled(l.Title, printableLines(lines, "  "))
}

func (m *markdown) listing(l *Listing) {
	m.label(l.Title)
	fmt.Fprintln(m.w, fenced("text", printableLines(l.Lines, "")))
}

type htmlListing struct{ Title, Text string }

func (p *htmlPage) listing(l *Listing) {
	p.add(htmlBlock{Listing: &htmlListing{Title: l.Title, Text: printableLines(l.Lines, "")}})
}
