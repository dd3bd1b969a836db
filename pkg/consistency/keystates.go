package consistency

import (
	"math"
	"slices"
	"strings"
)

// keyState is one content of one key, with what the search for a sequential order knows of it.
type keyState struct {
	needs   int32 // successful operations still to come that must find it
	hopes   int32 // crashed ones that could
	makers  int32 // operations still to come that set it
	wanted  int32 // operations next in their processes that must find it
	waiting int32 // the first of the reads among those
}

// keyStates numbers the contents that keys can have. Every kind of operation
// is then a move that may need one state and leaves another.
type keyStates struct {
	states      []keyState
	need, leave []int32 // by operation: noNode if it needs none, or if what it leaves depends on what it finds
	current     []int32 // by key

	appended []*appendedKey // by key: nil for one with no appends
	text     map[int32]string
	moves    map[[2]int32]int32 // from a state, by an appended value
	h        *History
}

// appendedKey tells apart only the texts that can still grow into one that is found.
type appendedKey struct {
	found   []string // sorted
	states  map[string]int32
	useless int32 // the state of all other texts
}

func newKeyStates(h *History) *keyStates {
	_, keys := processesAndKeys(h)
	s := &keyStates{
		h: h, need: make([]int32, len(h.Ops)), leave: make([]int32, len(h.Ops)), current: make([]int32, keys),
		appended: make([]*appendedKey, keys), text: map[int32]string{}, moves: map[[2]int32]int32{},
	}
	s.findAppendedKeys()
	const held = Value(math.MaxInt32)
	numbers := newValueTable(h)
	state := func(key int32, value Value) int32 {
		if a := s.appended[key]; a != nil {
			return s.ofText(a, h.Text[value])
		}
		number, known := numbers.get(key, value)
		if !known {
			number = s.add()
			numbers.set(key, value, number)
		}
		return number
	}
	for key := range keys {
		s.current[key] = state(key, h.Initial)
	}
	for i := range h.Ops {
		need, leave := noNode, noNode
		switch op := &h.Ops[i]; op.Kind {
		case Read:
			need = state(op.Key, op.Value)
			leave = need
		case Write:
			leave = state(op.Key, op.Value)
		case CAS:
			need, leave = state(op.Key, op.Old), state(op.Key, op.Value)
		case Acquire:
			need, leave = state(op.Key, h.Initial), state(op.Key, held)
		case Release:
			need, leave = state(op.Key, held), state(op.Key, h.Initial)
		case Append:
		}
		s.need[i], s.leave[i] = need, leave
	}
	return s
}

func (s *keyStates) add() int32 {
	if len(s.states) == cap(s.states) {
		s.states = append(make([]keyState, 0, 2*len(s.states)+len(s.current)+len(s.need)/2+1), s.states...)
	}
	s.states = append(s.states, keyState{waiting: noNode})
	return int32(len(s.states) - 1)
}

func (s *keyStates) findAppendedKeys() {
	for i := range s.h.Ops {
		if op := &s.h.Ops[i]; op.Kind == Append && op.Outcome != Failed && s.appended[op.Key] == nil {
			s.appended[op.Key] = &appendedKey{states: map[string]int32{}, useless: s.add()}
		}
	}
	for i := range s.h.Ops {
		op := &s.h.Ops[i]
		if value, finds := sought(op); finds && s.appended[op.Key] != nil && (op.Outcome == OK || changesValue(op)) {
			s.appended[op.Key].found = append(s.appended[op.Key].found, s.h.Text[value])
		}
	}
	for _, a := range s.appended {
		if a != nil {
			slices.Sort(a.found)
		}
	}
}

func (s *keyStates) ofText(a *appendedKey, text string) int32 {
	at, _ := slices.BinarySearch(a.found, text)
	if at == len(a.found) || !strings.HasPrefix(a.found[at], text) {
		return a.useless
	}
	text = a.found[at][:len(text)] // shares the history's bytes
	state, known := a.states[text]
	if !known {
		state = s.add()
		a.states[text], s.text[state] = state, text
	}
	return state
}

// after gives the state that operation i would leave now.
func (s *keyStates) after(i int32, m *meter) int32 {
	if s.leave[i] != noNode {
		return s.leave[i]
	}
	op := &s.h.Ops[i]
	a, from := s.appended[op.Key], s.current[op.Key]
	if from == a.useless {
		return from
	}
	m.spend(4)
	move := [2]int32{from, int32(op.Value)}
	to, known := s.moves[move]
	if !known {
		if len(s.moves) >= maxRemembered {
			clear(s.moves)
		}
		m.spend(searchStepsPerState + len(s.text[from])/16)
		to = s.ofText(a, s.text[from]+s.h.Text[op.Value])
		s.moves[move] = to
	}
	return to
}
