package history

import (
	"bytes"
	"errors"
	"fmt"

	"example.com/dsx/internal/input"
)

// This file reads entries from EDN and JSON: maps that follow one another, bare or in a collection.

// field is a part of an entry that the check uses.
type field int

const (
	processField field = iota
	typeField
	fField
	keyField
	valueField
	otherField
)

var fieldNames = [otherField]string{"process", "type", "f", "key", "value"}

// entry is an invocation or a completion. Each field is as the file spells it, or nil if it is missing.
type entry [otherField][]byte

func fieldNamed(name []byte) field {
	switch string(name) {
	case "process":
		return processField
	case "type":
		return typeField
	case "f":
		return fField
	case "key":
		return keyField
	case "value":
		return valueField
	case "time", "index":
		return otherField
	}
	for f, known := range fieldNames {
		if len(name) == len(known) && bytes.EqualFold(name, []byte(known)) {
			return field(f)
		}
	}
	return otherField
}

// entry reads a map, which may have a tag.
func (s *scanner) entry(e *entry) {
	*e = entry{}
	if s.next(0) == '#' && !s.json {
		s.token()
	}
	if s.next(0) != '{' {
		s.expected("an entry such as " + s.spelling("{:process 0, :type :invoke, :f :read}", `{"process": 0, "type": "invoke", "f": "read"}`))
		return
	}
	s.at++
	for count := 0; s.more('}', count, 0); count += 2 {
		name := s.fieldName()
		if !s.more('}', count+1, 0) {
			s.at--
			s.expected("the value of " + input.Quote(name))
			return
		}
		start := s.at
		s.skip(1)
		if f := fieldNamed(name); f != otherField {
			if e[f] != nil {
				s.at = start
				s.fail(fmt.Errorf("the entry has %q twice", fieldNames[f]))
			}
			e[f] = s.text[start:s.at]
		}
	}
}

func (s *scanner) fieldName() []byte {
	switch b := s.text[s.at]; {
	case b == '"':
		return s.quoted()
	case b == ':' && !s.json:
		return s.token()[1:]
	}
	s.expected(s.spelling(`a keyword or "}"`, `a name in double quotes or "}"`))
	return nil
}

// readEntries reads a file of EDN or JSON.
func (r *recorder) readEntries() error {
	const usualEntry = 16 << 10
	var e entry
	var closer byte // of the collection that is open, if one is
	openedOn := 0
	for size := usualEntry; ; {
		text, err := r.window.Peek(size)
		if err != nil {
			return err
		}
		if len(text) == 0 {
			break
		}
		s, line := scanner{text: text[:min(len(text), maxEntry)], json: r.json}, r.window.Line()
		isEntry := s.item(&e, &closer)
		// What the end of the text cut off is read again with more of the file.
		if mayGoOn := len(text) > size && len(text) < maxEntry; mayGoOn && s.at == len(text) {
			size = min(2*len(text), maxEntry)
			continue
		}
		if s.err != nil {
			return r.syntaxError(&s, line)
		}
		if isEntry {
			if err := r.record(&e, line); err != nil {
				return err
			}
		} else if closer != 0 && closer == closerOf(text[0]) {
			openedOn = line
		}
		r.window.Consume(s.at)
		size = usualEntry
	}
	if closer != 0 {
		return r.source.Errorf(openedOn, "the collection that opens here has no closing %q; the file may be cut short", string(closer))
	}
	return nil
}

// item reads what starts the text: an entry, or something that may stand between entries.
func (s *scanner) item(e *entry, closer *byte) (isEntry bool) {
	switch b := s.text[0]; {
	case classes[b]&space != 0, b == ',':
		s.at = 1
	case bytes.HasPrefix(s.text, []byte("\u00a0")):
		s.at = 2
	case b != '{' && isComment(s.text):
		s.at = len(firstLine(s.text))
	case *closer == 0 && (b == '[' || b == '('):
		*closer, s.at = closerOf(b), 1
	case b == *closer:
		*closer, s.at = 0, 1
	case b == '#' && s.follows('_'):
		s.at = 2
		s.skip(0)
	default:
		s.entry(e)
		return true
	}
	return false
}

// syntaxError places the error of a scanner whose text starts on line.
func (r *recorder) syntaxError(s *scanner, line int) error {
	cutShort, below := errors.Is(s.err, errCutShort), bytes.Count(s.text[:s.errorAt], []byte{'\n'})
	switch {
	case cutShort && len(s.text) == maxEntry:
		return r.source.Errorf(line, "the entry is not closed within the limit of %d MiB", maxEntryMiB)
	case cutShort, below == 0:
		return r.source.Errorf(line, "%w", s.err)
	}
	return r.source.Errorf(line, "the entry that starts here goes wrong on line %d: %w", line+below, s.err)
}
