package input_test

import (
	"testing"
	"time"

	"example.com/dsx/internal/input"
)

func TestAHeadingNamesAUnitButARegionIsNone(t *testing.T) {
	for heading, want := range map[string]time.Duration{
		"rtt_us": time.Microsecond, "Latency (s)": time.Second, "rtt_ms_us-east-1": time.Millisecond, "rtt_us_p50": time.Microsecond,
		"latency_us_east": 0, "the link's latency": 0, "status": 0,
	} {
		if got, _ := input.UnitIn(heading); got != want {
			t.Errorf("%q: got %v, want %v", heading, got, want)
		}
	}
}
