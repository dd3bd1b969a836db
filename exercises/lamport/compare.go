package lamport

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/clock"
)

// EventName is an event as users name it: the Index-th of a process, from 1.
type EventName struct {
	Process string
	Index   int
}

// EventPair names two events.
type EventPair [2]EventName

// A process's name may itself hold commas and colons, as Java's thread names do.
var eventPairPattern = regexp.MustCompile(`^\s*(\S.*?)\s*:\s*(\d+)\s*[,; ]\s*(\S.*?)\s*:\s*(\d+)\s*$`)

// ParseEventPair reads "A:2,B:1".
func ParseEventPair(text string) (EventPair, error) {
	if m := eventPairPattern.FindStringSubmatch(text); m != nil {
		a, errA := strconv.Atoi(m[2])
		b, errB := strconv.Atoi(m[4])
		if errA == nil && errB == nil {
			return EventPair{{m[1], a}, {m[3], b}}, nil
		}
	}
	return EventPair{}, fmt.Errorf("%s is not two events, each as PROCESS:NUMBER, such as A:2,B:1", input.Quote(text))
}

// Comparison is the causal relation between events A and B.
type Comparison struct {
	clock.Pair
	Relation clock.Relation
	// Chain leads from the earlier event to the later, if they are ordered.
	Chain []clock.Event
}

func compare(x *clock.Execution, names EventPair) (*Comparison, error) {
	a, err := find(x, names[0])
	if err != nil {
		return nil, err
	}
	b, err := find(x, names[1])
	if err != nil {
		return nil, err
	}
	c := &Comparison{Pair: clock.Pair{A: a, B: b}, Relation: x.Compare(a, b)}
	if c.Relation == clock.After {
		a, b = b, a
	}
	c.Chain = x.Chain(a, b)
	return c, nil
}

func find(x *clock.Execution, name EventName) (clock.Event, error) {
	names := processNames(x)
	e := clock.Event{Process: slices.Index(names, name.Process), Index: name.Index}
	switch {
	case e.Process < 0:
		return e, fmt.Errorf("--compare: %s is not a process of this run (%s)", input.Quote(name.Process), input.QuoteSome(names))
	case !x.Has(e):
		return e, fmt.Errorf("--compare: there is no event %s (%s has %s, numbered from 1)",
			x.Name(e), name.Process, report.Plural(x.Processes()[e.Process].Events, "event"))
	}
	return e, nil
}

func processNames(x *clock.Execution) []string {
	var names []string
	for _, process := range x.Processes() {
		names = append(names, process.Name)
	}
	return names
}
