package keylist_test

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/dsx/internal/format/keylist"
	"example.com/dsx/internal/input"
)

func read(t *testing.T, text string) (keys []string, counts keylist.Counts, err error) {
	t.Helper()
	for key, err := range keylist.Keys(t.Context(), input.String("keys.txt", text), &counts) {
		if err != nil {
			return nil, counts, err
		}
		keys = append(keys, string(key))
	}
	return keys, counts, nil
}

func TestBatchesKeepEveryKeyInOrderUpToAnError(t *testing.T) {
	for _, count := range []int{1, keylist.BatchSize, 20*keylist.BatchSize + 1} {
		var text strings.Builder
		for i := range count {
			text.WriteString(strconv.Itoa(i) + "\n")
		}
		keys := keylist.Keys(t.Context(), input.String("keys.txt", text.String()+"\x00"), new(keylist.Counts))
		var joined strings.Builder
		var last error
		for batch, err := range keylist.InBatches(keys, func(b *keylist.Batch[[]byte]) { b.Result = bytes.Join(b.Keys, []byte("\n")) }) {
			if last = err; err == nil {
				joined.WriteString(string(batch.Result) + "\n")
			}
		}
		if joined.String() != text.String() || last == nil {
			t.Errorf("%d keys: got %d bytes of %d, then the error %v", count, joined.Len(), text.Len(), last)
		}
	}
}

func TestKeysAreTheExactBytesOfTheirLines(t *testing.T) {
	keys, counts, err := read(t, "\ufeff# a\r\n\r\n b\n\"c,d\"\n\xff\n\n# a")
	if want := []string{"# a", " b", `"c,d"`, "\xff", "# a"}; err != nil || !slices.Equal(keys, want) {
		t.Errorf("keys = %q, %v; want %q", keys, err, want)
	}
	if want := (keylist.Counts{Keys: 5, EmptyLines: 2, Padded: 1}); counts != want {
		t.Errorf("counts = %+v, want %+v", counts, want)
	}
}

func TestEmptyAndBinaryFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{"": "keys.txt: no keys", "\n\n": "keys.txt: no keys", "a\nb\x00\n": "keys.txt:2:"} {
		if _, _, err := read(t, text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: error = %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("user:1\r\n\n user:2")
	f.Fuzz(func(t *testing.T, text string) {
		keys, counts, err := read(t, text)
		if err == nil && counts.Keys != int64(len(keys)) {
			t.Errorf("counted %d of %d keys", counts.Keys, len(keys))
		}
		for _, key := range keys {
			if key == "" || strings.ContainsAny(key, "\r\n\x00") {
				t.Errorf("read the key %q", key)
			}
		}
	})
}
