// Package shiviz reads the vector-clock logs that ShiViz draws and GoVector writes.
package shiviz

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/clock"
)

// The limits of reading, beside those of package clock.
const (
	maxExecutions = 100_000
	maxHosts      = 1_000_000
	maxTextMiB    = 256
	maxPieceMiB   = 256
)

// Options say how to read a log. Each is optional, and overrides the log's header.
type Options struct {
	Regex          string // finds an event, with the groups host, clock and event
	ExecutionRegex string // finds the start of an execution; its group trace is the name
	Execution      string // the name or number of the execution to read; the first by default
}

// Log is one execution of a log.
type Log struct {
	Execution *clock.Execution
	// Layout says in words how events were found.
	Layout string
	// Executions names all those in the file, of which Executions[Chosen] was read.
	Executions []string
	Chosen     int
	// Skipped counts the lines that hold text but no part of an event; FirstSkipped is the first.
	Skipped, FirstSkipped int

	records [][]int32   // by process, then index: the event's place in the file
	lines   []int32     // by that place
	texts   input.Texts // likewise
}

// Text returns what the log says of an event.
func (l *Log) Text(e clock.Event) string { return l.texts.At(l.records[e.Process][e.Index-1]) }

// Line returns the line of an event's clock.
func (l *Log) Line(e clock.Event) int { return int(l.lines[l.records[e.Process][e.Index-1]]) }

// Detect reports whether the start of a file is meant as a log: it has a header or, outside
// comments and brackets, the brace that opens a clock.
func Detect(text []byte) bool {
	for line := range bytes.Lines(text) {
		if bytes.IndexByte(line, '{') < 0 && !isHeader(line) {
			continue
		}
		statement := input.Statement(line)
		before, _, found := bytes.Cut(statement, []byte("{"))
		header := len(statement) > 0 && isHeader(line) // in a regex, # opens no comment
		if header || found && bytes.Count(before, []byte("(")) == bytes.Count(before, []byte(")")) {
			return true
		}
	}
	return false
}

// Read reads a log from a window on source.
func Read(ctx context.Context, source input.Source, window *input.Reader, options Options) (*Log, error) {
	return read(ctx, source, window, options, usualPiece)
}

// draft is an execution that is being read.
type draft struct {
	Log
	events  clock.Log
	clocks  clockParser
	skipped skips
	err     error // which counts only if this turns out to be the chosen execution
}

func (d *draft) add(r record, line int) error {
	entries, err := d.clocks.parse(r.clock)
	if err != nil {
		return err
	}
	d.texts.Add(bytes.TrimSpace(r.event))
	d.lines = append(input.Roomy(d.lines), int32(line))
	if d.texts.Bytes()+d.clocks.names.Bytes() > maxTextMiB<<20 {
		return fmt.Errorf("the events' texts and the hosts' names take more than the limit of %d MiB", maxTextMiB)
	}
	if d.clocks.names.Len() > maxHosts {
		return fmt.Errorf("the clocks name more than the limit of %d hosts, counting those at 0", maxHosts)
	}
	return d.events.Add(d.clocks.intern(bytes.TrimSpace(r.host)), entries)
}

// finish rebuilds the execution.
func (d *draft) finish(ctx context.Context, source input.Source) (*Log, error) {
	l := d.Log
	l.Skipped, l.FirstSkipped = d.skipped.count, d.skipped.first
	var err error
	if l.Execution, err = d.events.Execution(ctx); err != nil {
		return nil, l.explain(source, err)
	}
	for _, process := range l.Execution.Processes() {
		l.records = append(l.records, make([]int32, process.Events))
	}
	for i := range l.lines {
		e := d.events.Event(i)
		l.records[e.Process][e.Index-1] = int32(i)
	}
	return &l, nil
}

// explain adds to the error of an execution its line and, since an event that
// was not recognised makes other clocks impossible, the lines passed over.
func (l *Log) explain(source input.Source, err error) error {
	bad, ok := errors.AsType[*clock.EventError](err)
	if !ok {
		return source.Errorf(0, "%w", err)
	}
	if l.Skipped > 0 {
		err = fmt.Errorf("%w (lines passed over: %d, from line %d)", err, l.Skipped, l.FirstSkipped)
	}
	return source.Errorf(int(l.lines[bad.Record]), "%w", err)
}
