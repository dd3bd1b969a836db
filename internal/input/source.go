// Package input opens files, and reads lines, numbers, durations and columns
// as people write them.
package input

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/dsx/internal/progress"
)

// Source is a file to read, not yet open. The zero Source is no file.
type Source struct {
	// Name is what messages call the file.
	Name string
	open func() (io.ReadCloser, error)
}

// Path is the file at path, or stdin if path is "-". Standard input can be read only once.
func Path(path string, stdin io.Reader) Source {
	if path == "-" {
		return Source{Name: "stdin", open: func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil }}
	}
	return Source{Name: path, open: func() (io.ReadCloser, error) { return os.Open(path) }}
}

// String is a file that holds text.
func String(name, text string) Source {
	return Source{Name: name, open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }}
}

// Given reports whether s names a file.
func (s Source) Given() bool { return s.open != nil }

// Errorf returns an error that names the file and, unless it is 0, the line.
func (s Source) Errorf(line int, format string, args ...any) error {
	cause := fmt.Errorf(format, args...)
	if line == 0 {
		return fmt.Errorf("%s: %w", s.Name, cause)
	}
	return fmt.Errorf("%s:%d: %w", s.Name, line, cause)
}

// textFile is an open file, decoded as its byte-order mark says.
type textFile struct {
	io.Reader
	io.Closer
	size int64 // in bytes, or 0 if only reading it would tell
}

func (s Source) openText(ctx context.Context) (textFile, error) {
	file, err := s.open()
	if err != nil {
		return textFile{}, s.fileError(err)
	}
	var size int64
	if onDisk, ok := file.(fs.File); ok {
		if info, err := onDisk.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	}
	raw := watchedFile{ctx: ctx, file: file, task: progress.Start(ctx, "reading", size)}
	// By itself the decoder makes a system call for every 4 KiB.
	buffered := bufio.NewReaderSize(raw, int(min(cmp.Or(size, 64<<10), 64<<10)))
	return textFile{Reader: transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), Closer: raw, size: size}, nil
}

// fileError words an error of the operating system without naming the file twice.
func (s Source) fileError(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return s.Errorf(0, "%w", err)
}

// watchedFile reports how much of a file has been read, and stops when its context ends.
type watchedFile struct {
	ctx  context.Context
	file io.ReadCloser
	task *progress.Task
}

func (f watchedFile) Read(p []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := f.file.Read(p)
	f.task.Add(int64(n))
	return n, err
}

func (f watchedFile) Close() error {
	f.task.End()
	return f.file.Close()
}

// quotedRunes is how much of a value a message repeats.
const quotedRunes = 60

// Quote spells a value from the user for a message: in quotes, escaped, and cut if long.
func Quote[T Text](value T) string {
	quoted := fmt.Sprintf("%.*q", quotedRunes, string(value))
	if len(value) > quotedRunes && quoted != fmt.Sprintf("%.*q", quotedRunes+1, string(value)) {
		quoted += "…"
	}
	return quoted
}
