package rubric

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/learner"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// electionTimeouts is how many of the longest timeouts a reliable network may go
// without a leader. Even with timeouts rounded to whole heartbeats, a round
// splits less than half of the time and 34 rounds fit, so the twenty or so
// waits of a grading fail a correct solution about once in a billion.
const electionTimeouts = 40

// reliableNetwork has one fixed delay, so that only the nodes' timeouts can break a tie.
func reliableNetwork() sim.Network { return sim.Network{Delay: sim.Fixed(2 * time.Millisecond)} }

// An election is a scripted run of the learner's nodes.
type election struct {
	*learnerCluster
	*cluster.Script[envelope]
	execution *search.Execution[envelope]
	world     *sim.Sim[envelope]
	rng       *rand.Rand           // for the script's choices
	moves     []sim.Move[envelope] // taken so far
	electionStory
}

// newElection returns a run on a reliable network, with every node down.
func newElection(ctx context.Context, program learner.Program, setup electionSetup) (*election, error) {
	nodes := newLearnerCluster(ctx, program, setup)
	execution, err := search.NewExecution(nodes.searchable(), sim.Config{Seed: setup.seed, Network: reliableNetwork(), Down: setup.all()})
	if err != nil {
		return nil, err
	}
	e := &election{
		learnerCluster: nodes, Script: cluster.NewScript(ctx, execution),
		execution: execution, world: execution.World, rng: random.New(setup.seed),
	}
	execution.AfterStep = func(move *sim.Move[envelope]) { e.moves = append(e.moves, *move) }
	return e, nil
}

// mark is the ID of the latest step, since steps are numbered from 1. What is sent from now on has a later cause.
func (e *election) mark() sim.StepID { return sim.StepID(len(e.moves)) }

// start boots nodes, or crashes and reboots them, at this instant.
func (e *election) start(ids ...sim.NodeID) {
	for _, id := range ids {
		e.Do(sim.Step{Kind: sim.Restart, Node: id})
	}
}

// startApart boots nodes a little apart, which leaves ties to the check that is about them.
func (e *election) startApart(ids ...sim.NodeID) {
	for i, id := range ids {
		e.Do(sim.Step{Kind: sim.Restart, Node: id, At: time.Duration(i) * 7 * time.Millisecond})
	}
}

// runUntil lets the clock and the network choose the steps, for at most the
// given time. It reports whether done came true.
func (e *election) runUntil(limit time.Duration, done func() bool) bool {
	from, first := e.world.Now(), len(e.moves)
	return e.Await(from+limit, func() bool {
		// This leaves room for a timer that ticks every millisecond.
		steps, elapsed := len(e.moves)-first, e.world.Now()-from
		if steps > 500+2*e.size*int(elapsed.Milliseconds()) {
			e.fail("nodes that wait for their timers", fmt.Sprintf("%s in %s", report.Plural(steps, "step"), report.Duration(elapsed)),
				"Do not answer an answer, and give timer_ms in milliseconds, 1 or more.")
		}
		return done()
	})
}

func (e *election) runFor(limit time.Duration) { e.runUntil(limit, func() bool { return false }) }

// await fails the run unless a goal is reached within electionTimeouts.
func (e *election) await(goal string, reached func() bool) {
	if limit := electionTimeouts * e.longest; !e.runUntil(limit, reached) {
		e.fail(goal+" within "+report.Duration(limit), e.describeNodes(), "")
	}
}

// fail ends the run, unless it has ended. Without a hint, the check's own is shown.
func (e *election) fail(expected, received, hint string) {
	e.Fail(&mistake{expected: expected, received: received, hint: hint})
}

func (e *election) running() []sim.NodeID {
	return slices.DeleteFunc(e.all(), func(id sim.NodeID) bool { return !e.world.Up(id) })
}

// leader returns the running leader of the latest term that a running node is in, or Nobody.
func (e *election) leader() sim.NodeID {
	found, latest := sim.Nobody, int64(0)
	for _, id := range e.running() {
		m := e.nodes[id]
		if m.term > latest {
			found, latest = sim.Nobody, m.term
		}
		if m.term == latest && m.role == leader {
			found = id
		}
	}
	return found
}

// awaitLeader runs until there is a leader other than old. If the run fails, it returns node 0.
func (e *election) awaitLeader(old sim.NodeID) sim.NodeID {
	e.await("a leader", func() bool { id := e.leader(); return id != sim.Nobody && id != old })
	return max(e.leader(), 0)
}

// awaitAgreement runs until every other running node follows a leader in its term.
func (e *election) awaitAgreement() {
	e.await("one leader, and the others followers in its term,", func() bool {
		elected := e.leader()
		return elected != sim.Nobody && !slices.ContainsFunc(e.running(), func(id sim.NodeID) bool {
			return id != elected && e.nodes[id].status != status{follower, e.nodes[elected].term}
		})
	})
}

// The rest choose the steps themselves, and ignore the clock: no timing may break safety.

// startElection brings a node into a new term, in which its requests are left in
// flight. Its timer may tick or resend on the way. If that is not enough, as
// with PreVote, it may consult the helpers.
func (e *election) startElection(id sim.NodeID, helpers ...sim.NodeID) {
	m, since := e.nodes[id], e.mark()
	term := m.term
	for waited := time.Duration(0); m.term == term && e.world.TimerSet(id, 0) && waited <= e.longest+e.heartbeat; {
		waited += max(m.timer, time.Millisecond)
		e.Do(sim.Step{Kind: sim.Timeout, Node: id})
	}
	for _, helper := range helpers {
		if m.term == term {
			e.roundTrip(id, helper, since, 1)
		}
	}
}

// roundTrip delivers what one node has sent to another since a mark, and then
// the answers, each message so many times.
func (e *election) roundTrip(id, voter sim.NodeID, since sim.StepID, times int) {
	asked := e.mark()
	e.deliver(id, voter, since, times)
	e.deliver(voter, id, asked, times)
}

// deliver hands over, oldest first, what is in flight on a link and was sent since a mark.
func (e *election) deliver(from, to sim.NodeID, since sim.StepID, times int) {
	e.DeliverCopies(times, func(p sim.Packet[envelope]) bool { return p.From == from && p.To == to && p.ID.Cause > since })
}
