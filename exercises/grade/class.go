package grade

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/output"
	"example.com/dsx/internal/progress"
)

// A Submission is one folder's marks.
type Submission struct {
	Folder string
	Marks  []Mark
	// Err is why grading stopped, usually a program that cannot start. The checks that were left count as crashed.
	Err error
}

// Class is the marks of every submission, in the order of their names.
type Class struct {
	Submissions []Submission
	PassedOver  []string // what the pattern matched besides: files, and hidden folders
}

// RunEach runs the command in each folder that cfg.Each matches.
func RunEach(ctx context.Context, cfg Config) (Class, error) {
	rubrics, err := cfg.rubrics()
	if err != nil {
		return Class{}, err
	}
	jobs := runtime.GOMAXPROCS(0)
	if cfg.Jobs != nil {
		jobs = *cfg.Jobs
		if err := input.Within("--jobs", jobs, 1, maxJobs); err != nil {
			return Class{}, err
		}
	}
	class, err := findSubmissions(cfg.Each)
	if err != nil {
		return Class{}, err
	}
	count := int64(len(class.Submissions))
	g := grader{cfg, rubrics, progress.Start(ctx, "grading", count*countChecks(rubrics))}
	defer g.task.End()

	// Each worker takes the next folder when it is free, so a hang holds up only its own worker.
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range jobs {
		workers.Go(func() {
			for n := taken.Add(1); n <= count && ctx.Err() == nil; n = taken.Add(1) {
				g.fill(ctx, &class.Submissions[n-1])
			}
		})
	}
	workers.Wait()
	return class, ctx.Err()
}

// fill gives the submission a mark for every check, whatever its program does.
func (g grader) fill(ctx context.Context, s *Submission) {
	s.Marks, s.Err = g.grade(ctx, s.Folder)
	at := 0
	for _, r := range g.rubrics {
		for _, check := range r.Checks {
			if at++; at > len(s.Marks) {
				s.Marks = append(s.Marks, Mark{
					Exercise: r.Exercise, Check: check.Name, Outcome: Crashed,
					Problem: s.Err.Error(), Replay: g.replay(s.Folder, r.Exercise, check.Name),
				})
				g.task.Add(1)
			}
		}
	}
}

func findSubmissions(pattern string) (Class, error) {
	clean := filepath.Clean(pattern) // a final slash would match nothing
	matches, err := filepath.Glob(clean)
	if isFolder(clean) { // a name such as "lab [2]" means itself
		matches, err = []string{clean}, nil
	}
	if err != nil || pattern == "" {
		return Class{}, fmt.Errorf("--each %s is not a pattern such as 'submissions/*'", input.Quote(pattern))
	}
	matches = slices.DeleteFunc(matches, output.IsTemporary) // the report may be on its way to this folder
	hidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	var class Class
	for _, path := range matches {
		if isFolder(path) && (!hidden(path) || hidden(clean)) {
			class.Submissions = append(class.Submissions, Submission{Folder: path})
		} else {
			class.PassedOver = append(class.PassedOver, path)
		}
	}
	switch count := len(class.Submissions); {
	case count == 0 && len(matches) > 0:
		return Class{}, fmt.Errorf("--each %s matches no folder, only %s; put each submission in a folder of its own",
			input.Quote(pattern), input.QuoteSome(matches))
	case count == 0:
		return Class{}, fmt.Errorf("--each %s matches no folder", input.Quote(pattern))
	case count > maxSubmissions:
		return Class{}, fmt.Errorf("--each %s matches %d folders; the most is %d", input.Quote(pattern), count, maxSubmissions)
	}
	return class, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
