// Package keylist reads a list of keys, one to a line.
package keylist

import (
	"context"
	"iter"
	"math"

	"example.com/dsx/internal/input"
)

// Counts says what a list held.
type Counts struct {
	Keys       int64
	EmptyLines int64
	// Padded counts the keys that start or end with a space or a tab. That is
	// part of the key, though often not by intent.
	Padded int64
}

// Keys yields each key, in one pass and in constant memory, and keeps counts up to
// date. A key is its line's exact bytes, valid until the next: any character may be
// part of a key, so there are no comments and only empty lines are skipped.
func Keys(ctx context.Context, source input.Source, counts *Counts) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		file, err := source.Open(ctx, 0)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		file.MaxLines = math.MaxInt
		for line, err := range file.Lines(input.MaxLineMiB) {
			if err != nil {
				yield(nil, err)
				return
			}
			key := line.Bytes
			if len(key) == 0 {
				counts.EmptyLines++
				continue
			}
			if isBlank(key[0]) || isBlank(key[len(key)-1]) {
				counts.Padded++
			}
			file.Found()
			counts.Keys++
			if !yield(key, nil) {
				return
			}
		}
		if counts.Keys == 0 {
			yield(nil, source.Errorf(0, "no keys (expected one key per line)"))
		}
	}
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }
