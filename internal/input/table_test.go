package input_test

import (
	"encoding/csv"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/testkit"
)

func cellsOf(t *testing.T, text string, format input.TableFormat) (rows [][]string, err error) {
	t.Helper()
	file, err := input.String("t", text).Open(t.Context(), 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	table, err := file.Table(format)
	if err != nil {
		return nil, err
	}
	for row, err := range table.Rows() {
		if err != nil {
			return nil, err
		}
		rows = append(rows, slices.Clone(row.Cells))
	}
	return rows, nil
}

func TestAnExactTableGivesBackWhatEncodingCSVWrote(t *testing.T) {
	testkit.Check(t, func(r *rapid.T) {
		cell := rapid.StringOfN(rapid.RuneFrom([]rune("a1#-, ;\t\"\n")), 1, 5, -1)
		few := rapid.SliceOfN(rapid.SliceOfN(cell, 2, 3), 1, 4).Draw(r, "rows")
		want := slices.Repeat(few, rapid.SampledFrom([]int{1, 201}).Draw(r, "copies")) // past the head too
		separator := rapid.SampledFrom([]input.Separator{input.Comma, input.Semicolon, input.Tab}).Draw(r, "separator")
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma = rune(separator)
		if err := writer.WriteAll(want); err != nil {
			r.Fatal(err)
		}
		if got, err := cellsOf(t, text.String(), input.TableFormat{Separator: separator, Exact: true}); err != nil || !reflect.DeepEqual(got, want) {
			r.Fatalf("%q: got %q, %v", text.String(), got, err)
		}
	})
}

func TestTheSeparatorIsTheFirstThatMostRowsHold(t *testing.T) {
	for text, want := range map[string]string{
		"a;1,5\nb;2,5\n":                       "[[a 1,5] [b 2,5]]",
		"a, b\t1\nc, d\t2\n":                   "[[a, b 1] [c, d 2]]",
		"a,\t1\nb,\t2\n":                       "[[a 1] [b 2]]",
		"x; y\na,\"1;2\"\nb,\"3;4\"\n":         "[[x; y] [a 1;2] [b 3;4]]",
		"a 1 # or 2, or 3\nb\t2 # 4, 5\nc 3\n": "[[a 1] [b 2] [c 3]]",
		"sep=,\na;b,1\n":                       "[[a;b 1]]",
		"a\t\t1\nlonger name\t2\n":             "[[a 1] [longer name 2]]",
		"a\t\t1\nb\tc\t2\n":                    "[[a  1] [b c 2]]",
		"| a | 1 |\n|---|---|\n| b | 2 |\n":    "[[a 1 ] [b 2 ]]",
	} {
		if got, err := cellsOf(t, text, input.TableFormat{}); fmt.Sprint(got) != want || err != nil {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
}
