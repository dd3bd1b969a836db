package input

import (
	"bytes"
	"context"
	"iter"
)

// MaxLineMiB is the longest line of most formats.
const MaxLineMiB = 1

// Line is one line of a file, without its line end.
type Line struct {
	Number int    // from 1
	Bytes  []byte // valid only until the next line is read
}

// Lines yields the rest of the file line by line, empty lines too, and consumes each afterwards:
// a caller that stops leaves the last line unconsumed. An error names the file and ends the sequence.
func (r *Reader) Lines(limitMiB int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for searched := 0; ; {
			text := r.buffer[r.start:]
			length := bytes.IndexByte(text[searched:], '\n') + searched
			whole := length >= searched
			if !whole {
				length = len(text)
			}
			var err error
			switch {
			case length > limitMiB<<20:
				err = r.Errorf(r.line, "the line is longer than the limit of %d MiB", limitMiB)
			case !whole && !r.ended:
				searched = length
				_, err = r.Peek(min(3*searched, limitMiB<<20))
			case len(text) == 0 || !yield(Line{Number: r.line, Bytes: text[:length]}, nil):
				return
			default:
				r.advance(min(length+1, len(text)), 1)
				searched = 0
			}
			if err != nil {
				yield(Line{}, err)
				return
			}
		}
	}
}

// Statements yields the lines of a format that people type. It trims white space, drops a comment
// (from a # or // that starts the line or follows a space), and skips the lines that this leaves empty.
func (s Source) Statements(ctx context.Context) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		file, err := s.Open(ctx, 0)
		if err != nil {
			yield(Line{}, err)
			return
		}
		defer file.Close()
		for line, err := range file.Lines(MaxLineMiB) {
			if line.Bytes = Statement(line.Bytes); err == nil && len(line.Bytes) == 0 {
				continue
			}
			if file.Found(); !yield(line, err) {
				return
			}
		}
	}
}

// Statement returns a line without its comment and its outer white space.
func Statement(line []byte) []byte {
	line = bytes.TrimSpace(line)
	for i := range line {
		if !OpensComment(line[i:]) {
			continue
		}
		if before := bytes.TrimSpace(line[:i]); i == 0 || len(before) < i {
			return before
		}
	}
	return line
}
