package heartbeat_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/dsx/internal/format/heartbeat"
	"example.com/dsx/internal/input"
)

const reply = "] 64 bytes from 192.0.2.1: icmp_seq=1 ttl=64 time=0.1 ms\n"

var sameTimes = []struct {
	text string
	unit time.Duration
}{
	{text: "0\n1.000001\n2.5\n"},
	{text: "seq  node  time (s)\n  1  a     0\n  2  a     1.000001  # late\n 10\ta     2.5\n"},
	{text: "seq no  arrival time\n1 0,0\n2 1,000001\n3 2,5\n"},
	{text: "| seq | time |\n|---|---|\n| 1 | 0 |\n| 2 | 1.000001 |\n| 3 | 2.5 |\n"},
	{text: "seq time\n1 100\n2 101.000001\n3 102.5\n"},
	{text: "time\n1 100\n1 101.000001\n1 102.5\n"},
	{text: "a 2026-03-01 12:00:00 +0100 ok\na 2026-03-01 12:00:01.000001 +0100 ok\na 2026-03-01 13:00:02.5 +0200 ok\n"},
	{text: "seq\ttime\n1\t\t0\n2\t\t1.000001\n10000\t2.5\n"},
	{text: "data;hora\n30/04/2026;23:59:59\n01/05/2026;00:00:00,000001\n01/05/2026;00:00:01,5\n"},
	{text: "4 Mar 2026 10:00:00\n4 mar 2026 10:00:01.000001\n4 MAR 2026 10:00:02.5\n"},
	{text: "04. Mrz. 2026 10:00:00;a\n04. Mär 2026 10:00:01,000001;a\n04/mar./26 10:00:02,5;a\n"},
	{text: "3/4/2026,1:00:00 PM\n3/4/2026,1:00:01.000001 PM\n3/4/2026,1:00:02.5 PM\n"},
	{text: "0s\n1000,001 ms\n2,5 s\n"},
	{text: "nó;hora\na;03/04/2026 09:59:59,5\na;03/04/2026 10:00:00,500001\na;03/04/2026 10:00:02\n"},
	{text: "4/3/26 11:59:59.5 AM\n4/3/26 12:00:00.500001 PM\n4/3/26 12:00:02 PM\n"},
	{text: "a 2026/3/1 23:59:59.5 ok\na 2026/3/2 0:00:00.500001 ok\na 2026/3/2 0:00:02 ok\n"},
	{text: "seq,time\n,ms\n1,10\n2,1010.001\n3,2510\n"},
	{text: "time_us\n0\n1000001\n2500000\n"},
	{text: "# numpy's header\n# sent recv\n5\n6.000001\n7.5\n"},
	{text: "time,rtt_ms,bytes\n0,12.5,64\n1.000001,11,64\n2.5,11,64\n"},
	{text: "Heartbeats of run 3\n0\n1.000001\n2.5\n"},
	{text: "2026-03-01 12:00:00,500 INFO beat\n2026-03-01 12:00:01,500001 INFO beat\n2026-03-01 12:00:03,000 INFO beat\n"},
	{text: "-1\n1e-6\n+1.5\n"},
	{text: "\ufeffTime;Seq\r\n1772366400,1;1\r\n1772366401,100001;2\r\n1.772.366.402,6;3\r\n"},
	{text: "1772366400000\n1772366401000.001\n1.7723664025E+12\n", unit: time.Millisecond},
	{text: "1772366400000000007\n1772366401000001007\n1772366402500000007\n", unit: time.Nanosecond},
	{text: "2026-03-01T12:00:00Z\n2026-03-01t17:30:01.000001+05:30\n2026-03-01 09:00:02.5 -0300\n"},
	{text: "seq,when\n1,2026-03-01 12:00:00\n2,2026-03-01 12:00:01.000001\n3,\"2026-03-01 12:00:02,5\"\n"},
	{text: "[1772366400.000000" + reply + "[1772366401.000001" + reply + "[1772366402.500000" + reply},
}

func TestEveryFormatGivesTheSameTimesToTheNanosecond(t *testing.T) {
	want := []time.Duration{0, time.Second + time.Microsecond, 2500 * time.Millisecond}
	for _, c := range sameTimes {
		log, err := heartbeat.Read(t.Context(), input.String("beats", c.text), heartbeat.Options{ColumnOptions: input.ColumnOptions{Unit: c.unit}})
		if !slices.EqualFunc(log.Arrivals, want, func(a heartbeat.Arrival, at time.Duration) bool { return a.At == at }) {
			t.Errorf("%q: got %v, %v", c.text, log.Arrivals, err)
		}
	}
}

func TestADoubtfulFileIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"0\n1000\n2000\n":              "median gap is 16m40s",
		"0\n0.0001\n0.0002\n":          "median gap is 100µs",
		"1772366400000\n":              "--unit ms",
		"1.02\n0.98\n":                 `beats:2: "0.98" is earlier`,
		"seq,node\n1,a\n2,a\n":         "seems to number the rows",
		"1 100\n2 200\n":               `beats:1: "1 100" is ambiguous`,
		"arrival time\n1 100\n2 200\n": `"1 100" is ambiguous`,
		"8 800\n9 900\n10 1000\n":      "choose one with --column",
		"time\n59:58.3\n59:59.3\n":     "only a part of a date",
		"t\n1,77237E+09\n1,77237E+09\n1,77237E+09\n1,77238E+09\n": "lost their last digits",
		"[soon" + reply:            `"soon" is not a timestamp`,
		"beat 1\nbeat 2\nbeat 3\n": "seems to number the rows",
		"seq time rtt\n1 1.5 3\n2 4\n3 5.5 3\n4 6.5 2\n5 7 2\n":                                      `beats:3: "2 4" has another number of cells (2) than other rows (3)`,
		"time,Node ID\n1,1\n2,1\n3,2\n":                                                              "--where 2=1",
		"time,status\n1,ok\n2,timeout\n":                                                             "--where status=ok",
		"a 1.0\nb 1.1\na 2.0\nb 2.1\n":                                                               "--where 1=a",
		"[1.0" + reply + "[2.0" + strings.Replace(reply, ".1:", ".2:", 1):                            `from "192.0.2.2" but`,
		"46085.5\n46085.50139\n46085.50278\n":                                                        "count of days",
		"hora\n00:01,3\n00:02,3\n":                                                                   "only a part of a date",
		"send_time,recv\n1.0,1.2\n2.0,2.3\n3.0,3.5\n":                                                "choose one with --column",
		"time,t2\n1.0,1.2\n2.0,2.3\n3.0,3.5\n":                                                       "choose one with --column",
		"sent_at,bytes\n1.0,12\n2.0,9\n3.0,8\n":                                                      "choose one with --column",
		"2026-03-01 12:00:00.1 2026-03-01 12:00:00.3\n2026-03-01 12:00:01.1 2026-03-01 12:00:01.2\n": "choose one with --column",
		"sent,rtt\n1.0,12\n2.0,9\n3.0,8\n":                                                           "does not seem to hold arrival times",
		"1.0 ok\n2.0 ok\n3.0 ok\n4.0 ok\n5.0 missed\n":                                               "--where 2=ok",
		"0\n20\n41\n60\n":                                                                            "the unit is ambiguous",
		"time (min)\n0\n1\n2.5\n":                                                                    "no single unit",
		"Arrivals in ms\n\ntime\n0\n5\n9\n":                                                          "mentions ms",
		"0\n1000 ms\n2000 ms\n":                                                                      "has no unit though other values have",
		"~0.5\n1.5\n2.5\n":                                                                           `beats:1: "~0.5" may be a row of data`,
		"node,time\na,0\na;1.5\na,3\na,4\n":                                                          `beats:3: "a;1.5" has another number of cells`,
		"12:00:01 " + reply[2:]:                                                                      "is not a timestamp of ping -D",
		"interval\n1.0\n1.1\n":                                                                       "no heading suggests",
		"1\n1\n1\n":                                                                                  "may hold intervals",
		"-9e9\n9e9\n":                                                                                "limit of 30 days",
		"time\n11,5\n12,5x\n":                                                                        `beats:3: "12,5x" is not a time (seconds, or RFC 3339)`,
		"1\nNaN\n":                                                                                   `beats:2: "NaN" is not a time`,
		"1.5\n2,5\n3.5\n":                                                                            `whose decimal mark is "."`,
		"seq,when\n1,01/02/2026 10:00\n":                                                             `beats:2: "01/02/2026 10:00" has no seconds`,
		"1\n2026-03-01T12:00:00Z\n":                                                                  "is a date, but",
		"2026-03-01T12:00:00Z\n2026-02-30T12:00:00Z":                                                 "is not a date",
		"2026-03-01T12:00:00Z\n2026-03-01T12:00:01\n":                                                "time zone",
		reply[2:]:                              "beats:1: this reply has no timestamp",
		"[1.0] no answer yet for icmp_seq=1\n": "no replies",
		"[1.0" + reply + reply[2:]:             "only one has a timestamp",
		"[2.0" + reply + "[1.0" + reply:        "clock was set back",
	} {
		if _, err := heartbeat.Read(t.Context(), input.String("beats", text), heartbeat.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestRepliesWithoutTimestampsArePlacedByRequestAndRoundTrip(t *testing.T) {
	unix := func(label string, number int, trip string) string {
		return fmt.Sprintf("64 bytes from 192.0.2.1: %s=%d ttl=64 time=%s ms\n", label, number, trip)
	}
	windows := func(trip string) string { return "Reply from 192.0.2.1: bytes=32 time=" + trip + "ms TTL=51\r\n" }
	want := []time.Duration{0, 210 * time.Millisecond, 620 * time.Millisecond}
	for name, text := range map[string]string{
		"Linux":     unix("icmp_seq", 1, "10") + unix("icmp_seq", 2, "20") + unix("icmp_seq", 4, "30"),
		"wrapped":   unix("icmp_seq", 65534, "10") + unix("icmp_seq", 65535, "20") + unix("icmp_seq", 1, "30"),
		"overtaken": unix("icmp_seq", 1, "10") + unix("icmp_seq", 3, "230") + unix("icmp_seq", 2, "20"),
		"macOS":     unix("icmp_seq", 0, "10") + unix("icmp_seq", 1, "20") + "Request timeout for icmp_seq 2\n" + unix("icmp_seq", 3, "30"),
		"BusyBox":   unix("seq", 0, "10") + unix("seq", 1, "20") + unix("seq", 3, "30"),
		"Windows":   windows("10") + windows("20") + "Reply from 192.0.2.9: Destination host unreachable.\r\n" + windows("30"),
	} {
		log, err := heartbeat.Read(t.Context(), input.String("beats", text), heartbeat.Options{Interval: 200 * time.Millisecond})
		if log.AssumedInterval == 0 || !slices.EqualFunc(log.Arrivals, want, func(a heartbeat.Arrival, at time.Duration) bool { return a.At == at }) {
			t.Errorf("%s: got %+v, %v", name, log, err)
		}
	}
}

func TestWherePicksOneNodeOutOfSeveral(t *testing.T) {
	const text = "time,node,status\n1,a,ok\n1.5,b,ok\n2,a,lost\n2.5,b,ok\n4,a,ok\n"
	for where, want := range map[string]string{
		"": "--where node=a", "node=b": "[{0s 3} {1s 5}]", "NODE=a": "--where status=ok", "2=a status=ok": "[{0s 2} {3s 6}]",
		"node=* status=ok": "[{0s 2} {500ms 3} {1.5s 5} {3s 6}]", "node=c": `it has "a", "b"`, "host=a": `"host" does not name one column`,
		"node=a node=b": "no row that meets every --where",
	} {
		var options heartbeat.Options
		for word := range strings.FieldsSeq(where) {
			condition, err := input.ParseCondition(word)
			if err != nil {
				t.Fatal(err)
			}
			options.Where = append(options.Where, condition)
		}
		log, err := heartbeat.Read(t.Context(), input.String("beats", text), options)
		if got := fmt.Sprint(log.Arrivals, err); !strings.Contains(got, want) {
			t.Errorf("--where %s: got %s, want %s", where, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range sameTimes {
		f.Add(c.text)
	}
	f.Add(reply[2:] + strings.Replace(reply[2:], "seq=1", "seq=3", 1))
	f.Fuzz(func(t *testing.T, text string) {
		log, err := heartbeat.Read(t.Context(), input.String("beats", text), heartbeat.Options{Interval: time.Hour})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "beats:") || strings.Contains(err.Error(), "\n") {
				t.Errorf("the error is not one line that names the file: %q", err)
			}
			return
		}
		var previous time.Duration
		for _, arrival := range log.Arrivals {
			if arrival.At < previous || arrival.At-previous > heartbeat.MaxGap {
				t.Fatalf("got %v", log.Arrivals)
			}
			previous = arrival.At
		}
	})
}
