package crdt

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"example.com/dsx/internal/format/script"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/crdt"
)

// dataType is the specification of a replicated type: its updates, its oracle, and how reports show it.
type dataType struct {
	name, title, noun string
	truth             string // what its correct value is called
	forms             string // its updates, as a script spells them
	accepts           func(script.Step) bool
	// builtIn gives a replica's update in one round of the built-in scenario, and random any update.
	builtIn func(rng *rand.Rand, round, replica int) script.Step
	random  func(rng *rand.Rand) script.Step
	maxWork int // bounds steps times replicas in the built-in scenario
	model   func(replicas []string) model

	// idempotent and commutative describe its operations, and needs says what follows for their delivery.
	idempotent, commutative bool
	needs                   string

	fields []stateField // the parts of a state that tables show beside its value
	cell   func(Value) report.Cell
	text   func(Value) string
	// level is the number plotted for a state, and axis is the label of that axis.
	level func(State) float64
	axis  string
}

// implementation is a correct or flawed dataType with states of type S.
type implementation[S crdt.State[S]] struct {
	*dataType
	empty func() S
	// update makes a step at its own replica. Apply, which flawed types lack, repeats it at another.
	update func(s S, replica string, step script.Step) (operation, error)
	apply  func(s S, origin string, op operation) error
	value  func(S) (Value, error)
	// inspect fills in all of state but its value, and may reuse its slices.
	inspect func(s S, replicas replicaList, state *State)
	// canonical, if set, reduces a state to the parts that can be compared with the oracle's state.
	canonical func(State) State
	// legend explains the state. The replicas' names take the place of NAMES.
	legend string
}

// operation is an update as it travels to other replicas. A type uses one field.
type operation struct {
	Amount int64          `json:"amount,omitzero"`
	Write  crdt.Write     `json:"write,omitzero"`
	Change crdt.SetChange `json:"change,omitzero"`
}

// Variant is an implementation, whatever the type of its states.
type Variant interface {
	meaning() *dataType
	run(context.Context, Config, script.Script) (Result, error)
	showsWrongValue(script.Script) bool
	replicate(context.Context, Config) (Result, error)
}

func (t *dataType) meaning() *dataType { return t }

// matches reports whether a state of this implementation is the oracle's.
func (kind implementation[S]) matches(state, truth State) bool {
	if kind.canonical != nil {
		return kind.canonical(state).equal(kind.canonical(truth))
	}
	return state.equal(truth)
}

// variants are the correct types. The first that takes a script's first update is its default.
var variants = []Variant{pnCounter, gCounter, lwwRegister, orSet}

// TypeNames lists what --type takes, the default first.
func TypeNames() (names []string) {
	for _, v := range variants {
		names = append(names, v.meaning().name)
	}
	return names
}

// choose returns the type that the bug, --type or the script's first update calls for.
func (cfg Config) choose(bug Variant, s script.Script) (Variant, error) {
	if cfg.Type == "" {
		if bug != nil {
			return bug, nil
		}
		first := slices.IndexFunc(s.Steps, script.Step.IsUpdate)
		return variants[slices.IndexFunc(variants, func(v Variant) bool { return first < 0 || v.meaning().accepts(s.Steps[first]) })], nil
	}
	i := slices.Index(TypeNames(), strings.ToLower(strings.ReplaceAll(cfg.Type, "_", "-")))
	switch {
	case i < 0:
		return nil, fmt.Errorf("--type %s is not a known type (%s)", input.Quote(cfg.Type), strings.Join(TypeNames(), ", "))
	case bug == nil:
		return variants[i], nil
	case bug.meaning() != variants[i].meaning():
		return nil, fmt.Errorf("--bug %s is a bug of --type %s, not %s", cfg.Bug, bug.meaning().name, variants[i].meaning().name)
	}
	return bug, nil
}

// Value is what a replica shows its users.
type Value struct {
	Number int64    // of a counter
	Words  []string // a set's members in order, or a register's value if it has one
}

func (v Value) equal(other Value) bool {
	return v.Number == other.Number && slices.Equal(v.Words, other.Words)
}

// State is what a replica holds. Each type fills in its own fields, and vectors
// are indexed as the script's replicas are.
type State struct {
	P, N  []uint64      // of a counter
	Write crdt.Write    // of a register
	Dots  []crdt.Tagged // of a set, with Seen
	Seen  []uint64
	Value Value
}

func (s State) equal(other State) bool {
	return s.Value.equal(other.Value) && slices.Equal(s.P, other.P) && slices.Equal(s.N, other.N) &&
		s.Write == other.Write && slices.Equal(s.Dots, other.Dots) && slices.Equal(s.Seen, other.Seen)
}

// stateField is one part of a replica's state, and a column of the tables that show states.
// It is a vector with an entry per replica, or else any cell.
type stateField struct {
	key, title string
	vector     func(*State) []uint64
	cell       func(*State) report.Cell
}
