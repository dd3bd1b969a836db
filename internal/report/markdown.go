package report

import (
	"bufio"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"example.com/dsx/internal/report/text"
)

// markdown writes GitHub Flavored Markdown.
type markdown struct {
	w         *bufio.Writer
	figureDir string
	level     int // of the latest title's heading
}

func writeMarkdown(w *bufio.Writer, r *Report, options Options) error {
	m := &markdown{w: w, figureDir: options.FigureDir}
	if err := r.layOut(m); err != nil {
		return err
	}
	fmt.Fprintf(w, "To repeat this run:\n\n%s", fenced("sh", text.Printable(r.Rerun)+"\n"))
	return nil
}

func (*markdown) isBrief() bool { return false }

func (m *markdown) title(part *Report) {
	m.level = min(m.level+1, 2)
	fmt.Fprintf(m.w, "%s %s\n\n", strings.Repeat("#", m.level), escapeMarkdown(part.Title))
}

func (m *markdown) heading(heading string) {
	fmt.Fprintf(m.w, "%s %s\n\n", strings.Repeat("#", m.level+1), escapeMarkdown(heading))
}

// opensBlock matches the start of a paragraph that would make it a list, a quote or a rule.
var opensBlock = regexp.MustCompile(`^(?:([-+>])|(\d+)([.)](?: |$)))`)

func (m *markdown) paragraph(note string, warning bool) {
	if warning {
		m.w.WriteString("> ")
	}
	fmt.Fprintf(m.w, "%s\n\n", opensBlock.ReplaceAllString(escapeMarkdown(note), `$2\$1$3`))
}

func (m *markdown) label(title string) {
	if title = escapeMarkdown(title); title != "" {
		fmt.Fprintf(m.w, "**%s**\n\n", title)
	}
}

func (m *markdown) table(view readableTable) {
	m.label(view.title)
	rows := append([][]string{view.header}, view.rows...)
	widths := make([]int, len(view.header))
	for _, row := range rows {
		for i := range row {
			row[i] = escapeMarkdown(row[i])
			widths[i] = max(widths[i], min(text.Columns(row[i]), maxPadding), len("--:"))
		}
	}
	rule := make([]string, len(widths))
	for i, width := range widths {
		if rule[i] = strings.Repeat("-", width); view.numeric[i] {
			rule[i] = rule[i][1:] + ":"
		}
	}
	for _, row := range append([][]string{rows[0], rule}, rows[1:]...) {
		for i, cell := range row {
			m.w.WriteString("| " + text.Pad(cell, widths[i]) + " ")
		}
		m.w.WriteString("|\n")
	}
	m.w.WriteByte('\n')
	if view.cut != "" {
		m.paragraph(view.cut, false)
	}
}

func (m *markdown) figure(figure *Figure, fileName string) error {
	if m.figureDir != "" {
		link := url.URL{Path: path.Join(m.figureDir, fileName)}
		fmt.Fprintf(m.w, "![%s](%s)\n\n", escapeMarkdown(figure.Title), link.String())
	} else if lines := figure.text(Ink{}); lines != "" {
		m.label(figure.Title)
		fmt.Fprintln(m.w, fenced("text", lines))
	}
	return nil
}

func (m *markdown) checks(checks []Check) {
	m.label("Checks")
	for _, check := range checks {
		fmt.Fprintf(m.w, "- **%s**: %s\n", check.Verdict, escapeMarkdown(check.String()))
	}
	m.w.WriteByte('\n')
}

// markup escapes what could start emphasis, code, a link, HTML, an entity, a
// formula or the next cell. Earlier pairs win, so a lone "<" stays readable.
var markup = func() *strings.Replacer {
	pairs := []string{"< ", "< ", "://", `\://`, "www.", `www\.`}
	for _, char := range "\\`*_[]<|&~$#@" {
		pairs = append(pairs, string(char), `\`+string(char))
	}
	return strings.NewReplacer(pairs...)
}()

func escapeMarkdown(s string) string { return markup.Replace(strings.TrimSpace(text.Printable(s))) }

// fenced puts lines in a code block whose fence they cannot close.
func fenced(language, lines string) string {
	fence := "```"
	for strings.Contains(lines, fence) {
		fence += "`"
	}
	return fence + language + "\n" + lines + fence + "\n"
}
