package ring

import (
	"context"
	"iter"
	"strconv"

	"example.com/dsx/internal/format/keylist"
	"example.com/dsx/internal/progress"
	"example.com/dsx/pkg/random"
)

// Each use of the seed has a stream of its own.
const (
	keyStream uint64 = iota
	nameStream
)

// keys yields the file's keys or else random ones, each valid until the next, and keeps counts up to date.
func (c Config) keys(ctx context.Context, counts *keylist.Counts) iter.Seq2[[]byte, error] {
	if c.KeysFile.Given() {
		return keylist.Keys(ctx, c.KeysFile, c.KeysColumn, counts)
	}
	return func(yield func([]byte, error) bool) {
		task := progress.Start(ctx, "running", int64(c.Keys))
		defer task.End()
		const prefix = "key:"
		key := []byte(prefix)
		for i := range uint64(c.Keys) {
			if i%keylist.BatchSize == keylist.BatchSize-1 {
				if task.Add(keylist.BatchSize); ctx.Err() != nil {
					yield(nil, ctx.Err())
					return
				}
			}
			// Derive is one-to-one in i, so no key repeats.
			key = strconv.AppendUint(key[:len(prefix)], random.Derive(c.Seed, keyStream, i), 16)
			if counts.Keys++; !yield(key, nil) {
				return
			}
		}
	}
}
