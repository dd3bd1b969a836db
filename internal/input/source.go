// Package input opens files, and reads lines, numbers, durations and columns
// as people write them.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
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

// fileError words an error of the operating system without naming the file twice.
func (s Source) fileError(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return s.Errorf(0, "%w", err)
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

// QuoteSome lists the values that a message offers instead: the first few, and how many more.
func QuoteSome(values []string) string {
	const shown = 6
	var quoted []string
	for _, value := range values[:min(len(values), shown)] {
		quoted = append(quoted, Quote(value))
	}
	if len(values) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(values)-shown)
	}
	return strings.Join(quoted, ", ")
}
