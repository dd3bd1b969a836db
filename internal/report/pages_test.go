package report_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/svg"
	"example.com/dsx/internal/report/text"
	"example.com/dsx/internal/testkit"
)

// label is a picture of one piece of text, in every form that a picture can have.
type label string

func (l label) Draw() (svg.Image, error) {
	var canvas svg.Canvas
	canvas.Text(svg.Point{}, svg.BodyText, string(l))
	return canvas.Image(20), nil
}

func (l label) Text(report.Ink) string { return text.Printable(string(l)) + "\n" }

func (l label) Widget() report.Widget { return report.Widget{Name: "label", Data: string(l)} }

// saying is a report with s in every place that can hold a user's text.
func saying(s string) *report.Report {
	r := report.New("demo", s)
	r.Rerun = s
	var columns report.Columns[string]
	columns.Add("", s, report.Text)
	r.Add(report.Heading(s), report.Note(s), report.Warning(s),
		&report.Table{Title: s, Data: columns.Rows([]string{s})},
		&report.Figure{Title: s, Caption: s, Picture: label(s)})
	r.Check(s, false, "")
	return r
}

// outline lists a page's elements and text as a browser parses them.
func outline(t *rapid.T, page string) []string {
	document, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	var pieces []string
	for node := range document.Descendants() {
		piece := strings.TrimSpace(node.Data)
		if node.Parent.Data == "script" && piece != "" {
			if err := json.Unmarshal([]byte(piece), &piece); err != nil {
				t.Fatal(err)
			}
			piece = strings.TrimSpace(text.Printable(piece))
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

func TestMarkupInUsersTextNeverChangesAPage(t *testing.T) {
	fragments := rapid.SampledFrom([]string{
		"</script>", "<b>", "<!--", "< ", "|", "*", "_", "`", "```", "[a](b)", "![", "&amp;", "\\", "# ", "- ", "---", "1. ", "> ",
		"~~", "\n", "\x1b", "a", " ", "http://a.b/c_d", "www.a.b", "a@b.c", "\"", "+", "=", "$",
	})
	toHTML := map[string]func(*rapid.T, string) string{
		"html": func(_ *rapid.T, page string) string { return page },
		"markdown": func(t *rapid.T, page string) string {
			var converted strings.Builder
			if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(page), &converted); err != nil {
				t.Fatal(err)
			}
			return converted.String()
		},
	}
	testkit.Check(t, func(t *rapid.T) {
		s := strings.Trim(strings.Join(rapid.SliceOfN(fragments, 1, 5).Draw(t, "text"), ""), " ")
		if s == "" {
			s = "a"
		}
		for format, convert := range toHTML {
			const plain = "PLAIN"
			want := outline(t, convert(t, render(t, saying(plain), format)))
			for i := range want {
				want[i] = strings.ReplaceAll(want[i], plain, text.Printable(s))
			}
			if got := outline(t, convert(t, render(t, saying(s), format))); !slices.Equal(got, want) {
				t.Fatalf("%s:\n got %q\nwant %q", format, got, want)
			}
		}
	})
}

func TestColourAddsOnlyEscapeCodes(t *testing.T) {
	format, err := report.ChooseFormat("table", "")
	if err != nil {
		t.Fatal(err)
	}
	var coloured strings.Builder
	if err := format.Write(&coloured, saying("x"), report.Options{Ink: report.Ink{Color: true}}); err != nil {
		t.Fatal(err)
	}
	plain := render(t, saying("x"), "table")
	if stripped := regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(coloured.String(), ""); stripped != plain || coloured.String() == plain {
		t.Fatalf("coloured %q, plain %q", &coloured, plain)
	}
}
