package input

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"slices"
)

// Window slides over a file, for formats whose records may span lines or share
// one. Its text has LF line ends, and its memory depends only on how far it looks ahead.
type Window struct {
	source  Source
	file    textFile
	buffer  []byte
	start   int // of the text not yet consumed
	line    int
	passed  int64 // the length of all that has been consumed
	ended   bool
	afterCR bool // an LF that comes next is the second half of a line end

	// found says that what is consumed next holds a record. The last that did ended at these marks.
	found       bool
	foundPassed int64
	foundLine   int
}

const (
	// windowChunk is how much is read at a time.
	windowChunk = 64 << 10
	// mostAhead bounds what Peek reads beyond what it is asked for.
	mostAhead = 4 << 20
)

// The limits that end a stream of junk, which would otherwise be passed over for ever.
const (
	// MaxTitles is how many lines of text may stand above the first that shows a file's format.
	MaxTitles    = 10_000
	maxIdleMiB   = 256
	maxIdleLines = 10_000_000
	maxLines     = 1_000_000_000 // readers keep line numbers in 32 bits
)

// Window opens s. The caller closes the result.
func (s Source) Window(ctx context.Context) (*Window, error) {
	file, err := s.openText(ctx)
	if err != nil {
		return nil, err
	}
	return &Window{source: s, file: file, line: 1, foundLine: 1}, nil
}

// Close closes the file.
func (w *Window) Close() error { return w.file.Close() }

// Line is the number of the line on which the unconsumed text starts.
func (w *Window) Line() int { return w.line }

// Found notes that the text to be consumed next holds a record. Peek fails once too much has gone by without one.
func (w *Window) Found() { w.found = true }

func (w *Window) checkProgress() error {
	switch {
	case w.passed-w.foundPassed > maxIdleMiB<<20 || w.line-w.foundLine > maxIdleLines:
		return w.source.Errorf(w.foundLine, "from here on no event or operation comes within the limit of %d MiB or %d lines", maxIdleMiB, maxIdleLines)
	case w.line > maxLines:
		return w.source.Errorf(0, "the file has more than the limit of %d lines", maxLines)
	}
	return nil
}

// Peek returns the unconsumed text: more than size bytes, unless the file ends
// sooner. The text is valid until the next Peek.
func (w *Window) Peek(size int) ([]byte, error) {
	if len(w.buffer)-w.start <= size && !w.ended {
		if err := w.checkProgress(); err != nil {
			return nil, err
		}
		// Reading well past size spreads the cost of moving the rest to the front.
		if err := w.fill(size + min(max(size/2, 4*windowChunk), mostAhead)); err != nil {
			return nil, err
		}
	}
	return w.buffer[w.start:], nil
}

// Consume moves past the first n bytes that Peek returned.
func (w *Window) Consume(n int) {
	w.line += bytes.Count(w.buffer[w.start:w.start+n], []byte{'\n'})
	w.start += n
	w.passed += int64(n)
	if w.found {
		w.found, w.foundPassed, w.foundLine = false, w.passed, w.line
	}
	if w.ended && w.start == len(w.buffer) { // what is made of the file can have the memory
		w.buffer, w.start = nil, 0
	}
}

// Lines yields the rest of the file line by line, without line ends, and consumes each
// afterwards. Unlike [Source.Lines] it takes lines of up to limitMiB. An error ends the sequence.
func (w *Window) Lines(limitMiB int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for searched := 0; ; {
			text, err := w.Peek(min(3*searched, limitMiB<<20))
			length := bytes.IndexByte(text[min(searched, len(text)):], '\n')
			if length < 0 {
				length = len(text)
			} else {
				length += searched
			}
			switch {
			case err != nil:
				yield(nil, err)
				return
			case length > limitMiB<<20:
				yield(nil, w.source.Errorf(w.line, "the line is longer than the limit of %d MiB", limitMiB))
				return
			case length == len(text) && !w.ended:
				searched = length
			case len(text) == 0 || !yield(text[:length], nil):
				return
			default:
				w.Consume(min(length+1, len(text)))
				searched = 0
			}
		}
	}
}

// Room guesses how many things the whole file holds, if count of them have been consumed,
// so that a list of them need hardly ever be copied. It is always well above count.
func (w *Window) Room(count int) int {
	const mostFactor = 16
	if w.passed == 0 || w.passed >= w.file.size {
		return 2*count + 16
	}
	factor := min(float64(w.file.size)/float64(w.passed), mostFactor)
	return int(factor*float64(count)) + count/4 + 16
}

func (w *Window) fill(size int) error {
	w.buffer, w.start = w.buffer[:copy(w.buffer, w.buffer[w.start:])], 0
	w.buffer = slices.Grow(w.buffer, max(0, int(min(w.file.size, int64(size)))+bytes.MinRead-len(w.buffer)))
	for len(w.buffer) < size && !w.ended {
		held := len(w.buffer)
		if held == cap(w.buffer) {
			w.buffer = Resized(w.buffer, min(4*held, size)+bytes.MinRead)
		}
		room := w.buffer[held:min(held+windowChunk, cap(w.buffer))]
		n, err := w.file.Read(room)
		if w.ended = errors.Is(err, io.EOF); err != nil && !w.ended {
			return w.source.fileError(err)
		}
		if n == 0 {
			continue
		}
		fresh := room[:n]
		if w.afterCR {
			fresh = bytes.TrimPrefix(fresh, []byte{'\n'})
		}
		w.afterCR = room[n-1] == '\r'
		w.buffer = append(w.buffer, toLF(fresh)...)
		if at := bytes.IndexByte(w.buffer[held:], 0); at >= 0 {
			return w.source.Errorf(w.line+bytes.Count(w.buffer[:held+at], []byte{'\n'}), nulMessage)
		}
	}
	return nil
}
