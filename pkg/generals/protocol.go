package generals

import "slices"

// Order is what a message says, or a general decides.
type Order uint8

// The orders. Silence is a missing message and never a decision: the default is Retreat.
const (
	Silence Order = iota
	Retreat
	Attack
)

// String returns "nothing", "retreat" or "attack".
func (o Order) String() string { return [...]string{"nothing", "retreat", "attack"}[o] }

func attackIf(attack bool) Order {
	if attack {
		return Attack
	}
	return Retreat
}

// Commander is the general who gives the order. The lieutenants are numbered from 1.
const Commander = 0

// Delivery is what reaches a general.
type Delivery struct {
	Order Order
	Late  bool // it arrives in the round after its own
}

func (d Delivery) attacksInTime() bool { return d.Order == Attack && !d.Late }

// Transport decides what arrives when the protocol has one general send an order to
// another, so it models every fault. A general sends to the others in order of number.
type Transport func(from, to int, order Order) Delivery

// Protocol spreads the commander's order among n generals in synchronous rounds, and
// returns each one's decision.
type Protocol interface {
	Decide(n int, order Order, send Transport) []Order
}

// Agreed reports whether all generals but the faulty made the same decision. With a
// loyal commander, whose decision is its order, that also means that they obeyed.
func Agreed(decisions []Order, faulty ...int) bool {
	common := Silence
	for general, decision := range decisions {
		if slices.Contains(faulty, general) {
			continue
		}
		if common != Silence && decision != common {
			return false
		}
		common = decision
	}
	return true
}
