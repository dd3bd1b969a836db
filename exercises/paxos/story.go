package paxos

import (
	"fmt"
	"maps"
	"slices"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/paxos"
	"example.com/dsx/pkg/sim"
)

// Story is a run in which a script picks what the network delivers, and the nodes do the rest.
type Story struct {
	*cluster.Player[paxos.Message]
	Actions [][]paxos.Event // for each step of the Trace
	Chosen  []paxos.Choice  // the first choice of each slot
	moves   []sim.Move[paxos.Message]
}

// director plays a script. After an error it does nothing more.
type director struct {
	*system
	story Story
	err   error
}

func tellStory(p protocol, fixed cluster.Setup) (*Story, error) {
	spec := p.Spec()
	setup := spec.Defaults(fixed.Nodes)
	maps.Copy(setup.Settings, fixed.Settings)
	player, err := cluster.Play[paxos.Message](p, setup, 0)
	if err != nil {
		return nil, err
	}
	d := director{story: Story{Player: player, Actions: make([][]paxos.Event, len(player.Trace))}}
	d.system, _ = player.System.(*system)            // what p builds
	if d.multi && d.quorums.Intersect(setup.Nodes) { // only rivals for one slot show that they do not
		d.changeOfLeader()
	} else {
		d.rivals()
	}
	return &d.story, d.err
}

// rivals has the first node get x chosen without knowing it, and the last try for y.
// Their quorums overlap as little as their sizes allow.
func (d *director) rivals() {
	early, late, q := sim.NodeID(0), sim.NodeID(len(d.nodes)-1), d.quorums
	d.submit(early, "x")
	d.exchange(early, "prepare", d.first(q.Phase1))
	d.deliver(early, "accept", d.first(q.Phase2)...)
	d.submit(late, "y")
	d.exchange(late, "prepare", d.last(q.Phase1))
	d.deliver(early, "accept", late)
	d.deliver(late, "refuse", early)
	d.exchange(late, "accept", d.last(q.Phase2))
	d.deliver(late, "learn", d.first(len(d.nodes))...)
}

// changeOfLeader has the first node lead for three slots and restart before it
// knows the fate of the third, which the last node must then carry on.
func (d *director) changeOfLeader() {
	old, heir, q, everyone := sim.NodeID(0), sim.NodeID(len(d.nodes)-1), d.quorums, d.first(len(d.nodes))
	d.submit(old, "x")
	d.exchange(old, "prepare", d.first(q.Phase1))
	d.decide(old, everyone)
	d.submit(old, "y")
	d.decide(old, everyone)
	d.submit(old, "z")
	d.deliver(old, "accept", d.first(q.Phase2)...)
	d.take(sim.Step{Kind: sim.Restart, Node: old})
	d.take(sim.Step{Kind: sim.Timeout, Node: heir, Timer: paxos.RetryTimer})
	d.exchange(heir, "prepare", d.last(q.Phase1))
	d.decide(heir, d.last(q.Phase2))
}

// decide delivers a leader's accepts to some nodes, and the replies of just a quorum.
func (d *director) decide(leader sim.NodeID, acceptors []sim.NodeID) {
	d.deliver(leader, "accept", acceptors...)
	for _, id := range acceptors[:d.quorums.Phase2] {
		d.deliver(id, "accepted", leader)
	}
}

func (d *director) first(count int) []sim.NodeID {
	ids := make([]sim.NodeID, count)
	for i := range ids {
		ids[i] = sim.NodeID(i)
	}
	return ids
}

func (d *director) last(count int) []sim.NodeID { return d.first(len(d.nodes))[len(d.nodes)-count:] }

// exchange is one phase: a proposer's messages to some acceptors, and their replies.
func (d *director) exchange(proposer sim.NodeID, kind string, acceptors []sim.NodeID) {
	reply := "promise"
	if kind == "accept" {
		reply = "accepted"
	}
	d.deliver(proposer, kind, acceptors...)
	for _, id := range acceptors {
		d.deliver(id, reply, proposer)
	}
}

// deliver hands over the messages of one kind that a node's present ballot has sent to some others.
func (d *director) deliver(from sim.NodeID, kind string, to ...sim.NodeID) {
	for _, packet := range d.story.World.InFlight() {
		stale := kind == "accepted" && slotOf(packet.Body) < d.nodes[packet.To].Status().FirstUnlearned
		if packet.From == from && packet.Body.Kind() == kind && slices.Contains(to, packet.To) && !stale {
			d.take(packet.Step(sim.Deliver))
		}
	}
}

func (d *director) submit(to sim.NodeID, value paxos.Value) {
	d.play(sim.Move[paxos.Message]{Step: sim.Step{Kind: sim.Submit, Node: to}, Request: paxos.Request{Value: value}})
}

func (d *director) take(step sim.Step) { d.play(sim.Move[paxos.Message]{Step: step}) }

func (d *director) play(move sim.Move[paxos.Message]) {
	if d.err != nil || d.story.Violation != nil {
		return
	}
	if d.err = d.story.Take(move); d.err == nil {
		d.story.Actions = append(d.story.Actions, slices.Clone(d.events))
		move.Step = d.story.Trace[len(d.story.Trace)-1].Step
		d.story.moves = append(d.story.moves, move)
		d.story.Chosen = append(d.story.Chosen, d.checker.Fresh()...)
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

// symbol sums a step up in a few characters, by the action that says most.
func symbol(actions []paxos.Event) string {
	best, bestRank := "", 0
	for _, did := range actions {
		text, rank := "", 0
		switch did.Action {
		case paxos.Requested:
			text, rank = spell(did.Value)+"?", 4
		case paxos.Voted:
			text, rank = fmt.Sprintf("%s@%d", spell(did.Value), did.Ballot), 3
		case paxos.Learned:
			text, rank = spell(did.Value)+"!", 2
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
