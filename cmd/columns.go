package cmd

import (
	"time"

	"github.com/spf13/cobra"

	"example.com/dsx/internal/input"
)

// columnFlags say how to read one column of times from a file.
type columnFlags struct {
	column  *string
	where   *[]input.Condition
	unit    *time.Duration
	decimal *input.DecimalMark
}

// columnFlagNames are the flags that columnFlags binds, which need a file.
var columnFlagNames = []string{"column", "where", "unit", "decimal"}

// bind binds the flags; holds says what the column holds, such as "round trips".
func (c columnFlags) bind(cmd *cobra.Command, holds, defaultUnit string) {
	parsedFlag(cmd, c.column, "column", "name", "the file's column of "+holds+": a heading, or a number from 1",
		func(name string) (string, error) { return name, nil })
	cmd.Flags().Func("where", "read only the rows with this `column=value`; may be repeated", func(text string) error {
		condition, err := input.ParseCondition(text)
		*c.where = append(*c.where, condition)
		return err
	})
	addsUp(cmd, "where")
	parsedFlag(cmd, c.unit, "unit", "unit", "unit of the file's numbers: s, ms, us or ns (default "+defaultUnit+")", input.ParseUnit, "s", "ms", "us", "ns")
	parsedFlag(cmd, c.decimal, "decimal", "mark", "the file's decimal mark, if it is ambiguous: point or comma", input.ParseDecimalMark, "point", "comma")
}
