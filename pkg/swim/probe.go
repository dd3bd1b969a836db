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

// probe is the probe of the current protocol period.
type probe struct {
	sequence          uint32
	target            sim.NodeID
	incarnation       uint32 // the target's at the start: a failure says nothing of a later one
	inProgress, acked bool
}

func (p probe) message(env *Env, kind Kind) Message {
	return Message{Kind: kind, Sequence: p.sequence, Origin: env.Self, Target: p.target}
}

// followUp returns the next message of the same probe. It names the origin, so a helper keeps no state.
func (m Message) followUp(kind Kind) Message {
	return Message{Kind: kind, Sequence: m.Sequence, Origin: m.Origin, Target: m.Target}
}

// startProbe pings the next node in a random round-robin order (SWIM §4.3). Unlike a
// random choice, that bounds the wait for any one target, at 2n periods.
func (n *Node) startProbe(env *Env) {
	env.SetTimer(periodTimer, n.config.ProbeInterval)
	for range 2 * env.Nodes {
		target := otherNode(env, n.targets.next(env.Rand, env.Nodes-1))
		if status := n.Status(target); status.State != Dead {
			n.probe = probe{sequence: n.probe.sequence + 1, target: target, incarnation: status.Incarnation, inProgress: true}
			n.sendWithUpdates(env, target, n.probe.message(env, Ping))
			env.SetTimer(ackTimer, n.config.ProbeTimeout)
			return
		}
	}
}

// sendPingReqs probes the target indirectly, through k helpers (SWIM §3.1).
func (n *Node) sendPingReqs(env *Env) {
	eligible := func(id sim.NodeID) bool { return id != n.probe.target && n.Status(id).State == Alive }
	for _, helper := range randomNodes(env, n.config.IndirectProbes, eligible) {
		n.sendWithUpdates(env, helper, n.probe.message(env, PingReq))
	}
}

func (n *Node) handleAck(env *Env, m Message) {
	if m.Origin != env.Self {
		n.sendWithUpdates(env, m.Origin, m.followUp(Ack))
	} else if m.Sequence == n.probe.sequence && m.Target == n.probe.target {
		n.probe.acked = true
		env.StopTimer(ackTimer)
	}
}

// finishProbe suspects the target if the period ends without an ack.
func (n *Node) finishProbe(env *Env) {
	if !n.probe.inProgress {
		return
	}
	n.probe.inProgress = false
	n.probes.Finished++
	if !n.probe.acked {
		n.probes.Failed++
		n.handleUpdate(env, Update{Node: n.probe.target, SuspectedBy: env.Self, Status: Status{Incarnation: n.probe.incarnation, State: Suspect}})
	}
}

// roundRobin yields 0 to size-1, over and over, from a random start and with a random stride that has
// no factor in common with size. Each number is as likely to come at one turn as at another, just
// as in a shuffled list, but n nodes do not need n lists of n.
type roundRobin struct{ left, at, stride int }

func (r *roundRobin) next(rng *rand.Rand, size int) int {
	if r.left == 0 {
		*r = roundRobin{left: size, at: rng.IntN(size)}
		for gcd(r.stride, size) != 1 {
			r.stride = rng.IntN(size)
		}
	}
	r.left--
	r.at = (r.at + r.stride) % size
	return r.at
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
