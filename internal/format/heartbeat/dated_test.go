package heartbeat

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/dsx/internal/input"
)

func zoneNamed(t *testing.T, name string) *time.Location {
	t.Helper()
	zone, err := ParseZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestEveryChangeOfTheClocksIsRefusedOrUndone(t *testing.T) {
	const step, rows = 7*time.Minute + time.Millisecond, 30
	for _, name := range []string{"America/New_York", "America/Sao_Paulo", "America/Santiago", "Europe/Berlin", "Europe/London", "Europe/Athens", "Australia/Sydney"} {
		zone := zoneNamed(t, name)
		for _, change := time.Date(2016, 1, 1, 0, 0, 0, 0, zone).ZoneBounds(); change.Year() >= 2016 && change.Year() < 2027; _, change = change.ZoneBounds() {
			var text strings.Builder
			for i := range time.Duration(rows) {
				text.WriteString(change.Add((i-rows/2)*step + time.Minute).Format("02/01/2006;15:04:05,000\n"))
			}
			file := input.String("f", text.String())
			if _, err := Read(t.Context(), file, Options{}); err == nil || !strings.Contains(err.Error(), "daylight saving") {
				t.Errorf("%s at %v: got %v", name, change, err)
			}
			if log, err := Read(t.Context(), file, Options{Zone: zone}); err != nil || SortedGaps(log.Arrivals)[0] != step || log.Arrivals[rows-1].At != (rows-1)*step {
				t.Errorf("%s at %v: got %v, %v", name, change, log.Arrivals, err)
			}
		}
	}
}

func TestAClockThatLosesStepIsToldFromAnOutage(t *testing.T) {
	apple := func(clock string, sequence int) string {
		return fmt.Sprintf("%s.000000 64 bytes from 192.0.2.1: icmp_seq=%d ttl=64 time=1 ms|", clock, sequence)
	}
	for _, c := range []struct{ rows, zone, want string }{
		{"2026-03-08 01:59:59.5|2026-03-08 03:00:00.5", "UTC", "{1h0m1s 2}"},
		{"3/8/2026 1:59:59.5 AM|3/8/2026 3:00:00.5 AM", "", "daylight saving"},
		{"2026-03-08 13:59:59.5|2026-03-08 15:00:00.5", "", "--time-zone"},
		{"2026-03-08 13:59:59.5|2026-03-08 14:59:58.5", "", "{59m59s 2}"},
		{"2026-03-07 12:00:00.5|2026-03-08 12:00:00.5", "America/New_York", "{23h0m0s 2}"},
		{"2026-03-08 02:30:00.5", "America/New_York", "hour that clocks skipped"},
		{"2026-11-01 01:59:59.5|2026-11-01 02:00:00.5", "America/New_York", "hour that came twice"},
		{"2026-03-08 01:00:00.5Z", "UTC", "--time-zone does not apply"},
		{"1/12/26,11:59:58.5,PM|1/12/26,11:59:59.5,PM|1/13/26,12:00:00.5,AM", "", "{2s 3}"},
		{"1/12/26 11:59:58.5|1/12/26 11:59:59.5|1/13/26 12:00:00.5", "UTC", `f:3: "1/13/26 12:00:00.5" seems to be midnight on a 12-hour clock`},
		{"1/12/26 12:59:58.5|1/12/26 12:59:59.5|1/12/26 1:00:00.5", "", "is earlier than"},
		{"1/12/26 11:59:58.5|1/12/26 11:59:59.5|1/13/26 13:30:00.5", "UTC", "{25h30m2s 3}"},
		{apple("01:59:58", 0) + apple("01:59:59", 1) + apple("03:00:00", 2), "", "f:3: an hour is missing"},
		{apple("01:59:58", 0) + apple("01:59:59", 1) + apple("03:00:00", 3602), "", "{1h0m2s 3}"},
	} {
		var options Options
		if c.zone != "" {
			options.Zone = zoneNamed(t, c.zone)
		}
		log, err := Read(t.Context(), input.String("f", strings.ReplaceAll(c.rows, "|", "\n")), options)
		if got := fmt.Sprint(log.Arrivals, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.rows, got, c.want)
		}
	}
}

func TestWholeSecondsAreRefusedWhereTheyLookRounded(t *testing.T) {
	steady, slipping := []int64{5, 5, 5, 5, 10, 5, 5, 5, 5, 5}, []int64{5, 5, 5, 4, 6, 5, 5, 5, 5, 5}
	sheet := func(at int64) string { return time.Unix(at, 0).UTC().Format("02/01/2006 15:04:05") }
	zoned := func(at int64) string { return time.Unix(at, 0).UTC().Format(time.RFC3339) }
	epoch := func(at int64) string { return fmt.Sprint(at) }
	typed := func(at int64) string { return fmt.Sprint(at % 1000) }
	for _, c := range []struct {
		spell   func(int64) string
		gaps    []int64
		refused bool
	}{
		{sheet, steady, true}, {sheet, []int64{5, 9, 2, 14, 5, 30}, false},
		{zoned, steady, false}, {zoned, slipping, true}, {epoch, steady, false}, {epoch, slipping, true}, {typed, slipping, false},
	} {
		at := int64(1_772_366_400)
		text := c.spell(at)
		for _, gap := range c.gaps {
			at += gap
			text += "\n" + c.spell(at)
		}
		_, err := Read(t.Context(), input.String("f", text), Options{})
		_, errIfExact := Read(t.Context(), input.String("f", text), Options{ColumnOptions: input.ColumnOptions{Unit: time.Second}})
		if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "no fractions") || errIfExact != nil {
			t.Errorf("%q: got %v, and with a unit %v", text, err, errIfExact)
		}
	}
}
