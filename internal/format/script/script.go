// Package script reads the scripts that drive replicated data types: one update or
// sync on each line.
package script

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/dsx/internal/input"
)

// The limits of a script.
const (
	MaxSteps     = 2_000_000
	MaxReplicas  = 256
	maxNameRunes = 64
	// MaxWork bounds steps times replicas, since a step costs a pass over the replicas.
	MaxWork = 50_000_000
	// MaxSetWork bounds that times the elements of a set.
	MaxSetWork  = 5_000_000
	maxElements = 256
)

// Kind says what a step does.
type Kind uint8

// The kinds of step.
const (
	Count    Kind = iota // A +10: Replica adds Amount
	Receive              // A <- B: Replica merges the state of Peer
	Exchange             // A <-> B: each merges the state that the other had
	Set                  // A set red at 5: Replica writes Word when its clock shows Amount
	Add                  // A add milk: Replica adds the element Word
	Remove               // A remove milk
)

// Step is one line of a script. Replica and Peer index Script.Replicas.
type Step struct {
	Kind          Kind
	Replica, Peer int
	Amount        int64
	Word          string
	Line          int
}

// IsUpdate reports whether the step is one replica's own change, and not a sync.
func (s Step) IsUpdate() bool { return s.Kind != Receive && s.Kind != Exchange }

// Script is a list of steps over replicas that all start empty.
type Script struct {
	Replicas []string // in order of first mention
	Steps    []Step
}

// Format spells a step as Read reads it.
func (s Script) Format(step Step) string {
	switch name := s.Replicas[step.Replica]; step.Kind {
	case Receive:
		return name + " <- " + s.Replicas[step.Peer]
	case Exchange:
		return name + " <-> " + s.Replicas[step.Peer]
	case Count:
		return fmt.Sprintf("%s %+d", name, step.Amount)
	default:
		text := name + " " + verbs[step.Kind] + " " + step.Word
		if step.Amount > 0 {
			return fmt.Sprintf("%s at %d", text, step.Amount)
		}
		return text
	}
}

// Read reads a script that has at least one step.
func Read(ctx context.Context, source input.Source) (Script, error) {
	r := reader{index: map[string]int{}, elements: map[string]bool{}}
	for line, err := range source.Statements(ctx) {
		if err != nil {
			return Script{}, err
		}
		if err := r.add(string(line.Bytes), line.Number); err != nil {
			return Script{}, source.Errorf(line.Number, "%w", err)
		}
	}
	if len(r.Steps) == 0 {
		return Script{}, source.Errorf(0, "the script has no steps (%s)", stepForms)
	}
	if first := r.Steps[0]; r.isTitle(first) {
		return Script{}, source.Errorf(first.Line, "the line reads as the step %s, but may be a title: start it with #, or rename the replica", input.Quote(r.Format(first)))
	}
	return r.Script, nil
}

var titleWord = regexp.MustCompile(`(?i)^(assignment|chapter|data|example|exercise|homework|lab|lecture|part|problem|question|quiz|sheet|task|test|tutorial|week)$`)

// isTitle distinguishes "Problem set 3" or "Exercise - 4" from the update of a replica that has such a name.
func (s Script) isTitle(first Step) bool {
	namesIt := func(step Step) bool {
		return step.Replica == first.Replica || !step.IsUpdate() && step.Peer == first.Replica
	}
	return first.IsUpdate() && titleWord.MatchString(s.Replicas[first.Replica]) && !slices.ContainsFunc(s.Steps[1:], namesIt)
}

type reader struct {
	Script
	index    map[string]int // by lower-case name
	elements map[string]bool
}

func (r *reader) add(text string, line int) error {
	if rest, found := strings.CutPrefix(text, "\ufeff"); found { // cat keeps each file's byte-order mark
		text = string(input.Statement([]byte(rest)))
	}
	if text = trimSeparators(text); text == "" {
		return nil // an empty row of a spreadsheet
	}
	step, err := r.parse(text)
	if err != nil {
		return err
	}
	step.Line = line
	if len(r.Steps) == cap(r.Steps) { // append grows a long list by a quarter, and so copies it five times over
		r.Steps = slices.Grow(r.Steps, min(len(r.Steps), MaxSteps-len(r.Steps)))
	}
	r.Steps = append(r.Steps, step)
	switch {
	case len(r.Steps) > MaxSteps:
		return fmt.Errorf("the script is longer than the limit of %d steps", MaxSteps)
	case len(r.Steps)*len(r.Replicas) > MaxWork:
		return fmt.Errorf("%d steps times %d replicas is past the limit of %d", len(r.Steps), len(r.Replicas), MaxWork)
	case len(r.Steps)*len(r.Replicas)*len(r.elements) > MaxSetWork:
		return fmt.Errorf("steps × replicas × elements is %d × %d × %d, past the limit of %d",
			len(r.Steps), len(r.Replicas), len(r.elements), MaxSetWork)
	}
	return nil
}

// replica returns the index of the replica called name, in any letter case, and adds it if it is new.
func (r *reader) replica(name string) (int, error) {
	key := strings.ToLower(name)
	if i, known := r.index[key]; known {
		return i, nil
	}
	switch {
	case !isName(name):
		return 0, fmt.Errorf("%s is not a replica's name (letters and digits, with - _ . or : between them)", input.Quote(name))
	case utf8.RuneCountInString(name) > maxNameRunes:
		return 0, fmt.Errorf("the name %s is longer than the limit of %d characters", input.Quote(name), maxNameRunes)
	case len(r.Replicas) == MaxReplicas:
		return 0, fmt.Errorf("%s is one replica more than the limit of %d", input.Quote(name), MaxReplicas)
	}
	r.index[key] = len(r.Replicas)
	r.Replicas = append(r.Replicas, name)
	return len(r.Replicas) - 1, nil
}
