package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/dsx/docs"
)

const firstSteps = `New here? Try these, in this order:
  dsx quorum                       run an exercise, and read its answer
  dsx practice quorum              answer questions on it yourself
  dsx raft --bug duplicate-votes   break Raft, and follow the run that fails
  dsx help tutorial                go on to write a solution, and have it graded`

// usageEnding is the template of what follows the flags in each command's help.
const usageEnding = `{{if not .HasParent}}
Exit status: 0 all went well, 1 a checked property fails, 2 bad usage or input, 3 undecided.{{end}}
"dsx help" lists the pages of the manual, and "dsx help COMMAND" prints that of a command.
"dsx samples" writes the files under testdata/ that the examples read.
`

// printWelcome is what dsx says without arguments. It fits a terminal of 24 lines.
func printWelcome(root *cobra.Command) {
	out := root.OutOrStdout()
	fmt.Fprintf(out, "%s\n\n", root.Long)
	for _, group := range root.Groups() {
		var names []string
		for _, command := range root.Commands() {
			if command.GroupID == group.ID {
				names = append(names, command.Name())
			}
		}
		fmt.Fprintf(out, "%-15s%s\n", group.Title, strings.Join(names, ", "))
	}
	fmt.Fprintln(out, "\nUsage:\n  dsx COMMAND [flags]              dsx help says what each does, and lists the manual")
}

func newHelpCmd() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND | PAGE]",
		Short: "Print a command's help, or a page of the manual",
		RunE:  func(cmd *cobra.Command, args []string) error { return printHelp(cmd.Root(), args) },
		ValidArgsFunction: func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
			for _, page := range docs.Pages() {
				names = append(names, page.Name)
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
}

// printHelp prints the help of the command that args name and then its page, whichever of the two exist.
func printHelp(root *cobra.Command, args []string) error {
	out, pages := root.OutOrStdout(), docs.Pages()
	name := strings.TrimSuffix(strings.TrimPrefix(strings.Join(args, "-"), "docs/"), ".md")
	at := slices.IndexFunc(pages, func(page docs.Page) bool { return page.Name == name })
	command, rest, err := root.Find(args)
	if err == nil && len(rest) == 0 {
		command.InitDefaultHelpFlag()
		command.InitDefaultVersionFlag()
		if err := command.Help(); err != nil {
			return err
		}
		if at >= 0 {
			fmt.Fprintln(out)
		}
	} else if at < 0 {
		return fmt.Errorf("%q is neither a command nor a page of the manual; dsx help lists both", strings.Join(args, " "))
	}
	if at >= 0 {
		fmt.Fprint(out, pages[at].Text())
	} else if len(args) == 0 {
		fmt.Fprintln(out, "\nThe manual: \"dsx help NAME\" prints the page of a command, or one of these.")
		for _, page := range pages {
			if page.Title != "dsx "+page.Name {
				fmt.Fprintf(out, "  %-16s%s\n", page.Name, page.Title)
			}
		}
	}
	return nil
}
