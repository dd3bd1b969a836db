package cmd

import (
	"github.com/spf13/cobra"

	"example.com/dsx/internal/format/latency"
)

// latencyFlags binds --latency and the flags that say how to read its file, and refuses those without it.
func (a *app) latencyFlags(cmd *cobra.Command, file *latency.File, usage string) {
	a.fileFlag(cmd, &file.Source, "latency", usage)
	columnFlags(cmd, &file.ColumnOptions, "round trips", "ms")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if file.Given() {
			return nil
		}
		return unusedWith(cmd, "simulated delays; give --latency FILE", columnFlagNames...)
	}
}
