package paxos

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/paxos"
	"example.com/dsx/pkg/sim"
)

// inspector implements cluster.Inspector.
type inspector struct {
	*system
	// submitted has the scenario's values so far. In an expectation, each stands for itself, even "none" or "null".
	submitted map[string]bool
}

func (s *system) Inspect() cluster.Inspector[paxos.Message] { return inspector{s, map[string]bool{}} }

func (s inspector) Skipped(request paxos.Message) { s.recordValue(request) }

func (s inspector) recordValue(m paxos.Message) {
	if request, ok := m.(paxos.Request); ok {
		s.submitted[string(request.Value)] = true
	}
}

func (s inspector) Changes(e *event, scripted bool) (changes []cluster.Change) {
	if e.Kind == sim.Submit && scripted {
		s.recordValue(e.Packet.Body)
	}
	for _, did := range s.events {
		add := func(node sim.NodeID, importance cluster.Importance, verb, object string) {
			changes = append(changes, cluster.Change{Node: node, Verb: verb, Objects: []string{object}, Importance: importance})
		}
		ballot, value := fmt.Sprint("ballot ", did.Ballot), formatValue(did.Value)+s.inSlot(did.Slot)
		switch did.Action {
		case paxos.Began:
			add(e.Node, cluster.Minor, "prepare", ballot)
		case paxos.Promised:
			add(e.Node, cluster.Routine, "promise", ballot)
		case paxos.Refused:
			add(e.Node, cluster.Minor, "refuse", ballot)
		case paxos.Prepared:
			add(e.Node, cluster.Major, "get a quorum of promises for", ballot)
		case paxos.Proposed:
			add(e.Node, cluster.Minor, "propose", value)
		case paxos.Adopted:
			add(e.Node, cluster.Major, "adopt", value)
		case paxos.Voted:
			if add(e.Node, cluster.Minor, "accept", value+" ("+ballot+")"); s.decides(did) {
				add(sim.Nobody, cluster.Major, "chosen", value)
			}
		case paxos.Preempted:
			add(e.Node, cluster.Major, "give up", ballot)
		case paxos.Learned:
			add(e.Node, cluster.Major, "learn", value)
		case paxos.Requested:
		}
	}
	return changes
}

func (s inspector) Facts() []cluster.Fact {
	chosen := func(_ sim.NodeID, slot paxos.Slot) (paxos.Proposal, bool) {
		choice, ok := s.checker.Chosen(slot)
		return paxos.Proposal{Value: choice.Value}, ok
	}
	accepted := func(node sim.NodeID, slot paxos.Slot) (paxos.Proposal, bool) {
		vote := s.nodes[node].Acceptor.Vote(slot)
		return vote, vote.Ballot > 0
	}
	learned := func(node sim.NodeID, slot paxos.Slot) (paxos.Proposal, bool) {
		value, ok := s.nodes[node].Learned(slot)
		return paxos.Proposal{Value: value}, ok
	}
	return []cluster.Fact{
		{Names: []string{"chosen", "value-chosen", "chosen-value"}, Example: "chosen x", Parse: s.parseSlots(chosen, false), Absent: s.compareSlots(chosen, nil)},
		{Names: []string{"role", "state"}, OfNode: true, Example: "A role leading", Parse: cluster.OneOf("a role", append(roles(), cluster.Down), s.role)},
		cluster.NumberFact(func(node sim.NodeID) int { return int(s.nodes[node].Acceptor.Promised) }, "promised", "promise"),
		{Names: []string{"accepted"}, OfNode: true, Example: "A accepted x@1", Parse: s.parseSlots(accepted, true), Absent: s.compareSlots(accepted, nil)},
		{Names: []string{"learned", "learnt"}, OfNode: true, Example: "A learned x", Parse: s.parseSlots(learned, false), Absent: s.compareSlots(learned, nil)},
	}
}

func (s *system) role(node sim.NodeID) string {
	if s.world.Down(node) {
		return cluster.Down
	}
	return s.nodes[node].Status().Phase.String()
}

var slotForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(` + valueForm + `)(?:@([1-9]\d{0,8}))?$`) })

// slotReader returns what a node has in a slot, and whether it has anything.
type slotReader func(sim.NodeID, paxos.Slot) (paxos.Proposal, bool)

// emptySlot differs from the spelling of every value.
const emptySlot = ""

// parseSlots reads a value for each slot, in order. Where withBallots allows it, a value may have its ballot: x@1.
func (s inspector) parseSlots(of slotReader, withBallots bool) func(string) (cluster.Comparison, error) {
	return func(text string) (cluster.Comparison, error) {
		want := strings.FieldsFunc(text, func(c rune) bool { return c == ' ' || c == ',' || c == ';' })
		for i, word := range want {
			if match := slotForm().FindStringSubmatch(word); cluster.IsNone(word) && !s.submitted[word] {
				want[i] = emptySlot
			} else if match == nil || match[2] != "" && !withBallots {
				return nil, fmt.Errorf("%s is not a value", input.Quote(word))
			}
		}
		if len(want) == 0 || len(want) > 1 && !s.multi {
			return nil, fmt.Errorf("%s is not one value, as single-decree Paxos has", input.Quote(text))
		}
		return s.compareSlots(of, trimEmptySlots(want)), nil
	}
}

func (s inspector) compareSlots(of slotReader, want []string) cluster.Comparison {
	return func(node sim.NodeID) (string, bool) {
		var actual []string
		for slot := range s.slots() {
			actual = append(actual, spellSlot(of(node, slot)))
		}
		actual = trimEmptySlots(actual)
		met := slices.EqualFunc(actual, want, func(actual, want string) bool { return actual == want || strings.HasPrefix(actual, want+"@") })
		return s.showSlots(actual), met
	}
}

// showSlots writes the last few slots, so that an empty one cannot be taken for the value "none".
func (s inspector) showSlots(slots []string) string {
	empty := cluster.None
	if s.submitted[cluster.None] {
		empty = "(no value)"
	}
	shown := slices.Clone(slots[max(0, len(slots)-cluster.DrawnEntries):])
	for i, slot := range shown {
		switch slot {
		case emptySlot:
			shown[i] = empty
		case cluster.None:
			shown[i] = strconv.Quote(slot)
		}
	}
	switch {
	case len(slots) == 0:
		return empty
	case len(slots) > len(shown):
		return fmt.Sprintf("%d slots: … %s", len(slots), strings.Join(shown, " "))
	}
	return strings.Join(shown, " ")
}

func spellSlot(p paxos.Proposal, filled bool) string {
	value := strings.Trim(formatValue(p.Value), "()")
	switch {
	case !filled:
		return emptySlot
	case p.Ballot > 0:
		return value + "@" + strconv.Itoa(int(p.Ballot))
	}
	return value
}

func trimEmptySlots(slots []string) []string {
	for len(slots) > 0 && slots[len(slots)-1] == emptySlot {
		slots = slots[:len(slots)-1]
	}
	return slots
}

// compareNodes is the Compare of a cluster.Reference.
func compareNodes(flawedSystem, correctSystem cluster.System[paxos.Message], id sim.NodeID) string {
	flawed, _ := flawedSystem.(*system) // it is what a protocol builds
	correct, _ := correctSystem.(*system)
	if got, want := flawed.nodes[id].Acceptor.Promised, correct.nodes[id].Acceptor.Promised; got != want {
		return cluster.Differs(name(id)+"'s promised ballot", got, want)
	}
	for i, got := range flawed.events[:min(len(flawed.events), len(correct.events))] {
		if want := correct.events[i]; got.Value != want.Value {
			return cluster.Differs(name(id)+"'s proposal"+flawed.inSlot(got.Slot), formatValue(got.Value), formatValue(want.Value))
		}
	}
	return ""
}
