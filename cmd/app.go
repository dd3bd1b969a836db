package cmd

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"example.com/dsx/internal/output"
	"example.com/dsx/internal/report/text"
)

// The exit statuses.
const (
	exitOK          = 0
	exitFails       = 1
	exitBadInput    = 2
	exitUndecided   = 3
	exitInterrupted = 130
	exitClosedPipe  = 141
)

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// app is the state of one invocation, shared by its commands.
type app struct {
	Streams
	args   []string
	output outputFlags
	inputs []string // the files named as input, which no output may replace
	files  output.Batch
	status int // the exit status, unless the command returns an error

	stdoutTaken bool // one of the run's outputs goes to standard output, so no other may
}

// heapFloor is memory that is never touched, and so takes no RAM. The garbage collector counts it as live, and
// so runs less often. Without it a simulation, whose own live heap is tiny, spends a quarter of its time collecting.
const heapFloor = 16 << 20

// Main runs dsx on the process's arguments and returns its exit status.
func Main() int {
	defer runtime.KeepAlive(make([]byte, heapFloor))
	// No signal may end the process before it has removed its temporary files.
	signal.Ignore(syscall.SIGPIPE)
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	return Execute(ctx, os.Args[1:], Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
}

// Execute runs dsx on args, which exclude the program's name, and returns its exit status.
func Execute(ctx context.Context, args []string, streams Streams) int {
	a := &app{Streams: streams, args: args, status: exitOK}
	defer a.files.Discard()
	root := newRootCmd(a)
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args in place of nil
	root.SetIn(a.In)
	help := bufio.NewWriter(a.Out) // keeps the error of a failed write, which cobra drops
	root.SetOut(help)
	root.SetErr(a.Err)

	switch err := cmp.Or(root.ExecuteContext(ctx), help.Flush()); {
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case isClosedPipe(err):
		return exitClosedPipe
	case err != nil:
		a.printStderr(err.Error())
		a.status = exitBadInput
	}
	if a.status != exitOK && lacksSample(args) {
		a.printStderr(`the examples' files are not here; "dsx samples" writes them`)
	}
	return a.status
}

// printStderr writes one line to stderr. It ignores a failed write, since there is nowhere to report one.
func (a *app) printStderr(message string) {
	fmt.Fprintln(a.Err, "dsx:", text.Printable(message))
}
