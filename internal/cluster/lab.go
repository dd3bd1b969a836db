package cluster

import (
	"context"
	"io"
	"io/fs"
	"path"
	"strings"

	"example.com/dsx/internal/flaw"
	"example.com/dsx/internal/format/scenario"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/output"
	"example.com/dsx/pkg/search"
)

// Options are the flags that every protocol's lab takes.
type Options struct {
	Bug    string // for the exercise to look up; a Lab is given the flawed protocol
	Trials *int   // nil for flaw.DefaultTrials
	Seed   uint64
	// SeedGiven makes Seed replace a scenario's own.
	SeedGiven bool
	Scenario  input.Source
	Save      output.Optional

	// Exhaustive asks for Lab.Exhaust, with the bounds and limits that the user gave.
	Exhaustive bool
	Bounds     Bounds
	MaxStates  *int
	MaxMemory  *input.Bytes
}

// Wanted reports whether the options ask for a search or a replay, in place of a command's own story.
func (o Options) Wanted() bool {
	return o.Bug != "" || o.Trials != nil || o.Exhaustive || o.Scenario.Given()
}

// Shipped holds the text of the scenarios that come with a lab, by name.
type Shipped map[string]string

// Ship names each .txt file of an embedded folder after the file.
func Ship(files fs.FS) Shipped {
	shipped := Shipped{}
	err := fs.WalkDir(files, ".", func(file string, _ fs.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(path.Base(file), ".txt"); ok && err == nil {
			var text []byte
			text, err = fs.ReadFile(files, file)
			shipped[name] = string(text)
		}
		return err
	})
	if err != nil {
		panic(err) // embedded files are always readable
	}
	return shipped
}

// Lab searches a protocol for a failure, or replays a scenario on it.
type Lab[M any] struct {
	Title    string      // the protocol's name for people, such as "Raft"
	Protocol Protocol[M] // with the flaw, if there is one
	Flaw     flaw.Flaw   // only for the report
	// Reference, if set, lets a story mark the step at which the flaw acts.
	Reference *Reference[M]
	// Labels are the fields by which a scenario can identify a message, such as its term. The most distinctive is first.
	Labels []Label[M]
	// Simplify, if set, rewrites the requests of a shrunk run to be easier to read.
	// It must not change what the run does.
	Simplify func(requests []*M)
	// Migrate, if set, rewrites a scenario that an earlier release saved, so that it replays as it did then.
	Migrate func(*scenario.Scenario)
	// Repeatable says that the nodes can still run when the report is written, so that an HTML page can hold more of a long run.
	Repeatable bool
	// DrawnEvents is how many of a scenario's events Play keeps as it goes, for nodes that cannot run again; zero means 2,000.
	DrawnEvents int
	// Recover makes Play end a scenario's faults after its last step, and check for progress.
	Recover bool
	// Fixed is what the user chose, in place of what a search would draw or a
	// scenario says: the Nodes unless 0, and the Settings that it has.
	Fixed search.Setup
}

// Run replays the options' scenario if they have one, and otherwise searches.
func (l Lab[M]) Run(ctx context.Context, o Options) (*Outcome, error) {
	if !o.Scenario.Given() {
		outcome := l.newOutcome(o)
		return outcome, l.search(ctx, o, outcome)
	}
	s, err := scenario.Read(ctx, o.Scenario)
	if err != nil {
		return nil, err
	}
	return l.Replay(ctx, s, o)
}

// Replay plays a scenario, and saves it with the outcome of each step if the options ask for that.
func (l Lab[M]) Replay(ctx context.Context, s scenario.Scenario, o Options) (*Outcome, error) {
	if l.Migrate != nil {
		l.Migrate(&s)
	}
	file, err := o.Save.Open()
	if err != nil {
		return nil, err
	}
	outcome := l.newOutcome(o)
	if outcome.Story, err = l.Play(ctx, s, o); err != nil || !o.Save.Given() {
		return outcome, err
	}
	saved := l.annotated(outcome.Story)
	saved.Settings = outcome.Story.header.write(&outcome.Spec) // flags may have replaced the file's own
	_, err = io.WriteString(file, saved.String())
	return outcome, err
}

func (l Lab[M]) newOutcome(o Options) *Outcome {
	return &Outcome{Spec: l.Protocol.Spec(), Title: l.Title, Flaw: l.Flaw, SaveTo: o.Save.Path}
}
