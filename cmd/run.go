package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/dsx/internal/progress"
	"example.com/dsx/internal/report"
)

// outputFlags say how a report is shown. They never change what it says.
type outputFlags struct {
	format, path, table, figures string
}

func (o outputFlags) toFile() bool { return o.path != "" && o.path != "-" }

func (a *app) bindOutputFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&a.output.format, "format", "", "output `format`: "+strings.Join(report.FormatNames(), ", ")+" (default table)")
	flags.StringVarP(&a.output.path, "output", "o", "", "write to `file`, whose extension picks the format")
	flags.StringVar(&a.output.table, "table", "", "`name` of the table that csv and jsonl hold (default the main one)")
	flags.StringVar(&a.output.figures, "figures", "", "save each picture as an SVG file in `folder`")
	completeWith(root, "format", report.FormatNames()...)
}

// run runs an exercise and writes its report as the output flags ask. Every command ends here.
func run[C any, R report.Reporter](a *app, cmd *cobra.Command, exercise func(context.Context, C) (R, error), cfg C) error {
	return a.publish(cmd, func(ctx context.Context) (*report.Report, error) {
		result, err := exercise(ctx, cfg)
		if err != nil {
			return nil, err
		}
		return result.Report(), nil
	})
}

// publish opens the destination before the work starts, so that a bad path is
// refused at once, and replaces existing files only when all went well.
func (a *app) publish(cmd *cobra.Command, work func(context.Context) (*report.Report, error)) error {
	format, err := report.ChooseFormat(a.output.format, a.output.path)
	if err != nil {
		return err
	}
	if a.output.table != "" && !format.OneTable {
		return errors.New("--table needs --format csv or jsonl; the other formats hold every table")
	}
	if a.output.figures != "" { // first, since the report may go in the same folder
		if err := a.files.MakeFolder(a.output.figures); err != nil {
			return fmt.Errorf("--figures: %w", err)
		}
	}
	destination, err := a.destination()
	if err != nil {
		return err
	}

	ctx, hideProgress := a.showProgress(cmd.Context())
	defer hideProgress()
	var r *report.Report
	err = untilInterrupted(ctx, func() (err error) {
		if r, err = work(ctx); err != nil {
			return err
		}
		if !a.output.toFile() {
			hideProgress() // the report may reach the same terminal, even through a pipe
		}
		r.Rerun = a.rerun(cmd)
		return a.write(destination, format, r)
	})
	if isClosedPipe(err) && r != nil { // the report's reader closed the pipe, and the other files are complete
		return cmp.Or(a.files.Commit(), err)
	} else if err != nil {
		return err
	}
	hideProgress()
	if format.OneTable {
		a.printProblems(r)
	}
	a.status = map[report.Verdict]int{report.Holds: exitOK, report.Fails: exitFails, report.Unknown: exitUndecided}[r.Verdict()]
	for _, bad := range r.BadInputs {
		a.printStderr(bad.Error())
		a.status = exitBadInput
	}
	return a.files.Commit()
}

func (a *app) write(w io.Writer, format report.Format, r *report.Report) error {
	if a.output.figures != "" {
		if err := a.writeFigures(r); err != nil {
			return err
		}
	}
	figureDir, err := a.output.figureLink()
	if err != nil {
		return err
	}
	ink := report.Ink{Color: isTerminal(w) && os.Getenv("NO_COLOR") == ""}
	return format.Write(w, r, report.Options{Table: a.output.table, Ink: ink, FigureDir: figureDir})
}

// printProblems prints to stderr the warnings and failed checks that a one-table format cannot hold.
func (a *app) printProblems(r *report.Report) {
	for _, notice := range r.Notices() {
		a.printStderr(notice)
	}
	for _, check := range r.AllChecks() {
		if check.Verdict != report.Holds && !check.Informative {
			a.printStderr(fmt.Sprintf("%s: %s", check.Verdict, check))
		}
	}
}

func (a *app) showProgress(ctx context.Context) (watched context.Context, hide func()) {
	// A bar would draw over what a person is typing.
	typing := slices.Contains(a.inputs, "-") && isTerminal(a.In)
	if !isTerminal(a.Err) || typing {
		return ctx, func() {}
	}
	return progress.Show(ctx, a.Err)
}

// isTerminal reports whether a stream is a terminal that can do more than print lines.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// interruptGrace is how long work gets to clean up after Ctrl-C.
const interruptGrace = 200 * time.Millisecond

// untilInterrupted runs work, but does not wait long for it once ctx ends: it
// may be blocked on a terminal or a pipe.
func untilInterrupted(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		select {
		case <-done: //nolint:errcheck // the interruption is the error to report
		case <-time.After(interruptGrace):
		}
	}
	return ctx.Err()
}
