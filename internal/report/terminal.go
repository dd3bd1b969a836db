package report

import (
	"bufio"
	"fmt"
	"strings"

	"example.com/dsx/internal/report/text"
)

// PageWidth is the number of columns that terminal output keeps to.
const PageWidth = 100

// terminal writes a report as text, with a blank line between blocks.
type terminal struct {
	w            *bufio.Writer
	ink          Ink
	showsDetails bool
	leavesOut    bool // something that --details would show
	whole        *Report
}

func writeTerminal(w *bufio.Writer, r *Report, options Options) error {
	t := &terminal{w: w, ink: options.Ink, showsDetails: options.Details, whole: r}
	if err := r.layOut(t); err != nil {
		return err
	}
	if t.leavesOut {
		fmt.Fprintln(w, t.ink.Paint(Faint, "Add --details to see the rest of the report."))
	}
	fmt.Fprintln(w, t.ink.Paint(Faint, "Rerun:"), text.Printable(r.Rerun))
	if len(r.Next) > 0 {
		w.WriteByte('\n')
		t.suggestions(r.Next)
	}
	return nil
}

func (t *terminal) isBrief() bool { return !t.showsDetails }

// end leaves the suggestions of the whole report for after its last line.
func (t *terminal) end(part *Report) {
	if part != t.whole && len(part.Next) > 0 {
		t.suggestions(part.Next)
		t.w.WriteByte('\n')
	}
}

func (t *terminal) title(part *Report) { t.underlined(part.Title, "═") }

func (t *terminal) heading(heading string) { t.underlined(heading, "─") }

func (t *terminal) underlined(heading, rule string) {
	heading = wrap(text.Printable(heading), PageWidth)
	fmt.Fprintf(t.w, "%s\n%s\n\n", t.ink.Paint(Bold, heading), t.ink.Paint(Faint, strings.Repeat(rule, text.Columns(heading))))
}

func (t *terminal) paragraph(note string, warning bool) {
	note = wrap(text.Printable(note), PageWidth)
	if warning {
		note = t.ink.Paint(Yellow, note)
	}
	fmt.Fprintf(t.w, "%s\n\n", note)
}

func (t *terminal) titled(title, lines string) {
	fmt.Fprintf(t.w, "%s\n%s\n", t.ink.Paint(Bold, wrap(text.Printable(title), PageWidth)), lines)
}

func (t *terminal) table(view readableTable) {
	t.leavesOut = t.leavesOut || view.isBrief
	grid := drawGrid(view)
	if view.cut != "" {
		grid += t.ink.Paint(Faint, view.cut) + "\n"
	}
	t.titled(view.title, grid)
}

func (t *terminal) figure(figure *Figure, _ string) error {
	if !figure.InTerminal {
		return nil
	}
	if lines := figure.text(t.ink); lines != "" {
		t.titled(figure.Title, lines)
	}
	return nil
}

func (t *terminal) checks(checks []Check) {
	tones := map[Verdict]Tone{Holds: Green, Fails: Red, Unknown: Yellow}
	const indent = len("  unknown  ")
	var lines strings.Builder
	for _, check := range checks {
		sentence := text.Wrap(text.Printable(check.String()), PageWidth-indent, text.Columns)
		verdict := t.ink.Paint(tones[check.Verdict], text.Pad(string(check.Verdict), len(Unknown)))
		fmt.Fprintf(&lines, "  %s  %s\n", verdict, strings.Join(sentence, "\n"+strings.Repeat(" ", indent)))
	}
	t.titled("Checks", lines.String())
}

func wrap(s string, width int) string { return strings.Join(text.Wrap(s, width, text.Columns), "\n") }
