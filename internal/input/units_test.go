package input_test

import (
	"testing"
	"time"

	"example.com/dsx/internal/input"
)

func TestAHeadingNamesAUnitButARegionIsNone(t *testing.T) {
	for heading, want := range map[string]time.Duration{
		"rtt_us": time.Microsecond, "Latency (s)": time.Second, "rtt_ms_us-east-1": time.Millisecond, "rtt_us_p50": time.Microsecond,
		"latency_us_east": 0, "the link's latency": 0, "rttMicros": time.Microsecond,
	} {
		column, err := columnOf(t.Context(), heading+"\n12\n", input.ColumnOptions{}, 1)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := column.Reading(0); got.Unit != want || err != nil {
			t.Errorf("%q: got %v, %v; want %v", heading, got, err, want)
		}
	}
}
