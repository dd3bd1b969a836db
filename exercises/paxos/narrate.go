package paxos

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/paxos"
	"example.com/dsx/pkg/sim"
)

type event = sim.Event[paxos.Message]

func name(id sim.NodeID) string { return cluster.Name(id) }

func formatValue(value paxos.Value) string { return cmp.Or(string(value), "(no-op)") }

func formatChoice(c paxos.Choice) string {
	return fmt.Sprintf("%s by %s in ballot %d", formatValue(c.Value), report.And(cluster.Names(c.Voters()...)), c.Ballot)
}

// inSlot names a slot, counting from 1, where there is more than one.
func (s *system) inSlot(slot paxos.Slot) string {
	if !s.multi {
		return ""
	}
	return fmt.Sprint(" in slot ", slot+1)
}

// formatVotes lists the votes that a promise reports, which begin at slot first.
func (s *system) formatVotes(first paxos.Slot, votes []paxos.Proposal) string {
	var formatted []string
	for i, vote := range votes {
		if vote.Ballot > 0 {
			formatted = append(formatted, fmt.Sprintf("%s%s (ballot %d)", formatValue(vote.Value), s.inSlot(first+paxos.Slot(i)), vote.Ballot))
		}
	}
	return cmp.Or(report.And(formatted), "no vote")
}

func (s *system) Tell(e *event, _ diagram.State) string {
	if words := s.describeStep(e); words != "" {
		return name(e.Node) + " " + words + "."
	}
	return ""
}

// describeStep says what the latest step's node did, without its name.
func (s *system) describeStep(e *event) string {
	var clauses []string
	if trigger := s.trigger(e); trigger != "" {
		clauses = append(clauses, trigger)
	}
	for _, did := range s.events {
		if clause := s.clause(e, did); clause != "" {
			clauses = append(clauses, clause)
		}
	}
	return strings.Join(clauses, "; ")
}

// trigger says what caused a step, if its actions do not show that.
func (s *system) trigger(e *event) string {
	node := s.nodes[e.Node]
	switch {
	case e.Kind == sim.Restart || e.Kind == sim.Start && node.Status().Ballot > 0:
		if node.Acceptor.Promised == 0 {
			return "restarts, with no promise on record"
		}
		return fmt.Sprintf("restarts, still bound by its promise of ballot %d", node.Acceptor.Promised)
	case e.Kind == sim.Timeout && e.Timer == paxos.HeartbeatTimer:
		return "sends a heartbeat"
	case e.Kind == sim.Timeout && len(s.events) == 0:
		return "times out, and asks what was chosen"
	case e.Kind == sim.Timeout:
		return "times out"
	case e.Kind != sim.Deliver:
		return ""
	}
	sender := name(e.Packet.From)
	switch m := e.Packet.Body.(type) {
	case paxos.Promise:
		return fmt.Sprintf("gets %s's promise, which reports %s", sender, s.formatVotes(m.FirstSlot, m.Votes))
	case paxos.Accepted:
		return fmt.Sprintf("hears that %s accepted %s", sender, formatValue(m.Value))
	case paxos.Refuse:
		return fmt.Sprintf("hears of ballot %d from %s", m.Ballot, sender)
	}
	return ""
}

func (s *system) clause(e *event, did paxos.Event) string {
	value, status := formatValue(did.Value)+s.inSlot(did.Slot), s.nodes[e.Node].Status()
	// Unless a proposer's message came in, the node's acceptor is answering its own proposer.
	own := e.Kind != sim.Deliver || e.Packet.Body.Kind() != "prepare" && e.Packet.Body.Kind() != "accept"
	switch did.Action {
	case paxos.Requested:
		return "is asked for " + formatValue(did.Value)
	case paxos.Began:
		return s.began(e.Node, did)
	case paxos.Promised:
		if !own {
			return fmt.Sprintf("promises %s's ballot %d", name(e.Packet.From), did.Ballot)
		}
	case paxos.Refused:
		return fmt.Sprintf("refuses %s's %v of ballot %d: it knows of ballot %d", name(e.Packet.From), e.Packet.Body.Kind(), did.Ballot, status.Ballot)
	case paxos.Prepared:
		return "has a quorum"
	case paxos.Proposed:
		return "proposes " + value
	case paxos.Adopted:
		return "adopts " + value
	case paxos.Voted:
		return s.voted(e.Node, did, own)
	case paxos.Preempted:
		return fmt.Sprintf("gives up ballot %d", did.Ballot)
	case paxos.Learned:
		return "learns " + value
	}
	return ""
}

// began mentions the proposer's own votes, since no message will report them.
func (s *system) began(id sim.NodeID, did paxos.Event) string {
	clause := fmt.Sprintf("prepares ballot %d", did.Ballot)
	if votes := s.nodes[id].Acceptor.Votes; s.nodes[id].Status().Phase == paxos.Preparing && int(did.Slot) < len(votes) {
		clause += ", having accepted " + s.formatVotes(did.Slot, votes[did.Slot:])
	}
	return clause
}

func (s *system) voted(id sim.NodeID, did paxos.Event, own bool) string {
	clause := "accepts it"
	if !own {
		clause = fmt.Sprintf("accepts %s%s (ballot %d)", formatValue(did.Value), s.inSlot(did.Slot), did.Ballot)
		if promised := s.nodes[id].Acceptor.Promised; promised == 0 {
			clause += ", but promises nothing"
		} else if promised < did.Ballot {
			clause += fmt.Sprintf(", but its promise stays at %d", promised)
		}
	}
	if s.decides(did) {
		clause += ": " + formatValue(did.Value) + " is now chosen"
	}
	return clause
}

// decides reports whether a vote of the latest step made its value chosen.
func (s *system) decides(did paxos.Event) bool {
	return slices.ContainsFunc(s.checker.Fresh(), func(c paxos.Choice) bool { return c.Slot == did.Slot && c.Value == did.Value })
}

func (s *system) State(id sim.NodeID, entries int) diagram.State {
	node := s.nodes[id]
	status, acceptor := node.Status(), node.Acceptor
	state := diagram.State{Role: status.Phase.String()}
	if status.Phase != paxos.Idle {
		state.Epoch = fmt.Sprint("ballot ", status.Ballot)
	}
	promised := diagram.Field{Name: "promised"}
	if acceptor.Promised > 0 {
		promised.Value = strconv.FormatUint(uint64(acceptor.Promised), 10)
	}
	accepted, learned := diagram.Field{Name: "accepted"}, diagram.Field{Name: "learned"}
	first := paxos.Slot(max(0, len(acceptor.Votes)-entries, int(status.FirstUnlearned)-entries))
	if first > 0 {
		earlier := cluster.Earlier(int(first), first <= status.FirstUnlearned)
		accepted.Boxes, learned.Boxes = []diagram.Box{earlier}, []diagram.Box{earlier}
	}
	for slot, end := first, s.slots(); slot < end; slot++ {
		value, known := node.Learned(slot)
		if known {
			learned.Boxes = append(learned.Boxes, diagram.Box{Text: formatValue(value), Hint: "learned" + s.inSlot(slot), Solid: true})
		}
		if int(slot) < len(acceptor.Votes) {
			accepted.Boxes = append(accepted.Boxes, s.box(slot, acceptor.Votes[slot], known && value == acceptor.Votes[slot].Value))
		}
	}
	state.Fields = []diagram.Field{promised, accepted, learned}
	for i, field := range state.Fields {
		if field.Value == "" && field.Boxes == nil {
			state.Fields[i].Value = "-"
		}
	}
	return state
}

func (s *system) box(slot paxos.Slot, vote paxos.Proposal, learned bool) diagram.Box {
	if vote.Ballot == 0 {
		return diagram.Box{Text: "-", Hint: "no vote" + s.inSlot(slot)}
	}
	return diagram.Box{
		Text: fmt.Sprintf("%s@%d", formatValue(vote.Value), vote.Ballot), Hint: s.formatVotes(slot, []paxos.Proposal{vote}),
		Solid: learned, Group: int(vote.Ballot),
	}
}
