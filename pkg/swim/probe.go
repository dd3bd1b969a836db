package swim

import (
	"math/rand/v2"

	"example.com/dsx/pkg/sim"
)

// Probes counts a node's finished probes, and those that got no ack by any route.
type Probes struct {
	Finished, Failed int
}

// Probes returns the counts since the last Reset.
func (n *Node) Probes() Probes { return n.probes }

// probe is the one in progress.
type probe struct {
	number      uint32
	target      sim.NodeID
	incarnation uint32 // the target's at the start: a failure says nothing of a later one
	open, acked bool
}

func (p probe) message(env *Env, kind Kind) Message {
	return Message{Kind: kind, Probe: p.number, Origin: env.Self, Target: p.target}
}

// as returns the next message of the same probe. It names the origin, so a helper keeps no state.
func (m Message) as(kind Kind) Message {
	return Message{Kind: kind, Probe: m.Probe, Origin: m.Origin, Target: m.Target}
}

// startProbe pings the next node of a round in random order. Unlike a random choice,
// that bounds the wait for any one target, at 2n periods.
func (n *Node) startProbe(env *Env) {
	env.SetTimer(periodTimer, n.shared.ProbeInterval)
	for range 2 * env.Nodes {
		target := other(env, n.order.next(env.Rand, env.Nodes-1))
		if status := n.Status(target); status.State != Dead {
			n.probe = probe{number: n.probe.number + 1, target: target, incarnation: status.Incarnation, open: true}
			n.send(env, target, n.probe.message(env, Ping))
			env.SetTimer(ackTimer, n.shared.ProbeTimeout)
			return
		}
	}
}

func (n *Node) askHelpers(env *Env) {
	fit := func(id sim.NodeID) bool { return id != n.probe.target && n.Status(id).State == Alive }
	for helper := range pick(env, n.shared.IndirectProbes, fit) {
		n.send(env, helper, n.probe.message(env, PingReq))
	}
}

func (n *Node) onAck(env *Env, m Message) {
	if m.Origin != env.Self {
		n.send(env, m.Origin, m.as(Ack))
	} else if m.Probe == n.probe.number && m.Target == n.probe.target {
		n.probe.acked = true
		env.StopTimer(ackTimer)
	}
}

func (n *Node) finishProbe(env *Env) {
	if !n.probe.open {
		return
	}
	n.probe.open = false
	n.probes.Finished++
	if !n.probe.acked {
		n.probes.Failed++
		n.learn(env, Update{Node: n.probe.target, Accuser: env.Self, Status: Status{Incarnation: n.probe.incarnation, State: Suspect}})
	}
}

// round deals 0 to size-1, over and over, from a random start and with a random stride that has
// no factor in common with size. Each number is as likely to come at one turn as at another, just
// as in a shuffled list, but n nodes do not need n lists of n.
type round struct{ left, at, stride int32 }

func (r *round) next(rng *rand.Rand, size int) int {
	if r.left == 0 {
		*r = round{left: int32(size), at: int32(rng.IntN(size))}
		for gcd(int(r.stride), size) != 1 {
			r.stride = int32(rng.IntN(size))
		}
	}
	r.left--
	r.at = int32((int(r.at) + int(r.stride)) % size)
	return int(r.at)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
