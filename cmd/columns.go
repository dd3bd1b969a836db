package cmd

import (
	"github.com/spf13/cobra"

	"example.com/dsx/internal/input"
)

// columnFlagNames are the flags that columnFlags binds, which need a file.
var columnFlagNames = []string{"column", "where", "unit", "decimal", "separator"}

// columnFlags binds the flags that say how to read one column of times from a file;
// holds says what the column holds, such as "round trips".
func columnFlags(cmd *cobra.Command, options *input.ColumnOptions, holds, defaultUnit string) {
	parsedFlag(cmd, &options.Column, "column", "name", "column of "+holds+": a heading, or a number from 1",
		func(name string) (string, error) { return name, nil })
	cmd.Flags().Func("where", "read only the rows with this `column=value`; may be repeated", func(text string) error {
		condition, err := input.ParseCondition(text)
		options.Where = append(options.Where, condition)
		return err
	})
	allowRepeats(cmd, "where")
	parsedFlag(cmd, &options.Unit, "unit", "unit", "unit of the file's numbers: s, ms, us or ns\n(default the one in the heading, or else "+defaultUnit+")", input.ParseUnit, "s", "ms", "us", "ns")
	parsedFlag(cmd, &options.Decimal, "decimal", "mark", "the file's decimal mark, if it is ambiguous: point or comma", input.ParseDecimalMark, "point", "comma")
	separatorFlag(cmd, &options.Separator)
}

func separatorFlag(cmd *cobra.Command, separator *input.Separator) {
	parsedFlag(cmd, separator, "separator", "name", "between cells: tab, semicolon, bar, comma, space or none", input.ParseSeparator, input.SeparatorNames...)
}
