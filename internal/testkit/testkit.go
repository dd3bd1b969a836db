// Package testkit holds what the tests of several packages share.
package testkit

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"
)

// HeapFloor makes the garbage collector run as seldom in a test as it does in dsx: see cmd.Main.
var HeapFloor = make([]byte, 16<<20)

// Flags are parsed after this, so -rapid.seed still chooses other cases.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// Check is rapid.Check on a fixed seed, so that a test run repeats.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}

// Corpus returns the path of a file in the folder that DSX_CORPUS names, which
// holds other projects' logs and histories. It skips the test when that is unset.
func Corpus(tb testing.TB, elements ...string) string {
	tb.Helper()
	root := os.Getenv("DSX_CORPUS")
	if root == "" {
		tb.Skip("DSX_CORPUS is not set")
	}
	return filepath.Join(append([]string{root}, elements...)...)
}
