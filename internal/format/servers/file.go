package servers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/input"
)

const (
	// MaxServers is the most servers that a file may list.
	MaxServers = 10_000
	maxFileMiB = 64
	maxLines   = 1_000_000 // a table of tokens has many for each server
	maxMarks   = 10_000_000
)

// Server is one entry of a file.
type Server struct {
	Name   string
	Weight int
	// Address is where a twemproxy server listens, if its line gives it a name.
	Address string
	// ID identifies a Redis node, whose address may change.
	ID    string
	Slots []SlotRange
	// Epoch is a Redis master's configuration epoch, which a failover raises.
	Epoch  uint64
	Tokens []int64
	Rack   string
	// Down and Backup are nginx's marks. Such a server takes no keys, but one that is down has points on the ring.
	Down, Backup bool
}

// Serves reports whether the server takes keys.
func (s Server) Serves() bool { return !s.Down && !s.Backup }

// File is the servers of one pool or cluster, and what their file says of how keys are placed.
type File struct {
	// Servers have distinct names, except that nginx may have several lines for one address.
	Servers []Server
	// Standbys are the Redis nodes that hold no slots, by id.
	Standbys map[string]Standby
	// Slotless names the masters among them.
	Slotless []string
	// Pool names the upstream or pool that was read, if the file gives it a name.
	Pool string
	// Scheme names the placement that the file's form suggests, and is empty for a plain list.
	// It is Certain if the file leaves no doubt, as server lines cut from their settings do.
	Scheme  string
	Certain bool
	HashTag string
	// HashKey is the KEY of nginx's "hash KEY consistent".
	HashKey string
	// Remarks say what was passed over or taken for granted.
	Remarks []string
}

// line is a line that holds more than white space.
type line struct {
	number int
	raw    string
	text   string // without its outer white space and its comment, so possibly empty
}

// reader gathers the servers of one file.
type reader struct {
	File
	source  input.Source
	wanted  string // the pool
	lines   []line
	indexes map[string]int // of Servers, by name
	tokens  map[int64]int  // the line of each
	counted []tally
}

type tally struct {
	what  string
	count int
}

// Read reads a list of servers with weights, twemproxy's or nginx's configuration, the output of
// Redis's CLUSTER NODES or of nodetool ring, or a table of tokens. The content tells which.
// If the file names its pools or upstreams, pool picks one, and may be empty if there is only one.
func Read(ctx context.Context, source input.Source, pool string) (File, error) {
	file, err := source.Open(ctx, maxFileMiB)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	r := &reader{source: source, wanted: pool, indexes: map[string]int{}, tokens: map[int64]int{}}
	marks := 0
	for next, err := range file.Lines(input.MaxLineMiB) {
		if err != nil {
			return File{}, err
		}
		if marks += countMarks(next.Bytes); next.Number > maxLines || marks > maxMarks {
			return File{}, source.Errorf(0, "the file has more than the limit of %d lines, or of %d separators", maxLines, maxMarks)
		}
		// Text copied from a page comes with no-break spaces and Markdown's fences.
		raw := strings.ReplaceAll(string(next.Bytes), "\u00a0", " ")
		if trimmed := strings.TrimSpace(raw); trimmed != "" && !strings.HasPrefix(trimmed, "```") {
			r.lines = append(r.lines, line{number: next.Number, raw: raw, text: string(input.Statement([]byte(raw)))})
		}
	}
	if err := r.dialect(ctx)(); err != nil {
		return File{}, err
	}
	if len(r.Servers) == 0 {
		return File{}, source.Errorf(0, "no servers (expected one per line, with an optional weight)")
	}
	if len(r.counted) > 0 {
		var parts []string
		for _, t := range r.counted {
			parts = append(parts, fmt.Sprintf("%s: %d", t.what, t.count))
		}
		r.remark("passed over (%s)", strings.Join(parts, "; "))
	}
	return r.File, nil
}

// joinLines returns the text of lines, each under its own number and with a line end.
func joinLines(lines []line) string {
	var text strings.Builder
	number := 1
	for _, l := range lines {
		text.WriteString(strings.Repeat("\n", l.number-number))
		text.WriteString(l.raw)
		number = l.number
	}
	text.WriteByte('\n')
	return text.String()
}

// countMarks bounds the cells, words or directives into which any form splits a line, since each takes memory.
func countMarks(text []byte) (marks int) {
	for i, b := range text {
		switch b {
		case ',', ';', '|', '\t', '{', '}', '"', '\'':
			marks++
		case ' ':
			if i > 0 && text[i-1] != ' ' {
				marks++
			}
		}
	}
	return marks
}

// dialectLines is how far down a file its form must show.
const dialectLines = 5000

// dialect returns the method that reads the first line of a known form.
func (r *reader) dialect(ctx context.Context) func() error {
	for _, l := range r.lines[:min(len(r.lines), dialectLines)] {
		switch {
		case redisStart.MatchString(l.text):
			return r.readRedis
		case datacenterLine.MatchString(l.text), ringRow.MatchString(l.text):
			return r.readNodetool
		case nginxStart.MatchString(l.text):
			return r.readNginx
		case twemproxyStart.MatchString(l.text):
			return r.readTwemproxy
		}
	}
	return func() error { return r.readTable(ctx) }
}

func (r *reader) remark(format string, args ...any) {
	r.Remarks = append(r.Remarks, r.source.Name+": "+fmt.Sprintf(format, args...)+".")
}

// pick returns the index of the wanted pool among those that the file names. kind is the file's word for one.
func (r *reader) pick(kind string, names []string) (int, error) {
	if r.wanted == "" && len(names) > 1 {
		return 0, r.source.Errorf(0, "there are %d %ss: %s (pick one with --pool NAME)", len(names), kind, quoteNames(names))
	}
	wanted := cmp.Or(r.wanted, names[0])
	at := slices.Index(names, wanted)
	if at < 0 {
		at = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
	}
	switch {
	case at < 0:
		return 0, r.source.Errorf(0, "--pool %s is not one of its %ss (%s)", input.Quote(wanted), kind, quoteNames(names))
	case slices.Contains(names[at+1:], names[at]):
		return 0, r.source.Errorf(0, "two %ss are named %s (rename one)", kind, input.Quote(names[at]))
	}
	r.Pool = names[at]
	return at, nil
}

// quoteNames lists more names than input.QuoteSome does, since the user must choose among them.
func quoteNames(names []string) string {
	const shown = 40
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, input.Quote(name))
	}
	if len(names) > shown {
		quoted = append(quoted, "and more")
	}
	return strings.Join(quoted, ", ")
}

// passOver counts something that gives no server. what is a plural.
func (r *reader) passOver(what string) {
	at := slices.IndexFunc(r.counted, func(t tally) bool { return t.what == what })
	if at < 0 {
		at, r.counted = len(r.counted), append(r.counted, tally{what: what})
	}
	r.counted[at].count++
}

// add appends a server that the file must not list twice.
func (r *reader) add(number int, server Server) error {
	if _, listed := r.indexes[server.Name]; listed {
		return r.source.Errorf(number, "%s is listed twice", input.Quote(server.Name))
	}
	return r.addLine(number, server)
}

// addLine appends a server, which may be listed already.
func (r *reader) addLine(number int, server Server) error {
	if _, err := ParseName(server.Name); err != nil {
		return r.source.Errorf(number, "%w", err)
	}
	if len(r.Servers) == MaxServers {
		return r.source.Errorf(number, "more servers than the limit of %d", MaxServers)
	}
	r.indexes[server.Name] = len(r.Servers)
	r.Servers = append(r.Servers, server)
	return nil
}

func (r *reader) weight(number int, text string) (int, error) {
	weight, ok := parseWeight(text)
	if !ok {
		return 0, r.source.Errorf(number, "%s is not a weight (a whole number from 1 to %d)", input.Quote(text), maxWeight)
	}
	return weight, nil
}
