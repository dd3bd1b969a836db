package cmd

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// isClosedPipe reports whether a write failed because its reader has gone.
func isClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_BROKEN_PIPE) ||
		errors.Is(err, windows.ERROR_PIPE_NOT_CONNECTED)
}

// expandWildcards replaces each pattern with its files, which the shells of
// Windows leave to the program. No file's name can hold * or ? there, but it can hold [.
func expandWildcards(args []string) (paths []string, _ error) {
	for _, arg := range args {
		if !strings.ContainsAny(arg[len(filepath.VolumeName(arg)):], "*?") {
			paths = append(paths, arg)
			continue
		}
		matches, err := filepath.Glob(strings.ReplaceAll(arg, "[", "[[]"))
		if err != nil || len(matches) == 0 {
			return nil, fmt.Errorf("%s matches no file", arg)
		}
		paths = append(paths, matches...)
	}
	return paths, nil
}
