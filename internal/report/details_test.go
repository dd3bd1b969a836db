package report_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/dsx/internal/report"
)

func TestOnlyTheTerminalLeavesDetailsOut(t *testing.T) {
	var columns report.Columns[int]
	columns.Add("n", "n", report.Int)
	r := report.New("x", "Title")
	r.Notef("the answer")
	r.InDetails(func() {
		r.Notef("more")
		r.Warnf("a warning")
		r.Add(&report.Table{Name: "numbers", Title: "Numbers", Data: columns.Rows([]int{47})})
	})
	r.Add(&report.Details{Title: "Account", Blocks: []report.Block{report.Note("retold")}})
	r.Suggest("dsx y", "go on")
	texts := []string{"the answer", "a warning", "more", "47", "retold", "dsx y", "--details"}
	for _, test := range []struct {
		format  string
		details bool
		want    string
	}{
		{"table", false, "the answer,a warning,dsx y,--details"},
		{"table", true, "the answer,a warning,more,47,retold,dsx y"},
		{"markdown", false, "the answer,a warning,more,47,retold,dsx y"},
		{"html", false, "the answer,a warning,more,47,retold,dsx y"},
		{"json", false, "the answer,a warning,more,47,dsx y"},
		{"csv", false, "47"},
	} {
		var out strings.Builder
		format, err := report.ChooseFormat(test.format, "")
		if err == nil {
			err = format.Write(&out, r, report.Options{Details: test.details})
		}
		if err != nil {
			t.Fatal(err)
		}
		var found []string
		for _, text := range texts {
			if strings.Contains(out.String(), text) {
				found = append(found, text)
			}
		}
		if got := strings.Join(found, ","); got != test.want {
			t.Errorf("%s, details %v: holds %s, want %s", test.format, test.details, got, test.want)
		}
	}
}

func TestOnlyTheTerminalCutsRowsCellsAndListings(t *testing.T) {
	var columns report.Columns[int]
	columns.Add("row", "row", func(i int) report.Cell { return report.Text(fmt.Sprint("row", i, "end")) })
	var long, plain report.Columns[string]
	plain.Add("text", "text", report.Text)
	long.Add("text", "text", func(s string) report.Cell { return report.LongText(s, 6) })
	for name, test := range map[string]struct {
		block        report.Block
		brief, whole []string
	}{
		"first rows": {&report.Table{Shown: 2, Data: columns.Rows(report.Indices(1234))}, []string{"row0end", "row1end"}, []string{"row2end", "row1233end"}},
		"later rows": {&report.Table{Shown: 2, FirstShown: 7, Data: columns.Rows(report.Indices(9))}, []string{"row7end", "row8end"}, []string{"row0end", "row6end"}},
		"cell":       {&report.Table{Data: long.Rows([]string{"start and finish"})}, []string{"start"}, []string{"finish"}},
		"any cell":   {&report.Table{Data: plain.Rows([]string{"start" + strings.Repeat(" and", 200) + " finish"})}, []string{"start"}, []string{"finish"}},
		"listing":    {&report.Listing{Lines: []string{"start", "finish"}, Middle: &report.Middle{From: 1, To: 2}}, []string{"start"}, []string{"finish"}},
	} {
		r := report.New("x", "Title")
		r.Add(test.block)
		var detailed strings.Builder
		terminal, _ := report.ChooseFormat("table", "")
		if err := terminal.Write(&detailed, r, report.Options{Details: true}); err != nil {
			t.Fatal(err)
		}
		pages := map[string]string{"brief": render(t, r, "table"), "details": detailed.String(), "markdown": render(t, r, "markdown"), "html": render(t, r, "html")}
		for format, page := range pages {
			for _, text := range slices.Concat(test.brief, test.whole) {
				want := 1
				if format == "brief" && slices.Contains(test.whole, text) {
					want = 0
				}
				if got := strings.Count(page, text); got != want {
					t.Errorf("%s, %s: holds %q %d times, want %d", name, format, text, got, want)
				}
			}
			if hints := strings.Contains(page, "Add --details"); hints != (format == "brief") {
				t.Errorf("%s, %s: suggests --details: %v", name, format, hints)
			}
		}
	}
}

func TestALongTableKeepsItsShownRowsInView(t *testing.T) {
	var columns report.Columns[int]
	columns.Add("row", "row", func(i int) report.Cell { return report.Text(fmt.Sprint("row", i, "end")) })
	folded := regexp.MustCompile(`(?s)<details.*?</details>`)
	for _, first := range []int{0, 150, 298, 100_500} { // the last is past the limit of a page
		r := report.New("x", "Title")
		r.Add(&report.Table{Shown: 2, FirstShown: first, Data: columns.Rows(report.Indices(max(300, first+2)))})
		inView := regexp.MustCompile(`row\d+end`).FindAllString(folded.ReplaceAllString(render(t, r, "html"), ""), 3)
		if want := []string{fmt.Sprint("row", first, "end"), fmt.Sprint("row", first+1, "end")}; !slices.Equal(inView, want) {
			t.Errorf("the page shows %q, want %q", inView, want)
		}
	}
}

func TestOneLongWordDoesNotLengthenTheOtherRows(t *testing.T) {
	var columns report.Columns[string]
	columns.Add("text", "text", report.Text)
	columns.Add("bytes", "bytes", func(s string) report.Cell { return report.Int(len(s)) })
	const rows, long = 100, 100_000
	r := withTable(columns.Rows(append(slices.Repeat([]string{"x"}, rows), strings.Repeat("x", long))))
	for _, name := range []string{"table", "markdown"} {
		var page strings.Builder
		format, _ := report.ChooseFormat(name, "")
		if err := format.Write(&page, r, report.Options{Details: true}); err != nil || page.Len() < long || page.Len() > long+rows*2*report.PageWidth {
			t.Errorf("%s: %d bytes, error %v", name, page.Len(), err)
		}
	}
}

func TestAPageEndsAnEndlessTableAtItsLimits(t *testing.T) {
	for cell, want := range map[string]string{"x": "The first 100,000 rows;", strings.Repeat("x", 8<<20): "The first 4 rows;"} {
		var columns report.Columns[string]
		columns.Add("text", "text", report.Text)
		page := render(t, withTable(columns.Stream(func(yield func(string, error) bool) {
			for more := true; more; {
				more = yield(cell, nil)
			}
		})), "html")
		if !strings.Contains(page, want) {
			t.Errorf("cells of %d bytes: the page does not say %q", len(cell), want)
		}
	}
}
