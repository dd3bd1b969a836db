package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/report/text"
)

// Listing is lines that people see as they are, never wrapped: a log, or a command to copy.
// The formats for programs leave it out.
type Listing struct {
	Title string
	Lines []string
	// Middle, if set, is left out by a terminal without --details, and folded in HTML.
	Middle *Middle
}

// Middle is Lines[From:To] of a long Listing, with a title such as "40 more steps".
type Middle struct {
	From, To int
	Title    string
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
	if m := l.Middle; t.isBrief() && m != nil {
		lines, t.leavesOut = slices.Concat(lines[:m.From], []string{"(" + m.Title + ")"}, lines[m.To:]), true
	}
	t.titled(l.Title, printableLines(lines, "  "))
}

func (m *markdown) listing(l *Listing) {
	m.label(l.Title)
	fmt.Fprintln(m.w, fenced("text", printableLines(l.Lines, "")))
}

type htmlListing struct{ Title, Start, MiddleTitle, Middle, End string }

func (p *htmlPage) listing(l *Listing) {
	m := cmp.Or(l.Middle, &Middle{From: len(l.Lines), To: len(l.Lines)})
	p.add(htmlBlock{Listing: &htmlListing{
		Title: l.Title, MiddleTitle: m.Title,
		Start: printableLines(l.Lines[:m.From], ""), Middle: printableLines(l.Lines[m.From:m.To], ""), End: printableLines(l.Lines[m.To:], ""),
	}})
}
