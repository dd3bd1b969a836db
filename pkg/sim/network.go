package sim

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// Network says what happens to each message, independently of all others, so a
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
	// StabilizationTime, if positive, is the global stabilisation time (GST) of partial
	// synchrony (Dwork, Lynch and Stockmeyer, 1988). The links heal then, nothing that is
	// due from then on is lost or duplicated, and no message is held back past it.
	StabilizationTime time.Duration
}

func (n *Network) validate() error {
	if n.Reordering > 0 && n.Holdup == nil {
		return errors.New("sim: reordering needs a Holdup")
	}
	for i, p := range [...]float64{n.Loss, n.Duplication, n.Reordering} {
		if !(p >= 0 && p <= 1) {
			return fmt.Errorf("sim: %s %v is not a probability (0 to 1)", [...]string{"loss", "duplication", "reordering"}[i], p)
		}
	}
	return nil
}

func (n *Network) stable(at time.Duration) bool {
	return n.StabilizationTime > 0 && at >= n.StabilizationTime
}

// draw decides whether a message that is sent now is delivered, dropped or duplicated, and when.
func (n *Network) draw(now time.Duration, r *rand.Rand) (Kind, time.Duration) {
	at := now
	if n.Reordering > 0 && r.Float64() < n.Reordering {
		if at = after(at, n.Holdup.Draw(r)); n.stable(at) {
			at = max(now, n.StabilizationTime)
		}
	}
	if n.Delay != nil {
		at = after(at, n.Delay.Draw(r))
	}
	switch {
	case n.stable(at):
		return Deliver, at
	case n.Loss > 0 && r.Float64() < n.Loss:
		return Drop, at
	case n.Duplication > 0 && r.Float64() < n.Duplication:
		return Duplicate, at
	}
	return Deliver, at
}
