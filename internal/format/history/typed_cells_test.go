package history

import (
	"reflect"
	"strings"
	"testing"

	"example.com/dsx/internal/input"
)

func TestRowsOfASpreadsheetGiveTheSameHistory(t *testing.T) {
	read := func(text string) (*File, error) { return Read(t.Context(), input.String("t", text), Options{}) }
	want, err := read("Ana: w(x,\"a, b\") r(x,1)\nP2: w(x,1)\n")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		`"Ana: w(x,""a, b"") r(x,1)",,` + "\r\n" + `"P2: w(x,1)",,` + "\r\n,,\r\n",
		`Ana:,"w(x,""a, b"")","r(x,1)"` + "\n" + `P2:,"w(x,1)",`,
		`"Ana","w(x,""a, b"")","r(x,1)"` + "\n" + `"P2","w(x,1)",""`,
		`Ana;"w(x,""a, b"")";r(x,1)` + "\nP2;;w(x,1)\n;;",
		"Ana\tw(x,\"a, b\")\tr(x,1)\nP2\tw(x,1)\t",
	} {
		if got, err := read(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
	if _, err := read("P1:;w(x,1)\n;r(x,0)\n"); err == nil || !strings.Contains(err.Error(), "t:2: \";r(x,0)\" may be a comment") {
		t.Errorf("a row with an empty first cell gave %v", err)
	}
}

func TestOnlyALargeHistoryIsAnnounced(t *testing.T) {
	for ops, want := range map[int]int{10: 0, LargeOps + 2: 1} {
		calls := 0
		_, err := Read(t.Context(), input.String("t", "P1:"+strings.Repeat(" r(x,0)", ops)), Options{OnLarge: func() { calls++ }})
		if err != nil || calls != want {
			t.Errorf("%d operations: %d calls, %v", ops, calls, err)
		}
	}
}

func TestEntriesLongerThanTheWindowAreReadWhole(t *testing.T) {
	filler := strings.Repeat(`{:process :nemesis :type :info :f :x :value "`+strings.Repeat("n", 700_000)+"\"}\n; "+strings.Repeat("c", 700_000)+"\n", 8)
	f, err := Read(t.Context(), input.String("t", "{:process 0 :type :invoke :f :write :value 1}\n"+filler+"{:process 0 :type :ok :f :write}"), Options{})
	if err != nil || f.Counts.Nemesis != 8 || f.Lines[0] != (Lines{1, 18}) {
		t.Errorf("got %+v, %v", f, err)
	}
}
