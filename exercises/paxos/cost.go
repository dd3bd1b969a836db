package paxos

import (
	"context"
	"fmt"
	"time"

	"example.com/dsx/pkg/paxos"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

const (
	measuredDecisions = 100
	// delay is every message's delay. It is so short that no timer runs out during a measurement.
	delay = time.Microsecond
)

// Effort is the cost of one operation, such as a decision.
type Effort struct {
	Messages   float64 // between nodes, until none is in flight
	RoundTrips float64 // until the node that was asked knows the result
}

// Cost is what a protocol spends without faults or contention.
type Cost struct {
	Protocol string
	// Decision is the mean over many decisions, made one at a time, and Predicted the formula's.
	Decision, Predicted Effort
	Formula             string // for the messages
	// Takeover is what a leader spends once to become leader, or nil if there is no leader.
	Takeover *Effort
}

func measureCosts(ctx context.Context, nodes int, q paxos.Quorums, multi bool) ([]Cost, error) {
	single, err := singleCost(ctx, nodes, q)
	if err != nil || !multi {
		return []Cost{single}, err
	}
	led, err := multiCost(ctx, nodes, q)
	if err != nil {
		return nil, err
	}
	peer, err := raftCost(ctx, nodes)
	return []Cost{single, led, peer}, err
}

// roundTrips is what a phase takes: none if the proposer is a quorum by itself.
func roundTrips(quorum int) float64 { return float64(min(quorum-1, 1)) }

func singleCost(ctx context.Context, nodes int, q paxos.Quorums) (Cost, error) {
	cost := Cost{
		Protocol: "single-decree Paxos", Formula: "5(n-1)",
		Predicted: Effort{Messages: float64(5 * (nodes - 1)), RoundTrips: roundTrips(q.Phase1) + roundTrips(q.Phase2)},
	}
	m, proposer, err := paxosMeter(nodes, paxos.Config{Quorums: q})
	if err != nil {
		return Cost{}, err
	}
	cost.Decision, err = m.mean(ctx, func(int) sim.Move[paxos.Message] {
		m.world.Reset(0) // each decision is an instance of its own
		return submission[paxos.Message](paxos.Request{Value: "x"})
	}, func(int) bool { return proposer.Status().FirstUnlearned > 0 })
	return cost, err
}

func multiCost(ctx context.Context, nodes int, q paxos.Quorums) (Cost, error) {
	m, leader, err := paxosMeter(nodes, paxos.Config{Quorums: q, Multi: true})
	if err != nil {
		return Cost{}, err
	}
	m.ignored = func(message paxos.Message) bool { return message.Kind() == "heartbeat" }
	return m.underLeader(ctx, "Multi-Paxos", nodes, q.Phase2, leadership[paxos.Message]{
		timer: paxos.RetryTimer, request: paxos.Request{Value: "x"},
		leads:   func() bool { return leader.Status().Phase == paxos.Leading },
		decided: func() int { return int(leader.Status().FirstUnlearned) },
	})
}

func raftCost(ctx context.Context, nodes int) (Cost, error) {
	servers, err := raft.NewCluster(nodes, raft.Config{ElectionTimeout: sim.Fixed(retry), Heartbeat: retry / 3, SkipNoOp: true})
	if err != nil {
		return Cost{}, err
	}
	m, err := newMeter[raft.Message](servers)
	if err != nil {
		return Cost{}, err
	}
	leader := servers[0]
	m.ignored = func(message raft.Message) bool {
		switch message.(type) {
		case raft.AppendEntries, raft.AppendEntriesReply:
			return len(leader.Log) == 0 // until there is an entry, these are a heartbeat and its reply
		}
		return false
	}
	return m.underLeader(ctx, "Raft", nodes, raft.Majority(nodes), leadership[raft.Message]{
		timer: raft.ElectionTimer, request: raft.ClientRequest{Command: raft.Command{Op: raft.Put}},
		leads:   func() bool { return leader.Status().Role == raft.Leader },
		decided: func() int { return int(leader.CommitIndex) },
	})
}

// meter counts what a cluster does after one step of its first node.
type meter[M any] struct {
	world   *sim.Sim[M]
	trace   sim.Trace[M]
	ignored func(M) bool
}

// leadership is how to make a protocol's first node lead, and to submit requests to it.
type leadership[M any] struct {
	timer   sim.Timer
	request M
	leads   func() bool
	decided func() int
}

func newMeter[M any, N sim.Node[M]](nodes []N) (*meter[M], error) {
	world, err := sim.New[M](sim.Config{Network: sim.Network{Delay: sim.Fixed(delay)}}, nodes)
	return &meter[M]{world: world, ignored: func(M) bool { return false }}, err
}

func paxosMeter(nodes int, config paxos.Config) (*meter[paxos.Message], *paxos.Node, error) {
	config.Retry = sim.Fixed(retry)
	s, err := newSystem(nodes, patch{}, config)
	if err != nil {
		return nil, nil, err
	}
	m, err := newMeter[paxos.Message](s.nodes)
	return m, s.nodes[0], err
}

func submission[M any](request M) sim.Move[M] {
	return sim.Move[M]{Step: sim.Step{Kind: sim.Submit}, Request: request}
}

func (m *meter[M]) underLeader(ctx context.Context, name string, nodes, quorum int, l leadership[M]) (Cost, error) {
	takeover, err := m.measure(ctx, sim.Move[M]{Step: sim.Step{Kind: sim.Timeout, Timer: l.timer}}, l.leads)
	if err != nil {
		return Cost{}, err
	}
	decision, err := m.mean(ctx, func(int) sim.Move[M] { return submission(l.request) }, func(i int) bool { return l.decided() > i })
	return Cost{
		Protocol: name, Decision: decision, Takeover: &takeover,
		Formula: "2(n-1)", Predicted: Effort{Messages: float64(2 * (nodes - 1)), RoundTrips: roundTrips(quorum)},
	}, err
}

func (m *meter[M]) mean(ctx context.Context, move func(i int) sim.Move[M], done func(i int) bool) (Effort, error) {
	var sum Effort
	for i := range measuredDecisions {
		effort, err := m.measure(ctx, move(i), func() bool { return done(i) })
		if err != nil {
			return Effort{}, err
		}
		sum.Messages += effort.Messages
		sum.RoundTrips += effort.RoundTrips
	}
	return Effort{Messages: sum.Messages / measuredDecisions, RoundTrips: sum.RoundTrips / measuredDecisions}, nil
}

// measure takes a move, and then steps until no message is in flight.
func (m *meter[M]) measure(ctx context.Context, move sim.Move[M], done func() bool) (Effort, error) {
	start, end := m.world.Now(), sim.Forever
	if err := m.world.Run(ctx, start, nil); err != nil { // starts any node that is waiting to
		return Effort{}, err
	}
	m.trace = m.trace[:0]
	m.world.Record(&m.trace)
	var effort Effort
	observe := func(step sim.Step) bool {
		if step.Kind == sim.Deliver && !m.ignored(m.trace[len(m.trace)-1].Packet.Body) {
			effort.Messages++
		}
		if done() {
			end = min(end, m.world.Now())
		}
		return m.world.Backlog() > 0
	}
	err := m.world.Take(&move)
	if err == nil && observe(move.Step) {
		err = m.world.Run(ctx, sim.Forever, observe)
	}
	if err == nil && end == sim.Forever {
		err = fmt.Errorf("a %v on a faultless network had no result", move.Kind)
	}
	effort.RoundTrips = float64(end-start) / float64(2*delay)
	return effort, err
}
