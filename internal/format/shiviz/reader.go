package shiviz

import (
	"bytes"
	"context"
	"strings"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/clock"
)

// reader goes through a log once, and keeps only the wanted execution. A line passes through
// divide, which finds where sections start, and then findEvents.
type reader struct {
	ctx     context.Context
	file    *input.Reader
	options Options

	header           header
	layout           layout  // empty if each section must show its own
	events           *search // used if the layout is byRegex
	delimiters       *search // nil for the usual markers
	dividesAtMarkers bool
	sawBrace         bool // so an event may have come

	clocks     clockParser
	texts      input.Texts
	section    section
	executions executions
	outside    skips // the lines of sections that have no event
}

// Read reads one execution of a log.
func Read(ctx context.Context, file *input.Reader, options Options) (*Log, error) {
	r := &reader{ctx: ctx, file: file, options: options, section: section{hosts: map[string]*execution{}}}
	r.executions = executions{source: file.Source, wanted: strings.TrimSpace(options.Execution),
		series: map[string]*series{}, firstHosts: map[string]bool{}}
	if err := r.useOptions(); err != nil {
		return nil, err
	}
	for line, err := range file.Lines(maxLineMiB) {
		if err == nil {
			err = r.divide(line)
		}
		if err != nil {
			return nil, err
		}
	}
	if r.delimiters != nil {
		if err := r.delimiters.flush(ctx); err != nil {
			return nil, err
		}
	}
	if err := r.endSection(); err != nil {
		return nil, err
	}
	return r.finish()
}

func (r *reader) divide(line input.Line) error {
	line.Bytes = bytes.TrimPrefix(line.Bytes, []byte("\ufeff")) // cat keeps each file's byte-order mark
	if taken, err := r.takeHeader(&line); err != nil {
		return err
	} else if taken {
		line.Bytes = nil
	}
	isEarly := !r.sawBrace
	r.sawBrace = r.sawBrace || bytes.IndexByte(input.Statement(line.Bytes), '{') >= 0
	if r.delimiters != nil {
		return r.delimiters.add(r.ctx, line)
	}
	// In a log that does not start with a marker, only GoVector's are more than an event's text.
	if name, ok := cutMarker(line.Bytes); ok {
		r.dividesAtMarkers = r.dividesAtMarkers || isEarly
		if m := newMarker(string(name), line.Number); r.dividesAtMarkers || m.dated {
			return r.startSection(m)
		}
	}
	return r.findEvents(line)
}

func (r *reader) findEvents(line input.Line) error {
	switch {
	case r.section.ignored:
		if bytes.IndexByte(line.Bytes, '{') >= 0 {
			r.file.Found()
		}
		return nil
	case r.layout == byRegex:
		return r.events.add(r.ctx, line)
	}
	return r.scan(line)
}

func (r *reader) addMatch() error {
	vector := r.events.group("clock")
	entries, err := r.clocks.parse(vector.Bytes)
	if err != nil && r.section.isUnwanted() {
		return nil
	} else if err != nil {
		return r.file.Errorf(vector.Number, "%w", err)
	}
	err = r.addEvent(vector.Number, r.events.group("host").Bytes, entries, r.events.group("event").Bytes)
	if r.section.ignored {
		r.events.discard()
	}
	return err
}

func (r *reader) addEvent(line int, host []byte, entries []clock.Entry, text []byte) error {
	r.file.Found()
	s, name := &r.section, r.clocks.intern(host)
	x, err := r.executions.place(s, line, name, entries)
	if err != nil {
		return err
	}
	if d := x.draft; d != nil {
		if !s.wanted {
			s.wanted, s.firstRecord = true, len(d.records)
		}
		d.records = input.Append(d.records, r.keep(line, text))
		if err := d.events.Add(name, entries); err != nil {
			return r.file.Errorf(line, "%w", err)
		}
	}
	return r.checkSize(line)
}

func (r *reader) addOther(line int, text []byte) error {
	s := &r.section
	if s.isUnwanted() {
		return nil
	}
	other := otherLine{record: r.keep(line, text)}
	if s.wanted {
		other.eventsAbove = int32(len(r.executions.chosen.draft.records) - s.firstRecord)
	}
	s.others = input.Append(s.others, other)
	return r.checkSize(line)
}

// addUnmatched keeps only what could hold a clock, so that a regex can pick events from a log of any size.
func (r *reader) addUnmatched(line input.Line, whole bool) error {
	text := bytes.TrimSpace(line.Bytes)
	if len(text) == 0 || r.section.isUnwanted() {
		return nil
	}
	switch s := &r.section.skipped; {
	case whole:
		if s.count(line.Number); bytes.ContainsAny(text, "{}") || bytes.Contains(text, []byte(`":`)) {
			s.lines = input.Append(s.lines, r.keep(line.Number, text))
		}
	case bytes.IndexByte(text, '{') > 0:
		s.parts = input.Append(s.parts, r.keep(line.Number, text))
	}
	return r.checkSize(line.Number)
}

func (r *reader) keep(line int, text []byte) record {
	if len(text) == 0 {
		return record{int32(line), noText}
	}
	r.texts.Add(text)
	return record{int32(line), int32(r.texts.Len() - 1)}
}

func (r *reader) checkSize(line int) error {
	switch {
	case r.texts.Bytes()+r.clocks.names.Bytes() > maxTextMiB<<20 || r.texts.Len() > maxTexts:
		return r.file.Errorf(line, "the lines of text and the hosts' names are past the limit of %d MiB or %d lines", maxTextMiB, maxTexts)
	case max(r.clocks.names.Len(), r.executions.sectionHosts) > maxHosts:
		return r.file.Errorf(line, "the clocks name more than the limit of %d hosts, counting those at 0 and those of each section anew", maxHosts)
	}
	return nil
}
