package servers

import (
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
	ID     string
	Slots  []SlotRange
	Tokens []int64
	Rack   string
	// Down is set for an nginx server that takes no requests.
	Down bool
}

// File is the servers of one pool or cluster, and what their file says of how keys are placed.
type File struct {
	Servers []Server
	// Scheme names the placement that the file's form suggests, and is empty for a plain list.
	// It is Certain if the file leaves no doubt, as server lines cut from their settings do.
	Scheme  string
	Certain bool
	HashTag string
	// Remarks say what was passed over or taken for granted.
	Remarks []string
}

// line is a line that holds more than white space.
type line struct {
	number int
	raw    string // without its outer white space
	text   string // without its comment too, so possibly empty
}

// reader gathers the servers of one file.
type reader struct {
	File
	source  input.Source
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
func Read(ctx context.Context, source input.Source) (File, error) {
	file, err := source.Open(ctx, maxFileMiB)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	r := &reader{source: source, indexes: map[string]int{}, tokens: map[int64]int{}}
	marks := 0
	for next, err := range file.Lines(input.MaxLineMiB) {
		if err != nil {
			return File{}, err
		}
		if marks += countMarks(next.Bytes); next.Number > maxLines || marks > maxMarks {
			return File{}, source.Errorf(0, "the file has more than the limit of %d lines, or of %d separators", maxLines, maxMarks)
		}
		// Text copied from a page comes with no-break spaces and Markdown's fences.
		if raw := strings.TrimSpace(strings.ReplaceAll(string(next.Bytes), "\u00a0", " ")); raw != "" && !strings.HasPrefix(raw, "```") {
			r.lines = append(r.lines, line{number: next.Number, raw: raw, text: string(input.Statement([]byte(raw)))})
		}
	}
	if err := r.dialect()(); err != nil {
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

// dialectLines is how far down a file its form must show. A whole nginx.conf can be long.
const dialectLines = 5000

// dialect returns the method that reads the first line of a known form.
func (r *reader) dialect() func() error {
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
	return r.readTable
}

func (r *reader) remark(format string, args ...any) {
	r.Remarks = append(r.Remarks, r.source.Name+": "+fmt.Sprintf(format, args...)+".")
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
	if _, err := ParseName(server.Name); err != nil {
		return r.source.Errorf(number, "%w", err)
	}
	if _, listed := r.indexes[server.Name]; listed {
		return r.source.Errorf(number, "%s is listed twice", input.Quote(server.Name))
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
