package cmd

import "github.com/spf13/cobra"

// Commands returns every command that does work, by its path less "dsx", such as "ring locate".
func Commands() map[string]*cobra.Command {
	commands := map[string]*cobra.Command{}
	var walk func(prefix string, parent *cobra.Command)
	walk = func(prefix string, parent *cobra.Command) {
		for _, command := range parent.Commands() {
			commands[prefix+command.Name()] = command
			walk(prefix+command.Name()+" ", command)
		}
	}
	walk("", newRootCmd(&app{}))
	delete(commands, "samples") // like help, it has no flags and no report
	return commands
}
