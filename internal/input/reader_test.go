package input

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAReaderYieldsTheSameTextAndLinesHoweverTheFileArrives(t *testing.T) {
	const lines = 500
	source := Path("-", iotest.OneByteReader(strings.NewReader("\ufeff"+strings.Repeat("ab\r\nc\r\r\n", lines))))
	file, err := source.Open(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var got strings.Builder
	for {
		text, err := file.Peek(4)
		if err != nil {
			t.Fatal(err)
		}
		if len(text) == 0 {
			break
		}
		text = text[:min(len(text), 5)]
		got.Write(text)
		file.Consume(len(text))
	}
	if got.String() != strings.Repeat("ab\nc\n\n", lines) || file.Line() != 3*lines+1 {
		t.Errorf("got %.30q, ending on line %d", got.String(), file.Line())
	}
}

func TestAReaderRefusesNULByLine(t *testing.T) {
	file, err := String("f", "a\nb\x00").Open(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.Peek(10); err == nil || !strings.HasPrefix(err.Error(), "f:2: holds a NUL") {
		t.Errorf("got %v", err)
	}
}

func TestAReaderYieldsLinesUpToItsLimit(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	file, err := String("f", "a\r\n\n"+long+"\nb\n"+long+"x").Open(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var lengths []int
	for line, last := range file.Lines(1) {
		lengths, err = append(lengths, len(line.Bytes)), last
	}
	if !slices.Equal(lengths, []int{1, 0, len(long), 1, 0}) || err == nil || !strings.HasPrefix(err.Error(), "f:5: the line is longer") {
		t.Errorf("got lines of %v bytes, then %v", lengths, err)
	}
}

func TestAReaderEndsALongStretchWithNoRecord(t *testing.T) {
	stretch := strings.Repeat("\n", maxIdleLines*6/10)
	for _, found := range []bool{true, false} {
		file, err := String("f", "a\n"+stretch+"b"+stretch+"c").Open(t.Context(), 0)
		if err != nil {
			t.Fatal(err)
		}
		text, err := file.Peek(1)
		for ; len(text) > 0; text, err = file.Peek(1) {
			if found && slices.Contains(text, 'b') {
				file.Found()
			}
			file.Consume(len(text))
		}
		if file.Close(); (err == nil) != found || !found && !strings.HasPrefix(err.Error(), "f:1: from here on no data") {
			t.Errorf("with found = %v, got %v", found, err)
		}
	}
}
