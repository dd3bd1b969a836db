package cmd_test

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/dsx/cmd"
	"example.com/dsx/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the expected output in transcripts and docs; read the diff")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dsx": func() { os.Exit(cmd.Main()) }})
}

// TestTranscripts runs testdata/script. In a transcript $TESTDATA is the folder
// of sample inputs, and "exits N ARGS" runs dsx and checks its exit status.
func TestTranscripts(t *testing.T) {
	testdata, err := filepath.Abs("../testdata")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(".") // so that it is restored
	testkit.BypassPythonLauncher()
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join(testdata, "script"),
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", testdata)
			return nil
		},
	})
}

// exits also holds every refusal (status 2) to one line on stderr.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: exits STATUS ARGS...")
	}
	run := runInThisProcess
	if slices.ContainsFunc(args, func(arg string) bool { return arg == "--" || arg == "-" || strings.HasSuffix(arg, "=-") }) {
		run = runAsProcess // it gets the transcript's standard input and environment
	}
	got, stderr := run(ts, args[1:])
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
	if got == 2 && (!strings.HasPrefix(stderr, "dsx: ") || strings.Count(stderr, "\n") != 1) {
		ts.Fatalf("a refusal should be one line from dsx, got %q", stderr)
	}
}

func runAsProcess(ts *testscript.TestScript, args []string) (status int, stderr string) {
	err := ts.Exec("dsx", args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	return status, ts.ReadFile("stderr")
}

// workingFolder guards that of the process, since transcripts run in parallel.
var workingFolder sync.Mutex

// runInThisProcess spares most commands the start of a process, which takes longer than they do.
func runInThisProcess(ts *testscript.TestScript, args []string) (status int, stderr string) {
	workingFolder.Lock()
	defer workingFolder.Unlock()
	ts.Check(os.Chdir(ts.MkAbs(".")))
	var errs strings.Builder
	status = cmd.Execute(context.Background(), args, cmd.Streams{In: strings.NewReader(""), Out: ts.Stdout(), Err: io.MultiWriter(ts.Stderr(), &errs)})
	return status, errs.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
