package ping

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/dsx/internal/input"
)

// line is one line with its ASCII letters in lower case. The words around its
// fields are translated, so the fields are found by their shape.
type line []byte

var (
	opening = regexp.MustCompile(`^ping6? ?\S*.*(\d+\(\d+\) |\d+ data bytes|\d+ bytes of data)|^ping6\(\d+=|^disparando .* \d+ bytes`)
	// On Windows an error from a router opens like a reply.
	windowsFailure = regexp.MustCompile(`request timed out|esgotado o tempo|(reply from|resposta de) \S+: [^=<]*[a-z]\.$|general failure|falha geral|` +
		`transmit failed|falha na transmiss|^destination \w+ unreachable|^\w+ de destino inacess`)
	// knownReply opens a reply on Windows in a language whose failures are known too.
	knownReply = regexp.MustCompile(`reply from|resposta de`)
	// These name no request: its loss shows in the sequence numbers.
	unixFailure = regexp.MustCompile(`^ping6?: (sendmsg|sendto)|\d+ bytes from .*: [^=]{12}[^=]*$`)
	// totals captures the requests, the replies and on Linux the milliseconds of a summary, in any language.
	totals = regexp.MustCompile(`^(\d+) [^\d,]+, (\d+) [^%]*%(?:.*\s(\d+) ?ms$)?|: ?[^=,]+ = (\d+), [^=,]+ = (\d+), [^=,]+ = \d+`)
	// trimmings are the rest of a summary, Windows' prompt, and the header that macOS prints under an error.
	trimmings = regexp.MustCompile(`^(---|rtt |round-trip |pipe \d|ping statistics|estat\S+ do ping|approximate round|aproximar um|` +
		`control-(c|break)|(ps )?[a-z]:\\.*>|vr hl tos|4 +5 +[0-9a-f]{2} |\(\d+% |\d+% de|(de )?perda\))|ms, \S+ = \d+ ?ms`)
	// partOfReply matches what only a reply holds.
	partOfReply = regexp.MustCompile(`\b(ttl|hlim|time|bytes)[=<]|icmp_|^(\[[\d.]*\]? ?)?\d+ bytes\b`)
	// untimedReply matches a reply to a packet of under 16 bytes, which has no room for the time.
	untimedReply = regexp.MustCompile(`(^|\s)(1?\d|2[0-3]) bytes .*(ttl|hlim)=\d+$`)
	// plainEnding matches the remarks after a round trip that leave a reply as it is.
	plainEnding = regexp.MustCompile(`ms\s*(\((same route|truncated)\)|[^(]*)$`)
	// foreignStamp matches a time that another program has put before a line.
	foreignStamp = regexp.MustCompile(`^(\d{10}[\d.]*|[^=]{0,30}?\b\d\d?:\d\d:\d\d[\d.,]*)\W`)
)

// appendFolded keeps every byte in its place, which bytes.ToLower does not do for other code pages.
func appendFolded(folded, text []byte) []byte {
	for _, b := range text {
		if 'A' <= b && b <= 'Z' {
			b += 'a' - 'A'
		}
		folded = append(folded, b)
	}
	return folded
}

func (l line) has(part string) bool { return bytes.Contains(l, []byte(part)) }

// sequence finds the sequence number. Old versions write icmp_req, and macOS has no = in a timeout.
func (l line) sequence() (number int, found bool) {
	for _, label := range [...]string{"seq=", "icmp_req=", "icmp_seq "} {
		if _, rest, ok := bytes.Cut(l, []byte(label)); ok {
			digits := rest[:input.LeadingDigits(rest)]
			number, err := strconv.Atoi(string(digits))
			return number % sequences, err == nil
		}
	}
	return 0, false
}

// roundTrip finds time=0.17 ms, tempo=0,17 ms or time<1ms.
func (l line) roundTrip() (trip time.Duration, bounded, found bool) {
	end := bytes.LastIndex(l, []byte("ms"))
	if end < 0 {
		return 0, false, false
	}
	field := bytes.TrimRight(l[:end], " \t\u00a0")
	label := bytes.TrimRight(field, "0123456789.,")
	bounded = bytes.HasSuffix(label, []byte("<"))
	if !bounded && !bytes.HasSuffix(label, []byte("=")) {
		return 0, false, false
	}
	plain, found := input.DecimalPoint.Plain(strings.ReplaceAll(string(field[len(label):]), ",", "."))
	if found {
		trip, found = input.Nanoseconds(plain, time.Millisecond)
	}
	if bounded {
		trip /= 2
	}
	return trip, bounded && found, found
}

// senderOf finds the address before the first field, in "from 192.0.2.1: icmp_seq=1",
// "from name (192.0.2.1): icmp_seq=1" or "Reply from ::1: time<1ms".
func senderOf(original, folded []byte) []byte {
	field := bytes.Index(folded, []byte("eq="))
	if field < 0 {
		field = max(0, bytes.IndexAny(folded, "=<"))
	}
	before := bytes.TrimRight(original[:bytes.LastIndexAny(folded[:field], " \t")+1], " \t:,)\u00a0")
	return before[bytes.LastIndexAny(before, " \t(")+1:]
}
