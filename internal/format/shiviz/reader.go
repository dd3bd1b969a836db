package shiviz

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/internal/input"
)

// usualPiece is how much of a log is held at a time. What lies in the last quarter
// of that may have been cut short, and is read again with the next piece.
const usualPiece = 4 << 20

// reader goes through a log piece by piece, and keeps only the wanted execution.
type reader struct {
	format
	ctx    context.Context
	source input.Source
	window *input.Reader
	wanted string

	lines   lineCounter // of the piece in hand
	section section
	names   []string // of the executions so far
	chosen  *draft
	outside skips // the lines of sections that have no event
}

// section is the text before the first delimiter, or after one. It is an execution if it has an event.
type section struct {
	name      string
	line      int
	layout    *layout
	begun     bool // some of it has been passed
	hasEvents bool
	draft     *draft // nil unless it may be the wanted one
}

func read(ctx context.Context, source input.Source, window *input.Reader, options Options, piece int) (*Log, error) {
	head, err := window.Peek(piece)
	if err != nil {
		return nil, err
	}
	r := &reader{ctx: ctx, source: source, window: window, wanted: strings.TrimSpace(options.Execution)}
	if r.format, err = readFormat(ctx, source, head, options); err != nil {
		return nil, err
	}
	window.Consume(len(head) - len(r.body))
	r.section = section{line: window.Line(), layout: r.events}
	if err := r.readPieces(piece); err != nil {
		return nil, err
	}
	switch {
	case len(r.names) == 0 && r.events != nil:
		return nil, source.Errorf(0, "no event matches the regex")
	case len(r.names) == 0:
		return nil, source.Errorf(0, `no event has a line such as 'A {"A":1}'; describe other layouts with --regex`)
	}
	chosen, err := choose(r.names, r.wanted)
	if err != nil {
		return nil, source.Errorf(0, "%w", err)
	} else if r.chosen.err != nil {
		return nil, r.chosen.err
	}
	r.chosen.Executions, r.chosen.Chosen = r.names, chosen
	r.chosen.skipped.add(r.outside)
	return r.chosen.finish(ctx, source)
}

// readPieces leaves the last byte that it has read at the start of the next piece, for ^ and \b to see.
func (r *reader) readPieces(piece int) error {
	window := r.window
	for size, from := piece, 0; ; {
		text, err := window.Peek(size)
		if err != nil {
			return err
		}
		sure := len(text)
		if len(text) > size {
			text, sure = text[:size], size-piece/4
		}
		r.lines = lineCounter{text: text, line: window.Line()}
		done, err := r.readPiece(text, from, sure)
		switch err = cmp.Or(r.ctx.Err(), err); {
		case err != nil:
			return err
		case sure == len(text):
			window.Consume(len(text))
			return nil
		case done > from:
			window.Consume(done - 1)
			size, from = piece, 1
		case size >= maxPieceMiB<<20:
			return r.source.Errorf(window.Line(), "%s the limit of %d MiB", r.whyNoProgress(), maxPieceMiB)
		default:
			size = min(8*size, maxPieceMiB<<20)
		}
	}
}

func (r *reader) whyNoProgress() string {
	if r.section.layout == nil {
		return "give --regex, since only its end would show the layout of this log, and it is longer than"
	}
	return "from here on no event ends within"
}

// readPiece reads what ends by sure, and returns how far that is.
func (r *reader) readPiece(text []byte, from, sure int) (done int, err error) {
	done = from
	if r.delimiters != nil {
		for d := range r.delimiters(text, from) {
			if d.end > sure {
				sure = min(sure, d.start)
				break
			}
			if from > 0 && d.end == from { // an empty one, which ended the last piece
				continue
			}
			if _, err := r.readSection(text[:d.start], done, d.start); err != nil {
				return 0, err
			}
			r.section, done = section{name: string(bytes.TrimSpace(d.name)), line: r.lines.at(d.end), layout: r.events}, d.end
		}
	}
	if sure < len(text) && done > from { // a new section gets a whole piece to show its layout
		return done, nil
	}
	return r.readSection(text, done, sure)
}

// readSection reads on in the present section, which ends with text if that is sure to its end.
func (r *reader) readSection(text []byte, from, sure int) (done int, err error) {
	s, ends, base := &r.section, sure == len(text), 0
	if !s.begun { // as in ShiViz, a section is a text of its own
		text, base, from, sure = text[from:], from, 0, sure-from
	}
	if s.layout == nil {
		if s.layout = detectLayout(text, ends); s.layout == nil {
			return base, nil
		}
	}
	done = from
	for event := range s.layout.records(text, from) {
		if event.end > sure {
			break
		}
		if r.window.Found(); !s.hasEvents {
			if err := r.beginExecution(); err != nil {
				return 0, err
			}
		}
		if s.begun = true; s.draft == nil {
			return base + max(event.end, bytes.LastIndexByte(text[:sure], '\n')), nil
		}
		s.draft.skipped.between(text, done, event.start, base, &r.lines)
		if done = event.end; !r.keep(event, r.lines.at(base+event.clockAt)) && (r.wanted == "" || r.wanted == r.names[len(r.names)-1]) {
			return 0, r.chosen.err
		}
	}
	switch {
	case ends && s.draft != nil:
		s.draft.skipped.between(text, done, len(text), base, &r.lines)
	case ends && !s.hasEvents:
		r.outside.between(text, 0, len(text), base, &r.lines)
	}
	return base + done, nil
}

// beginExecution counts the present section as an execution, and starts to keep it if it may be the
// wanted one. A number can be outdone by a later execution that has it as its name.
func (r *reader) beginExecution() error {
	s, number := &r.section, len(r.names)+1
	if number > maxExecutions {
		return r.source.Errorf(s.line, "more executions than the limit of %d", maxExecutions)
	}
	name := cmp.Or(s.name, strconv.Itoa(number))
	wantedNumber, _ := strconv.Atoi(cmp.Or(r.wanted, "1"))
	if (name == r.wanted || number == wantedNumber) && !slices.Contains(r.names, r.wanted) {
		s.draft = &draft{Log: Log{Layout: s.layout.name}}
		r.chosen = s.draft
	}
	s.hasEvents, r.names = true, append(r.names, name)
	return nil
}

// keep adds an event to the present section's draft, or else gives that up.
func (r *reader) keep(event record, line int) bool {
	if err := r.section.draft.add(event, line); err != nil {
		r.section.draft.err, r.section.draft = r.source.Errorf(line, "%w", err), nil
	}
	return r.section.draft != nil
}

// skips counts the lines that hold text but no part of an event.
type skips struct{ count, first int }

func (s *skips) add(other skips) {
	if other.count > 0 && (s.count == 0 || other.first < s.first) {
		s.first = other.first
	}
	s.count += other.count
}

// between counts those that lie wholly between two offsets of text, which starts at base in the piece.
func (s *skips) between(text []byte, from, to, base int, lines *lineCounter) {
	gap := text[from:to]
	if from > 0 && text[from-1] != '\n' {
		_, gap, _ = bytes.Cut(gap, newline)
	}
	from = to - len(gap)
	if to < len(text) {
		gap = gap[:bytes.LastIndexByte(gap, '\n')+1]
	}
	for l := range linesOf(gap, 0) {
		s.add(skips{count: 1, first: lines.at(base + from + l.start)})
	}
}

var newline = []byte{'\n'}

// lineCounter turns offsets that never decrease into line numbers.
type lineCounter struct {
	text         []byte
	offset, line int
}

func (c *lineCounter) at(offset int) int {
	c.line += bytes.Count(c.text[c.offset:offset], newline)
	c.offset = offset
	return c.line
}
