package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/search"
)

// Bound is a flag that limits an exhaustive search.
type Bound struct {
	Name, Usage string
	Min, Max    int
	Optional    bool // it may be Any
	Switch      bool // it is 0 or 1, written "off" or "on"
}

// Any is the value of a bound that limits nothing.
const Any = math.MaxInt

// The bounds that every protocol has.
const (
	InFlight   = "in-flight"
	Restarts   = "restarts"
	Duplicates = "duplicates"
	Nodes      = "nodes" // only in Plan.Needs, since a scope's size is in its Setup
)

// FaultBounds are the flags for a search.Bounds.
var FaultBounds = []Bound{
	{Name: Restarts, Usage: "most restarts in a run", Max: 99, Optional: true},
	{Name: InFlight, Usage: "most messages in flight;\npast it, each choice of which to lose is tried", Min: 1, Max: 12},
	{Name: Duplicates, Usage: "let each message arrive any number of times", Max: 1, Switch: true},
}

// Parse reads a value of the bound.
func (b Bound) Parse(text string) (int, error) {
	if b.Optional && strings.EqualFold(strings.TrimSpace(text), "any") {
		return Any, nil
	}
	return input.ParseCount(text)
}

func (b Bound) validate(value int) error {
	if b.Optional && value == Any {
		return nil
	}
	return input.Within("--"+b.Name, value, b.Min, b.Max)
}

func (b Bound) flag(value int) string {
	switch {
	case b.Switch && value != 0:
		return "--" + b.Name
	case b.Switch:
		return "--" + b.Name + "=false"
	case value == Any:
		return "--" + b.Name + " any"
	}
	return fmt.Sprintf("--%s %d", b.Name, value)
}

func (b Bound) cell(value int) report.Cell {
	switch {
	case b.Switch:
		return report.Bool(value != 0).ShownAs(onOrOff(value != 0))
	case value == Any:
		return report.Null().ShownAs("any")
	}
	return report.Int(value)
}

// Bounds has a value for some bounds, by name.
type Bounds map[string]int

// With returns the bounds with some of them replaced.
func (b Bounds) With(others Bounds) Bounds {
	merged := maps.Clone(b)
	maps.Copy(merged, others)
	return merged
}

// Faults returns the FaultBounds among them.
func (b Bounds) Faults() search.Bounds {
	faults := search.Bounds{InFlight: b[InFlight], Restarts: b[Restarts], Duplicates: b[Duplicates] != 0}
	if faults.Restarts == Any {
		faults.Restarts = search.Unlimited
	}
	return faults
}

// Scope is one exhaustive search: a cluster, and a value for each of the protocol's bounds.
type Scope struct {
	Name   string // a word or two on what it explores
	Setup  search.Setup
	Bounds Bounds
}

// flags spells the scope's size and bounds as a command line would.
func (s *Scope) flags(known []Bound) string {
	flags := []string{"--nodes " + strconv.Itoa(s.Setup.Nodes)}
	for _, bound := range known {
		flags = append(flags, bound.flag(s.Bounds[bound.Name]))
	}
	return strings.Join(flags, " ")
}

// lacks lists the flags that would raise the scope to some bounds.
func (s *Scope) lacks(needs Bounds, known []Bound) (flags []string) {
	if needs[Nodes] > s.Setup.Nodes {
		flags = append(flags, "--nodes "+strconv.Itoa(needs[Nodes]))
	}
	for _, bound := range known {
		if needed := needs[bound.Name]; needed > s.Bounds[bound.Name] {
			flags = append(flags, bound.flag(needed))
		}
	}
	return flags
}

// validate checks the bounds that the user gave.
func (b Bounds) validate(known []Bound) (err error) {
	for _, bound := range known {
		if value, given := b[bound.Name]; given {
			err = cmp.Or(err, bound.validate(value))
		}
	}
	return err
}
