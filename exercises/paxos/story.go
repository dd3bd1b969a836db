package paxos

import (
	"context"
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

// script chooses the steps of a story.
type script struct {
	*cluster.Script[paxos.Message]
	*system
}

func tellStory(ctx context.Context, p protocol, fixed search.Setup) (*Story, error) {
	spec := p.Spec()
	setup := spec.Defaults(fixed.Nodes)
	maps.Copy(setup.Settings, fixed.Settings)
	player, err := cluster.Play[paxos.Message](p, setup, 0)
	if err != nil {
		return nil, err
	}
	s := script{Script: cluster.NewScript(ctx, player.Execution)}
	s.system, _ = player.System.(*system) // what p builds
	story := &Story{Player: player, Actions: make([][]paxos.Event, len(player.Trace))}
	player.OnStep = func(move *sim.Move[paxos.Message]) {
		story.Actions = append(story.Actions, slices.Clone(s.events))
		story.Chosen = append(story.Chosen, s.checker.Fresh()...)
		story.moves = append(story.moves, *move)
	}
	if s.multi && s.quorums.Intersect(setup.Nodes) { // only competing proposers show that quorums do not intersect
		s.changeOfLeader()
	} else {
		s.competingProposers()
	}
	return story, s.Err()
}

// competingProposers has the first node get x chosen without knowing it, and the last propose y.
// Their quorums overlap as little as their sizes allow.
func (s *script) competingProposers() {
	early, late, q := sim.NodeID(0), sim.NodeID(len(s.nodes)-1), s.quorums
	s.Submit(early, paxos.Request{Value: "x"})
	s.exchange(early, "prepare", s.first(q.Phase1))
	s.deliver(early, "accept", s.first(q.Phase2)...)
	s.Submit(late, paxos.Request{Value: "y"})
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
	s.Submit(old, paxos.Request{Value: "x"})
	s.exchange(old, "prepare", s.first(q.Phase1))
	s.decide(old, everyone)
	s.Submit(old, paxos.Request{Value: "y"})
	s.decide(old, everyone)
	s.Submit(old, paxos.Request{Value: "z"})
	s.deliver(old, "accept", s.first(q.Phase2)...)
	s.Do(sim.Step{Kind: sim.Restart, Node: old})
	s.Do(sim.Step{Kind: sim.Timeout, Node: successor, Timer: paxos.RetryTimer})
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

func (s *script) first(count int) []sim.NodeID { return cluster.NodeIDs(count) }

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
	s.Deliver(func(packet sim.Packet[paxos.Message]) bool {
		stale := kind == "accepted" && slotOf(packet.Body) < s.nodes[packet.To].Status().FirstUnlearned
		return packet.From == from && packet.Body.Kind() == kind && slices.Contains(to, packet.To) && !stale
	})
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
