package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/dsx/testdata"
)

// samplesFolder is where the source has the samples too, so the manual's examples work in both places.
const samplesFolder = "testdata"

func newSamplesCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "samples",
		Short:   "Write the files that the examples read, into a new folder " + samplesFolder,
		Example: "  dsx samples",
		Args:    atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := unusedWith(cmd, "samples", "format", "output", "table", "figures", "details"); err != nil {
				return err
			}
			if err := writeSamples(); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "The samples are in %s/. Try: dsx lamport %[1]s/chat.trace\n", samplesFolder)
			return nil
		},
	}
}

func writeSamples() error {
	if err := os.Mkdir(samplesFolder, 0o777); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and may hold your work; run this in another folder", samplesFolder)
	} else if err != nil {
		return err
	}
	if err := os.CopyFS(samplesFolder, testdata.Samples); err != nil {
		return errors.Join(err, os.RemoveAll(samplesFolder)) // so that a second try is not refused
	}
	return nil
}

// lacksSample reports whether an argument, or the value in --flag=value, matches a sample but no file.
func lacksSample(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		pattern := arg[strings.Index(arg, "=")+1:]
		inSamples, inFolder := strings.CutPrefix(pattern, samplesFolder+"/")
		if !inFolder {
			return false
		}
		samples, _ := fs.Glob(testdata.Samples, inSamples) // a bad pattern matches nothing
		files, _ := filepath.Glob(pattern)
		return len(samples) > 0 && len(files) == 0
	})
}
