package ping_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/dsx/internal/format/ping"
	"example.com/dsx/internal/input"
)

const troubled = `PING db.example (192.0.2.1) 56(84) bytes of data.
[100.000001] 64 bytes from db.example (192.0.2.1): icmp_seq=1 ttl=64 time=0.174 ms
[100.000900] 64 bytes from db.example (192.0.2.1): icmp_seq=1 ttl=64 time=1.07 ms (DUP!)
[102.000000] no answer yet for icmp_seq=2
[102.500000] From 192.0.2.9 icmp_seq=2 Destination Host Unreachable
[103.000000] 64 bytes from 192.0.2.1: icmp_seq=4 ttl=64 time=0.1 ms (BAD CHECKSUM!)
a stray line
[105.000000] 64 bytes de 192.0.2.1: icmp_seq=6 ttl=64 tempo=0,05 ms
8 bytes from 192.0.2.1: seq=7 ttl=64
^C
--- db.example ping statistics ---
8 packets transmitted, 3 received, +1 duplicates, +1 errors, 62% packet loss, time 6005ms
rtt min/avg/max/mdev = 0.028/0.043/0.174/0.019 ms
`

func open(t *testing.T, text string) *input.Reader {
	t.Helper()
	file, err := input.String("ping.txt", text).Open(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestASecondHostIsRefusedByItsAddress(t *testing.T) {
	_, err := ping.Read(open(t, strings.Replace(troubled, "de 192.0.2.1", "de fe80::1%eth0", 1)))
	if want := `ping.txt:8: this reply is from "fe80::1%eth0" but the first is from "192.0.2.1"`; !strings.HasPrefix(fmt.Sprint(err), want) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyFirstSoundAnswersAreReplies(t *testing.T) {
	got, err := ping.Read(open(t, troubled))
	want := ping.Log{
		Replies: []ping.Reply{
			{Line: 2, Stamp: 100*time.Second + time.Microsecond, Stamped: true, RoundTrip: 174 * time.Microsecond, Timed: true},
			{Line: 8, Stamp: 105 * time.Second, Stamped: true, Request: 5, RoundTrip: 50 * time.Microsecond, Timed: true},
			{Line: 9, Request: 6},
		},
		Sent: 8, Runs: 1, Duplicates: 1, Failures: 3, Unknown: 1, Interval: 860 * time.Millisecond,
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// In each dialect four requests go out, and the first and the last are answered, in 12 ms and 0.5 ms.
var dialects = map[string]string{
	"macOS": `PING db.example (192.0.2.1): 56 data bytes
64 bytes from 192.0.2.1: icmp_seq=0 ttl=57 time=12.000 ms
ping: sendto: No route to host
Request timeout for icmp_seq 1
92 bytes from 192.0.2.9: Destination Host Unreachable
Vr HL TOS  Len   ID Flg  off TTL Pro  cks      Src      Dst
 4  5  00 5400 8a1c   0 0000  3f  01 6d2b 192.0.2.7  192.0.2.1

Request timeout for icmp_seq 2
64 bytes from 192.0.2.1: icmp_seq=3 ttl=57 time=0.500 ms

--- db.example ping statistics ---
4 packets transmitted, 2 packets received, 50.0% packet loss
round-trip min/avg/max/stddev = 0.500/6.250/12.000/5.750 ms`,
	"macOS, IPv6": `PING6(56=40+8+8 bytes) 2001:db8::2 --> 2001:db8::1
16 bytes from 2001:db8::1, icmp_seq=0 hlim=64 time=12.000 ms
16 bytes from 2001:db8::1, icmp_seq=3 hlim=64 time=0.500 ms`,
	"BusyBox": `PING 192.0.2.1 (192.0.2.1): 56 data bytes
64 bytes from 192.0.2.1: seq=0 ttl=64 time=12.000 ms
64 bytes from 192.0.2.1: seq=3 ttl=64 time=0.500 ms
64 bytes from 192.0.2.1: seq=3 ttl=64 time=0.700 ms (DUP!)
4 packets transmitted, 2 packets received, 1 duplicates, 50% packet loss`,
	"Windows": `
Pinging db.example [192.0.2.1] with 32 bytes of data:
Reply from 192.0.2.1: bytes=32 time=12ms TTL=51
Request timed out.
Reply from 192.0.2.9: Destination host unreachable.
Reply from 192.0.2.1: bytes=32 time<1ms TTL=51

Ping statistics for 192.0.2.1:
    Packets: Sent = 4, Received = 3, Lost = 1 (25% loss),
Approximate round trip times in milli-seconds:
    Minimum = 0ms, Maximum = 12ms, Average = 6ms
Control-C`,
	"Windows, IPv6": `Pinging 2001:db8::1 with 32 bytes of data:
Reply from 2001:db8::1: time=12ms
General failure.
Reply from 2001:db8::9: TTL expired in transit.
Reply from 2001:db8::1: time<1ms`,
	"Windows, Portuguese in code page 850": "Disparando 192.0.2.1 com 32 bytes de dados:\r\n" +
		"Resposta de 192.0.2.1: bytes=32 tempo=12ms TTL=64\r\nEsgotado o tempo limite do pedido.\r\n" +
		"Resposta de 192.0.2.9: Host de destino inacess\xa1vel.\r\nResposta de 192.0.2.1: bytes=32 tempo<1ms TTL=64\r\n\r\n" +
		"Estat\xa1sticas do Ping para 192.0.2.1:\r\n    Pacotes: Enviados = 4, Recebidos = 3, Perdidos = 1 (25% de\r\n             perda),\r\n" +
		"Aproximar um n\xa3mero redondo de vezes em milissegundos:\r\n    M\xa1nimo = 0ms, M\xa0ximo = 12ms, M\x82dia = 6ms\r\n",
}

func TestEveryDialectTellsTheSameStory(t *testing.T) {
	for name, text := range dialects {
		log, err := ping.Read(open(t, text))
		if err != nil || !ping.Recognize(open(t, text)) || len(log.Replies) != 2 || log.Lost() != 2 || log.Runs != 1 || log.Unknown != 0 {
			t.Errorf("%s: got %+v, %v", name, log, err)
			continue
		}
		first, last := log.Replies[0], log.Replies[1]
		if first.Request != 0 || last.Request != 3 || first.RoundTrip != 12*time.Millisecond || last.RoundTrip != 500*time.Microsecond ||
			last.Bounded != strings.HasPrefix(name, "Windows") {
			t.Errorf("%s: got %+v", name, log.Replies)
		}
	}
}

func TestRequestsAreNumberedAcrossWrapsRestartsAndLateReplies(t *testing.T) {
	const header, summary = "PING h (h) 56(84) bytes of data.\n", "9 packets transmitted, 8 received, 11% packet loss\n"
	for name, tc := range map[string]struct {
		before              string
		sequences, requests []int
		after               string
		sent                int
	}{
		"a wrap":              {"", []int{65534, 65535, 1}, []int{0, 1, 3}, "", 4},
		"late across a wrap":  {"", []int{65534, 0, 65535}, []int{0, 2, 1}, "", 3},
		"late":                {"", []int{2, 1, 3}, []int{1, 0, 2}, "", 3},
		"a restart":           {"", []int{1, 2, 1, 3}, []int{0, 1, 2, 4}, "", 5},
		"a restart, much on":  {"", []int{5000, 1}, []int{0, 1}, "", 2},
		"a long outage":       {"", []int{1, 40001}, []int{0, 40000}, "", 40001},
		"the first two lost":  {header, []int{3, 4}, []int{2, 3}, "", 4},
		"an excerpt of a run": {header, []int{3, 4}, []int{0, 1}, summary, 2},
	} {
		text := tc.before
		for _, sequence := range tc.sequences {
			text += fmt.Sprintf("64 bytes from h: icmp_seq=%d ttl=64 time=1 ms\n", sequence)
		}
		log, err := ping.Read(open(t, text+tc.after))
		var requests []int
		for _, reply := range log.Replies {
			requests = append(requests, reply.Request)
		}
		if err != nil || log.Sent != tc.sent || !reflect.DeepEqual(requests, tc.requests) {
			t.Errorf("%s: requests %v of %d, %v", name, requests, log.Sent, err)
		}
	}
}

func TestTimesOfDayRunOnPastMidnight(t *testing.T) {
	log, err := ping.Read(open(t, "23:59:59.500000 64 bytes from h: icmp_seq=0 ttl=1 time=1 ms\n"+
		"00:00:00.500100 64 bytes from h: icmp_seq=1 ttl=1 time=1 ms\n"))
	if err != nil || log.Replies[0].Stamp != 86399_500*time.Millisecond || log.Replies[1].Stamp != 86400_500_100*time.Microsecond {
		t.Errorf("got %+v, %v", log, err)
	}
}

func TestALogIsReadInFullOrRefused(t *testing.T) {
	const (
		german  = "Antwort von 192.0.2.7: Bytes=32 Zeit=14ms TTL=57\n"
		french  = "Réponse de 192.0.2.7\xff: octets=32 temps=14 ms TTL=57\n"
		english = "Reply from 192.0.2.7: bytes=32 time=14ms TTL=57\n"
	)
	unix := func(sequence int) string {
		return fmt.Sprintf("64 bytes from h: icmp_seq=%d ttl=64 time=1 ms\n", sequence)
	}
	for _, c := range []struct{ text, want string }{
		{"Ping wird ausgeführt für 192.0.2.7 mit 32 Bytes Daten:\n" + german + german, "0 of 2 lost"},
		{"Our link\n" + german + german + "Pakete: Gesendet = 2, Empfangen = 2, Verloren = 0\n(0% Verlust),\n", "0 of 2 lost"},
		{"Our link\n" + english + "Request timed out.\n", "1 of 2 lost"},
		{"PING h (h) 56(84) Bytes an Daten.\n" + unix(2) + "3 Pakete übertragen, 1 empfangen, 66,6% Paketverlust, Zeit 2003ms\n", "2 of 3 lost, 1s apart"},
		{"Zeitüberschreitung der Anforderung.\n" + german, `:1: "Zeit`},
		{french + "Délai d'attente de la demande dépassé.\n" + french, `:2: "Délai`},
		{german + "Antwort von 192.0.2.9: Zielhost nicht erreichbar.\n" + german, ":2: "},
		{english + "Hardware error.\n" + english, `:2: "Hardware error." may be a failed request`},
		{"Pinging 192.0.2.7 with 32 bytes of data:\nNo resources.\n" + english, `:2: "No resources."`},
		{german + "Pakete: Gesendet = 1, Empfangen = 1, Verloren = 0\n(0% Verlust),\nZeitüberschreitung der Anforderung.\n" + german, `:4: "Zeit`},
		{english + "Packets: Sent = 1, Received = 1, Lost = 0 (0% loss),\nControl-Break\n" + english + "C:\\Users>\n", "0 of 2 lost"},
		{english + "Reply from 192.0.2.7: bytes=32 ti", ":2: "},
		{english + english + "Packets: Sent = 5, Received = 2, Lost = 3 (60% loss),\n", "lines are missing"},
		{"Ответ от 192.0.2.7: число байт=32 время=14мс TTL=57\n", "in a language that dsx does not read"},
		{"64 bytes from h: icmp_seq=1 ttl=64 время=0.04 мс\n", "in a language that dsx does not read"},
		{unix(1) + "64 bytes from h: icmp_seq=1 ttl=64 time=1 ms (DUPLIKAT!)\n", ":2: "},
		{unix(1) + "64 bytes from h: icmp_seq=2 ttl=64 time=1x5 ms\n", ":2: "},
		{unix(1) + "64 bytes from h: icmp_seq=2\n", ":2: "},
		{unix(1) + "64 bytes from h: icm\n" + unix(3), ":2: "},
		{unix(1) + "...\n" + unix(9) + "9 packets transmitted, 9 received, 0% packet loss, time 8010ms\n", "lines are missing"},
	} {
		log, err := ping.Read(open(t, c.text))
		if got := fmt.Sprintf("%d of %d lost, %v apart; %v", log.Lost(), log.Sent, log.Interval, err); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestTheSummaryGivesTheInterval(t *testing.T) {
	run := func(ms int) string {
		return fmt.Sprintf("PING h (h) 56(84) bytes of data.\n64 bytes from h: icmp_seq=1 ttl=64 time=1 ms\n20 packets transmitted, 1 received, 95%% packet loss, time %dms\n", ms)
	}
	for _, c := range []struct {
		text string
		flag time.Duration
		want string
	}{
		{run(3877), 0, "200ms <nil>"},
		{run(19031) + run(19400), 0, "1s <nil>"},
		{run(3877), 204 * time.Millisecond, "204ms <nil>"},
		{run(3877), time.Second, "summary shows requests 200ms apart"},
		{run(47), 0, "0s <nil>"}, // 19 s and 28 ms, as iputils s20180629 prints them
		{run(47), time.Second, "1s <nil>"},
		{run(1140), 0, "60ms <nil>"},
		{run(3877) + run(19031), 0, "different intervals"},
	} {
		log, err := ping.Read(open(t, c.text))
		if got := fmt.Sprint(log.IntervalGiven(c.flag)); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%q with %v: got %s, %v; want %s", c.text, c.flag, got, err, c.want)
		}
	}
}

func TestATableAboutPingIsNotItsOutput(t *testing.T) {
	if ping.Recognize(open(t, "PING results\nicmp_seq,time\n1,0.5\n")) {
		t.Error("a table was recognised")
	}
	if !ping.Recognize(open(t, troubled)) {
		t.Error("ping's output was not recognised")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(troubled)
	for _, text := range dialects {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		log, err := ping.Read(open(t, text))
		if err != nil {
			return
		}
		answered := map[int]bool{}
		for _, reply := range log.Replies {
			if reply.RoundTrip < 0 {
				t.Errorf("%+v took less than no time", reply)
			}
			if reply.Request < 0 || reply.Request >= log.Sent || answered[reply.Request] {
				t.Errorf("%+v does not answer a request of its own among %d", reply, log.Sent)
			}
			answered[reply.Request] = true
		}
	})
}
