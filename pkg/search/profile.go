package search

import (
	"math/bits"
	"math/rand/v2"
	"time"

	"example.com/dsx/pkg/sim"
)

// fault is something that a timed trial does to a node.
type fault uint8

const (
	restart      fault = iota // restart it at once
	crash                     // crash it for a while
	pause                     // pause it for a while
	isolate                   // cut it off, and reconnect whichever node was cut off before
	partition                 // partition the cluster at random
	cutOutgoing               // cut what it sends on most links
	cutLink                   // cut one of its links, one way or both
	delaySent                 // hold back most of what it has in flight
	earlyTimeout              // fire one of another node's timers early
	faultKinds
)

// faultProfile is the mix of faults in a timed trial. Each part is often left out altogether, since
// one fault tends to hide what another would show (Groce et al., "Swarm Testing", 2012).
type faultProfile struct {
	network    sim.Network
	drift      []float64
	length     time.Duration // of the fault phase
	requestGap time.Duration // the mean time between clients' requests
	faultGap   time.Duration // the mean time between faults at random nodes; 0 for none
	faults     []fault       // that those are drawn from
	span       time.Duration // the longest that a fault lasts
	triggers   [len(hints)]trigger
	// singlesOutKinds says that some kinds of message are lost or held back far more often than others.
	singlesOutKinds bool
}

// trigger is the fault that may follow one kind of Hint.
type trigger struct {
	chance float64
	fault  fault
	lag    time.Duration // the longest wait before it
}

// kindFault is what happens to one kind of message. A protocol that
// never gets that kind stays in the phase that the kind would end.
type kindFault struct {
	loss   float64
	holdup float64 // the chance of being held back, each time that it falls due
}

// drawFaultProfile scales everything to the protocol's timeout, t.
func drawFaultProfile(r *rand.Rand, t time.Duration, nodes int) faultProfile {
	p := faultProfile{
		length:     oneOf(r, 10*t, 20*t, 40*t),
		requestGap: oneOf(r, t/10, t/3, t, 3*t),
		faultGap:   oneOf(r, 0, 0, t/2, 2*t, 6*t),
		span:       oneOf(r, t, 4*t, 4*t, 12*t),
		network:    drawNetwork(r, t),
	}
	if r.IntN(4) == 0 {
		const most = 0.2 // more would let a leader's heartbeats come too late even without other faults
		for range nodes {
			p.drift = append(p.drift, most*float64(r.IntN(201)-100)/100)
		}
	}
	for kinds := 1 + r.UintN(1<<faultKinds-1); kinds != 0; kinds &= kinds - 1 {
		p.faults = append(p.faults, fault(bits.TrailingZeros(kinds)))
	}
	mode := r.IntN(4)
	for i, hint := range hints {
		p.triggers[i] = drawTrigger(r, hint, t)
	}
	if mode == 0 { // leader follows leader, each cut off or paused with something that only it knows
		deposing := trigger{chance: oneOf(r, 0.6, 0.8), fault: oneOf(r, isolate, isolate, pause)}
		p.triggers, p.length, p.span = [...]trigger{{}, deposing, {}, deposing}, 40*t, 12*t
	}
	p.singlesOutKinds, p.network.StabilizationTime = mode >= 2, p.length
	return p
}

func drawNetwork(r *rand.Rand, t time.Duration) sim.Network {
	return sim.Network{
		Delay: oneOf[sim.Distribution](r,
			sim.Uniform{Min: t / 100, Max: t / 20},
			sim.Uniform{Min: t / 100, Max: t / 4},
			sim.Exponential{Min: t / 100, Mean: t / 8},
			sim.Uniform{Min: t / 10, Max: t / 2},
			sim.Exponential{Min: t / 100, Mean: t / 2}),
		Loss:        oneOf(r, 0, 0, 0, 0.03, 0.1, 0.3),
		Duplication: oneOf(r, 0, 0, 0.05, 0.4),
		Reordering:  oneOf(r, 0, 0, 0.03, 0.1, 0.3),
		Holdup:      sim.Uniform{Max: oneOf(r, t, 3*t, 8*t)},
	}
}

// drawTrigger favours restarting a node that has just promised something, to test what it
// saved, and isolating one that alone knows something, to test the others.
func drawTrigger(r *rand.Rand, hint Hint, t time.Duration) trigger {
	g := trigger{lag: oneOf(r, 0, 0, t/10, t/2)}
	if hint == Elected || hint == Committed {
		g.chance = oneOf(r, 0, 0.3, 0.7, 1)
		g.fault = oneOf(r, isolate, isolate, isolate, isolate, crash, restart, pause, cutOutgoing, earlyTimeout, delaySent, delaySent, delaySent)
	} else {
		g.chance = oneOf(r, 0, 0, 0, 0.1, 0.6)
		g.fault = oneOf(r, restart, restart, restart, crash, isolate, pause, earlyTimeout, earlyTimeout, delaySent)
	}
	return g
}

func drawKindFault(r *rand.Rand) kindFault {
	if r.IntN(3) > 0 {
		return kindFault{}
	}
	return oneOf(r, kindFault{loss: 0.4}, kindFault{loss: 0.95}, kindFault{holdup: 0.5})
}
