// Package output writes files so that a failed run leaves what was there.
package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// file collects what is written to it beside its destination, which it
// replaces in one step on commit.
type file struct {
	name        string // as the user gave it
	file        *os.File
	destination string // empty when writing straight to a device or a pipe
	unwanted    bool   // it is Optional, and nothing has been written
}

func (f *file) open() error {
	// Opening what exists, without truncating it, tests the right to change it.
	existing, err := os.OpenFile(f.name, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return f.openBeside(resolveLinks(f.name), 0o666)
	} else if err != nil {
		return err
	}
	info, err := existing.Stat()
	if err == nil && !info.Mode().IsRegular() {
		f.file = existing
		return nil
	}
	if err := errors.Join(err, existing.Close()); err != nil {
		return err
	}
	if err := f.openBeside(resolveLinks(f.name), info.Mode().Perm()); err != nil {
		return err
	}
	// This undoes the umask. A file system without modes refuses, and has none to keep.
	_ = f.file.Chmod(info.Mode().Perm())
	return nil
}

func (f *file) openBeside(destination string, mode fs.FileMode) (err error) {
	f.destination = destination
	folder, _ := filepath.Split(destination)
	f.file, err = os.OpenFile(folder+temporaryPrefix+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return err
}

func (f *file) Write(p []byte) (int, error) {
	f.unwanted = false
	n, err := f.file.Write(p)
	return n, f.explain(err)
}

func (f *file) commit() error {
	if err := f.file.Close(); err != nil || f.destination == "" || f.unwanted {
		return f.explain(err)
	}
	return f.explain(os.Rename(f.file.Name(), f.destination))
}

func (f *file) discard() {
	// After commit both calls fail, and that is fine.
	_ = f.file.Close()
	if f.destination != "" {
		_ = os.Remove(f.file.Name())
	}
}

// explain names the user's file, not the temporary one.
func (f *file) explain(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", f.name, err)
}
