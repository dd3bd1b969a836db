package latency_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/dsx/internal/format/latency"
	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/random"
)

func read(t *testing.T, text string, file latency.File) (latency.Sample, error) {
	t.Helper()
	file.Source = input.String("rtt", text)
	return latency.Read(t.Context(), file)
}

const lossy = "Reply from h: bytes=32 time=12ms TTL=1\nRequest timed out.\nRequest timed out.\nRequest timed out.\n" +
	"Reply from h: bytes=32 time<1ms TTL=1\nRequest timed out.\nRequest timed out.\nRequest timed out.\n"

var sameTrips = map[string]input.ColumnOptions{
	"12\n0.5\n":                                  {Unit: time.Millisecond},
	"\ufeff# typed\r\n12\r\n\r\n0,5\r\n":         {Unit: time.Millisecond},
	"rtt,unit\n12,ms\n500,us\n":                  {},
	"12000\tus\n500\tus\n":                       {},
	"rtt_ms,size,unit\n12,64,B\n0.5,64,B\n":      {},
	"rtt_usecs\n12000\n500\n":                    {},
	"Latency, link A\nseq,ms\n1,12\n2,0.5\n":     {},
	"12 ms\n500us\n":                             {},
	"rtt\n12,0 ms\n0,5 ms\n":                     {},
	"0.012\n5e-4\n":                              {Unit: time.Second},
	"seq,rtt_us\n1,12000\n2,500\n":               {},
	"Link A\nn;Latency (s)\n1;0,012\n2;0,0005\n": {},
	"a,b_ms\n7,12\n8,0.5\n":                      {Column: "b_ms"},
	"host,rtt (ms)\nx,12\ny,80\nx,0.5\n":         {Where: []input.Condition{condition("host=x")}},
	lossy:                                        {},
}

func condition(text string) input.Condition {
	parsed, err := input.ParseCondition(text)
	if err != nil {
		panic(err)
	}
	return parsed
}

func TestEveryFormGivesTheSameRoundTrips(t *testing.T) {
	for text, options := range sameTrips {
		sample, err := read(t, text, latency.File{ColumnOptions: options})
		if err != nil || !slices.Equal(sample.RoundTrips, []time.Duration{500 * time.Microsecond, 12 * time.Millisecond}) {
			t.Errorf("%q: got %v, %v", text, sample.RoundTrips, err)
		}
	}
}

func TestAColumnAndAUnitAreReadOnlyIfNoOtherIsPlausible(t *testing.T) {
	const column, unit = "choose one with --column", "give --unit"
	for text, want := range map[string]string{
		"timestamp,rtt,bytes\n1772366400,12,64\n1772366401,13,64\n":    `column "rtt", in ms (the default of --unit)`,
		"time,latencyMicros\n12:00:00,120\n12:00:01,130\n":             `column "latencyMicros", in us (as its heading says)`,
		"seq,rtt_ms,hop_count,retries\n1,0.2,3,0\n2,0.3,3,1\n":         `column "rtt_ms", in ms`,
		"# rtt_ms\n0.2\n0.3\n":                                         "column 1, in ms (as the text above it says)",
		"120.5\n130.25\n":                                              "column 1, in ms",
		"timeStamp,elapsed,Latency,Connect\n1772366400000,90,50,10\n":  column,
		"dns_latency,total\n3,90\n4,95\n":                              column,
		"delay,x\n3,90\n4,95\n":                                        column,
		"rtt,time\n3,90\n4,95\n":                                       column,
		"timestamp\n12\n13\n":                                          "no heading suggests",
		"0.09\n0.085\n":                                                unit,
		"rtt\n250\n310\n":                                              unit,
		"rtt\n1250.5\n1310.5\n":                                        unit,
		"# times in microseconds\n25\n31\n":                            unit,
		"Round trips (s)\n\nrtt\n1.5\n2.5\n":                           unit,
		"rtt (ticks)\n25\n31\n":                                        unit,
		"US latency\n25\n31\n":                                         unit,
		"rtt_micro\n25\n31\n":                                          unit,
		"RTT (US)\n25\n31\n":                                           "in us",
		"time,rtt\n0,9\n1,8\n2,9\n3,7\n4,9\n5,8\n6,9\n7,8\n8,9\n9,7\n": `column "rtt", in ms`,
		"850us\n900\n":                                                 unit,
	} {
		sample, err := read(t, text, latency.File{})
		if got := fmt.Sprint(sample.Reading, err); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestOneWayIsHalfARoundTripAndTwoWaysMakeTheLoss(t *testing.T) {
	sample, err := read(t, lossy, latency.File{})
	if err != nil || sample.Loss() != 0.75 || math.Abs(sample.OneWayLoss()-0.5) > 1e-12 || sample.Bounded != 1 || sample.Mean() != 6250*time.Microsecond {
		t.Fatalf("got %+v, %v", sample, err)
	}
	drawn, rng := map[time.Duration]int{}, random.New(1)
	for range 100 {
		drawn[sample.OneWay(rng)]++
	}
	if len(drawn) != 2 || drawn[6*time.Millisecond] < 30 || drawn[250*time.Microsecond] < 30 {
		t.Errorf("drew %v", drawn)
	}
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "the file is empty",
		"1\n2\n3x\n":                         `rtt:3: "3x" is not a round trip`,
		"1\n-1\n":                            `rtt:2: "-1" is out of range`,
		"1798872884\n":                       "out of range",
		"0\n0\n":                             "every round trip is 0",
		"0.001\n0.002\n":                     "the unit is ambiguous",
		"12000\n13000\n":                     "the unit is ambiguous",
		"seq\n1\n2\n":                        "number the rows",
		"host,rtt\nx,1\ny,80\nx,1\ny,81\n":   "--where",
		"Request timed out.\n":               "no replies",
		"8 bytes from h: icmp_seq=1 ttl=1\n": "no reply has a time",
		"Reply from a: time=1ms\nReply from b: time=1ms\n": "keep one host's lines",
	} {
		if _, err := read(t, text, latency.File{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for text := range sameTrips {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sample, err := read(t, text, latency.File{})
		if err == nil && (sample.Quantile(0) < 0 || sample.Quantile(1) > latency.MaxRoundTrip || sample.Loss() < 0 || sample.Loss() >= 1) {
			t.Errorf("got %+v", sample)
		}
	})
}

func TestASummaryThatDoesNotGiveTheIntervalLeavesItUnknown(t *testing.T) {
	run := func(ms int) string {
		return fmt.Sprintf("PING h (h) 56(84) bytes of data.\n64 bytes from h: icmp_seq=1 ttl=64 time=1 ms\n20 packets transmitted, 1 received, 95%% packet loss, time %dms\n", ms)
	}
	for _, text := range []string{run(47), run(3877) + run(19031)} {
		if sample, err := read(t, text, latency.File{}); err != nil || sample.Pace != latency.UnknownPace {
			t.Errorf("%q: got pace %v, %v", text, sample.Pace, err)
		}
	}
}
