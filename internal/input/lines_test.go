package input_test

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/testkit"
)

func readLines(ctx context.Context, source input.Source) ([]string, error) {
	file, err := source.Open(ctx, 3)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var lines []string
	for line, err := range file.Lines(1) {
		if err != nil {
			return nil, err
		}
		lines = append(lines, string(line.Bytes))
	}
	return lines, nil
}

func TestLinesAgreeWithSplittingHoweverTheBytesArrive(t *testing.T) {
	lineEnd := regexp.MustCompile("\r\n|\r|\n")
	testkit.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("aé \r\n"))).Draw(t, "text")
		want := lineEnd.Split(text, -1)
		if want[len(want)-1] == "" {
			want = want[:len(want)-1]
		}
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{text, "\ufeff" + text, utf16} {
			for _, source := range []input.Source{input.String("f", saved), input.Path("-", iotest.OneByteReader(strings.NewReader(saved)))} {
				if got, err := readLines(t.Context(), source); err != nil || !slices.Equal(got, want) {
					t.Fatalf("%q: got %q, %v; want %q", saved, got, err, want)
				}
			}
		}
	})
}

func TestUnreadableFilesNameTheCause(t *testing.T) {
	for want, source := range map[string]input.Source{
		"f:2: holds a NUL":             input.String("f", "a\nb\x00"),
		"f:2: the line is longer than": input.String("f", "a\n"+strings.Repeat("x", 1<<20+1)+"\n"),
		"f: the file is larger than":   input.String("f", strings.Repeat("abc\n", 1<<20)),
		"missing: ":                    input.Path("missing", nil),
	} {
		if _, err := readLines(t.Context(), source); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReadingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := readLines(ctx, input.String("f", "a\n")); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func TestStatementsDropCommentsAndKeepLineNumbers(t *testing.T) {
	got := map[int]string{}
	for line, err := range input.String("f", "# title\n\n\u00a0A +1\u00a0# why\n// note\nm#1 http://x\n").Statements(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		got[line.Number] = string(line.Bytes)
	}
	if len(got) != 2 || got[3] != "A +1" || got[5] != "m#1 http://x" {
		t.Fatalf("got %v", got)
	}
}
