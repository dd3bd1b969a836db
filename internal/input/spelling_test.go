package input_test

import (
	"strings"
	"testing"

	"example.com/dsx/internal/input"
)

func TestTwoSpellingsOfAnAccentAreOneName(t *testing.T) {
	const text = "host,late\u0302ncia\ns\u00e3o,1\nsa\u0303o,2\ns\u00e3o,3\n"
	for _, where := range [][]input.Condition{nil, {{Column: "host", Value: "sa\u0303o"}}, {{Column: "host", Value: "s\u00e3o"}}} {
		query := input.ColumnOptions{Column: "lat\u00eancia", Where: where}
		if column, err := columnOf(t.Context(), text, query, 10); err != nil || column.Cells.Len() != 3 {
			t.Errorf("where %q: got %v, %v; want all three rows", where, column.Cells, err)
		}
	}
}

func TestATablesLinesHaveTheUsualLimit(t *testing.T) {
	text := "1\n2\n" + strings.Repeat(",", (input.MaxLineMiB<<20)+1) + "\n3\n"
	_, err := columnOf(t.Context(), text, input.ColumnOptions{}, 10)
	if err == nil || !strings.HasPrefix(err.Error(), "t.csv:3: the line is longer") {
		t.Errorf("got %v", err)
	}
}
