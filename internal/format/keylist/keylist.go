// Package keylist reads a list of keys, one to a line, or one column of a table.
package keylist

import (
	"bytes"
	"context"
	"iter"
	"math"
	"strings"

	"example.com/dsx/internal/input"
)

// WholeLine is the Column.Name which says that each line is a key, whatever the file looks like.
const WholeLine = "whole-line"

// Column says where a file has its keys. The zero Column takes whole lines, and refuses a file that looks like a table.
type Column struct {
	// Name is a heading, a number from 1, or WholeLine.
	Name      string
	Separator input.Separator
}

// Counts says what a list held.
type Counts struct {
	Keys int64
	// EmptyLines are counted in a list, and EmptyCells, the rows without a key, in a table.
	EmptyLines, EmptyCells int64
	// Padded counts the keys that start or end with a space or a tab. That is
	// part of the key, though often not by intent.
	Padded int64
	// Reading is a sentence that says which column was read. It is empty if no Column was given.
	Reading string
}

// list is an open file of keys.
type list struct {
	*input.Reader
	counts *Counts
	yield  func([]byte, error) bool
}

// Keys yields each key, in one pass and in constant memory, and keeps counts up to date.
// A key is the exact bytes of its line or cell, valid until the next: any character may
// be part of a key, so there are no comments and only empty lines are skipped.
func Keys(ctx context.Context, source input.Source, column Column, counts *Counts) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		file, err := source.Open(ctx, 0)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		file.MaxLines = math.MaxInt
		if err := (list{file, counts, yield}).read(column); err != nil {
			yield(nil, err)
		} else if counts.Keys == 0 {
			yield(nil, source.Errorf(0, "no keys (expected one key per line)"))
		}
	}
}

func (l list) read(column Column) error {
	if strings.EqualFold(column.Name, WholeLine) {
		l.counts.Reading = "Each whole line of " + l.Name + " is a key."
		return l.readLines(false)
	}
	head := headOf(l.Reader)
	if err := l.checkForm(head); err != nil {
		return err
	}
	switch {
	case column.Name == "":
		if line, sign := head.signOfTable(); sign != "" {
			return l.notAList(line.Line, line.Text, sign)
		}
		return l.readLines(head.count(hasUnquotedMark) == 0)
	case column.Separator == 0 && head.most(countedKey.MatchString):
		return l.readCounted(column.Name)
	}
	return l.readColumn(column)
}

func (l list) notAList(number int, line, sign string) error {
	return l.Errorf(number, "%s %s, so this may be a table: pick the keys with --column NAME or --column N, or give --column %s if each line is one key",
		input.Quote(line), sign, WholeLine)
}

// readLines takes each line as a key. If the head had no comma or quote,
// a later line that is quoted as CSV would quote it shows a table of one column.
func (l list) readLines(refuseQuoted bool) error {
	for line, err := range l.Lines(input.MaxLineMiB) {
		if err != nil {
			return err
		}
		if key := line.Bytes; refuseQuoted && len(key) > 0 && key[0] == '"' && needsItsQuotes(string(key)) {
			return l.notAList(line.Number, string(key), "is quoted like a cell")
		}
		if !l.emit(line.Bytes) {
			break
		}
	}
	return nil
}

// readCounted reads the output of uniq -c, whose second column is all that follows the count and one space.
func (l list) readCounted(name string) error {
	if name != "2" {
		return l.Errorf(0, "the lines start with a count, as from uniq -c, so the keys are --column 2, not %s", input.Quote(name))
	}
	l.counts.Reading = "The keys of " + l.Name + " are column 2, the text after each count. A line counts once, whatever its count."
	for line, err := range l.Lines(input.MaxLineMiB) {
		if err != nil {
			return err
		}
		count, key, spaced := bytes.Cut(bytes.TrimLeft(line.Bytes, " "), []byte{' '})
		if len(line.Bytes) > 0 && (!spaced || !input.AllDigits(count)) {
			return l.Errorf(line.Number, "%s does not start with a count, as the other lines do", input.Quote(line.Bytes))
		}
		if !l.emit(key) {
			break
		}
	}
	return nil
}

// emit counts a key and, unless it is empty, yields it. It reports whether to go on.
func (l list) emit(key []byte) bool {
	if len(key) == 0 {
		l.counts.EmptyLines++
		return true
	}
	if isBlank(key[0]) || isBlank(key[len(key)-1]) {
		l.counts.Padded++
	}
	l.Found()
	l.counts.Keys++
	return l.yield(key, nil)
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }
