package cluster

import (
	"math/bits"
	"math/rand/v2"
	"time"

	"example.com/dsx/pkg/sim"
)

// fault is something that a trial does to a node.
type fault uint8

const (
	reboot  fault = iota // restart it at once
	outage               // crash it for a while
	freeze               // pause it for a while
	isolate              // cut it off, and let back whoever was cut off before
	split                // partition the cluster at random
	mute                 // cut what it sends on some links
	sever                // cut one of its links, one way or both
	linger               // hold back most of what it has in flight
	hurry                // fire one of another node's timers early
	faultKinds
)

// moments is how many kinds of Moment there are.
const moments = 4

// weather is one trial's mix of faults. Most parts are often left out
// altogether, since one fault tends to hide what another would show (Groce et
// al., "Swarm Testing", 2012).
type weather struct {
	world      sim.Config
	rounds     rounds        // if it has any, they take the place of all that follows
	length     time.Duration // until the calm
	requestGap time.Duration // the mean time between clients' requests
	faultGap   time.Duration // and between faults that have no aim; 0 for none
	faults     []fault       // that those are drawn from
	span       time.Duration // the longest that a fault lasts
	aims       [moments]aim
	grudges    []grudge
}

// grudge is what happens to one kind of message. Starving a protocol of one
// kind keeps it in the phase that the kind would end.
type grudge struct {
	kind   string
	loss   float64
	holdup float64 // the chance of being held back, each time that it falls due
}

// aim is what happens to a node right after one kind of Moment.
type aim struct {
	chance float64
	fault  fault
	lag    time.Duration // the longest wait before it strikes
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// draw returns the setup of a trial.
func (s *Spec) draw(r *rand.Rand) Setup {
	setup := s.Defaults(oneOf(r, s.Sizes...))
	for _, setting := range s.Settings {
		if len(setting.Choices) > 0 {
			setup.Settings[setting.Name] = oneOf(r, setting.Choices...)
		}
	}
	return setup
}

// drawWeather scales everything to the protocol's timeout.
func drawWeather(r *rand.Rand, spec *Spec, nodes int) weather {
	t := spec.Timeout
	if r.IntN(2) == 0 {
		return weather{world: sim.Config{Network: calmNetwork(t)}, rounds: drawRounds(r, spec)}
	}
	w := weather{
		length:     oneOf(r, 10*t, 20*t, 40*t),
		requestGap: oneOf(r, t/10, t/3, t, 3*t),
		faultGap:   oneOf(r, 0, 0, t/2, 2*t, 6*t),
		span:       oneOf(r, t, 4*t, 4*t, 12*t),
	}
	w.world.Network = drawNetwork(r, t)
	if r.IntN(4) == 0 {
		const most = 0.2 // more would let a leader's heartbeats come too late even in a calm
		for range nodes {
			w.world.Drift = append(w.world.Drift, most*float64(r.IntN(201)-100)/100)
		}
	}
	for kinds := 1 + r.UintN(1<<faultKinds-1); kinds != 0; kinds &= kinds - 1 {
		w.faults = append(w.faults, fault(bits.TrailingZeros(kinds)))
	}
	for i := range w.aims {
		w.aims[i] = drawAim(r, 1<<i, t)
	}
	switch r.IntN(4) {
	case 0: // nothing else is aimed, so that leader follows leader, each cut off with something that only it knows
		deposing := aim{chance: oneOf(r, 0.6, 0.8), fault: isolate}
		w.aims, w.length, w.span = [moments]aim{}, 40*t, 12*t
		w.aims[bits.TrailingZeros(uint(Won))], w.aims[bits.TrailingZeros(uint(Committed))] = deposing, deposing
	case 1, 2:
		for _, kind := range spec.Messages {
			if r.IntN(3) == 0 {
				w.grudges = append(w.grudges, oneOf(r, grudge{kind.Name, 0.4, 0}, grudge{kind.Name, 0.95, 0}, grudge{kind.Name, 0, 0.5}))
			}
		}
	}
	w.world.Network.StabilizationTime = w.length
	return w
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

// drawAim favours testing a node's memory after it has given its word, and the
// others' after it alone knows something.
func drawAim(r *rand.Rand, moment Moment, t time.Duration) aim {
	a := aim{lag: oneOf(r, 0, 0, t/10, t/2)}
	if moment == Won || moment == Committed {
		a.chance = oneOf(r, 0, 0.3, 0.7, 1)
		a.fault = oneOf(r, isolate, isolate, isolate, isolate, outage, reboot, freeze, mute, hurry, linger, linger, linger)
	} else {
		a.chance = oneOf(r, 0, 0, 0, 0.1, 0.6)
		a.fault = oneOf(r, reboot, reboot, reboot, outage, isolate, freeze, hurry, hurry, linger)
	}
	return a
}
