package paxos

import (
	"fmt"
	"maps"
	"slices"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/paxos"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// Story is a run in which a script picks what the network delivers, and the nodes do the rest.
type Story struct {
	*cluster.Player[paxos.Message]
	Actions [][]paxos.Event // for each step of the Trace
	Chosen  []paxos.Choice  // the first choice of each slot
	moves   []sim.Move[paxos.Message]
}

// script takes the steps of a story. After an error it does nothing more.
type script struct {
	*system
	story Story
	err   error
}

func tellStory(p protocol, fixed search.Setup) (*Story, error) {
	spec := p.Spec()
	setup := spec.Defaults(fixed.Nodes)
	maps.Copy(setup.Settings, fixed.Settings)
	player, err := cluster.Play[paxos.Message](p, setup, 0)
	if err != nil {
		return nil, err
	}
	s := script{story: Story{Player: player, Actions: make([][]paxos.Event, len(player.Trace))}}
	s.system, _ = player.System.(*system)            // what p builds
	if s.multi && s.quorums.Intersect(setup.Nodes) { // only competing proposers show that quorums do not intersect
		s.changeOfLeader()
	} else {
		s.competingProposers()
	}
	return &s.story, s.err
}

// competingProposers has the first node get x chosen without knowing it, and the last propose y.
// Their quorums overlap as little as their sizes allow.
func (s *script) competingProposers() {
	early, late, q := sim.NodeID(0), sim.NodeID(len(s.nodes)-1), s.quorums
	s.submit(early, "x")
	s.exchange(early, "prepare", s.first(q.Phase1))
	s.deliver(early, "accept", s.first(q.Phase2)...)
	s.submit(late, "y")
	s.exchange(late, "prepare", s.last(q.Phase1))
	s.deliver(early, "accept", late)
	s.deliver(late, "refuse", early)
	s.exchange(late, "accept", s.last(q.Phase2))
	s.deliver(late, "learn", s.first(len(s.nodes))...)
}

// changeOfLeader has the first node lead for three slots and restart before it
// knows whether the third is chosen, so that the last node must propose it again.
func (s *script) changeOfLeader() {
	old, successor, q, everyone := sim.NodeID(0), sim.NodeID(len(s.nodes)-1), s.quorums, s.first(len(s.nodes))
	s.submit(old, "x")
	s.exchange(old, "prepare", s.first(q.Phase1))
	s.decide(old, everyone)
	s.submit(old, "y")
	s.decide(old, everyone)
	s.submit(old, "z")
	s.deliver(old, "accept", s.first(q.Phase2)...)
	s.take(sim.Step{Kind: sim.Restart, Node: old})
	s.take(sim.Step{Kind: sim.Timeout, Node: successor, Timer: paxos.RetryTimer})
	s.exchange(successor, "prepare", s.last(q.Phase1))
	s.decide(successor, s.last(q.Phase2))
}

// decide delivers a leader's accepts to some nodes, and the replies of just a quorum.
func (s *script) decide(leader sim.NodeID, acceptors []sim.NodeID) {
	s.deliver(leader, "accept", acceptors...)
	for _, id := range acceptors[:s.quorums.Phase2] {
		s.deliver(id, "accepted", leader)
	}
}

func (s *script) first(count int) []sim.NodeID {
	ids := make([]sim.NodeID, count)
	for i := range ids {
		ids[i] = sim.NodeID(i)
	}
	return ids
}

func (s *script) last(count int) []sim.NodeID { return s.first(len(s.nodes))[len(s.nodes)-count:] }

// exchange is one phase: a proposer's messages to some acceptors, and their replies.
func (s *script) exchange(proposer sim.NodeID, kind string, acceptors []sim.NodeID) {
	reply := "promise"
	if kind == "accept" {
		reply = "accepted"
	}
	s.deliver(proposer, kind, acceptors...)
	for _, id := range acceptors {
		s.deliver(id, reply, proposer)
	}
}

// deliver delivers the messages of one kind that a node's present ballot has sent to some others.
func (s *script) deliver(from sim.NodeID, kind string, to ...sim.NodeID) {
	for _, packet := range s.story.World.InFlight() {
		stale := kind == "accepted" && slotOf(packet.Body) < s.nodes[packet.To].Status().FirstUnlearned
		if packet.From == from && packet.Body.Kind() == kind && slices.Contains(to, packet.To) && !stale {
			s.take(packet.Step(sim.Deliver))
		}
	}
}

func (s *script) submit(to sim.NodeID, value paxos.Value) {
	s.play(sim.Move[paxos.Message]{Step: sim.Step{Kind: sim.Submit, Node: to}, Request: paxos.Request{Value: value}})
}

func (s *script) take(step sim.Step) { s.play(sim.Move[paxos.Message]{Step: step}) }

func (s *script) play(move sim.Move[paxos.Message]) {
	if s.err != nil || s.story.Violation != nil {
		return
	}
	if s.err = s.story.Take(move); s.err == nil {
		s.story.Actions = append(s.story.Actions, slices.Clone(s.events))
		move.Step = s.story.Trace[len(s.story.Trace)-1].Step
		s.story.moves = append(s.story.moves, move)
		s.story.Chosen = append(s.story.Chosen, s.checker.Fresh()...)
	}
}

// diagram draws the story, without the messages that it never delivers.
func (s *Story) diagram() *diagram.SpaceTime {
	type sent struct {
		to sim.NodeID
		id sim.MessageID
	}
	arrived, trace := map[sent]bool{}, slices.Clone(s.Trace)
	for i := range slices.Backward(trace) {
		e := &trace[i]
		if e.Kind == sim.Deliver {
			arrived[sent{e.Node, e.Packet.ID}] = true
		}
		e.Sent = slices.DeleteFunc(slices.Clone(e.Sent), func(p sim.Packet[paxos.Message]) bool { return !arrived[sent{p.To, p.ID}] })
	}
	narration := s.Narration()
	describe := narration.Describe
	narration.Describe = func(i int, drawn *diagram.Event) {
		describe(i, drawn)
		if drawn.Symbol = symbol(s.Actions[i]); drawn.Symbol != "" {
			drawn.Labels = []string{drawn.Symbol}
		}
	}
	picture := cluster.Diagram(trace, narration)
	picture.Key = symbolKey
	return picture
}

var symbolKey = []string{"x? is asked for x", "p1 promises ballot 1", "x@1 accepts x in ballot 1", "no refuses", "x! learns x"}

// symbol labels a step with its most important action, in a few characters.
func symbol(actions []paxos.Event) string {
	best, bestRank := "", 0
	for _, did := range actions {
		text, rank := "", 0
		switch did.Action {
		case paxos.Requested:
			text, rank = formatValue(did.Value)+"?", 4
		case paxos.Voted:
			text, rank = fmt.Sprintf("%s@%d", formatValue(did.Value), did.Ballot), 3
		case paxos.Learned:
			text, rank = formatValue(did.Value)+"!", 2
		case paxos.Promised:
			text, rank = fmt.Sprint("p", did.Ballot), 1
		case paxos.Refused:
			text, rank = "no", 1
		default:
		}
		if rank >= bestRank {
			best, bestRank = text, rank
		}
	}
	return best
}
