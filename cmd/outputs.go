package cmd

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/dsx/internal/report"
)

// outputFlags say how a report is shown. They never change what it says.
type outputFlags struct {
	format, table, figures string
	paths                  []string
	points                 float64
	details                bool
	moreFormats            []report.Format // those that only this command has
}

// standardOutput is the path that stands for it.
const standardOutput = "-"

const outputUsage = "write to `file`, whose extension picks the format"

func formatUsage(more ...report.Format) string {
	usage := "output `format`: " + strings.Join(report.FormatNames(), ", ")
	if len(more) > 0 {
		usage += ",\n" + strings.Join(report.FormatNames(more...)[len(report.FormatNames()):], ", ")
	}
	return usage + " (default table)"
}

func (a *app) bindOutputFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&a.output.format, "format", "", formatUsage())
	flags.StringArrayVarP(&a.output.paths, "output", "o", nil, outputUsage)
	flags.StringVar(&a.output.table, "table", "", "`name` of the table that csv and jsonl hold (default the main one)")
	flags.StringVar(&a.output.figures, "figures", "", "save each picture as an SVG file in `folder`")
	flags.BoolVar(&a.output.details, "details", false, "show all of the report in the terminal, as the other formats do")
	completeWith(root, "format", report.FormatNames()...)
}

// widenOutputFlags gives one command more formats, and several outputs. Its tables must not stream from an input.
func (a *app) widenOutputFlags(cmd *cobra.Command, more ...report.Format) {
	cmd.Flags().StringVar(&a.output.format, "format", "", formatUsage(more...))
	cmd.Flags().StringArrayVarP(&a.output.paths, "output", "o", nil, outputUsage+"; may be repeated")
	allowRepeats(cmd, "output")
	completeWith(cmd, "format", report.FormatNames(more...)...)
	cmd.PreRun = func(*cobra.Command, []string) { a.output.moreFormats = more }
}

// A target is one place that a report goes to.
type target struct {
	path   string
	format report.Format
	writer io.Writer // nil until it is opened
}

func (t target) isFile() bool { return t.path != standardOutput }

func (o outputFlags) destinations() []string {
	if len(o.paths) == 0 {
		return []string{standardOutput}
	}
	return o.paths
}

// files lists the files and the folder that the run writes.
func (o outputFlags) files() []string {
	return slices.DeleteFunc(append([]string{o.figures}, o.paths...), func(path string) bool {
		info, err := os.Stat(path)
		isDevice := err == nil && !info.Mode().IsRegular() && !info.IsDir()
		return path == "" || path == standardOutput || isDevice
	})
}

func (o outputFlags) targets() (targets []target, err error) {
	if o.format != "" && len(o.paths) > 1 {
		return nil, errors.New("--format cannot be used with several --output files; each one's extension picks its format")
	}
	for _, path := range o.destinations() {
		format, err := report.ChooseFormat(o.format, path, o.moreFormats...)
		if err != nil {
			return nil, err
		}
		targets = append(targets, target{path: path, format: format})
	}
	if o.table != "" && !slices.ContainsFunc(targets, func(t target) bool { return t.format.OneTable }) {
		return nil, errors.New("--table needs --format csv or jsonl; the other formats hold every table")
	}
	return targets, nil
}

// open starts every target, and puts standard output last: if its reader leaves early, the files are complete.
func (a *app) open(targets []target) (opened []target, err error) {
	var last []target
	for _, t := range targets {
		if t.writer, err = a.destination(t.path); err != nil {
			return nil, err
		}
		if t.isFile() {
			opened = append(opened, t)
		} else {
			last = append(last, t)
		}
	}
	return append(opened, last...), nil
}

func (a *app) write(t target, r *report.Report) error {
	figureDir, err := a.output.figureLink(t)
	if err != nil {
		return err
	}
	return t.format.Write(t.writer, r, report.Options{Table: a.output.table, Ink: inkFor(t.writer), Details: a.output.details, FigureDir: figureDir, Points: a.output.points})
}

func inkFor(stream io.Writer) report.Ink {
	return report.Ink{Color: isTerminal(stream) && os.Getenv("NO_COLOR") == ""}
}
