package cmd

import (
	"io"
	"path/filepath"

	"example.com/dsx/internal/report"
)

// writeFigures writes each of the report's pictures to a pending file in the folder of --figures.
func (a *app) writeFigures(r *report.Report) error {
	count := 0
	for name, figure := range r.Figures() {
		drawing, err := figure.Standalone()
		if err != nil {
			return err
		}
		file, err := a.create(filepath.Join(a.output.figures, name))
		if err != nil {
			return err
		}
		if _, err := io.WriteString(file, drawing); err != nil {
			return err
		}
		count++
	}
	if count == 0 {
		r.Warnf("This run has no pictures for --figures to save.")
	}
	return nil
}

// figureLink is the folder of --figures as the report's file should name it.
func (o outputFlags) figureLink() (string, error) {
	if o.figures == "" || !o.toFile() {
		return filepath.ToSlash(o.figures), nil
	}
	from, err := filepath.Abs(filepath.Dir(o.path))
	if err != nil {
		return "", err
	}
	to, err := filepath.Abs(o.figures)
	if err != nil {
		return "", err
	}
	link, err := filepath.Rel(from, to)
	return filepath.ToSlash(link), err
}
