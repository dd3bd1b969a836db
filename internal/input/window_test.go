package input

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAWindowYieldsTheSameTextAndLinesHoweverTheFileArrives(t *testing.T) {
	const lines = 500
	source := Path("-", iotest.OneByteReader(strings.NewReader("\ufeff"+strings.Repeat("ab\r\nc\r\r\n", lines))))
	window, err := source.Window(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer window.Close()
	var got strings.Builder
	for {
		text, err := window.Peek(4)
		if err != nil {
			t.Fatal(err)
		}
		if len(text) == 0 {
			break
		}
		text = text[:min(len(text), 5)]
		got.Write(text)
		window.Consume(len(text))
	}
	if got.String() != strings.Repeat("ab\nc\n\n", lines) || window.Line() != 3*lines+1 {
		t.Errorf("got %.30q, ending on line %d", got.String(), window.Line())
	}
}

func TestAWindowRefusesNULByLine(t *testing.T) {
	window, err := String("f", "a\nb\x00").Window(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer window.Close()
	if _, err := window.Peek(10); err == nil || !strings.HasPrefix(err.Error(), "f:2: holds a NUL") {
		t.Errorf("got %v", err)
	}
}

func TestAWindowYieldsLinesUpToItsLimit(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	window, err := String("f", "a\r\n\n"+long+"\nb\n"+long+"x").Window(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer window.Close()
	var lengths []int
	for line, last := range window.Lines(1) {
		lengths, err = append(lengths, len(line)), last
	}
	if !slices.Equal(lengths, []int{1, 0, len(long), 1, 0}) || err == nil || !strings.HasPrefix(err.Error(), "f:5: the line is longer") {
		t.Errorf("got lines of %v bytes, then %v", lengths, err)
	}
}

func TestAWindowEndsALongStretchWithNoRecord(t *testing.T) {
	stretch := strings.Repeat("\n", maxIdleLines*6/10)
	for _, found := range []bool{true, false} {
		window, err := String("f", "a\n"+stretch+"b"+stretch+"c").Window(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		text, err := window.Peek(1)
		for ; len(text) > 0; text, err = window.Peek(1) {
			if found && slices.Contains(text, 'b') {
				window.Found()
			}
			window.Consume(len(text))
		}
		if window.Close(); (err == nil) != found || !found && !strings.HasPrefix(err.Error(), "f:1: from here on no event") {
			t.Errorf("with found = %v, got %v", found, err)
		}
	}
}
