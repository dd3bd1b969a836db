// Package check answers which consistency models a recorded history satisfies.
package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"example.com/dsx/internal/explain"
	"example.com/dsx/internal/format/history"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/trials"
	"example.com/dsx/pkg/consistency"
)

const (
	maxFiles  = 100_000
	maxBudget = min(1_000_000_000_000, math.MaxInt)
)

// Config says what to check.
type Config struct {
	Files []input.Source
	// Level is the only level to check. Nil means all of them, or linearizability for several files.
	Level *consistency.Level
	// Budget is the most steps that each level's search may take.
	Budget  int
	Reading history.Options
}

// DefaultConfig has no files.
func DefaultConfig() Config { return Config{Budget: int(consistency.DefaultBudget)} }

// LevelNames lists the values of --level, strongest first.
func LevelNames() []string {
	var names []string
	for _, level := range consistency.Levels() {
		names = append(names, level.String())
	}
	return names
}

// ParseLevel reads a value of --level.
func ParseLevel(text string) (*consistency.Level, error) {
	index := slices.Index(LevelNames(), strings.ToLower(strings.TrimSpace(text)))
	if index < 0 {
		return nil, fmt.Errorf("%s is not a level (%s)", input.Quote(text), strings.Join(LevelNames(), ", "))
	}
	return &consistency.Levels()[index], nil
}

// deciding returns the level whose verdict decides the exit status.
func (c Config) deciding() consistency.Level {
	if c.Level == nil {
		return consistency.Linearizable
	}
	return *c.Level
}

func (c Config) validate() error {
	switch {
	case len(c.Files) == 0:
		return errors.New("check needs a FILE that holds a history, or - for standard input (see dsx check --help)")
	case len(c.Files) > maxFiles:
		return fmt.Errorf("%s are too many (at most %s)", report.Plural(len(c.Files), "file"), report.Count(maxFiles))
	}
	return input.Within("--budget", c.Budget, 1, maxBudget)
}

// Result holds the verdicts on each file, in the order given.
type Result struct {
	Config Config
	Files  []File
}

// File is what was found in one file. It does not keep the history, which may be large.
type File struct {
	Name string
	// Err says why the file could not be read. The fields below are then empty.
	Err error
	Contents
	// Levels has the level that decides the exit status first.
	Levels []Finding
	// Explanation shows the failure or a legal order. It is kept only when one file is checked.
	Explanation []report.Block
}

// Finding is the verdict on one level.
type Finding struct {
	Level, DecidedBy consistency.Level
	Verdict          consistency.Verdict
	Reason           consistency.Reason
	// Brief says in a clause why the level has its verdict.
	Brief string
	// Line is the line of the operation that fits no legal order, or 0.
	Line  int
	Steps int64
}

// Run checks the files in parallel. An unreadable file is an error only if it is the only one.
func Run(ctx context.Context, cfg Config) (Result, error) {
	if err := cfg.validate(); err != nil {
		return Result{}, err
	}
	result := Result{Config: cfg}
	if len(cfg.Files) == 1 {
		file, err := cfg.checkFile(ctx, cfg.Files[0], nil)
		result.Files = []File{file}
		return result, err
	}
	slots := newSearchSlots()
	err := trials.RunLarge(ctx, len(cfg.Files), 1, ordinaryFileBytes, func(batch trials.Batch) (File, error) {
		reservation := &reservation{shared: slots}
		defer reservation.end()
		file, err := cfg.checkFile(ctx, cfg.Files[batch.From], reservation)
		if err != nil {
			file = File{Name: cfg.Files[batch.From].Name, Err: err}
		}
		return file, ctx.Err()
	}, func(file File) error {
		result.Files = append(result.Files, file)
		return nil
	})
	return result, err
}

// checkFile reads and checks one file. When there are several files, it reserves search slots to bound their memory.
func (c Config) checkFile(ctx context.Context, source input.Source, reservation *reservation) (File, error) {
	if reservation != nil {
		c.Reading.OnLarge = reservation.takeAll
	}
	recorded, err := history.Read(ctx, source, c.Reading)
	if err != nil {
		return File{}, err
	}
	if len(recorded.History.Ops) > history.LargeOps {
		runtime.GC() // frees the reader's tables before the search allocates its own
	}
	h := explain.Of(recorded)
	results, err := c.decide(ctx, h.History, reservation)
	if invalid, ok := errors.AsType[*consistency.InvalidError](err); ok {
		return File{}, source.Errorf(h.Line(invalid.Op), "%s %s", recorded.Op(invalid.Op), invalid.Problem)
	} else if err != nil {
		return File{}, err
	}
	if err := c.confirmOrder(ctx, recorded, results); err != nil {
		return File{}, err
	}
	file := File{Name: source.Name, Contents: contentsOf(recorded)}
	for _, r := range results {
		finding := Finding{Level: r.Level, DecidedBy: r.DecidedBy, Verdict: r.Verdict, Reason: r.Reason, Brief: h.Brief(r), Steps: r.Steps}
		if len(r.Culprits) > 0 {
			finding.Line = h.Line(r.Witness)
		}
		file.Levels = append(file.Levels, finding)
	}
	if reservation == nil {
		file.Explanation = c.explain(ctx, h, results)
	}
	return file, ctx.Err()
}

func (c Config) decide(ctx context.Context, h *consistency.History, reservation *reservation) ([]consistency.Result, error) {
	options := consistency.Options{Budget: consistency.Budget(c.Budget), Explain: true, Order: reservation == nil && len(h.Ops) <= smallHistory}
	if reservation == nil && c.Level == nil {
		return consistency.CheckAll(ctx, h, options)
	}
	if reservation != nil && reservation.slots == 0 && options.Budget > ordinarySteps {
		brief, err := consistency.Check(ctx, h, c.deciding(), consistency.Options{Budget: ordinarySteps})
		if err != nil || brief.Verdict == consistency.Holds {
			return []consistency.Result{brief}, err
		}
		reservation.takeOne()
	}
	result, err := consistency.Check(ctx, h, c.deciding(), options)
	return []consistency.Result{result}, err
}
