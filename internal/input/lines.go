package input

import (
	"bytes"
	"context"
	"io"
	"iter"
)

// MaxLineBytes is the longest line that Lines accepts.
const MaxLineBytes = 1 << 20

const nulMessage = "holds a NUL byte, so it is not text that dsx reads (save it as UTF-8)"

// Line is one line of a file, without its line end.
type Line struct {
	Number int    // from 1
	Bytes  []byte // valid only until the next line is read
}

// Lines yields every line, empty ones too, in constant memory. A line ends at
// LF, CRLF or CR. An error names the file and ends the sequence.
func (s Source) Lines(ctx context.Context) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		stream, err := s.Stream(ctx, 0)
		if err != nil {
			yield(Line{}, err)
			return
		}
		defer stream.Close()
		stream.Lines()(yield)
	}
}

// Statements is Lines for the formats that people type. It trims white space,
// drops a comment (from a # or // that starts the line or follows a space), and
// skips the lines that this leaves empty.
func (s Source) Statements(ctx context.Context) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for line, err := range s.Lines(ctx) {
			line.Bytes = Statement(line.Bytes)
			if (err != nil || len(line.Bytes) > 0) && !yield(line, err) {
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

// ReadAll returns the whole text with LF line ends, for the formats whose
// records span lines. It refuses a file of more than limitMiB.
func (s Source) ReadAll(ctx context.Context, limitMiB int) ([]byte, error) {
	file, err := s.openText(ctx)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	limit := int64(limitMiB) << 20
	var text []byte
	switch limited := io.LimitReader(file, limit+1); {
	case file.size == 0: // a pipe; a Buffer's doubling would take up to four times its size
		text, err = io.ReadAll(limited)
	case file.size <= limit:
		buffer := bytes.NewBuffer(make([]byte, 0, file.size+bytes.MinRead))
		_, err = buffer.ReadFrom(limited)
		text = buffer.Bytes()
	}
	if err != nil {
		return nil, s.fileError(err)
	}
	if max(file.size, int64(len(text))) > limit {
		return nil, s.tooLarge(limitMiB)
	}
	lines := toLF(text)
	if before, _, hasNUL := bytes.Cut(lines, []byte{0}); hasNUL {
		return nil, s.Errorf(1+bytes.Count(before, []byte{'\n'}), nulMessage)
	}
	return lines, nil
}

func (s Source) tooLarge(limitMiB int) error {
	return s.Errorf(0, "the file is larger than the limit of %d MiB", limitMiB)
}

// toLF turns each CRLF and CR into LF, in place.
func toLF(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	out := text[:0]
	for {
		line, rest, found := bytes.Cut(text, []byte{'\r'})
		out = append(out, line...)
		if !found {
			return out
		}
		out = append(out, '\n')
		text = bytes.TrimPrefix(rest, []byte{'\n'})
	}
}
