package cluster

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// Protocol is what package search needs, plus the text with which a lab describes, saves and replays runs.
// A flaw is part of the value, so nothing here knows which is on. Its methods are called from several goroutines.
type Protocol[M any] interface {
	Playable[M]
	// FormatRequest writes a client's request as a scenario has it, such as "put x 1".
	FormatRequest(request M) string
	// ParseRequest reads what FormatRequest writes, and what a person would.
	ParseRequest(text string) (M, error)
}

// Playable is the part of a Protocol that a Player needs.
type Playable[M any] interface {
	// Spec describes the protocol. It is the same at every call.
	Spec() Spec
	// Build returns a new cluster, or says what is wrong with the setup.
	Build(setup search.Setup) (System[M], error)
	// KindOf names a message's kind, which is one of the Spec's Messages.
	KindOf(message M) string
}

// System is one cluster for one run, which can describe its nodes and their steps.
type System[M any] interface {
	// Cluster is its nodes, clients and properties.
	Cluster() search.Cluster[M]
	// State is a node's present state, with at most so many of the last entries of a log. It shares no memory with the node.
	State(node sim.NodeID, entries int) diagram.State
	// Tell says in a sentence what a step did, right after it was observed, given the
	// state that its node had before. For "", a general account is used.
	Tell(event *sim.Event[M], before diagram.State) string
}

// Inspectable is a System that a scenario can look into.
type Inspectable[M any] interface {
	// Inspect is called once, after the nodes have started.
	Inspect() Inspector[M]
}

// Inspector follows the run of one scenario.
type Inspector[M any] interface {
	// Changes is called after every event that runs a node, and lists what it changed.
	// The event is scripted if a step of the scenario names it.
	Changes(event *sim.Event[M], scripted bool) []Change
	// Skipped is called for a request of the scenario that its node could not take.
	Skipped(request M)
	// Facts are what a scenario can state expectations about.
	Facts() []Fact
}

// Searchable is a protocol as package search takes it. Its trials draw only what fixed leaves open.
func Searchable[M any](protocol Protocol[M], fixed search.Setup) search.Protocol[M] {
	spec := protocol.Spec()
	searchable := search.Protocol[M]{Sizes: spec.Sizes, Timeout: spec.Timeout, Kind: protocol.KindOf, Counters: spec.Counters}
	searchable.Build = func(setup search.Setup) (search.Cluster[M], error) {
		system, err := protocol.Build(setup)
		if err != nil {
			return search.Cluster[M]{}, err
		}
		return system.Cluster(), nil
	}
	if fixed.Nodes != 0 {
		searchable.Sizes = []int{fixed.Nodes}
	}
	for _, setting := range spec.Settings {
		drawn := search.Setting{Name: setting.Name, Default: setting.Default, Choices: setting.Choices}
		if value, ok := fixed.Settings[setting.Name]; ok {
			drawn.Default, drawn.Choices = value, nil
		}
		searchable.Settings = append(searchable.Settings, drawn)
	}
	return searchable
}

// Detail says what was wrong, as a sentence.
func Detail(v *search.Violation) string {
	text := v.Err.Error()
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

// DrawnEntries is how much of the end of a log each step shows, so that telling a run takes linear time.
const DrawnEntries = 24

// Earlier is the box that stands for the entries of a log that a State leaves out.
func Earlier(entries int, committed bool) diagram.Box {
	return diagram.Box{Text: "…", Hint: report.Plural(entries, "earlier entry"), Solid: committed}
}

// Spec is what is fixed about a protocol.
type Spec struct {
	Name string // of its command, such as "raft"
	// Sizes, Timeout and Counters are as in search.Protocol.
	Sizes    []int
	Timeout  time.Duration
	Counters []string
	Settings []Setting

	Timers   []string              // by sim.Timer, one word each
	Messages []diagram.MessageKind // one word each, which may have hyphens
	Roles    []string              // as in diagram.SpaceTime

	// Notation is a sentence that explains the symbols in the accounts of steps, and
	// BoxNotation a clause that explains the boxes of a State, written [solid] and (dashed).
	Notation, BoxNotation string
}

// Setting is a search.Setting that a scenario's header can give.
type Setting struct {
	Name              string // one word, which may have hyphens
	Default, Min, Max int
	Switch            bool // it is 0 or 1, written "off" or "on"
	Choices           []int
	// Meaning is a clause for a value other than the default. A number is appended, unless it is a Switch.
	Meaning string
}

// SetSwitch turns a setting on or off, or for nil leaves it as it is.
func SetSwitch(setup search.Setup, name string, on *bool) {
	switch {
	case on == nil:
	case *on:
		setup.Settings[name] = 1
	default:
		setup.Settings[name] = 0
	}
}

// Defaults is the setup of the given size with every setting at its default.
func (s *Spec) Defaults(nodes int) search.Setup {
	setup := search.Setup{Nodes: nodes, Settings: make(map[string]int, len(s.Settings))}
	for _, setting := range s.Settings {
		setup.Settings[setting.Name] = setting.Default
	}
	return setup
}
