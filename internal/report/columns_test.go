package report_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/stats"
)

func TestAFormatComputesOnlyTheColumnsThatItShows(t *testing.T) {
	var computed []string
	record := func(name string) func(int) report.Cell {
		return func(n int) report.Cell {
			computed = append(computed, name)
			return report.Int(n)
		}
	}
	var columns report.Columns[int]
	columns.Add("both", "both", record("both"))
	columns.Add("keyed", "", record("keyed"))
	columns.Add("", "titled", record("titled"))
	columns.Add("irrelevant", "irrelevant", record("irrelevant")).ShownIf(false)
	forPeople, forPrograms := []string{"both", "titled"}, []string{"both", "keyed", "irrelevant"}
	for format, want := range map[string][]string{
		"table": forPeople, "markdown": forPeople, "html": forPeople, "csv": forPrograms, "json": forPrograms, "jsonl": forPrograms,
	} {
		computed = nil
		output := render(t, withTable(columns.Rows([]int{1})), format)
		if !slices.Equal(computed, want) {
			t.Errorf("%s computed %v, want %v", format, computed, want)
		}
		for _, name := range []string{"keyed", "titled", "irrelevant"} {
			if strings.Contains(output, name) != slices.Contains(want, name) {
				t.Errorf("%s should have the columns %v:\n%s", format, want, output)
			}
		}
	}
}

func TestNullUnlessSkipsTheCellFunction(t *testing.T) {
	var columns report.Columns[int]
	columns.Add("quotient", "", func(n int) report.Cell { return report.Int(6 / n) }).NullUnless(func(n int) bool { return n != 0 })
	const want = `{"quotient":null}` + "\n" + `{"quotient":6}` + "\n" + `{"quotient":3}` + "\n"
	if got := render(t, withTable(columns.Rows(report.Indices(3))), "jsonl"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAddRateGivesProgramsTheInterval(t *testing.T) {
	var columns report.Columns[stats.Rate]
	columns.AddRate("lost", "lost", func(r stats.Rate) stats.Rate { return r })
	// With no hit in one trial, the exact one-sided 95% bound is 1 - 0.05.
	const want = "lost,lost_low,lost_high\n0,0,0.95\n"
	if got := render(t, withTable(columns.Rows([]stats.Rate{{Trials: 1}})), "csv"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
