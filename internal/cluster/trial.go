package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

// Either of these brings the calm forward, in a trial whose messages multiply.
const (
	maxStormSteps   = 5000
	maxStormBacklog = 400
)

// trial is one seed's run: a storm of faults, and then a calm.
type trial[M any] struct {
	Player[M]
	weather
	r *rand.Rand

	nextRequest, nextFault time.Duration
	plans                  []plan          // by time
	partitions             int             // so far, so that only the latest one's end has effect
	held                   []sim.MessageID // scratch, for linger
}

// plan is a fault or a repair that is yet to come.
type plan struct {
	sim.Step  // a repair; without a Kind, just the fault's time and node
	fault     fault
	partition int // for a Heal, which one it ends
}

// runTrial runs the trial that a seed determines.
func runTrial[M any](ctx context.Context, protocol Protocol[M], spec *Spec, seed uint64, keep detail) (*trial[M], error) {
	t := &trial[M]{Player: Player[M]{Protocol: protocol, Spec: *spec}, r: random.New(seed, faultStream)}
	t.Setup = spec.draw(random.New(seed, setupStream))
	t.weather = drawWeather(t.r, spec, t.Setup.Nodes)
	err := t.begin(t.world, seed, keep)
	if err == nil {
		err = t.storm()
	}
	if err == nil {
		err = t.end(ctx, true)
	}
	if err != nil {
		return nil, fmt.Errorf("seed %d: %w", seed, err)
	}
	return t, nil
}

func (t *trial[M]) goesOn() bool {
	return t.Violation == nil && t.Steps < maxStormSteps && t.World.Backlog() < maxStormBacklog
}

func (t *trial[M]) storm() error {
	if t.rounds.count > 0 {
		return t.playRounds()
	}
	t.react = t.takeAim
	t.nextRequest, t.nextFault = t.within(2*t.requestGap), sim.Forever
	if t.faultGap > 0 {
		t.nextFault = t.within(2 * t.faultGap)
	}
	for t.goesOn() {
		at := min(t.nextRequest, t.nextFault, t.length)
		if len(t.plans) > 0 {
			at = min(at, t.plans[0].At)
		}
		var err error
		switch step, ok := t.World.Next(); {
		case ok && step.At < at:
			err = t.pass(&step)
		case at == t.length:
			return nil
		default:
			err = t.intervene(at)
		}
		// A fault may find its node down already, and a repair find it restarted.
		if err != nil && !errors.Is(err, sim.ErrImpossible) {
			return err
		}
	}
	return nil
}

// pass takes a step that is due, unless a grudge loses its message or holds it back.
func (t *trial[M]) pass(step *sim.Step) error {
	if step.Kind == sim.Deliver && len(t.grudges) > 0 {
		switch g := t.grudgeAgainst(step); {
		case g == nil:
		case t.r.Float64() < g.loss:
			step.Kind = sim.Drop
		case t.r.Float64() < g.holdup:
			t.holdBack(step.Node, step.Message, step.At)
			return nil
		}
	}
	t.move = sim.Move[M]{Step: *step}
	return t.take()
}

// kindOf names the kind of a step's message, which is in flight.
func (t *trial[M]) kindOf(step *sim.Step) string { return t.Protocol.KindOf(t.World.Peek(*step).Body) }

func (t *trial[M]) grudgeAgainst(step *sim.Step) *grudge {
	kind := t.kindOf(step)
	for i := range t.grudges {
		if t.grudges[i].kind == kind {
			return &t.grudges[i]
		}
	}
	return nil
}

func (t *trial[M]) holdBack(to sim.NodeID, message sim.MessageID, from time.Duration) {
	t.World.Postpone(to, message, min(from+t.within(t.span), t.length))
}

// linger holds back most of the messages that a node has sent.
func (t *trial[M]) linger(node sim.NodeID, at time.Duration) {
	for to := range sim.NodeID(t.Setup.Nodes) {
		t.held = t.held[:0]
		for packet := range t.World.Inbound(to) {
			if packet.From == node && t.r.IntN(4) > 0 {
				t.held = append(t.held, packet.ID)
			}
		}
		for _, message := range t.held {
			t.holdBack(to, message, at)
		}
	}
}

func (t *trial[M]) within(most time.Duration) time.Duration {
	return 1 + sim.Uniform{Max: most}.Draw(t.r)
}

func (t *trial[M]) anyNode() sim.NodeID { return sim.NodeID(t.r.IntN(t.Setup.Nodes)) }

// otherThan returns node itself only in a cluster of one.
func (t *trial[M]) otherThan(node sim.NodeID) sim.NodeID {
	return (node + 1 + sim.NodeID(t.r.IntN(max(t.Setup.Nodes-1, 1)))) % sim.NodeID(t.Setup.Nodes)
}

// intervene does the first thing that the trial has in store, which is due at the given time.
func (t *trial[M]) intervene(at time.Duration) error {
	switch at {
	case t.nextRequest:
		t.nextRequest += t.within(2 * t.requestGap)
		return t.offer(at)
	case t.nextFault:
		t.nextFault += t.within(2 * t.faultGap)
		return t.strike(oneOf(t.r, t.faults...), t.anyNode(), at)
	}
	next := t.plans[0]
	t.plans = slices.Delete(t.plans, 0, 1)
	switch {
	case next.Kind == 0:
		return t.strike(next.fault, next.Node, at)
	case next.Kind == sim.Heal && next.partition != t.partitions:
		return nil
	}
	return t.Apply(next.Step)
}

func (t *trial[M]) schedule(p plan) {
	place := len(t.plans)
	for place > 0 && t.plans[place-1].At > p.At {
		place--
	}
	t.plans = slices.Insert(t.plans, place, p)
}

// takeAim may plan a fault for a node that has just had a notable moment.
func (t *trial[M]) takeAim(node sim.NodeID, moment Moment) {
	for i, aim := range t.aims {
		if moment&(1<<i) != 0 && t.r.Float64() < aim.chance {
			at := t.World.Now() + sim.Uniform{Max: aim.lag}.Draw(t.r)
			t.schedule(plan{Step: sim.Step{At: at, Node: node}, fault: aim.fault})
		}
	}
}

func (t *trial[M]) strike(f fault, node sim.NodeID, at time.Duration) error {
	step := sim.Step{At: at, Node: node}
	switch f {
	case reboot:
		step.Kind = sim.Restart
		return t.Apply(step)
	case outage:
		return t.inflict(step, sim.Crash, sim.Start)
	case freeze:
		return t.inflict(step, sim.Pause, sim.Resume)
	case isolate, split:
		t.partitions++
		step.Groups = &sim.Groups{t.sideOf(node, f == split)}
		return t.inflict(step, sim.Partition, sim.Heal)
	case mute:
		return t.mute(step)
	case linger:
		t.linger(node, at)
		return nil
	case sever:
		step.Peer, step.OneWay = t.otherThan(node), t.r.IntN(2) == 0
		return t.inflict(step, sim.Cut, sim.Mend)
	default:
		return t.hurry(t.otherThan(node), at)
	}
}

// inflict takes a step of one kind, and plans the step of another that undoes it.
func (t *trial[M]) inflict(step sim.Step, harm, repair sim.Kind) error {
	step.Kind = harm
	if err := t.Apply(step); err != nil {
		return err
	}
	step.Kind, step.At, step.Groups = repair, step.At+t.within(t.span), nil
	t.schedule(plan{Step: step, partition: t.partitions})
	return nil
}

// sideOf returns node and, with company, each other node by the toss of a coin.
func (t *trial[M]) sideOf(node sim.NodeID, company bool) []sim.NodeID {
	side := []sim.NodeID{node}
	for other := range sim.NodeID(t.Setup.Nodes) {
		if company && other != node && t.r.IntN(2) == 0 {
			side = append(side, other)
		}
	}
	return side
}

// mute leaves a node heard by at most one other, so that what it does next is only half known.
func (t *trial[M]) mute(step sim.Step) error {
	spared := t.anyNode()
	step.OneWay = true
	for step.Peer = range sim.NodeID(t.Setup.Nodes) {
		if step.Peer != step.Node && step.Peer != spared {
			if err := t.inflict(step, sim.Cut, sim.Mend); err != nil {
				return err
			}
		}
	}
	return nil
}

// hurry fires one of a node's running timers, as a clock that jumps would.
func (t *trial[M]) hurry(node sim.NodeID, at time.Duration) error {
	timers := len(t.Spec.Timers)
	first := t.r.IntN(max(timers, 1))
	for i := range timers {
		if timer := sim.Timer((first + i) % timers); t.World.TimerSet(node, timer) {
			return t.Apply(sim.Step{Kind: sim.Timeout, At: at, Node: node, Timer: timer})
		}
	}
	return nil
}
