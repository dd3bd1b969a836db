package check_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/dsx/exercises/check"
	"example.com/dsx/internal/format/jepsen"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/testkit"
)

// outcome gives the verdict on linearizability and the order that was used, or else the error.
func outcome(t *testing.T, text string, order jepsen.Order) string {
	t.Helper()
	cfg := check.DefaultConfig()
	cfg.Files, cfg.Reading.Entries.Order = []input.Source{input.String("h", text)}, order
	result, err := check.Run(t.Context(), cfg)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(result.Files[0].Levels[0].Verdict, " by ", result.Files[0].Order)
}

// timed turns "0 invoke write 1 100; ..." into JSON Lines. spell writes the field for a time, and "-" has none.
func timed(entries string, spell func(time string) string) string {
	var out strings.Builder
	for entry := range strings.SplitSeq(entries, "; ") {
		words := strings.Fields(entry)
		fmt.Fprintf(&out, `{"process":%s,"type":%q,"f":%q,"value":%s`, words[0], words[1], words[2], words[3])
		if words[4] != "-" {
			out.WriteString("," + spell(words[4]))
		}
		out.WriteString("}\n")
	}
	return out.String()
}

func asTime(time string) string { return `"time":` + time }

const (
	// By lines the read comes first, and by time it misses the write.
	staleJoin = "1 invoke read null 400; 1 ok read null 410; 0 invoke write 1 100; 0 ok write 1 110"
	// The same, with the times out of order inside one log.
	staleMix = "1 invoke read null 400; 0 invoke write 1 100; 1 ok read null 410; 0 ok write 1 110"
)

func TestTheOrderIsChosenOrRefused(t *testing.T) {
	for _, c := range []struct {
		name, entries string
		order         jepsen.Order
		want          string
	}{
		{"a join", staleJoin, "", "fails by time"},
		{"a join, overridden", staleJoin, jepsen.ByLines, "holds by lines"},
		{"no join", staleMix, "", "h:2: this entry's time is before that on line 1"},
		{"no join, by time", staleMix, jepsen.ByTime, "fails by time"},
		{"no join, by lines", staleMix, jepsen.ByLines, "holds by lines"},
		{"jitter that changes nothing", "0 invoke write 1 100; 1 invoke read null 99; 0 ok write 1 110; 1 ok read 1 109", "", "holds by lines"},
		{"a log with two threads that jitter", "1 invoke read null 401; 2 invoke read null 400; 1 ok read null 410; 2 ok read 1 411; " +
			"0 invoke write 1 100; 0 ok write 1 110", "", "fails by time"},
		{"operations that touch", "0 invoke write 1 100; 0 ok write 1 200; 0 invoke read null 300; 0 ok read 1 310; 1 invoke read null 200; 1 ok read null 210", "", "holds by time"},
		{"one process's ties", "1 invoke read null 8; 1 ok read 1 9; 0 invoke write 1 5; 0 ok write 1 5; 0 invoke read null 5; 0 ok read null 5", "", "fails by time"},
		{"ties in two processes", "0 invoke write 1 1; 0 ok write 1 5; 0 invoke read null 5; 0 ok read 1 9; " +
			"1 invoke read null 2; 1 ok read null 5; 1 invoke read null 5; 1 ok read null 8", "", "too coarse"},
		{"a failure beside such ties", "0 invoke write 1 1; 0 ok write 1 5; 0 invoke read null 5; 0 ok read 1 9; " +
			"1 invoke read null 2; 1 ok read null 5; 1 invoke read null 5; 1 ok read null 8; 2 invoke read null 20; 2 ok read null 21", "", "fails by time"},
		{"a process that misses its own write within a tie", "0 invoke write 1 1; 0 ok write 1 5; 0 invoke read null 5; 0 ok read null 9; " +
			"1 invoke read null 2; 1 ok read null 5; 1 invoke read null 5; 1 ok read null 8", "", "fails by time"},
		{"clocks that start at 0", "0 invoke write 1 0; 0 ok write 1 10; 1 invoke read null 0; 1 ok read null 10", "", "pass --order time if all times are from one clock"},
		{"such clocks, where it does not matter", "0 invoke write 1 0; 0 ok write 1 10; 1 invoke read null 0; 1 ok read 1 10", "", "holds by lines"},
		{"one number for two clients", strings.ReplaceAll(staleJoin, "; 0", "; 1"), "", "h:3: this entry's time is before that of the same process"},
		{"the same, by time", strings.ReplaceAll(staleJoin, "; 0", "; 1"), jepsen.ByTime, "h:3: this entry's time is before that of the same process"},
		{"a missing time", strings.Replace(staleJoin, "400", "-", 1), "", `h:1: the lines may be out of order, and this entry has no "time"`},
		{"a log with no times", strings.NewReplacer("400", "-", "410", "-").Replace(staleJoin), "", `has no "time"`},
		{"a missing time where none goes back", "1 invoke read null -; 1 ok read null 90; 0 invoke read null 100; 0 ok read null 110", "", "holds by lines"},
		{"midnight", `0 invoke write 1 "23:59:50"; 0 ok write 1 "23:59:51"; 1 invoke read null "00:00:01"; 1 ok read 1 "00:00:02"`, "", "give different verdicts"},
		{"numbers and dates", `0 invoke write 1 1; 0 ok write 1 2; 1 invoke read null "12:00:01"`, "", `h:3: "12:00:01" is not a time that can be compared`},
		{"an info with no time", staleJoin + "; 0 invoke write 2 120; 0 info write 2 -", "", "fails by time"},
		{"durations", "0 invoke write 1 -; 0 ok write 1 9; 1 invoke read null -; 1 ok read 1 2; 0 invoke read null -; 0 ok read 1 3", "", "holds by lines"},
		{"no times", "0 invoke write 1 -", jepsen.ByTime, "the file has none"},
		{"a time that is none", `0 invoke write 1 "noon"`, "", `h:1: "noon" is not a time`},
	} {
		if got := outcome(t, timed(c.entries, asTime), c.order); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestLogsThatNameTheirTimesDifferentlyAreRefused(t *testing.T) {
	text := strings.Replace(timed(staleJoin, asTime), `"time"`, `"ts"`, 2)
	if got := outcome(t, text, ""); !strings.Contains(got, `give all entries a "ts"`) {
		t.Errorf("got %s", got)
	}
}

func TestOneRunOfIndexesIsNoJoin(t *testing.T) {
	for period, want := range map[int]string{4: "pass --order time if", 2: "fails by time"} {
		index := -1
		text := timed(staleJoin, func(time string) string { index++; return fmt.Sprintf(`"time":%s,"index":%d`, time, index%period) })
		if got := outcome(t, text, ""); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s for\n%s", got, want, text)
		}
	}
}

func TestTimesAreReadHoweverTheyAreSpelt(t *testing.T) {
	for _, field := range []string{
		`"timestamp":%s`, `"ts":1700000000.000000%s`, `"timeNs":1700000000000000%s`, `"t":"%s"`, `"time":%se-5`, `"time":-1.%se-3,"Timestamp":0`,
		`"relative_time":%s`, `"time_stamp":%s`, `"epoch_ms":%s`, `"elapsed":%s`, `"ms":0,"created_at":%s`,
		`"@timestamp":"2024-01-30T20:00:09.%sZ"`, `"time":"2024-01-30 20:00:09,%s"`, `"time":"20:00:09.%s"`, `"time":"2024-01-30 20:00:09.%s +0100 CET"`,
	} {
		want := "fails by time"
		if strings.Contains(field, ":-") { // which reverses each process's times
			want = "holds by lines"
		}
		if got := outcome(t, timed(staleJoin, func(time string) string { return fmt.Sprintf(field, time) }), ""); got != want {
			t.Errorf("%s: got %s", field, got)
		}
	}
	zones := map[string]string{"400": "12:00:00Z", "410": "12:00:01Z", "100": "13:00:00+02:00", "110": "13:00:01+02:00"}
	ends := map[string]string{"400": `"start":400`, "410": `"start":400,"end":410`, "100": `"start":100`, "110": `"start":100,"end":110`}
	var log, edn strings.Builder
	for entry := range strings.SplitSeq(strings.ReplaceAll(staleJoin, "null", "nil"), "; ") {
		w := strings.Fields(entry)
		fmt.Fprintf(&log, "INFO [2023-01-30 20:00:09,%s] jepsen worker 3 - jepsen.util %s\t:%s\t:%s\t%s\n", w[4], w[0], w[1], w[2], w[3])
		fmt.Fprintf(&edn, "[{:time #inst \"2023-01-30T20:00:09.%s-00:00\" :process %s :type :%s :f :%s :value %s}]", w[4], w[0], w[1], w[2], w[3])
	}
	for _, text := range []string{log.String(), edn.String(), timed(staleJoin, func(time string) string { return ends[time] }),
		timed(staleJoin, func(time string) string { return `"time":"2024-01-30T` + zones[time] + `"` })} {
		if got := outcome(t, text, ""); got != "fails by time" {
			t.Errorf("got %s for\n%s", got, text)
		}
	}
}

type interval struct {
	process, call, done, value int
	writes                     bool
}

// someLegalOrder tries every order that keeps each process's own and those of operations that do not touch.
func someLegalOrder(queues [][]interval, state int) bool {
	left := false
	for p, queue := range queues {
		if len(queue) == 0 {
			continue
		}
		op, allowed := queue[0], true
		for _, other := range queues {
			allowed = allowed && (len(other) == 0 || other[0].done >= op.call)
		}
		if left = true; allowed && (op.writes || op.value == state) {
			queues[p] = queue[1:]
			found := someLegalOrder(queues, op.value)
			if queues[p] = queue; found {
				return true
			}
		}
	}
	return !left
}

func TestJoinedLogsGetTheVerdictOfTheirTimes(t *testing.T) {
	testkit.Check(t, func(r *rapid.T) {
		queues := make([][]interval, 3)
		var lines []string
		leastPause := rapid.IntRange(0, 1).Draw(r, "least pause")
		for p := range queues {
			now := 1
			for range rapid.IntRange(1, 3).Draw(r, "operations") {
				op := interval{process: p, call: now + rapid.IntRange(leastPause, 2).Draw(r, "pause"), writes: rapid.Bool().Draw(r, "writes"), value: rapid.IntRange(0, 2).Draw(r, "value")}
				op.done = op.call + rapid.IntRange(0, 3).Draw(r, "length")
				now, queues[p] = op.done, append(queues[p], op)
				f, value := map[bool]string{true: "write", false: "read"}[op.writes], [...]string{"null", "1", "2"}[op.value]
				lines = append(lines, fmt.Sprintf("%d invoke %s %s %d; %d ok %s %s %d", p, f, value, op.call, p, f, value, op.done))
			}
		}
		text := timed(strings.Join(lines, "; "), asTime)
		want := map[bool]string{true: "holds by time", false: "fails by time"}[someLegalOrder(queues, 0)]
		if got := outcome(t, text, jepsen.ByTime); got != want && (leastPause > 0 || !strings.Contains(got, "too coarse")) {
			r.Fatalf("got %s, want %s for\n%s", got, want, text)
		}
		if got := outcome(t, text, ""); strings.HasSuffix(got, "by time") && got != want {
			r.Fatalf("without the flag: got %s, want %s for\n%s", got, want, text)
		}
	})
}
