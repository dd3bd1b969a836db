package heartbeat

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/testkit"
)

func TestDatesAgreeWithTheStandardLibrary(t *testing.T) {
	layouts := []struct {
		text  string
		order DateOrder
	}{
		{time.RFC3339Nano, 0}, {"2006-01-02 15:04:05,000000000 -0700", 0}, {"2 Jan 2006 15:04:05.999999999 -0700", 0}, {"2006/1/2 15:04:05.999999999Z07:00", 0},
		{"02/01/2006 15:04:05,999999999 -07:00", DayFirst}, {"2.1.06, 15:04:05.000000000Z0700", DayFirst}, {"1/2/2006 3:04:05.999999999 PM -0700", MonthFirst},
	}
	testkit.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", rapid.IntRange(-48, 56).Draw(t, "quarters")*15*60)
		want := time.Unix(1e9+rapid.Int64Range(0, 2e9).Draw(t, "seconds"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanoseconds")).In(zone)
		for _, layout := range layouts {
			if d, ok := (&dateParser{order: layout.order}).parse(want.Format(layout.text)); !ok || int64(d.at) != want.UnixNano() {
				t.Fatalf("%s is read as %+v", want.Format(layout.text), d)
			}
		}
	})
}

func TestTheFileDeterminesTheOrderOfDayAndMonthOrIsRefused(t *testing.T) {
	for _, c := range []struct {
		dates string
		order DateOrder
		want  string
	}{
		{"03/04/2026 10:00:00|03/04/2026 10:00:07", 0, "{7s 2}"},
		{"03/04/2026 23:59:59|04/04/2026 00:00:01", 0, "{2s 2}"},
		{"04/03/2026 23:59:59|04/04/2026 00:00:01", 0, "{2s 2}"},
		{"31/12/2026 23:59:59|01/01/2027 00:00:01", 0, "{2s 2}"},
		{"11/03/2026 10:00:00|12/03/2026 10:00:00|13/03/2026 10:00:00", 0, "{48h0m0s 3}"},
		{"03/11/2026 10:00:00|03/12/2026 10:00:00|03/13/2026 10:00:00", 0, "{48h0m0s 3}"},
		{"12/03/2026 10:00:00|01/04/2026 10:00:00", 0, "{480h0m0s 2}"},
		{"02/03/2026 10:00:00|03/03/2026 10:00:00", 0, `f:2: "03/03/2026 10:00:00" may have the day or the month first`},
		{"02/03/2026 10:00:00|03/03/2026 10:00:00", DayFirst, "{24h0m0s 2}"},
		{"02/03/2026 10:00:00|03/03/2026 10:00:00", MonthFirst, "{672h0m0s 2}"},
		{"13/03/2026 10:00:00", MonthFirst, "is not a date with the month first"},
		{"13/03/2026 10:00:00|03/14/2026 10:00:00", 0, "f:2:"},
		{"03/04/2026 10:00:00|2026-04-03 10:00:01", 0, "is not a date like those above it"},
	} {
		log, err := Read(t.Context(), input.String("f", strings.ReplaceAll(c.dates, "|", "\n")), Options{Dates: c.order, Zone: time.UTC, ColumnOptions: input.ColumnOptions{Unit: time.Second}})
		if got := fmt.Sprint(log.Arrivals, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.dates, got, c.want)
		}
	}
}
