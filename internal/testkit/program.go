package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// NeedProgram skips the test unless the program is on the PATH. With
// DSX_NEED_PROGRAMS set it fails instead, so that a pass means that it ran.
func NeedProgram(tb testing.TB, name string) {
	tb.Helper()
	switch _, err := exec.LookPath(name); {
	case err == nil && name == "python3":
		BypassPythonLauncher()
	case err == nil:
	case os.Getenv("DSX_NEED_PROGRAMS") != "":
		tb.Fatal(err)
	default:
		tb.Skip(err)
	}
}

// BypassPythonLauncher puts the interpreter's own folder on the PATH. Tests start Python hundreds
// of times, and a launcher such as pyenv's takes several times as long to start as Python does.
var BypassPythonLauncher = sync.OnceFunc(func() {
	interpreter, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	folder, path := filepath.Dir(strings.TrimSpace(string(interpreter))), os.Getenv("PATH")
	if err == nil && !slices.Contains(filepath.SplitList(path), folder) {
		_ = os.Setenv("PATH", folder+string(filepath.ListSeparator)+path) // the tests work either way
	}
})
