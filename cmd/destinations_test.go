//go:build unix

package cmd_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"example.com/dsx/cmd"
	"example.com/dsx/internal/report"
)

func TestOutputKeepsALinkAndTheModeBehindIt(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Symlink("target.md", "link.md"); err != nil {
		t.Fatal(err)
	}
	statusWritingTo(t, io.Discard, "crdt -o link.md")
	if err := os.Chmod("target.md", 0o666); err != nil {
		t.Fatalf("the link's target was not written: %v", err)
	}
	statusWritingTo(t, io.Discard, "crdt -o link.md")
	if info, err := os.Stat("target.md"); err != nil || info.Mode() != 0o666 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestOutputToTheFileBehindAStreamAppends(t *testing.T) {
	t.Chdir(t.TempDir())
	log, err := os.Create("log")
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if _, err := log.WriteString("earlier\n"); err != nil {
		t.Fatal(err)
	}
	for _, streams := range []cmd.Streams{{Out: log, Err: t.Output()}, {Out: io.Discard, Err: log}} {
		cmd.Execute(t.Context(), strings.Fields("crdt -o log"), streams)
	}
	if text, err := os.ReadFile("log"); !strings.HasPrefix(string(text), "earlier\n") || strings.Count(string(text), "Rerun") != 2 {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestANewFiguresFolderTakesTheReportAndOutlivesOnlySuccess(t *testing.T) {
	t.Chdir(t.TempDir())
	statusWritingTo(t, io.Discard, "lamport --figures a/b --format csv --table none")
	if left, err := os.ReadDir("."); err != nil || len(left) > 0 {
		t.Errorf("a failed run left %v, %v", left, err)
	}
	statusWritingTo(t, io.Discard, "lamport --figures a/b -o a/b/report.md")
	if _, err := os.Stat("a/b/report.md"); err != nil {
		t.Error(err)
	}
}

// failing is a destination that takes nothing.
type failing struct{ err error }

func (f failing) Write([]byte) (int, error) { return 0, f.err }

func TestAClosedPipeOrAFullDiskIsNeverASuccess(t *testing.T) {
	commands := []string{"grade starter go", "--help", "crdt --help", "help crdt", "--version", "completion bash"}
	for _, format := range report.FormatNames() {
		commands = append(commands, "crdt --format "+format, "ring locate key --format "+format)
	}
	for _, command := range commands {
		for err, want := range map[error]int{syscall.EPIPE: 141, syscall.ENOSPC: 2} {
			if status := statusWritingTo(t, failing{err}, command); status != want {
				t.Errorf("dsx %s on %q: status %d, want %d", command, err, status, want)
			}
		}
	}
}

func TestAPipeThatClosesBeforeTheReportLeavesNoReport(t *testing.T) {
	t.Chdir(t.TempDir())
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	if err := reader.Close(); err != nil {
		t.Fatal(err)
	}
	status := statusWritingTo(t, io.Discard, fmt.Sprint("crdt --bug or-set-union --output report.md --save /dev/fd/", writer.Fd()))
	if left, _ := os.ReadDir("."); status != 141 || len(left) > 0 {
		t.Errorf("status %d left %v", status, left)
	}
}

// endlessKeys is a list of keys during which the user presses Ctrl-C.
type endlessKeys struct {
	read      int
	interrupt func()
}

func (e *endlessKeys) Read(p []byte) (int, error) {
	if e.read += len(p); e.read > 100_000 {
		e.interrupt()
	}
	return copy(p, strings.Repeat("key\n", len(p)/4+1)), nil
}

func TestAnInterruptedStreamLeavesOnlyWhatWasThere(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("owners.csv", []byte("earlier"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	status := cmd.Execute(ctx, strings.Fields("ring locate --keys-file - --output owners.csv --figures new"),
		cmd.Streams{In: &endlessKeys{interrupt: interrupt}, Out: io.Discard, Err: t.Output()})
	left, _ := os.ReadDir(".")
	if text, _ := os.ReadFile("owners.csv"); status != 130 || string(text) != "earlier" || len(left) != 1 {
		t.Errorf("status %d left %v, with %.20q", status, left, text)
	}
}
