// Package shiviz reads the vector-clock logs that ShiViz draws and GoVector writes.
package shiviz

import (
	"bytes"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/clock"
)

// The limits of reading, beside those of package clock.
const (
	maxExecutions = 100_000
	maxHosts      = 1_000_000
	maxLineMiB    = 16
	maxMatchMiB   = 1
	maxTextMiB    = 256
	maxTexts      = 12_000_000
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
	// Sections is how many parts of the file, such as one for each process, were joined to make it.
	Sections int
	// Skipped counts the lines that hold text but no part of an event; FirstSkipped is the first.
	Skipped, FirstSkipped int

	records []record  // in the order of the file
	places  [][]int32 // by process, then index: the event's place in records
	texts   *input.Texts
}

// record is where an event stands: the line of its clock, and the number of its text or noText.
type record struct{ line, text int32 }

const noText = -1

// Text returns what the log says of an event.
func (l *Log) Text(e clock.Event) string {
	if text := l.record(e).text; text != noText {
		return l.texts.At(text)
	}
	return ""
}

// Line returns the line of an event's clock.
func (l *Log) Line(e clock.Event) int { return int(l.record(e).line) }

func (l *Log) record(e clock.Event) record { return l.records[l.places[e.Process][e.Index-1]] }

// Detect reports whether the start of a file is meant as a log: it has a header or, outside
// comments and brackets, the brace that opens a clock.
func Detect(text []byte) bool {
	for line := range bytes.Lines(text) {
		if isHeader(line) {
			return true
		}
		if bytes.IndexByte(line, '{') < 0 {
			continue
		}
		before, _, found := bytes.Cut(input.Statement(line), []byte("{"))
		if found && bytes.Count(before, []byte("(")) == bytes.Count(before, []byte(")")) {
			return true
		}
	}
	return false
}
