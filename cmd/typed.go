package cmd

import (
	"fmt"
	"io"
	"iter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The annotations of the few flags that checkTyped makes an exception for.
const (
	addsUpNote     = "adds-up"
	takesEmptyNote = "takes-empty"
)

// allowRepeats allows a flag to be repeated. Its parser must keep every value.
func allowRepeats(cmd *cobra.Command, name string) { annotate(cmd, name, addsUpNote) }

// allowEmpty allows a flag's value to be the empty string.
func allowEmpty(cmd *cobra.Command, name string) { annotate(cmd, name, takesEmptyNote) }

func annotate(cmd *cobra.Command, name, note string) {
	// This fails only for a flag that is unknown.
	_ = cmd.Flags().SetAnnotation(name, note, []string{"true"})
}

// checkTyped refuses two things that pflag would drop silently: a repeated flag, and an empty value such as an
// unset shell variable gives. A flag cannot detect a repeat itself, since shell completion parses the command
// line twice.
func (a *app) checkTyped(cmd *cobra.Command, _ []string) error {
	if cmd.DisableFlagParsing { // the shell is completing a line that is not finished
		return nil
	}
	given := map[*pflag.Flag]bool{}
	for flag, value := range a.typedFlags(cmd) {
		switch {
		case given[flag] && flag.Annotations[addsUpNote] == nil:
			return fmt.Errorf("--%s can be given only once", flag.Name)
		case value == "" && flag.Annotations[takesEmptyNote] == nil:
			return fmt.Errorf("--%s is empty; give it a value or leave it out", flag.Name)
		}
		given[flag] = true
	}
	return nil
}

// typedFlags yields the flags of the command line in order, each with its value as typed.
func (a *app) typedFlags(cmd *cobra.Command) iter.Seq2[*pflag.Flag, string] {
	return func(yield func(*pflag.Flag, string) bool) {
		flags := pflag.NewFlagSet(cmd.Name(), pflag.ContinueOnError)
		flags.SetOutput(io.Discard)
		flags.AddFlagSet(cmd.Flags())
		// These arguments have parsed once already, so an error only stops the walk.
		_ = flags.ParseAll(a.args, func(flag *pflag.Flag, value string) error {
			if !yield(flag, value) {
				return io.EOF
			}
			return nil
		})
	}
}
