package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/dsx/internal/flaw"
	"example.com/dsx/internal/report"
)

// bugFlags binds --bug to target and adds --list-bugs, which takes the place of
// the command's run. Call it after setting RunE.
func bugFlags[T any](a *app, cmd *cobra.Command, target *string, flaws flaw.Catalogue[T]) {
	parsedFlag(cmd, target, "bug", "name", "switch on a classic mistake, and find a short run that it breaks", func(name string) (string, error) {
		if name == "" {
			return "", errors.New("needs a name (see --list-bugs)")
		}
		return name, nil
	}, flaws.Names()...)
	list := cmd.Flags().Bool("list-bugs", false, "list the mistakes that --bug takes")
	runExercise := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !*list {
			return runExercise(cmd, args)
		}
		if len(args) > 0 {
			return errors.New("--list-bugs cannot be used with a FILE")
		}
		var others []string
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Name != "list-bugs" {
				others = append(others, flag.Name)
			}
		})
		if err := unusedWith(cmd, "--list-bugs", others...); err != nil {
			return err
		}
		return a.publish(cmd, func(context.Context) (*report.Report, error) { return flaws.Report(cmd.Name()), nil })
	}
}
