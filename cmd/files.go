package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"example.com/dsx/internal/input"
)

// source is the input file at path; "-" is standard input.
func (a *app) source(path string) input.Source {
	a.inputs = append(a.inputs, path)
	return input.Path(path, a.In)
}

// optionalSource is the file that a command's only argument names, if it has one.
func (a *app) optionalSource(args []string) input.Source {
	if len(args) == 0 {
		return input.Source{}
	}
	return a.source(args[0])
}

// create starts an output file, which takes its place only if the whole run
// succeeds. It refuses one of the run's inputs.
func (a *app) create(path string) (io.Writer, error) {
	if existing, err := os.Stat(path); err == nil && existing.Mode().IsRegular() {
		for _, name := range a.inputs {
			if info, err := a.statInput(name); err == nil && os.SameFile(existing, info) {
				return nil, fmt.Errorf("cannot write %s: it is an input of this run", path)
			}
		}
		// To replace the file behind /dev/stdout would lose what ">>" meant to keep.
		if stdout, ok := a.Out.(*os.File); ok && path == a.output.path {
			if info, err := stdout.Stat(); err == nil && os.SameFile(existing, info) {
				return stdout, nil
			}
		}
	}
	return a.files.Create(path)
}

func (a *app) statInput(name string) (os.FileInfo, error) {
	if stdin, ok := a.In.(*os.File); ok && name == "-" {
		return stdin.Stat()
	}
	return os.Stat(name)
}

// sources are the files that a command's arguments name.
func (a *app) sources(args []string) ([]input.Source, error) {
	if err := stdinOnce(args); err != nil {
		return nil, err
	}
	paths, err := expandWildcards(args)
	if err != nil {
		return nil, err
	}
	sources := make([]input.Source, len(paths))
	for i, path := range paths {
		sources[i] = a.source(path)
	}
	return sources, nil
}

func stdinOnce(paths []string) error {
	if first := slices.Index(paths, "-"); first >= 0 && slices.Contains(paths[first+1:], "-") {
		return errors.New("standard input (-) can be read only once")
	}
	return nil
}
