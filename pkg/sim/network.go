package sim

import (
	"errors"
	"fmt"
	"time"
)

// Network says what befalls each message, independently of all others, so a
// delay that varies also reorders. The zero Network is instant and reliable.
type Network struct {
	Delay Distribution // one way
	Loss  float64      // the chance that a message never arrives
	// Duplication is the chance that a message, on arriving, leaves a copy to
	// travel again. A copy can be lost or held back, but is not copied itself.
	Duplication float64
	// Reordering is the chance that a message is held back for a further Holdup,
	// so that later ones overtake it.
	Reordering float64
	Holdup     Distribution
	// CalmAt, if positive, is when the network starts to behave (the global
	// stabilisation time of partial synchrony). Its links heal, nothing that is
	// due from then on is lost or copied, and no message is held back past it.
	CalmAt time.Duration
}

func (n *Network) validate() error {
	if n.Reordering > 0 && n.Holdup == nil {
		return errors.New("reordering needs a Holdup")
	}
	for i, p := range [...]float64{n.Loss, n.Duplication, n.Reordering} {
		if !(p >= 0 && p <= 1) {
			return fmt.Errorf("%s %v is not a probability (0 to 1)", [...]string{"loss", "duplication", "reordering"}[i], p)
		}
	}
	return nil
}

func (n *Network) calm(at time.Duration) bool { return n.CalmAt > 0 && at >= n.CalmAt }

// route draws when a message that is sent now falls due, and what befalls it then.
func (s *Sim[M]) route(to NodeID) due {
	n, r, at, fate := &s.network, &s.chance.Rand, s.now, Deliver
	if n.Reordering > 0 && r.Float64() < n.Reordering {
		if at = after(at, n.Holdup.Draw(r)); n.calm(at) {
			at = max(s.now, n.CalmAt)
		}
	}
	if usual, ok := n.Delay.(Uniform); ok { // lets the draw be inlined
		at = after(at, usual.Draw(r))
	} else if n.Delay != nil {
		at = after(at, n.Delay.Draw(r))
	}
	switch {
	case n.calm(at):
	case n.Loss > 0 && r.Float64() < n.Loss:
		fate = Drop
	case n.Duplication > 0 && r.Float64() < n.Duplication:
		fate = Duplicate
	}
	s.scheduled += orderStep
	d := due{at: uint64(at), order: s.scheduled | uint64(fate)}
	if s.hosts[to].status == paused {
		d.at |= parked
	}
	return d
}
