package shiviz

import (
	"cmp"

	"example.com/dsx/internal/input"
)

// section is the text before the first delimiter, or after one.
type section struct {
	marker
	hosts       map[string]*execution // where the events of each go
	whole       *execution            // where all go, if the section is an execution
	wanted      bool                  // some go to the wanted execution
	separate    bool                  // it does not continue the first execution
	continues   error                 // why it may, until it proves separate
	ignored     bool                  // the rest of it cannot matter
	firstRecord int                   // in the wanted execution
	others      []otherLine
	skipped     skips

	lastClockLine int
	prefixed      bool // words stand before its hosts
}

// otherLine is a line that has no clock, and may be an event's text.
type otherLine struct {
	record
	eventsAbove int32 // in its section
}

func (s *section) isUnwanted() bool { return !s.wanted && len(s.hosts) > 0 }

func (r *reader) startSection(next marker) error {
	s := &r.section
	// With timestamps on, GoVector writes one alone above its marker.
	if last := len(s.others) - 1; next.dated && last >= 0 && int(s.others[last].line) == next.line-1 && input.AllDigits(r.texts.At(s.others[last].text)) {
		s.others = s.others[:last]
	}
	err := r.endSection()
	r.section = section{marker: next, hosts: map[string]*execution{}, others: s.others[:0]}
	return err
}

// endSection gives the section's events their texts, and notes the lines that are passed over.
func (r *reader) endSection() error {
	if r.layout == byRegex {
		if err := r.events.flush(r.ctx); err != nil {
			return err
		}
	}
	s, skipped := &r.section, &r.outside
	r.executions.continued = cmp.Or(r.executions.continued, s.continues)
	if s.isUnwanted() {
		return nil
	}
	left := s.others
	if s.wanted {
		d := r.executions.chosen.draft
		events, layout := d.records[s.firstRecord:], r.layout
		if layout == "" {
			layout = detectLayout(events, s.others, &r.texts)
		}
		left, skipped = layout.attachTexts(events, s.others, &r.texts), &d.skipped
		d.Layout = string(layout)
		d.Sections++
	}
	for _, other := range left {
		s.skipped.count(int(other.line))
		s.skipped.lines = append(s.skipped.lines, other.record)
	}
	skipped.add(s.skipped)
	return nil
}
