package raft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

const keyX raft.Key = 0

// Story is one run with scripted clients and faults. Elections and repairs take their own course.
type Story struct {
	Chapters []Chapter
	// GaveUp says that the story ends early, since it waited in vain for Patience.
	GaveUp    bool
	Patience  time.Duration
	Violation *cluster.Violation
	Undecided *cluster.Violation // the final check, if it gave up
	Coverage  []int              // by the protocol's Counters
}

// Chapter is a part of the story, small enough for one picture.
type Chapter struct {
	Name, Title string
	Points      []TurningPoint
	Diagram     *diagram.SpaceTime
}

// TurningPoint is the cluster at one moment, with an account of how it came to that.
type TurningPoint struct {
	Name    string
	At      time.Duration
	Account string
	Nodes   []NodeState
}

// NodeState is a node at a turning point.
type NodeState struct {
	raft.View
	Up bool
}

// narrator takes a director through the story.
type narrator struct {
	*director
	points []TurningPoint // of the chapter under way
}

func tellStory(ctx context.Context, cfg Config, p protocol) (Story, error) {
	d, err := newDirector(ctx, cfg, p)
	if err != nil {
		return Story{}, err
	}
	n, story := &narrator{director: d}, Story{Patience: d.patience()}
	chapters := []struct {
		name, title string
		play        func()
	}{
		{"writes", "An election and two writes", n.writes},
		{"crash", "The leader crashes", n.crash},
		{"partition", "A partition and its repair", n.partition},
	}
	if !survivesOne(d.Setup.Nodes) {
		chapters = chapters[:1]
	}
	for i, from := 0, 0; i < len(chapters) && d.err == nil; i, from = i+1, len(d.Trace) {
		n.points = nil
		chapters[i].play()
		story.Chapters = append(story.Chapters, Chapter{Name: chapters[i].name, Title: chapters[i].title, Points: n.points, Diagram: draw(d.Player, from)})
	}
	if d.err != nil && !errors.Is(d.err, errStopped) {
		return Story{}, d.err
	}
	story.GaveUp = d.err != nil && d.Violation == nil
	story.Violation, story.Coverage = d.Finish(), d.System.Coverage()
	story.Undecided = d.Undecided
	return story, nil
}

// survivesOne reports whether a cluster still has a majority without one of its nodes.
func survivesOne(nodes int) bool { return nodes > raft.Majority(nodes) }

func (n *narrator) mark(point, format string, args ...any) {
	if n.err != nil {
		return
	}
	p := TurningPoint{Name: point, At: n.World.Now(), Account: fmt.Sprintf(format, args...)}
	for _, node := range n.everyone() {
		state := n.system.servers[node].raft.View()
		state.Log = slices.Clone(state.Log)
		p.Nodes = append(p.Nodes, NodeState{View: state, Up: n.World.Up(node)})
	}
	n.points = append(n.points, p)
}

// victory says when the given leader won.
func (n *narrator) victory(leader sim.NodeID) string {
	return fmt.Sprintf("%s wins term %d at %s", name(leader), n.view(leader).Term, report.Duration(n.view(leader).since))
}

func (n *narrator) writes() {
	opening := n.victory(n.settle())
	n.call(put(keyX, 1))
	n.call(put(keyX, 2))
	n.settle()
	n.mark("after two writes", "%s and appends an empty entry. A client puts x=1 and then x=2. Each is committed once it is on %d of %s.",
		opening, raft.Majority(n.Setup.Nodes), report.Plural(n.Setup.Nodes, "node"))
}

func (n *narrator) crash() {
	old, crashed := n.settle(), n.World.Now()
	n.submit(old, put(keyX, 3))
	n.apply(sim.Step{Kind: sim.Crash, Node: old})
	successor := n.settle()
	victory, fate := n.victory(successor), "It never got x=3, so the client's retry appends it anew."
	if n.system.servers[successor].raft.Value(keyX) == 3 {
		fate = "Its own empty entry commits x=3 too, so the client's retry is answered without a second copy."
	}
	n.call(retry(keyX, 3))
	n.settle()
	n.mark("with the leader down", "%s appends x=3 and crashes at %s, before it can answer. %s. %s", name(old), report.Duration(crashed), victory, fate)
	n.apply(sim.Step{Kind: sim.Start, Node: old})
	n.settle()
}

func (n *narrator) partition() {
	old := n.settle()
	others := slices.DeleteFunc(n.everyone(), func(node sim.NodeID) bool { return node == old })
	majority := others[len(others)-raft.Majority(n.Setup.Nodes):]
	if int(old) > n.Setup.Nodes/2 { // so that each side's lanes are neighbours in the picture
		majority = others[:len(majority)]
	}
	minority := slices.DeleteFunc(n.everyone(), func(node sim.NodeID) bool { return slices.Contains(majority, node) })
	n.apply(sim.Split(minority, majority))
	n.submit(old, put(keyX, 4))
	n.submit(old, get(keyX))
	n.await(func() bool { return slices.Contains(majority, n.system.leader()) })
	victory := n.victory(n.settle())
	n.call(put(keyX, 5))
	n.settle()
	stranded := "has stopped leading"
	if n.view(old).Role == raft.Leader {
		stranded = "still takes itself for the leader"
	}
	n.mark("during the partition", "With every node back, the network cuts %s off from %s. "+
		"The leader %s appends x=4 and takes a read, but without a majority it can answer neither. "+
		"On the other side %s and commits x=5. %s %s.",
		report.And(cluster.Names(minority...)), report.And(cluster.Names(majority...)), name(old), victory, name(old), stranded)

	n.apply(sim.Step{Kind: sim.Heal, Node: sim.Nobody})
	healed := n.World.Now()
	leader := n.settle()
	took := n.World.Now() - healed
	if read := n.call(get(keyX)); n.err == nil {
		n.mark("after the repair", "The network heals, and within %s all follow %s, whose log overwrites x=4. No client was told that x=4 was done, "+
			"so no promise is broken. A read returns %d.", report.Duration(took), name(leader), n.system.clients.journal.history.Ops[read].Value)
	}
}
