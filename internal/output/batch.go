package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Batch is the files of one run, which are put in place only once all are
// written. The zero Batch is empty; its owner must defer Discard.
type Batch struct {
	// Guard, if set, says why a file must not be put at path, whether or not one is there.
	// Create asks it, and so does Commit, since a file may appear in between.
	// It is not asked about a device or a pipe, which nothing replaces.
	Guard func(path string) error

	mutex     sync.Mutex // an interruption discards while the work may still create
	files     []*file
	folders   []string // those that MakeFolder made, innermost first
	discarded bool
}

// Create starts writing the file at path.
func (b *Batch) Create(path string) (io.Writer, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	f := &file{name: path}
	if b.discarded {
		return nil, f.explain(fs.ErrClosed)
	}
	if err := b.check(f); err != nil {
		return nil, err
	}
	if err := f.open(); err != nil {
		return nil, f.explain(err)
	}
	b.files = append(b.files, f)
	return f, nil
}

// check refuses a file that would replace another of the batch, or one that the Guard protects.
func (b *Batch) check(f *file) error {
	if info, err := os.Stat(f.name); err == nil && !info.Mode().IsRegular() {
		return nil
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f.explain(err)
	}
	for _, other := range b.files {
		if other != f && SameFile(f.name, other.name) {
			return fmt.Errorf("cannot write %s: two outputs of this run would go to that file; give each its own", f.name)
		}
	}
	if b.Guard != nil {
		if err := b.Guard(f.name); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.name, err)
		}
	}
	return nil
}

// MakeFolder makes a folder and its parents. Discard removes those that stayed empty.
func (b *Batch) MakeFolder(path string) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for folder := filepath.Clean(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		b.folders = append(b.folders, folder)
	}
	return (&file{name: path}).explain(os.MkdirAll(path, 0o777))
}

// Commit puts every file in place, or none if one is refused.
func (b *Batch) Commit() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, f := range b.files {
		if err := b.check(f); err != nil {
			return err
		}
	}
	for _, f := range b.files {
		if err := f.commit(); err != nil {
			return err
		}
	}
	return nil
}

// Discard drops whatever was not committed.
func (b *Batch) Discard() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.discarded = true
	for _, f := range b.files {
		f.discard()
	}
	for _, folder := range b.folders {
		_ = os.Remove(folder) // fails, as it should, once the folder holds a file
	}
}
