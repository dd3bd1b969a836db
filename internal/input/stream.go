package input

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
)

// Stream is an open file that is read once, line by line, in constant memory.
// Its start can be looked at first, to tell its format.
type Stream struct {
	Source
	file     textFile
	scanner  *bufio.Scanner
	limitMiB int
	// What has been read from the file.
	bytes int64
	lines int
	ahead []byte // read by Head, and not yet passed on
	err   error  // what follows that: io.EOF at the end of the file
}

// Stream opens s, and refuses a file of more than limitMiB unless that is 0. The caller closes the result.
func (s Source) Stream(ctx context.Context, limitMiB int) (*Stream, error) {
	file, err := s.openText(ctx)
	if err != nil {
		return nil, err
	}
	scanner := bufio.NewScanner(file)
	scanner.Buffer(make([]byte, 16<<10), MaxLineBytes+len("\r\n"))
	scanner.Split(wholeLines())
	t := &Stream{Source: s, file: file, scanner: scanner, limitMiB: limitMiB}
	t.checkSize(file.size)
	return t, nil
}

// Close closes the file.
func (t *Stream) Close() error { return t.file.Close() }

// Size is the file's length in bytes, or 0 if only reading it would tell.
func (t *Stream) Size() int64 { return t.file.size }

// Head returns the first lines, with LF line ends: at least size bytes, unless
// the file ends or fails sooner. They are read again by whatever comes next.
func (t *Stream) Head(size int) []byte {
	for len(t.ahead) < size && t.err == nil {
		t.ahead = append(t.ahead, t.scan()...)
	}
	return t.ahead
}

// Lines yields every line, empty ones too. An error names the file and ends the sequence.
func (t *Stream) Lines() iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for number := 0; ; {
			lines, err := t.next()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(Line{}, err)
				}
				return
			}
			for line := range bytes.Lines(lines) {
				if last := len(line) - 1; line[last] == '\n' {
					line = line[:last]
				}
				if number++; !yield(Line{Number: number, Bytes: line}, nil) {
					return
				}
			}
		}
	}
}

// next returns some whole lines, with LF line ends, which are valid until it is called again.
func (t *Stream) next() (lines []byte, err error) {
	for lines, t.ahead = t.ahead, nil; len(lines) == 0; lines = t.scan() {
		if t.err != nil {
			return nil, t.err
		}
	}
	return lines, nil
}

// scan reads as many whole lines as have arrived, up to any error, which it leaves in t.err.
func (t *Stream) scan() []byte {
	more := t.scanner.Scan()
	// The scanner's buffer has room for a CRLF too, so a line can be just too long without its noticing.
	switch text, err := t.scanner.Bytes(), t.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong), len(text) > MaxLineBytes && !bytes.ContainsAny(text[:MaxLineBytes+1], "\r\n"):
		t.err = t.Errorf(t.lines+1, "the line is longer than the limit of %d MiB", MaxLineBytes>>20)
		return nil
	case err != nil:
		t.err = t.fileError(err)
		return nil
	case !more:
		t.err = io.EOF
		return nil
	}
	t.bytes += int64(len(t.scanner.Bytes()))
	t.checkSize(t.bytes)
	lines, _, hasNUL := bytes.Cut(toLF(t.scanner.Bytes()), []byte{0})
	if t.lines += bytes.Count(lines, []byte{'\n'}); hasNUL {
		t.err = t.Errorf(t.lines+1, nulMessage)
		return lines[:bytes.LastIndexByte(lines, '\n')+1]
	}
	return lines
}

func (t *Stream) checkSize(size int64) {
	if t.limitMiB > 0 && size > int64(t.limitMiB)<<20 {
		t.err = t.tooLarge(t.limitMiB)
	}
}

// wholeLines returns a bufio.SplitFunc that takes all the complete lines in
// data at once, so that the work per line stays small.
func wholeLines() bufio.SplitFunc {
	searched := 0 // in vain; a long line arrives in many pieces
	return func(data []byte, atEOF bool) (advance int, token []byte, err error) {
		end := len(data)
		if !atEOF {
			// A final CR may be half of a CRLF, so it waits for the next byte.
			known := bytes.TrimSuffix(data, []byte{'\r'})
			last := bytes.LastIndexAny(known[searched:], "\r\n")
			if last < 0 {
				searched = len(known)
				return 0, nil, nil
			}
			end = searched + last + 1
		}
		if searched = 0; end == 0 {
			return 0, nil, nil
		}
		return end, data[:end], nil
	}
}
