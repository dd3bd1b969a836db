package cmd_test

import (
	"io"
	"os"
	"strings"
	"testing"
)

func TestAClosedPipeEndsQuietlyOnWindows(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	if err := reader.Close(); err != nil {
		t.Fatal(err)
	}
	if status := statusWritingTo(t, writer, "crdt"); status != 141 {
		t.Errorf("status %d", status)
	}
}

func TestCheckExpandsWildcardsOnWindows(t *testing.T) {
	t.Chdir("../testdata/histories")
	var out strings.Builder
	statusWritingTo(t, &out, "check *.txt --format csv")
	if !strings.Contains(out.String(), "stale-read.txt") || !strings.Contains(out.String(), "reply-first.txt") {
		t.Errorf("got %s", &out)
	}
	if status := statusWritingTo(t, io.Discard, "check *.none"); status != 2 {
		t.Errorf("a pattern without files: status %d", status)
	}
}
