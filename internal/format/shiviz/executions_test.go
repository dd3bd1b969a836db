package shiviz

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/dsx/pkg/random"
)

// datedMarker is what GoVector writes when a process starts, so many seconds after noon.
func datedMarker(seconds int) string {
	date := time.Date(2024, time.March, 4, 12, 0, seconds, 0, time.UTC)
	return " \n=== Execution #" + date.Format(time.UnixDate) + "  ===\n"
}

// appended is the file of a host that starts at each of these times, and logs one event more each time.
func appended(host string, starts ...int) (text string) {
	for run, start := range starts {
		text += datedMarker(start)
		for i := range run + 1 {
			text += fmt.Sprintf("%s {%[1]q:%d}\nrun%d\n", host, i+1, run+1)
		}
	}
	return text
}

func TestJoinedFilesOfProcessesGiveEachExecutionWhole(t *testing.T) {
	for trial := range 200 {
		rng := random.New(3, uint64(trial))
		hosts, runs := 1+rng.IntN(4), 1+rng.IntN(3)
		regex := []string{"", clockFirstRegex, "(?:" + clockFirstRegex + ")"}[rng.IntN(3)]
		header := regex + "\n" + []string{"", usualDelimiter, `=== (?<trace>.*) ===`}[rng.IntN(3)] + "\n"
		repeatsHeader, bom := rng.IntN(2) == 0, []string{"", "\ufeff"}[rng.IntN(2)]
		var text string
		for host := range hosts {
			var starts []int
			for run := range runs {
				starts = append(starts, 30*run+rng.IntN(10))
			}
			if text += bom; regex != "" && (host == 0 || repeatsHeader) {
				text += header
			}
			text += appended(fmt.Sprint("p", host), starts...)
		}
		for run := 1; run <= runs; run++ {
			log, err := parse(t.Context(), text, Options{Execution: strings.TrimPrefix(fmt.Sprint(run), "1")})
			if err != nil {
				t.Fatalf("%q: %v", text, err)
			}
			ofThisRun := strings.Count(describe(log), fmt.Sprint(" run", run))
			if ofThisRun != hosts*run || log.Execution.Len() != hosts*run || len(log.Executions) != runs || log.Sections != hosts || log.Skipped != 0 {
				t.Fatalf("run %d of %q: got %s of %q, skipping %d", run, text, describe(log), log.Executions, log.Skipped)
			}
		}
	}
}

func TestSectionsAreJoinedOrKeptApartAsTheirMarkersShow(t *testing.T) {
	const ping, pong = "A {\"A\":1}\nping\n", "B {\"A\":1, \"B\":1}\npong\n"
	stamped := func(seconds int) string {
		return "1709553600000000000 " + datedMarker(seconds) + "1709553600000000001 "
	}
	for text, executions := range map[string]int{
		stamped(0) + ping + stamped(1) + pong:                                                     1,
		datedMarker(0) + ping + datedMarker(9000) + pong:                                          1,
		ping + datedMarker(0) + pong:                                                              1,
		datedMarker(0) + ping + pong:                                                              1,
		datedMarker(0) + ping + strings.Replace(datedMarker(1), "UTC", "+0530", 1) + pong:         1,
		datedMarker(0) + above + datedMarker(1) + other + above:                                   2,
		above + datedMarker(1) + above:                                                            2,
		"=== x ===\n" + ping + "=== y ===\n" + ping + "=== x ===\n" + pong + "=== y ===\n" + pong: 2,
		"=== x ===\n" + above + "=== x ===\n" + other:                                             2,
	} {
		log, err := parse(t.Context(), text, Options{})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if describe(log) != "A:1 ping 1, B:1 pong 2" || len(log.Executions) != executions || log.Skipped != 0 {
			t.Errorf("%q gave %s of %q, skipping %d", text, describe(log), log.Executions, log.Skipped)
		}
	}
}

func TestAHostThatRestartsWithItsClockStaysInItsExecution(t *testing.T) {
	log, err := parse(t.Context(), appended("A", 0)+datedMarker(500)+"A {\"A\":2}\nback\n"+appended("B", 0), Options{})
	if err != nil || describe(log) != "A:1 run1 1, B:1 run1 1, A:2 back 2" {
		t.Errorf("got %+v, %v", log, err)
	}
}

func TestExecutionsThatCannotBeMatchedUpAreRefused(t *testing.T) {
	const pong = "B {\"A\":1, \"B\":1}\npong\n"
	for text, want := range map[string]string{
		appended("A", 0, 60) + appended("B", 60):                               `t:6: "A" ran 2 times but "B" only 1`,
		appended("A", 0, 60) + appended("B", 0) + datedMarker(60):              `t:6: "A" ran 2 times but "B" only 1`,
		appended("A", 0, 60) + appended("B", 59, 120):                          "t:12: the dates do not show whether this run belongs with that of line 2:",
		appended("A", 0) + appended("B", 7200):                                 "t:6: this run starts 2h0m0s after that of line 2, and no message",
		"=== A ===\nA {\"A\":1}\nping\n=== B ===\n" + pong:                     `t:5: execution "B" knows of "A", whose first event is in "A"`,
		"=== up ===\n" + above + "=== down ===\nA {\"A\":2}\nstop\n":           `t:7: execution "down" knows of "A"`,
		"=== B ===\n" + pong + "=== A ===\nA {\"A\":1}\n":                      "t:2: impossible clock: B:1 knows of A:1, which is not in the log; is part of the log missing? (markers divide",
		datedMarker(0) + "A {\"A\":1}\nping\n" + other + datedMarker(0) + pong: "t:9: execution",
	} {
		if _, err := parse(t.Context(), text, Options{}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}
