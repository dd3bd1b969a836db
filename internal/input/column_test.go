package input_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/dsx/internal/input"
)

func columnOf(ctx context.Context, text string, options input.ColumnOptions, limit int) (input.Column, error) {
	file, err := input.String("t.csv", text).Open(ctx, 0)
	if err != nil {
		return input.Column{}, err
	}
	defer file.Close()
	return file.Column(options, input.Quantity{Name: "a number", Limit: limit, Series: regexp.MustCompile("host"), Rate: func(words []string) input.Fit {
		if slices.Contains(words, "time") {
			return input.Named
		}
		return input.Possible
	}})
}

// numbersOf reads a column, and spells its numbers with spaces between and ? for what is none.
func numbersOf(ctx context.Context, text string, options input.ColumnOptions) (string, input.Column, error) {
	column, err := columnOf(ctx, text, options, 5)
	if err != nil {
		return "", column, err
	}
	var numbers []string
	for cell := range column.Cells.All {
		plain, _ := column.Decimal.Plain(cell.Text)
		if x, err := strconv.ParseFloat(plain, 64); err == nil {
			numbers = append(numbers, strconv.FormatFloat(x, 'f', -1, 64))
		} else {
			numbers = append(numbers, "?")
		}
	}
	return strings.Join(numbers, " "), column, err
}

var sameTable = map[string]string{
	"a list":                          "999.5\n1000.25\n",
	"comments":                        "# beats\n999.5 # first\n\n// more\n1000.25",
	"commas":                          "seq,time\n1,999.5\n2,1000.25\n",
	"spaces and case":                 "Seq , TIME \n1, 999.5 \n2, \"1000.25\"\n",
	"semicolons":                      "seq;time\n1;999,5\n2;1.000,25\n;\n",
	"tabs":                            "note\ttime\n\t999,5\na, b\t1 000,25\n",
	"quoted thousands":                "\"seq\",\"time\"\n\"1\",\"999.5\"\n\"2\",\"1,000.25\"\n",
	"a decimal comma":                 "time\n999,5\n1000,25\n",
	"a title":                         "2026 heartbeats, by time\n\nseq,node,time\n1,a,999.5\n2,b,1000.25\n",
	"export details":                  "Export time,2026-03-01\nRows,2\nseq,time\n1,999.5\n2,1000.25\n",
	"a units row":                     "seq,time\n,s\n1,999.5\n2,1000.25\n",
	"Excel's separator line":          "sep=;\n#;time\n1;999.5\n2;1000.25\n",
	"one column of values":            "a,999.5\n\"b\nc\",1.00025e3\n",
	"a wordy first row":               "note,time\n\"the first\nof them all\",999.5\nb,1000.25\n",
	"spaces and decimal commas":       "seq when time\n1 a 999,5\n2 a 1000,25\n",
	"dashes among the units":          "seq,note,time\n-,,s\n1,a,999.5\n2,a,1000.25\n",
	"a title with a comma":            "Time test, link A\nseq,value\n1,999.5\n2,1000.25\n",
	"a note on the first row":         "time,note\n999.5,the first of them\n1000.25\n",
	"decimal commas among words":      "seq node time note\n1 db-1 999,5 fine\n2 db-1 1000,25 fine\n",
	"a note of two lines":             "seq,note,time\n1,\"a\nb c\",999.5\n2,a,1000.25\n",
	"a word for the first row number": "seq,note,time\nfirst,a,999.5\n2,a,1000.25\n",
	"a stray quote":                   "time,note\n999.5,27\" screen\n1000.25,24\" screen\n",
	"trailing separators":             "999,5;\n1000,25;\n",
}

func TestATableReadsTheSameHoweverItWasSaved(t *testing.T) {
	for name, text := range sameTable {
		if got, _, err := numbersOf(t.Context(), text, input.ColumnOptions{}); got != "999.5 1000.25" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestAnAmbiguousTableNamesTheFlagThatResolvesIt(t *testing.T) {
	for _, c := range []struct {
		text, flag string
		resolved   input.ColumnOptions
		want       string
	}{
		{"12,5\n13,5\n", "--decimal comma", input.ColumnOptions{Decimal: input.DecimalComma}, "12.5 13.5"},
		{"12,5\n13,5\n", "--column", input.ColumnOptions{Column: "1"}, "12 13"},
		{"12,5\n13,6\n", "--column", input.ColumnOptions{Column: "2"}, "5 6"},
		{"seq,time\n1,10\n2\n3,30\n", "--column", input.ColumnOptions{Column: "time"}, "10 30"},
		{"Time, in seconds\n0\n1,5\n", "--decimal comma", input.ColumnOptions{Decimal: input.DecimalComma}, "0 1.5"},
		{"Time, in seconds\n0,5\n1,25\n", "--decimal comma", input.ColumnOptions{Decimal: input.DecimalComma}, "0.5 1.25"},
		{"time\n1,234\n2,345\n", "--decimal point", input.ColumnOptions{Decimal: input.DecimalPoint}, "1234 2345"},
		{"n;time\n1;1.234\n", "--decimal comma", input.ColumnOptions{Decimal: input.DecimalComma}, "1234"},
		{"sent,got\n1.5,2.5\n", `--column ("sent", "got", or`, input.ColumnOptions{Column: "GOT"}, "2.5"},
	} {
		if _, _, err := numbersOf(t.Context(), c.text, input.ColumnOptions{}); err == nil || !strings.Contains(err.Error(), c.flag) {
			t.Errorf("%q: got %v, want a mention of %s", c.text, err, c.flag)
		}
		if got, _, err := numbersOf(t.Context(), c.text, c.resolved); got != c.want || err != nil {
			t.Errorf("%q with %+v: got %q, %v", c.text, c.resolved, got, err)
		}
	}
}

func TestABadTableIsRefusedAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                          "t.csv: the file is empty",
		"seq,time\n":                           `t.csv:1: "seq,time" is not a number`,
		"seq,time\n1,12,5\n2,13,5\n":           "t.csv:2: the row has 3 cells but the header has 2",
		"time,note\n1,a\n2,\"b\n3,c\n":         "t.csv:3: a quote is unclosed",
		"1.5\n2.5\n3.5\n100 samples\n":         `t.csv:4: "100 samples" has more than the one value`,
		"seq,time\n1,5\n2,6\n3,7\nTotal:,18\n": `t.csv:5: "Total:,18" seems to sum up`,
		"a,no reply\na,5.5\na,6.5\n":           `t.csv:1: "a,no reply" may be a row of data`,
		"seq,time\n1,\n2,\n":                   "column 2 is empty",
		"1\n2\n3\n4\n5\n# a remark\n6\n":       "t.csv:7: the file holds more than the limit of 5",
	} {
		if _, _, err := numbersOf(t.Context(), text, input.ColumnOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAMistypedValueIsNeitherAHeadingNorANumber(t *testing.T) {
	for text, want := range map[string]string{
		"12x\n13\n":          "? 13",
		"12\n#DIV/0!\n":      "12 ?",
		"1.5\n2,5\n3.5\n":    "1.5 ? 3.5",
		"1.5\n1.2.3\n0x10\n": "1.5 ? ?",
	} {
		if got, _, err := numbersOf(t.Context(), text, input.ColumnOptions{}); got != want || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestOnlyWhatCannotBeDataIsATitle(t *testing.T) {
	for _, first := range []string{"NaN", "timeout", "time\nn/a", "time\nabout 12", "~12.5", ">500", "１２", "Run 3", "2026 heartbeats of the night", "time\n#N/A", "11\nfoo",
		"12.5 first ping", "2.4 GHz Wi-Fi", "100 samples", "12.5 cold start\n", "timeout\n", "Request timed out."} {
		if got, column, err := numbersOf(t.Context(), first+"\n13\n14\n15\n", input.ColumnOptions{}); err == nil && !strings.Contains(got, "?") {
			t.Errorf("%q was passed over: got %s under %+v", first, got, column)
		}
	}
	for _, title := range []string{"p99", "db-1", "Heartbeats of run 3", "Run 3\n", "Exported on 2026-03-01 at 12:00", `The "fast" link`, "2026 heartbeats\ntime",
		"Heartbeats 2026-03-01", "1000 pings to Paris\n", `On the 27" screen`} {
		if got, _, err := numbersOf(t.Context(), title+"\n13\n14\n15\n", input.ColumnOptions{}); got != "13 14 15" || err != nil {
			t.Errorf("under %q: got %s, %v", title, got, err)
		}
	}
}

func TestWhatAColumnPassesOverIsCounted(t *testing.T) {
	_, c, err := numbersOf(t.Context(), "Beats\n# remark\nseq,time\n1,1.5\n2,\n3\n4,4.5\n", input.ColumnOptions{})
	if err != nil || c.Heading != "time" || c.Titles != 1 || c.Comments != 1 || c.Empty != 2 || slices.Collect(c.Cells.All)[1].Line != 7 {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestALongTableUnderLongCommentsKeepsEveryCellAndItsLine(t *testing.T) {
	const comments, rows = 5000, 30_000
	var text strings.Builder
	text.WriteString(strings.Repeat("# a remark\r\n", comments) + "time;note\r\n")
	for i := range rows {
		fmt.Fprintf(&text, "%d;\"two\r\nlines\"\r\n", i)
	}
	column, err := columnOf(t.Context(), text.String(), input.ColumnOptions{}, rows)
	if err != nil || column.Comments != comments || column.Cells.Len() != rows {
		t.Fatalf("got %d comments, %v", column.Comments, err)
	}
	for i, cell := range slices.Collect(column.Cells.All) {
		if want := (input.Cell{Line: comments + 2 + 2*i, Text: strconv.Itoa(i)}); cell != want {
			t.Fatalf("got %v, want %v", cell, want)
		}
	}
	if _, err := columnOf(t.Context(), text.String()+"\x00", input.ColumnOptions{}, rows); !strings.HasPrefix(fmt.Sprint(err), "t.csv:65002: holds a NUL") {
		t.Errorf("got %v", err)
	}
}

func FuzzColumn(f *testing.F) {
	for _, text := range sameTable {
		f.Add(text, "")
	}
	f.Add("12,5\n13,5\n", "2")
	f.Fuzz(func(t *testing.T, text, name string) {
		_, column, err := numbersOf(t.Context(), text, input.ColumnOptions{Column: name})
		if err == nil && column.Cells.Len() == 0 || err != nil && !strings.HasPrefix(err.Error(), "t.csv:") {
			t.Errorf("got %+v, %v", column, err)
		}
	})
}

func TestARowThatQuotesKeepOpenIsCutShort(t *testing.T) {
	const above = "time,note\n1,a\n2,\"a\n"
	wide := strings.Repeat("x", 100_000)
	for line, want := range map[string]string{
		wide + "\n":                  "t.csv:3: a quote is unclosed",
		`",` + wide + wide + ",\"\n": "t.csv:3: a quote is unclosed, or joins the lines from here into a row longer than the limit of 4 MiB",
	} {
		if _, _, err := numbersOf(t.Context(), above+strings.Repeat(line, 43)+`"`, input.ColumnOptions{Column: "time"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
