package report_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/testkit"
)

func render(tb interface{ Fatal(...any) }, r *report.Report, formatName string) string {
	format, err := report.ChooseFormat(formatName, "")
	if err != nil {
		tb.Fatal(err)
	}
	var out strings.Builder
	if err := format.Write(&out, r, report.Options{}); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

// oneColumn is a report whose only table has a row per cell.
func oneColumn(cells ...report.Cell) *report.Report {
	var columns report.Columns[report.Cell]
	columns.Add("value", "value", func(c report.Cell) report.Cell { return c })
	return withTable(columns.Rows(cells))
}

func withTable(data report.Data) *report.Report {
	r := report.New("demo", "Demo")
	r.Add(&report.Table{Name: "values", Title: "Values", Data: data})
	return r
}

func TestDataFormatsSpellEachKindOfCell(t *testing.T) {
	for _, c := range []struct {
		cell      report.Cell
		json, csv string
	}{
		{report.Int(uint64(math.MaxUint64)), "18446744073709551615", "18446744073709551615"},
		{report.Int(int64(math.MinInt64)), "-9223372036854775808", "-9223372036854775808"},
		{report.Float(2.0 / 3), "0.666666667", "0.666666667"},
		{report.Float(-1e-30).ShownAs("tiny"), "-1e-30", "-1e-30"},
		{report.Float(math.Copysign(0, -1)), "0", "0"},
		{report.Float(math.Inf(1)), "null", ""},
		{report.Float(math.NaN()), "null", ""},
		{report.Bool(true), "true", "true"},
		{report.Text("=1+1"), `"=1+1"`, "'=1+1"},
		{report.Text(" @x"), `" @x"`, "' @x"},
		{report.ListOf([]int{-1, 2}, report.Int), "[-1,2]", "'-1;2"},
		{report.List(), "[]", ""},
	} {
		if got, want := render(t, oneColumn(c.cell), "jsonl"), `{"value":`+c.json+"}\n"; got != want {
			t.Errorf("jsonl: got %q, want %q", got, want)
		}
		if got, want := render(t, oneColumn(c.cell), "csv"), "value\n"+c.csv+"\n"; got != want {
			t.Errorf("csv: got %q, want %q", got, want)
		}
	}
}

func TestAnyTextStaysText(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		text := "k" + rapid.String().Draw(t, "text")
		r := oneColumn(report.Text(text))
		r.Add(report.Note(text))
		r.Check(text, true, text)

		var decoded struct {
			Tables map[string][]map[string]string
			Notes  []string
		}
		if err := json.Unmarshal([]byte(render(t, r, "json")), &decoded); err != nil {
			t.Fatal(err)
		}
		if got := decoded.Tables["values"][0]["value"]; got != text || decoded.Notes[0] != text {
			t.Fatalf("JSON gave %q and %q", got, decoded.Notes[0])
		}
		records, err := csv.NewReader(strings.NewReader(render(t, r, "csv"))).ReadAll()
		if err != nil || records[1][0] != strings.ReplaceAll(text, "\r\n", "\n") { // the reader folds CRLF
			t.Fatalf("CSV gave %q, %v", records, err)
		}
		if page := render(t, r, "table"); strings.ContainsFunc(page, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Fatalf("a control character reached the terminal: %q", page)
		}
	})
}

func TestPartsGetTheirCommandAsPrefix(t *testing.T) {
	part := oneColumn(report.Int(1))
	part.Summarize("keys", report.Int(2))
	part.Check("fine", true, "")
	whole := &report.Report{Command: "all", Rerun: "dsx all", Parts: []*report.Report{part}}

	var got, want any
	if err := errors.Join(
		json.Unmarshal([]byte(render(t, whole, "json")), &got),
		json.Unmarshal([]byte(`{"command": "all", "rerun": "dsx all", "summary": {"demo_keys": 2}, "notes": [],
			"tables": {"demo_values": [{"value": 1}]}, "checks": [{"name": "demo: fine", "verdict": "holds", "detail": ""}]}`), &want),
	); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestAFailureBeatsUnknownAndInformativeChecksDoNotCount(t *testing.T) {
	r := report.New("demo", "Demo")
	for _, step := range []struct {
		add  report.Check
		want report.Verdict
	}{
		{report.Check{Verdict: report.Fails, Informative: true}, report.Holds},
		{report.Check{Verdict: report.Unknown}, report.Unknown},
		{report.Check{Verdict: report.Fails}, report.Fails},
		{report.Check{Verdict: report.Unknown}, report.Fails},
	} {
		if r.Checks = append(r.Checks, step.add); r.Verdict() != step.want {
			t.Fatalf("%+v: verdict %s, want %s", r.Checks, r.Verdict(), step.want)
		}
	}
}

func TestTerminalTablesFitThePageAndSayWhenCut(t *testing.T) {
	long := strings.Repeat("many short words ", 12)
	r := report.New("demo", "Demo")
	var columns report.Columns[int]
	columns.Add("number", long, report.Int[int])
	columns.Add("text", "text", func(int) report.Cell { return report.Text(long) })
	columns.Add("hidden", "hidden", report.Int[int]).ShownIf(false)
	r.Add(&report.Table{Name: "endless", Shown: 3, Data: columns.Stream(func(yield func(int, error) bool) {
		for more := true; more; {
			more = yield(1234, nil)
		}
	})})
	page := render(t, r, "table")
	for line := range strings.Lines(page) {
		if utf8.RuneCountInString(line) > 101 {
			t.Errorf("too wide: %q", line)
		}
	}
	if strings.Count(page, "1,234") != 3 || !strings.Contains(page, "The first 3 rows;") || strings.Contains(page, "hidden") {
		t.Errorf("got\n%s", page)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestEveryFormatReportsFailedRowsAndWrites(t *testing.T) {
	var columns report.Columns[*int]
	columns.Add("n", "n", func(n *int) report.Cell { return report.Int(*n) }) // would panic on the item that comes with the error
	broken := withTable(columns.Stream(func(yield func(*int, error) bool) { yield(nil, io.ErrUnexpectedEOF) }))
	for _, name := range report.FormatNames() {
		format, err := report.ChooseFormat(name, "")
		if err != nil {
			t.Fatal(err)
		}
		if err := format.Write(io.Discard, broken, report.Options{}); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%s with a failing row: %v", name, err)
		}
		if err := format.Write(fullDisk{}, oneColumn(report.Int(1)), report.Options{}); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s to a full disk: %v", name, err)
		}
	}
}
