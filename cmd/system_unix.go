//go:build unix

package cmd

import (
	"errors"
	"syscall"
)

// isClosedPipe reports whether a write failed because its reader has gone.
func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

// expandWildcards has nothing to do here, where the shell has done it.
func expandWildcards(args []string) ([]string, error) { return args, nil }
