// Package lamport stamps the events of a run with Lamport and vector clocks,
// and shows why only the latter can detect concurrency.
package lamport

import (
	"context"
	"errors"
	"math"

	"example.com/dsx/internal/format/shiviz"
	"example.com/dsx/internal/format/trace"
	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/clock"
)

const (
	// EventsPerProcess sizes a simulated run whose number of events is not chosen.
	EventsPerProcess = 4
	// headBytes is how much of a file is read to decide whether it is a log or a trace.
	headBytes = 4 << 20
)

// Config describes one run.
type Config struct {
	// File is a trace or a ShiViz log. Without one, the run is simulated.
	File input.Source
	Log  shiviz.Options

	Processes int
	Events    int // of all processes together
	Seed      uint64

	// Compare names two events to relate, unless it is zero.
	Compare EventPair
	// Pairs is the most concurrent pairs to list one by one. All are counted.
	Pairs int
}

// DefaultConfig is three processes with a few events each.
func DefaultConfig() Config {
	return Config{Processes: 3, Events: 3 * EventsPerProcess, Seed: 1, Pairs: 100_000}
}

// Result is an execution and what its clocks show.
type Result struct {
	Config    Config
	Execution *clock.Execution
	// Exactly one of Trace and Log is set. A simulated run is a Trace.
	Trace *trace.Trace
	Log   *shiviz.Log

	Pairs clock.Pairs
	// Misleading is a concurrent pair with L(A) < L(B), or nil if there is none.
	Misleading *clock.Pair
	// Comparison is nil unless the Config asks for one.
	Comparison *Comparison
	// Backward is a causal step on which Lamport time fails to rise, or nil as it should be.
	Backward *clock.Pair
}

// Text says what an event does.
func (r Result) Text(e clock.Event) string { return r.origin().Text(e) }

// origin gives the text and the line of each event. Traces and logs both implement it.
type origin interface {
	Text(clock.Event) string
	Line(clock.Event) int
}

func (r Result) origin() origin {
	if r.Log != nil {
		return r.Log
	}
	return r.Trace
}

// Run simulates or reads an execution, and examines its causal order.
func Run(ctx context.Context, cfg Config) (Result, error) {
	if err := input.Within("--pairs", cfg.Pairs, 1, math.MaxInt32); err != nil {
		return Result{}, err
	}
	r := Result{Config: cfg}
	err := r.load(ctx)
	if err != nil {
		return Result{}, err
	}
	if r.Log != nil {
		r.Execution = r.Log.Execution
	} else {
		r.Execution = r.Trace.Execution
	}
	if cfg.Compare != (EventPair{}) {
		if r.Comparison, err = compare(r.Execution, cfg.Compare); err != nil {
			return Result{}, err
		}
	}
	if r.Misleading, err = r.Execution.Misleading(ctx); err != nil {
		return Result{}, err
	}
	r.Pairs = r.Execution.Pairs()
	r.Backward = backwardStep(r.Execution, r.Execution.Lamport)
	return r, nil
}

func (r *Result) load(ctx context.Context) (err error) {
	cfg := r.Config
	logOptions := cfg.Log != shiviz.Options{}
	if !cfg.File.Given() {
		if logOptions {
			return errors.New("--regex, --execution-regex and --execution need a FILE that is a ShiViz log")
		}
		r.Trace, err = simulate(ctx, cfg)
		return err
	}
	file, err := cfg.File.Open(ctx, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	head, err := file.Peek(headBytes)
	switch {
	case err != nil:
	case logOptions || shiviz.Detect(head):
		r.Log, err = shiviz.Read(ctx, file, cfg.Log)
	default:
		r.Trace, err = trace.Read(ctx, file)
	}
	return err
}

// backwardStep tests Lamport's clock condition, that a → b implies time(a) < time(b).
// Happened-before is made of single steps, so it is enough to test those.
func backwardStep(x *clock.Execution, time func(clock.Event) clock.Lamport) *clock.Pair {
	for e := range x.Events() {
		if previous := (clock.Event{Process: e.Process, Index: e.Index - 1}); e.Index > 1 && time(previous) >= time(e) {
			return &clock.Pair{A: previous, B: e}
		}
		for send := range x.Senders(e) {
			if time(send) >= time(e) {
				return &clock.Pair{A: send, B: e}
			}
		}
	}
	return nil
}
